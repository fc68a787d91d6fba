#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The event history records what applications and kernel users did, and reports what it missed.
# seconds: 15
# kernels: 6.12 old
# modules: kernel_qp
# shellcheck disable=SC2154 # make_events sets pid, a, b and port
. "$QD_TOP/tests/lib/events.sh"

declare_plan 13

parameters=/sys/module/kernel_qp/parameters

test_state_changes_and_a_reset() {
	local qp_fields

	generate_events reset
	qp_fields="device=rxe0 comm=make_events pid=$pid lqpn=$a"
	expect_event "kind=modify $qp_fields from=RESET to=INIT$"
	expect_event "kind=modify $qp_fields from=INIT to=RTR rqpn=$b$"
	expect_event "kind=modify $qp_fields from=RTR to=RTS$"
	expect_event "notable=yes $qp_fields from=RTS to=RESET rqpn=$b send_cqn=[0-9]+ \
discarded_sends=3 discarded_recvs=2 signaled=yes opcode=SEND wr_id=0x2a$"
	expect_event "notable=yes $qp_fields from=RESET to=RTS error=22$"
	expect_event "kind=destroy $qp_fields from=RESET discarded_sends=0 discarded_recvs=0$"
}

test_destroy_and_exit() {
	generate_events destroy
	expect_event "kind=destroy notable=yes .* lqpn=$a from=RTS .* discarded_sends=3 "
	generate_events exit
	expect_event "kind=destroy device.* pid=$pid exiting=yes lqpn=$a .* discarded_sends=3 "
}

test_the_error_that_ended_a_qp() {
	generate_events retries
	expect_event "kind=destroy notable=yes .* lqpn=$a from=ERR .* status=RETRY_EXC_ERR$"
}

test_async_events() {
	generate_events async
	expect_event "async_event=SRQ_LIMIT_REACHED .* pid=$pid srqn=[0-9]+$"
	expect_event "async_event=CQ_ERR notable=yes .* pid=$pid cqn=[0-9]+ repeats=2$"
	expect_event "async_event=SQ_DRAINED .* pid=$pid lqpn=$a$"
}

test_cm_events() {
	generate_events cm
	expect_event "cm_event=CONNECT_REQUEST device=rxe0 .* src_addr=$address:$port "
	expect_event "cm_event=DISCONNECTED .* pid=$pid lqpn=$b cm_idn=[0-9]+ src_addr=$address:$port"
}

# The module probes a kernel user's event handler from a work item.
wait_for_handler_probe() {
	wait_until grep -qw kernel_qp /sys/kernel/debug/kprobes/list
	# A probe is listed before it is armed. This write waits for kprobe_mutex.
	set_kprobes 1
}

expect_cq_overflow_event() {
	wait_for_handler_probe
	echo 1 >$parameters/overflow
	wait_until grep -qvx 0 $parameters/event_count
	expect_event "CQ_ERR .* comm=kernel_qp kernel=yes cqn=$(<$parameters/cqn)( |$)"
}

test_a_kernel_user_loaded_twice() {
	for _ in 1 2; do
		load_module kernel_qp
		a=$(<$parameters/qpn)
		expect_cq_overflow_event
		unload_module kernel_qp
		expect_event "kind=modify .* comm=kernel_qp kernel=yes lqpn=$a from=INIT to=ERR$"
		expect_event "kind=destroy .* comm=kernel_qp kernel=yes lqpn=$a from=ERR"
	done
	expect_no_match "$(<"$tree/events")" 'ffff[0-9a-f]{12}'
}

test_churn_keeps_notable_events() {
	local counts kept_count

	generate_events destroy
	generate_events churn 40
	expect_event "kind=destroy notable=yes .* discarded_sends=3 "
	kept_count=$(grep -c ^seq= "$tree/events")
	counts=$(tail -n 1 "$tree/events")
	[[ $counts =~ ^recorded=([0-9]+)\ lost=([0-9]+)\ lost_notable=0\ missed=0 ]] || fail "$counts"
	expect_eq $((BASH_REMATCH[1] - BASH_REMATCH[2])) "$kept_count" "events kept"
	expect_eq "$(grep -c '^seq=.*[^s] device=' "$tree/events")" 128 "routine events"
}

set_kprobes() { # 0|1
	echo "$1" >/sys/kernel/debug/kprobes/enabled
}

test_kprobes_switched_off() {
	defer set_kprobes 1
	set_kprobes 0
	generate_events cm
	expect_event "cm_event=DISCONNECTED .* pid=$pid "
	expect_event "unrecorded=modify.destroy.user-async.kernel-async because=kprobes-off$"
	expect_match "$(<"$tree/rxe0/qps")" type=GSI
	set_kprobes 1
	expect_event "unrecorded=none$"
}

test_ftrace_switched_off() {
	defer sysctl -q kernel.ftrace_enabled=1
	sysctl -q kernel.ftrace_enabled=0
	expect_event "because=kprobes-off$"
}

test_ports_and_devices() {
	ibv_asyncwatch -d rxe0 >async_events &
	wait_until grep -q 'async event FD' async_events
	ip link set "$netdev" down
	wait_until grep -q IBV_EVENT_PORT_ERR async_events
	kill_and_wait $!
	expect_event "async_event=PORT_ERR notable=yes device=rxe0 port=1"
	rdma link delete rxe0
	expect_status 0 rdma-qdump show events --device rxe0
	expect_match "$output" "rxe0 .* device +removal began$"
}

# Their first load was also after that of rdma_qdump.
test_uverbs_and_cm_loaded_again() {
	rmmod rdma_ucm rdma_cm rdma_rxe ib_uverbs
	expect_event "unrecorded=none$"
	setup_rxe
	test_async_events
	test_cm_events
}

test_loaded_last() {
	unload_module
	load_module kernel_qp
	load_module
	expect_cq_overflow_event
	test_async_events
	test_cm_events
}

test_history_off() {
	unload_module
	load_module rdma_qdump events=0
	generate_events reset
	expect_match "$(<"$tree/events")" "^recorded=0 .* because=history-off$"
}

load_module rdma_qdump events=128
setup_rxe
run_tests
