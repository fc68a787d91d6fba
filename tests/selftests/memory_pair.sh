#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# show mem counts sockets over RDMA, and its total matches the kernel memory of 10,000 QPs.
# seconds: 20
# timeout: 600
# kernels: 6.12
# guest: --pair
# shellcheck disable=SC2016,SC2154 # jq's variables; start_daemon sets pid
. "$QD_TOP/tests/lib/memory.sh"

if [[ $QD_KERNEL == debug-* ]]; then declare_plan 2; else declare_plan 3; fi

# Saves bundle.tar.gz while a socket of that family is connected.
capture_socket() { # FAMILY MODULE
	run_on_peer modprobe "$2"
	modprobe "$2"
	run_on_peer rdma_sockets "$1" "$peer_address" >/dev/null
	start_daemon rdma_sockets "$1" "$address" "$peer_address"
	# "rdma res" names the module that created the QP, which for RDS is rdma_cm.
	wait_until has_qp "state RTS .*comm .${2/rds_rdma/rdma_cm}"
	rdma-qdump capture -o - >bundle.tar.gz 2>/dev/null
	expect_memory bundle.tar.gz ".owners[] | select(.comm == \"$2\") |
		.kernel and .qps == 1 and .ring_bytes > 0"
}

test_smc_socket() {
	capture_socket smc smc
	expect_memory bundle.tar.gz '.owners[] | select(.comm == "smc").mapped_bytes >= 16384'
}

check_rds_socket() {
	capture_socket rds rds_rdma
	expect_memory bundle.tar.gz \
		'.qps[] | select(.comm == "rds_rdma").dst_addr | startswith("192.0.2.2:")'
}

# MemFree would also count the page cache and the per-CPU page lists.
get_used_kib() {
	awk '/^(Slab|VmallocUsed|PageTables|AnonPages):/ { sum += $2 } END { print sum }' /proc/meminfo
}

test_total_is_within_15_percent_of_meminfo() {
	local initial_kib used_kib

	sysctl -q vm.max_map_count=1000000
	initial_kib=$(get_used_kib)
	pid=$(many_qps 10000)
	used_kib=$(($(get_used_kib) - initial_kib))
	expect_status 0 rdma-qdump show mem --pid "${pid#pid=}"
	[[ $output =~ total(\ +10000){3}(\ +[0-9.]+\ MiB){3}\ +([0-9]+) ]] || fail "$output"
	echo "# shown ${BASH_REMATCH[3]} MiB, used $((used_kib / 1024)) MiB"
	# KASAN's red zones and quarantine, and kmemleak's records, are in the slabs too.
	[[ $QD_KERNEL == debug-* ]] ||
		expect_eq $((BASH_REMATCH[3] * 1024 * 100 / used_kib >= 85)) 1 "at least 85%"
	expect_eq $((BASH_REMATCH[3] * 1024 * 100 / used_kib < 115)) 1 "under 115%"
}

setup_rxe
start_pair
load_module
# RDS's locking triggers lockdep.
[[ $QD_KERNEL == debug-* ]] || run_case rds_socket check_rds_socket
run_tests
