#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# "show cpu" matches numactl placements, on two NUMA nodes with two cores and one with no core.
# seconds: 15
# timeout: 900
# guest: --icount
# kernels: 6.12
# modules: mlx5_model
# guest: -c 4 -a 'memmap=16M$0x40000000' -q '-smp sockets=2,cores=2 -object memory-backend-ram,id=m0,size=1G -object memory-backend-ram,id=m1,size=768M -object memory-backend-ram,id=m2,size=256M -numa node,cpus=0-1,memdev=m0 -numa node,cpus=2-3,memdev=m1 -numa node,memdev=m2 -numa dist,src=0,dst=1,val=21 -numa dist,src=0,dst=2,val=24 -numa dist,src=1,dst=2,val=14'
# shellcheck disable=SC2154,SC2016
. "$QD_TOP/tests/lib/watch.sh"
. "$QD_TOP/tests/lib/mlx5.sh"

declare_plan 4

# Prints "RESOURCE NODE BETTER_NODE" for each resource type of a process.
list_placements() { # PID
	jq -r --argjson pid "$1" '[.hosts[0].cpu.placements[] | select(.pid == $pid) |
		"\(.what) \(.numa_node) \(.better_numa_node)"] | join(", ")' cpu.json
}

test_an_adapter_with_a_node() {
	local local_pid remote_pid

	setup_mlx5 numa_node=1
	start_daemon numactl -N 1 -m 1 many_qps -d mlx5_0 2
	local_pid=$pid
	start_daemon numactl -N 0 -m 0 many_qps -d mlx5_0 2
	remote_pid=$pid
	start_daemon numactl -N 1 -m 0 many_qps -d mlx5_0 2
	measure_cpu
	expect_eq "$(list_placements "$local_pid")" 'threads 1 null, rings 1 null, mrs 1 null'
	expect_eq "$(list_placements "$remote_pid")" 'threads 0 1, rings 0 1, mrs 0 1'
	expect_eq "$(list_placements "$pid")" 'threads 1 null, rings 0 1, mrs 0 1'
	expect_json cpu.json '.hosts[0] | (.irqs | length > 0) and
		all(.irqs[]; .device == "mlx5_0" and .numa_node == (.cpus | tonumber / 2 | floor))'
	expect_status 0 rdma-qdump show cpu --pid "$remote_pid"
	expect_match "$output" "many_qps\[$remote_pid\] +MRs +2 +0 +the adapter is on node 1"
	expect_match "$output" '^ +1 +2-3 +1 .* mlx5_0$'
	expect_match "$output" 'cache references and misses: not supported'
	expect_no_match "$output" "many_qps\[$local_pid\]"
}

test_watch_issues_no_firmware_command() {
	start_daemon many_qps -d mlx5_0 2
	expect_no_firmware_commands expect_status 0 rdma-qdump watch -i 0.1 -n 2 --pid "$pid"
	expect_match "$output" ' 2 QPs, 0 moving, 0 stalled'
}

test_nodes_and_shared_caches() {
	local size

	expect_match "$(numactl --hardware)" '^node 1 cpus: 2 3$'
	size=$(</sys/devices/system/cpu/cpu0/cache/index3/size)
	expect_json cpu.json --argjson kib "${size%K}" '.hosts[0] |
		[.numa_nodes[].cpus] == ["0-1", "2-3", null] and
		[.l3_caches[].cpus] == ["0-1", "2-3"] and .cpu.l3_bytes == 2 * $kib * 1024'
}

test_threads_decide_if_the_adapter_has_no_node() {
	setup_rxe
	start_daemon numactl -N 0 -m 1 many_qps -d rxe0 2
	measure_cpu
	expect_eq "$(list_placements "$pid")" 'threads 0 null, rings 1 0, mrs 1 0'
}

load_module
run_tests
