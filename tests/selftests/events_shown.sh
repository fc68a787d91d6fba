#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The event history in the output of show, why and the tracing tools.
# seconds: 20
# timeout: 600
# kernels: 6.12
# shellcheck disable=SC2016,SC2154 # jq's variables; make_events sets pid, a and b
. "$QD_TOP/tests/lib/events.sh"

declare_plan 6

tracing=/sys/kernel/tracing

expect_json_output() { # CONDITION
	echo "$output" >output.json
	expect_json output.json "$1"
}

test_show_a_qp_that_is_gone() {
	generate_events reset
	expect_status 0 rdma-qdump show events --qpn "$a"
	expect_match "$output" "make_events\[$pid\] +QP $a +RTS -> RESET, \
discarding 3 sends \(wr_id 0x2a\) and 2 receives$"
	expect_match "$output" "QP $a +RESET -> RTS failed: Invalid argument$"
	expect_no_match "$output" " QP $b  "
}

test_json_from_a_dump() {
	generate_events destroy
	generate_events churn 20
	cat "$tree/dump" >saved.qdump
	expect_status 0 rdma-qdump show events --json --pid "$pid" saved.qdump
	expect_json_output ".hosts[0] | .time_ns as \$now |
		.history.lost > 0 and .history.lost_notable == 0 and
		(.events | map(select(.pid)) | length == 1 and (.[0] | .kind == \"destroy\" and
		.lqpn == $a and .discarded_sends == 3 and .to == null and .time_ns < \$now))"
	expect_status 0 rdma-qdump show events saved.qdump
	expect_match "$output" "^Lost: [0-9]+ of [0-9]+ events, 0 of them notable"
}

test_work_discarded() {
	local expected=() action

	for action in shut-down recover drop-connections forget-by-destroy forget-by-reset; do
		generate_events "$action"
		defer kill_and_wait "$pid"
		[[ $action != forget* ]] || expected+=("[\"work-discarded\",\"suspected\",$pid,$a]")
	done
	expect_status 1 bash -c 'rdma-qdump why --json 2>stderr'
	expect_eq "$(jq -c '.findings | sort_by(.at_fault.pid)[] |
		[.cause, .confidence, .at_fault.pid, .at_fault.lqpn]' <<<"$output")" \
		"$(printf '%s\n' "${expected[@]}")"
	expect_json_output ".findings[] | select(.at_fault.pid == $pid).timeline |
		map(.to) | join(\" \") ==
		\"INIT RTR RTS RESET INIT RTR RTS\""
	expect_status 1 rdma-qdump why --pid "$pid"
	expect_match "$output" "[0-9:.]{12} QP $a: RTS -> RESET, discarding 3 sends"
}

expect_timeline_of_discard() {
	expect_status 1 bash -c "rdma-qdump why --json --pid $pid 2>stderr"
	expect_json_output '.findings[0].timeline | all(.kind != "device-removal") and
		(map(.to // empty) | join(" ") == "INIT RTR RTS RESET INIT RTR RTS")'
}

test_device_name_reused_and_changed() {
	rdma link delete rxe0
	setup_rxe
	generate_events forget-by-reset
	defer kill_and_wait "$pid"
	expect_timeline_of_discard
	rdma dev set rxe0 name renamed0
	defer rdma dev set renamed0 name rxe0
	expect_timeline_of_discard
	expect_status 0 rdma-qdump show events --device renamed0
	expect_match "$output" "QP $a +RTS -> RESET"
	expect_no_match "$output" 'removal began'
}

generate_each_event_kind() {
	make_events retries && make_events async && make_events cm
}
export -f generate_each_event_kind

expect_names() { # TRACE
	expect_match "$1" "qp_modify: +device=rxe0 owner=make_events .* from=RTR to=RTS error=0 "
	expect_match "$1" "qp_destroy: .* from=ERR .* window=exact status=RETRY_EXC_ERR$"
	expect_match "$1" "async_event: .* lqpn=-1 cqn=[0-9]+ .* async_event=CQ_ERR$"
	expect_match "$1" "cm_event: .* cm_event=DISCONNECTED .* dst_addr=$address:[0-9]+$"
}

# All three tools trace the same run.
test_names_in_ftrace_trace_cmd_and_perf() {
	local instance=$tracing/instances/test

	[[ -e $tracing/trace ]] || mount -t tracefs none $tracing
	mkdir $instance
	defer rmdir $instance
	echo 1 >$instance/events/rdma_qdump/enable
	expect_status 0 trace-cmd record -e rdma_qdump -o trace.dat --compression none \
		perf record -a -e 'rdma_qdump:*' -o perf.data --no-buildid --no-bpf-event --synth=no \
		bash -c generate_each_event_kind
	expect_names "$(<$instance/trace)"
	expect_names "$(trace-cmd report trace.dat)"
	expect_names "$(perf script -i perf.data -F trace:event,trace)"
}

# Using a field would make bpftrace run a compiler, which takes minutes under emulation.
test_bpftrace() {
	expect_status 0 bpftrace -c "$(command -v make_events) churn 5" \
		-e 'tracepoint:rdma_qdump:qp_modify { @[comm] = count(); }'
	expect_match "$output" "^@\[make_events\]: 15$"
}

setup_rxe
load_module rdma_qdump events=64
run_tests
