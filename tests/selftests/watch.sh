#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# "watch" survives module and device removal, and "show cpu" tells spinning from sleeping threads.
# seconds: 12
# kernels: 6.12 old
# timeout: 900
# guest: --icount
# shellcheck disable=SC2154,SC2016
. "$QD_TOP/tests/lib/watch.sh"

declare_plan 2

test_module_and_device_reload() {
	start_watch --interval 1.3
	wait_until grep -q 'waiting: .*module is not loaded' log
	load_module
	setup_rxe
	start_daemon many_qps -s 2
	wait_for_new_line "application wait: rxe0 QP $waiting many_qps\[$pid\] for .* s: no-receive-posted$"
	kill_and_wait "$pid"
	rdma link delete rxe0
	wait_for_new_line 'waiting: .*no RDMA device'
	unload_module
	load_module
	setup_rxe
	wait_for_new_line ' 1 QP, 0 moving, 0 stalled'
	expect_eq "$(<stderr)" ''
}

test_spinner_and_sleeper() {
	local spinner

	start_daemon many_qps 2
	ibv_rc_pingpong -g 1 -n 1000000000 >/dev/null &
	wait_until is_listening 18515
	spinner=$!
	ibv_rc_pingpong -g 1 -n 1000000000 "$address" >/dev/null &
	wait_until has_qp "state RTS .* pid $! "
	wait_for_sends " pid $! "
	kill -STOP $!
	wait_until is_stopped $!
	measure_cpu
	expect_json cpu.json --argjson spinner "$spinner" --argjson sleeper "$pid" \
		--argjson stopped $! '.hosts[0].cpu |
		(.threads | INDEX(.pid)) as $by_pid | $by_pid["\($spinner)"] as $spinning |
		$spinning.does == "spins" and $spinning.user_ns > 0 and
		$spinning.counters.task_clock_ns.value > 0 and
		$spinning.counters.user_cycles ==
			{status: "not-supported", value: null, counted_percent: null} and
		($by_pid["\($sleeper)"] | .does == "sleeps" and .cpu_ns == 0) and
		$by_pid["\($stopped)"].does == "stopped" and
		all(.placements[]; .numa_node == 0 and .better_numa_node == null)'
}

run_tests
