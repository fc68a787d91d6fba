#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# "why" finds the cause of real hangs of Open MPI over UCX.
# seconds: 30
# timeout: 600
# kernels: 6.12
# guest: --cpus 1
# shellcheck disable=SC2016
. "$QD_TOP/tests/lib/mpi.sh"

declare_plan 2

kill_mpi_job() {
	local pids

	mapfile -t pids < <(pgrep -x 'mpirun|mpi_ring' || true)
	kill_and_wait "${pids[@]}"
}

# Runs "why" once. If STATUS or the jq condition is wrong, saves the bundle NAME.tar.gz.
expect_diagnosis() { # NAME STATUS [JQ_OPTION...] CONDITION
	local status=0

	rdma-qdump why --json >"$QD_SHARED/$1.json" || status=$?
	! (expect_json "$QD_SHARED/$1.json" "${@:3}") || ((status != $2)) || return 0
	rdma-qdump capture -o "$QD_SHARED/$1.tar.gz"
	fail "wrong diagnosis, with exit status $status; expected status $2"
}

has_sent_packets() { # COUNT
	(($(read_port_counter rxe0 sent_pkts) >= $1))
}

have_sends_stopped() {
	local psns

	psns=$(list_send_psns 'type RC')
	sleep_seconds 1
	[[ $(list_send_psns 'type RC') == "$psns" ]]
}

test_stopped_rank() {
	local pid

	defer kill_mpi_job
	start_job run_ucx_job
	wait_for_job is_job_in_rhythm streaming
	pid=$(get_rank_pid $((rank_count - 1)))
	kill -STOP "$pid"
	wait_until is_stopped "$pid"
	wait_until have_sends_stopped
	expect_diagnosis stopped_rank 1 --argjson pid "$pid" '
		[.findings[] | [.cause, .confidence, .at_fault.pid]] ==
			[["owner-stopped", "proven", $pid]] and
		(.findings[0] | tostring | contains("no peer was seen") | not)'
}

# UCX drops each wire-up datagram, so its sender retransmits it and the RC QPs stay in INIT.
test_wire_up_never_completes() {
	local packet_count

	packet_count=$(read_port_counter rxe0 sent_pkts)
	defer kill_mpi_job
	rank_count=2 dgid_check=y start_job run_ucx_job
	wait_for_job has_qp 'type RC state INIT'
	wait_for_job has_sent_packets $((packet_count + 16))
	expect_diagnosis wire_up 0 '(.summary | contains("connection setup does not complete")) and
		any(.notes[]; .kind == "unconnected" and (.text | contains("mpi_ring")))'
}

setup_rxe
load_module
run_tests
