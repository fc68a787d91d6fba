#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Soft iWARP: its hang scenarios on one host and on two.
# seconds: 20
# timeout: 600
# kernels: 6.12 old
# modules: siw
# guest: --pair
. "$QD_TOP/tests/lib/stage.sh"

declare_plan 28

cd "$QD_SHARED"

# The scenarios of the other transports that apply to iWARP unchanged.
common=(recv-unpolled not-rearmed send-overflow
	stopped-server idle idle-sleeper unsignaled-tail drained cm-churn)

expect_handshake_states() {
	local ids

	ids=$(<"$tree/siw0/cm_ids")
	expect_match "$ids" 'comm=iw-ignored .*handshake=LISTEN'
	expect_match "$ids" 'comm=iw-ignored .*handshake=REQ_RCVD'
	expect_match "$ids" 'comm=idle .*handshake=ESTABLISHED'
}

test_link_lost() {
	start_scenario_pair lost iw-reads-lost
	defer stop_scenario_pair lost
	defer run_on_peer ip link set "$netdev" up
	run_on_peer ip link set "$netdev" down
	trigger_scenarios lost.a
	diagnose_both_hosts lost
	expect_correct_findings lost.a lost.json iw-reads-lost
	expect_match "$(list_fault_sources lost.a.tar.gz)" '^no-ack '
}

setup_siw
load_module
start_pair
stage iwarp "${common[@]}" iw-ping-pong >local.a
start_scenario_pair across iw-no-receive iw-write-rkey iw-recv-short iw-ignored iw-ping-pong
run_case 'exit status' run_with_stall_detection diagnose_both_hosts all
run_case handshakes expect_handshake_states
stop_scenarios local.a
stop_scenario_pair across
run_scenario_cases local.a all.json
run_scenario_cases across.a all.json
run_tests
