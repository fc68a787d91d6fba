#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The command line, and show's text and JSON, on generated dumps.
# seconds: 3
. "$QD_TOP/tests/lib/suite.sh"

declare_plan 15

expect_json_value() { # EXPECTED FILTER ARGUMENT...
	expect_eq "$(rdma-qdump --json "${@:3}" | jq -c "$2")" "$1"
}

run_on_terminal() { # COMMAND
	TERM=xterm script -qec "stty rows 24 cols 80; $1" /dev/null </dev/null
}

test_help_and_version() {
	expect_status 0 rdma-qdump --help
	expect_match "$output" '^  show +print the state'
	expect_status 0 rdma-qdump show -h
	expect_match "$output" '^Examples:'
	expect_status 0 rdma-qdump --version
	expect_match "$output" "^rdma-qdump $(<"$QD_TOP/VERSION") "
}

test_bad_options() {
	expect_status 2 rdma-qdump --frob
	expect_match "$output" 'no option --frob'
	expect_status 2 rdma-qdump show qps
	expect_match "$output" "no command, view or file is called 'qps'"
	expect_status 2 rdma-qdump --qpn
	expect_match "$output" 'qpn needs a value'
	expect_status 2 rdma-qdump --pid -1 dump
	expect_match "$output" "takes a number, not '-1'"
}

test_options_go_anywhere() {
	expect_eq "$(rdma-qdump -q 017 show cq dump)" "$(rdma-qdump cq dump --qpn=0x11)"
}

test_summary() {
	expect_status 0 rdma-qdump dump
	expect_match "$output" '^rxe0 +rxe +150 +150 +150 .*eth0 ACTIVE'
	expect_match "$output" '^app\[1001\] +running +50 +50 +50 +3 +0 +/system.slice/app.service'
	expect_match "$output" '^QP 165 .* 3/31 +SEND 64 B, waits for RNR_TIMER'
	expect_match "$output" '^Idle: 149 QPs .* 150 CQs'
}

test_summary_fits_a_screen() {
	make_dumps hosts=30 qps=101 busy=1 unpolled=1 stuck=1 >cluster
	output=$(NO_COLOR=1 run_on_terminal 'rdma-qdump cluster' | tr -d '\r')
	(($(wc -l <<<"$output") < 24)) || fail "too long: $output"
	expect_no_match "$output" '.{81}'
	expect_match "$(grep -A1 QUEUE <<<"$output")" '^node0 +QP 116 '
}

test_colour_only_on_a_terminal() {
	expect_match "$(NO_COLOR='' run_on_terminal 'rdma-qdump dump')" $'\e'
	expect_no_match "$(NO_COLOR=1 run_on_terminal 'rdma-qdump dump')" $'\e'
	expect_no_match "$(TERM=xterm rdma-qdump dump)" $'\e'
}

test_one_qp() {
	expect_status 0 rdma-qdump --qpn 165 dump
	expect_match "$output" '^QP 165 on rxe0: RC, RTS, to 164@10.0.0.1$'
	expect_match "$output" 'Owner: app\[1001\], running, in cgroup /system.slice/app.service'
	expect_match "$output" '\[\.{14}###\.{15}\]  consumer 14  next 17  producer 17'
	expect_match "$output" 'lkey=0x9600  in MR 149 \(4 KiB\) at \+0x40'
	expect_match "$output" '^CQ 149 on rxe0'
	expect_match "$output" '11 more, which --all shows'
	expect_no_match "$(rdma-qdump --qpn 165 --all dump)" 'more, which'
}

test_a_wrapped_ring() {
	make_dumps busy=1 samples=2 sends=10 >wrapped
	expect_match "$(rdma-qdump -q 16 wrapped)" '\[##\.{6}#{8}\]  consumer 8 '
}

test_raw() {
	expect_match "$(rdma-qdump --raw -q 165 dump)" '000: 0f000000 00000000'
	expect_json_value '"0f00000000000000"' \
		'.hosts[].devices[].qps[].sq.entries[0].raw[:16]' --raw -q 165 dump
}

test_lists() {
	expect_match "$(rdma-qdump qp dump)" '^rxe0 +164 +app\[1001\] +RC +RTS +165@10.0.0.1 +0/15 +0/15 '
	expect_match "$(rdma-qdump cq dump)" '^rxe0 +149 +app\[1001\] +0/15 +NO'
	expect_match "$(rdma-qdump mr dump)" ' 0x100 +0x100 +0x7f0000000000 +4 KiB '
	expect_match "$(rdma-qdump srq dump)" '^No SRQ to show'
	expect_match "$(rdma-qdump device dump)" '1 +RoCEv2 +::ffff:10.0.0.1'
}

test_json() {
	expect_json_value '[165,"RTS",["RNR_TIMER"],null,3,14,"0xf","SEND",["SIGNALED"],149,0]' '
		.hosts[0].devices[0] | (.qps[-1] | [.lqpn, .state, .waits_for, .srqn] +
			(.sq | [.outstanding, (.history | length)] +
				(.entries[0] | [.wr_id, .opcode, .flags, .sges[0].mrn]))) +
		[.cqs[0].unpolled]' dump
}

test_filters() {
	local counts='[.hosts[].devices[] | .qps, .cqs, .mrs | length]'

	expect_json_value '[50,50,50]' "$counts" --pid 1001 dump
	expect_json_value '[1,1,100]' "$counts" --qpn 17 --device rxe0 dump
	make_dumps hosts=11 samples=2 >hosts
	expect_json_value '["node2",2,101000000000]' \
		'.hosts[] | [.hostname, .samples, .uptime_ns]' --host node2 hosts
	expect_json_value '"node10"' '.hosts[-1].hostname' hosts
}

test_filters_that_match_nothing() {
	expect_status 2 rdma-qdump --qpn 9 dump
	expect_match "$output" 'no QP 9'
	expect_status 2 rdma-qdump --pid 9 dump
	expect_match "$output" 'process 9 owns no'
	expect_status 2 rdma-qdump --device mlx5_0 dump
	expect_match "$output" 'no device called mlx5_0'
	expect_status 2 rdma-qdump --host other dump
	expect_match "$output" 'no host called other'
}

test_names_are_escaped() {
	make_dumps comm=$'\e[2J"\\\n</\xff\xc3\xa9\xf0\x9f\x98\x80\xed\xa0\x80' >names
	expect_json_value '[27,91,50,74,34,92,10,60,47,65533,233,128512,65533,65533,65533]' \
		'.hosts[].owners[].comm | explode' names
	expect_eq "$({ rdma-qdump names && rdma-qdump -a names && rdma-qdump -j names; } |
		LC_ALL=C tr -d ' -~\n')" ''
}

test_write_errors() {
	expect_status 2 sh -c 'rdma-qdump --json dump >/dev/full'
	expect_match "$output" 'cannot write the output: No space left'
	expect_eq "$({ rdma-qdump --json dump | head -c 1; } 2>&1)" '{'
	expect_eq "$({ trap '' PIPE && rdma-qdump --json dump | head -c 1; } 2>&1)" '{'
}

make_dumps qps=150 stuck=1 history=14 >dump
run_tests
