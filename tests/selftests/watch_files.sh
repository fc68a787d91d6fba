#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The bundles and metrics that "watch" writes, and traffic that must not trigger a capture.
# seconds: 35
# timeout: 900
# guest: --icount
# kernels: 6.12
# shellcheck disable=SC2154,SC2016
. "$QD_TOP/tests/lib/watch.sh"

declare_plan 8

promtool=$QD_CACHE/programs/prometheus/promtool

get_bundle_path() { # INDEX
	sed -n 's/^rdma-qdump: saved \([^:]*\):.*/\1/p' stderr | sed -n "$1p"
}

test_bad_usage() {
	expect_status 2 rdma-qdump watch --keep 3
	expect_match "$output" 'require --capture-to'
	expect_status 2 rdma-qdump watch --wait-threshold 5m
	expect_match "$output" 'expects minutes'
	expect_status 2 rdma-qdump watch --capture-to log/under/a/file
	expect_match "$output" 'cannot save bundles in'
	ln -s elsewhere link.prom
	expect_status 2 rdma-qdump watch --prometheus link.prom
	expect_match "$output" 'not a regular file'
}

test_steady_traffic_triggers_no_capture() {
	start_scenarios healthy idle unsignaled-tail streaming selective event-driven
	rdma-qdump watch --json -i 0.5 -n 6 --capture-to quiet --threshold 2 >log
	expect_eq "$(ls -A quiet)" ''
	expect_json log -s 'length == 6 and any(.[].busy[]; .tx_packets_per_second > 0)'
}

test_late_receiver_is_no_stall_until_it_is_stopped() {
	start_daemon many_qps -s 2
	rdma-qdump watch --json -i 0.3 -n 3 --capture-to late --threshold 0 --prometheus late.prom >log
	expect_eq "$(ls -A late)" ''
	expect_json log -s 'all(.stalls == [] and .waits[0].cause == "no-receive-posted")'
	expect_no_match "$(<late.prom)" '^rdma_qdump_.*stall.* [^0]'

	kill -STOP "$pid"
	wait_until is_stopped "$pid"
	rdma-qdump watch --json -i 0.3 -n 1 --prometheus late.prom >log
	expect_json log '.stalls[0] | .cause == "owner-stopped" and .persistent == false'
	expect_no_match "$(<late.prom)" '^rdma_qdump_.*stall.* [^0]'
	rdma-qdump watch -i 0.3 -n 1 --threshold 0 --prometheus late.prom >log
	expect_match "$(<late.prom)" '^rdma_qdump_stalls.*owner-stopped.* [1-9]'
}

test_cleared_stall_displaces_no_bundle_across_a_restart() {
	local earlier=(kept/rdma-qdump-"$HOSTNAME"-2020010{1,2}T000000Z-stall.tar.gz) client

	mkdir kept
	touch "${earlier[@]}"
	ibv_rc_pingpong -g 1 -n 1000000000 >/dev/null &
	wait_until is_listening 18515
	ibv_rc_pingpong -g 1 -n 1000000000 "$address" >/dev/null &
	client=$!
	wait_until has_qp "state RTS .* pid $client "
	wait_for_sends " pid $client "
	kill -STOP $client
	wait_until is_stopped $client
	rdma-qdump watch -i 0.3 -n 2 --capture-to kept --threshold 0 --keep 2 >log 2>stderr
	expect_eq "$(echo kept/*)" "${earlier[0]} $(get_bundle_path 1)"

	kill -CONT $client
	start_watch -i 0.3 --capture-to kept --keep 2
	wait_until test -e "${earlier[1]}"
	wait_for_reports 1
	expect_eq "$(find kept -type f | sort | xargs)" "${earlier[*]}"
}

test_one_bundle_per_stall_and_the_first_is_kept() {
	local first

	mkdir stalls
	echo unrelated >"stalls/rdma-qdump-$HOSTNAME-20200101T000000Z.tar.gz"
	start_daemon many_qps -s 2
	start_watch --json -i 0.3 --capture-to stalls --wait-threshold 0.02 --keep 2
	wait_until has_line_count 1 stderr
	wait_for_reports 4
	first=$(get_bundle_path 1)
	expect_json log -s --argjson qpn "$waiting" 'map(select(.bundle)) | length == 1 and
		any(.[0].stalls[]; .id == $qpn and .stalled_ms >= 1000)'
	expect_status 1 rdma-qdump why "$first"
	expect_match "$output" no-receive-posted
	expect_status 0 rdma-qdump show cpu "$first"
	expect_match "$output" "^ *$pid +$pid +many_qps +sleeps"
	start_daemon many_qps -s 2
	wait_until has_line_count 2 stderr

	kill "$watch_pid"
	start_watch -i 0.3 --capture-to stalls --wait-threshold 0 --keep 2
	wait_until has_line_count 1 stderr
	expect_eq "$(echo stalls/*-stall.tar.gz)" "$first $(get_bundle_path 1)"
	expect_eq "$(cat stalls/*2020*)" unrelated
}

test_size_is_bounded() {
	local first=full/rdma-qdump-$HOSTNAME-20200101T000000Z-stall.tar.gz

	mkdir full
	truncate -s 1M "$first"
	start_daemon many_qps -s 2
	expect_status 0 rdma-qdump watch -i 0.3 -n 2 --capture-to full --wait-threshold 0 \
		--max-size 1
	expect_match "$output" 'no bundle saved .* leaves no room'
	expect_eq "$(find full -type f)" "$first"
}

read_heap_kib() { # PID
	awk '/^VmData/ { print $2 }' "/proc/$1/status"
}

# A sample's buffer is temporary and at most 2 MiB. Leaking each model would exceed the margin.
test_memory_does_not_grow() {
	local initial_kib

	start_daemon many_qps -s 100
	start_watch --json -i 0.1
	wait_for_reports 3
	initial_kib=$(read_heap_kib "$watch_pid")
	wait_for_reports 30
	(($(read_heap_kib "$watch_pid") < initial_kib + 3072)) ||
		fail "VmData grew by 3072 KiB or more from $initial_kib KiB"
}

test_metrics_and_filters() {
	local label='device="a\"b\\xff"'

	start_daemon many_qps -s 2
	rdma dev set rxe0 name $'a"b\xff'
	(umask 077 && rdma-qdump watch -i 0.3 -n 1 --wait-threshold 0 --prometheus rdma.prom >/dev/null)
	"$promtool" check metrics <rdma.prom
	expect_eq "$(stat -c %a rdma.prom*)" 644
	grep -qxF "rdma_qdump_stalls{$label,cause=\"no-receive-posted\"} 1" rdma.prom
	grep -qxF "rdma_qdump_queue_pairs{$label} 3" rdma.prom
	expect_status 0 rdma-qdump watch -i 0.2 -n 1 --qpn 1
	expect_match "$output" ' 1 QP, 0 moving, 0 stalled'
	expect_status 0 rdma-qdump watch -i 0.2 -n 1 --device other --prometheus rdma.prom
	expect_match "$output" 'nothing matches the filters'
	expect_match "$(<rdma.prom)" '^rdma_qdump_up 0$'
	expect_no_match "$(<rdma.prom)" stalled_queues
}

setup_scenario_network
load_module
run_tests
