#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# "why" on generated clusters: its text, its JSON, its options and its exit status.
# seconds: 8
. "$QD_TOP/tests/lib/suite.sh"

declare_plan 9

list_findings() {
	jq -c '[.findings[] | [.cause, .confidence, .count,
		(.waiting, .at_fault | "\(.hostname) \(.device) \(.pid) \(.lqpn)")]]' <<<"$output"
}

test_cause_comes_first() {
	make_dumps hosts=2 stuck=1 samples=2 >hang
	expect_status 1 rdma-qdump why hang
	expect_eq "${output%%$'\n'*}" 'no-receive-posted (proven)'
	expect_match "$output" '^app\[1000\] on node1 has no receive posted'
	expect_match "$output" '^  Request +SEND of [0-9]+ bytes \(wr_id 0x1\)'
	expect_match "$output" '^  At fault +app\[1000\] on node1, rxe0 QP 17$'
}

test_one_stuck_pair_among_100000_qps() {
	make_dumps hosts=2 qps=50000 stuck=1 receives=1 shared=1 >large
	expect_status 1 rdma-qdump why --json large
	expect_eq "$(list_findings)" \
		'[["no-receive-posted","suspected",1,"node0 rxe0 1499 50015","node1 rxe0 1499 50015"]]'
}

test_a_thousand_qps_are_one_finding() {
	make_dumps hosts=2 qps=1000 stuck=1000 samples=2 >many
	expect_status 1 rdma-qdump why --json many
	expect_eq "$(list_findings)" \
		'[["no-receive-posted","proven",1000,"node0 rxe0 1000 16","node1 rxe0 1000 16"]]'
	expect_status 1 rdma-qdump why many
	expect_match "$output" '999 more, with 10 processes'
	(($(wc -l <<<"$output") < 30)) || fail "expected fewer than 30 lines: $output"
}

test_filters_pick_findings() {
	make_dumps hosts=2 qps=200 stuck=1 samples=2 >two
	expect_status 1 rdma-qdump why --host node1 --qpn 215 two
	expect_status 0 rdma-qdump why --pid 1000 two
	expect_status 2 rdma-qdump why --pid 5 two
}

test_no_finding_is_explained() {
	make_dumps hosts=2 samples=2 >idle
	expect_status 0 rdma-qdump why idle
	expect_match "$output" 'nothing is outstanding.*look in the application'
	make_dumps hosts=2 samples=2 busy=1 unpolled=2 >busy
	expect_status 0 rdma-qdump why busy
	expect_match "$output" 'is moving'
	make_dumps hosts=2 busy=1 unpolled=2 >once
	expect_status 0 rdma-qdump why once
	expect_match "$output" 'one sample cannot tell'
}

test_names_the_host_to_capture() {
	mkdir hosts
	make_dumps hosts=2 stuck=1 samples=2 dir=hosts
	expect_status 1 rdma-qdump why hosts/node0.qdump
	expect_match "$output" 'the host at 10\.0\.0\.2'
	expect_match "$output" '^ +sudo rdma-qdump capture'
}

test_truncated_sample_is_diagnosed() {
	make_dumps qps=100 stuck=1 samples=3 | head -c -2000 >short
	expect_status 3 rdma-qdump why short
	expect_match "$output" '^no-receive-posted \(proven\)'
}

test_names_are_escaped() {
	make_dumps stuck=1 comm=$'\e[2J\n\xff%n' >hostile
	expect_status 1 rdma-qdump why hostile
	expect_no_match "$output" $'\e'
	expect_match "$output" '\\x1b\[2J\\x0a\\xff%n'
}

test_invalid_intervals_are_rejected() {
	local interval

	for interval in 0 soon nan 1e9 ''; do
		expect_status 2 rdma-qdump why --interval "$interval"
		expect_match "$output" 'takes seconds'
	done
}

run_tests
