#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# show mem agrees with the kernel's accounting, and counts shared objects once.
# seconds: 15
# kernels: 6.12 old
# modules: kernel_qp
# shellcheck disable=SC2016,SC2154 # jq's variables; the tools set pid
. "$QD_TOP/tests/lib/memory.sh"

declare_plan 5

test_pinned_bytes_are_vm_pin() {
	local vm_pin

	start_daemon many_qps 20
	vm_pin=$(read_kib_field VmPin "/proc/$pid/status")
	expect_memory --pid "$pid" ".owners | length == 1 and (.[0] |
		.pinned_bytes == $vm_pin * 1024 and .vm_pin_bytes == .pinned_bytes and
		.qps == 20 and .cqs == 20 and .mrs == 20 and .lower_bound == false)"
}

test_shared_objects_count_once() {
	start_daemon share_queues
	expect_memory --pid "$pid" '
		(.qps | map(.total_bytes + .share_bytes) | add) as $qp_bytes |
		.total.qps == 4 and .total.cqs == 1 and .total.srqs == 1 and .total.mrs == 4 and
		.total.pinned_bytes == 4 * 65536 and .total.buffer_bytes == 65536 and
		(.qps | all(.buffer_bytes == 0 and .share_bytes > 65536 / 4)) and
		(.total.total_bytes - $qp_bytes | . >= 0 and . < 4096)'
	expect_memory --pid "$pid" ".total.ring_bytes == $(sum_mapped_ring_bytes)"
}

test_pages_under_another_iova_count_once() {
	start_daemon share_queues 0x10000
	expect_memory --pid "$pid" '.total | .mrs == 5 and .buffer_bytes == 65536'
}

# The process maps each of its rings completely.
sum_mapped_ring_bytes() {
	local range path sum=0

	while read -r range _ _ _ _ path; do
		[[ $path != */uverbs* ]] || sum=$((sum + 0x${range#*-} - 0x${range%-*}))
	done <"/proc/$pid/maps"
	echo "$sum"
}

test_limit_and_cgroup() {
	mkdir /run/cgroup
	mount -t cgroup2 none /run/cgroup
	mkdir /run/cgroup/job
	echo "$BASHPID" >/run/cgroup/job/cgroup.procs
	ulimit -l 1024
	start_daemon share_queues
	start_daemon setpriv --bounding-set -ipc_lock share_queues
	expect_memory '(.owners | map(select(.cgroup == "/job"))) as $job |
		($job | map(.memlock_exempt) | sort) == [false, true] and
		($job | all(.memlock_bytes == 1048576)) and
		(.cgroups[] | select(.cgroup == "/job").total_bytes) == ($job | map(.total_bytes) | add)'
	expect_status 0 rdma-qdump show mem
	expect_match "$output" "^share_queues\[$pid\] .* 256 KiB +1 MiB \(25% used\)$"
	expect_match "$output" "^/job +8 +2 +2 +8 "
}

test_a_kernel_user_from_a_dump() {
	load_module kernel_qp
	cat "$tree/dump" >saved.qdump
	unload_module kernel_qp
	expect_memory saved.qdump '.owners[] | select(.comm == "kernel_qp") |
		.kernel and .pid == null and .qps == 1 and .ring_bytes == 4 * 4096 and
		.struct_bytes > 2048 and .pinned_bytes == 0 and .vm_pin_bytes == null'
}

setup_rxe
load_module
run_tests
