#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# "why" reports the cause and the endpoint at fault for each scenario, with all running at once.
# seconds: 45
# timeout: 900
# kernels: 6.12 old
# modules: restrack_holder
# shellcheck disable=SC2119,SC2154 # start_daemon sets pid, waiting and at_fault
. "$QD_TOP/tests/lib/stage.sh"

declare_plan 75

report=$QD_SHARED/report diagnosis=$QD_SHARED/diagnosis.json

test_evidence_suggests_the_fix() {
	start_scenarios "$report.evidence" rkey-stale srq-used-up
	expect_status 1 rdma-qdump why --json
	output=$(jq -r '.findings[].evidence[]' <<<"$output")
	expect_match "$output" '^MR [0-9]+ there would allow this access, with rkey 0x'
	expect_match "$output" "^The SRQ's limit was reached, and is not armed now"
}

test_pauses_give_notes() {
	start_scenarios "$report.pause" backpressure ud-retransmit
	expect_status 0 rdma-qdump why --json
	echo "$output" >pause.json
	expect_json pause.json '.notes[] | select(.kind == "paused").text | test("backpressure")'
	expect_json pause.json '.notes[] | select(.kind == "unconnected").text | test("ud-retransmit")'
	expect_json pause.json '.qps.moving == 0 and .qps.paused == 3'
}

test_perftest_with_its_server_stopped() {
	local server

	exec_perftest ib_send_bw 18515 &
	server=$!
	wait_until is_listening 18515
	exec_perftest ib_send_bw 18515 "$address" &
	wait_until has_qp "state RTS .* pid $! "
	wait_for_sends " pid $! "
	kill -STOP "$server"
	wait_until is_stopped "$server"
	wait_for_change read_port_counter rxe0 rcvd_rnr_err
	expect_eq "$(list_fault_sources)" "owner-stopped a $server"
}

test_one_stuck_pair_among_many() {
	start_daemon many_qps -s 1000
	save_diagnosis many.json
	expect_eq "$(jq -c '.findings | map([.cause, .confidence, .waiting.lqpn, .at_fault.lqpn])' \
		many.json)" "[[\"no-receive-posted\",\"proven\",$waiting,$at_fault]]"
}

# Destroy waits, uninterruptibly, for a reference that a module has taken.
test_qp_stuck_in_destroy() {
	start_daemon many_qps -s 2
	load_module restrack_holder device=rxe0 "qpn=$at_fault"
	defer rmmod restrack_holder
	kill -KILL "$pid"
	# The wait in restrack can be a tail call, which leaves its caller in wchan.
	wait_until is_blocked_in 'restrack|ib_destroy_qp' "$pid"
	# Older kernels remove the QP from restrack before they wait, so only the stack shows it.
	! grep -q rdma_restrack_begin_del /proc/kallsyms ||
		expect_match "$(<"$tree/rxe0/qps")" "^lqpn=$at_fault .*in_destroy=yes"
	expect_match "$(list_fault_sources)" '^teardown-stuck a '
}

# rxe cannot disassociate a user context, so the removal waits until the process closes it.
test_device_stuck_in_removal() {
	start_daemon many_qps 2
	rdma link delete rxe0 &
	wait_until is_blocked_in ib_uverbs_remove_one $!
	output=$(list_fault_sources)
	kill_and_wait "$pid"
	wait $!
	expect_eq "$output" "teardown-stuck a $pid"
	expect_status 1 test -e "$tree/rxe0"
}

setup_scenario_network
load_module
stage peer work owner healthy pause >"$report"
run_case 'exit status' run_with_stall_detection save_diagnosis "$diagnosis"
run_scenario_cases "$report" "$diagnosis"
stop_scenarios "$report"
run_tests
