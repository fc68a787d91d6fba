#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# "why" has no finding in 50 runs on healthy programs that all run at once.
# seconds: 40
# timeout: 900
# kernels: 6.12
# guest: --cpus 1
. "$QD_TOP/tests/lib/stage.sh"
. "$QD_TOP/tests/lib/nvme.sh"

declare_plan 2

# Unwinding stacks is slow under emulation, so most runs are on saved samples, a second apart.
run_count=50 live_run_count=2 samples_per_second=5

take_samples() {
	local n

	for ((n = 0; n < run_count + samples_per_second; n++)); do
		cat "$tree/dump" >"$n.qdump"
		sleep_seconds 0.2
	done
}

# A program that has exited or stopped would prove nothing.
expect_traffic() {
	wait_for_sends 'comm ib_send_bw'
	wait_for_sends 'comm .rdma_cm' # rdma_cm creates the NVMe QPs
	wait_for_control_progress
}

test_live_runs() {
	local run

	start_scenarios report healthy
	setup_nvme_target
	connect_nvme
	connect_nvme "$address" duplicate_connect # a second controller, which stays idle
	# Started last, because it busy-polls. At a lower priority it would be starved of CPU.
	exec_perftest ib_send_bw 18515 &
	wait_until is_listening 18515
	exec_perftest ib_send_bw 18515 "$address" &
	wait_until has_qp "state RTS .* pid $! "
	while dd if=/dev/nvme0n1 of=/dev/null bs=16k iflag=direct status=none; do :; done &
	expect_traffic

	# Run at a higher priority than the controls, which keep the CPU busy.
	renice -n -20 -p "$BASHPID" >/dev/null
	take_samples
	for ((run = 0; run < live_run_count; run++)); do
		expect_status 0 rdma-qdump why
	done
	expect_traffic
}

test_saved_runs() {
	local n

	for ((n = 0; n < run_count; n++)); do
		expect_status 0 rdma-qdump why {$n,$((n + samples_per_second))}.qdump
	done
}

setup_scenario_network
load_module
run_tests
