#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Under the real mlx5 driver on a modelled adapter: kernel queues, and the findings of "why".
# seconds: 15
# kernels: 6.12 old
# timeout: 900
# guest: --icount
# modules: mlx5_model kernel_pair kernel_special
# guest: -a 'memmap=16M$0x40000000 nokaslr'
# shellcheck disable=SC2154
. "$QD_TOP/tests/lib/mlx5.sh"
. "$QD_TOP/tests/lib/stage.sh"

declare_plan 28

device=$tree/mlx5_0
report=$QD_SHARED/report diagnosis=$QD_SHARED/diagnosis.json

expect_lines() { # FILE REGEX...
	local text pattern

	text=$(<"$device/$1")
	for pattern in "${@:2}"; do
		expect_match "$text" "$pattern"
	done
}

read_tree() {
	grep -ra '' "$tree" >tree.txt
	cat "$tree/dump" >dump
}

expect_no_command_or_leak() {
	expect_no_firmware_commands read_tree
	rdma-qdump show --json --raw --driver dump >json
	leaks tree.txt dump json
}

test_kernel_queues() {
	local plain shared

	load_module kernel_pair
	defer rmmod kernel_pair
	plain=$(</sys/module/kernel_pair/parameters/plain_qpn)
	shared=$(</sys/module/kernel_pair/parameters/shared_qpn)
	# Three of its four sends find a receive.
	wait_until has_qp " lqpn $shared .* sq-psn 3 "
	expect_lines cqs 'comm=kernel_pair .*cq=6'
	expect_lines "qp/$shared/sq" '^outstanding=1$' \
		' slot=3 wr_id=0x[0-9a-f]+ handler=kernel_pair_done opcode=SEND .*length=104 '
	expect_lines "qp/$plain/sq" '^outstanding=0$' '^history slot=1 .*length=102 '
	expect_lines "qp/$plain/rq" '^outstanding=0$' '^producer=3$'
	expect_match "$(cat "$device"/srq/*/entries)" '^outstanding=3$'
	expect_eq "$(grep -h 'handler=kernel_pair_done' "$device"/srq/*/entries |
		grep -o ' length=[0-9]*' | xargs)" 'length=103 length=104 length=105'
	expect_no_command_or_leak
}

test_qp0_and_a_request_of_several_wqes() {
	local qpn

	override_model_parameter stall 1
	load_module kernel_special
	qpn=$(</sys/module/kernel_special/parameters/qpn)
	expect_lines qp/0/sq '^outstanding=1$' '^outstanding .*handler=ib_mad_send_done .*length=256 '
	expect_lines "qp/$qpn/sq" '^outstanding=4$' '^outstanding slot=0 .*opcode=UMR ' \
		'^outstanding .*opcode=SEND '
	expect_no_command_or_leak
	set_model_parameter stall 0
	rmmod kernel_special
	expect_lines qp/0/sq '^outstanding=0$' '^history .*length=256 '
}

test_registration_waits_on_the_umr_qp() {
	local umr

	many_qps 2 >first
	kill_and_wait "$(cut -d = -f 2 first)"
	umr=$(sed -n 's/^lqpn=\([0-9]*\) .*type=UMR.*/\1/p' "$device/qps")
	expect_match "$(cat "$device"/cq/*/entries)" '^history .*status=SUCCESS wr_opcode=UMR'
	# Linux 6.1 does not add the UMR QP to restrack.
	[[ $QD_KERNEL == 6.12 || $umr ]] || return 0
	override_model_parameter stall_qpn "$umr"
	# Not a background job, because it cannot be killed while it waits.
	setsid -f many_qps 2 >second
	wait_until is_program_blocked_in umr many_qps
	expect_lines busy "^lqpn=$umr .*sq=1"
	expect_lines "qp/$umr/sq" 'handler=mlx5r_umr_done opcode=UMR flags=SIGNALED length=64 '
	expect_no_command_or_leak
	set_model_parameter stall_qpn 0
	wait_until test -s second
	kill_and_wait "$(cut -d = -f 2 second)"
}

test_gsi_is_a_wrapper() {
	expect_lines qp/1/sq '^unavailable=has-no-ring$'
	expect_lines qp/1/state '^state=RTS$' '^state_source=cached$'
}

test_devx_is_noted() {
	start_daemon devx_queue
	expect_status 0 rdma-qdump why --pid "$pid"
	expect_match "$output" 'not everything'
	expect_match "$output" "devx_queue.*$pid"
}

diagnose_scenarios() {
	stage rq-empty rq-used-up rq-reset rnr-exceeded peer-in-init psn-ahead \
		recv-unpolled wrong-cq-polled not-rearmed unarmed-poll solicited-only unsignaled \
		idle never-used idle-in-rtr idle-datagrams idle-sleeper unsignaled-tail \
		drained streaming selective event-driven >"$report"
	defer stop_scenarios "$report"
	run_with_stall_detection save_diagnosis "$diagnosis"
	expect_no_match "$(<"$diagnosis")" unlisted
	cat "$tree/dump" >dump
	leaks dump
}

setup_mlx5
load_module
run_case diagnose diagnose_scenarios
run_scenario_cases "$report" "$diagnosis"
run_tests
