#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# "show" on the live tree, and its error message for each reason that the tree is unavailable.
# seconds: 10
# kernels: 6.12
. "$QD_TOP/tests/lib/guest.sh"

declare_plan 9

expect_error() { # CAUSE HINT COMMAND...
	expect_status 2 "${@:3}"
	expect_match "$output" "^rdma-qdump: .*$1"
	expect_match "$output" "^  .*$2"
}

test_module_not_loaded() {
	expect_error 'module is not loaded' 'modprobe rdma_qdump' rdma-qdump
}

test_no_device() {
	load_module
	expect_error 'no RDMA device' 'rdma link add' rdma-qdump
}

test_debugfs_not_mounted() {
	expect_error 'debugfs is not mounted' 'mount -t debugfs' \
		unshare --mount sh -c 'umount -l /sys/kernel/debug && rdma-qdump'
}

test_not_root() {
	exec 9<"$(command -v rdma-qdump)"
	expect_error 'only root' sudo \
		setpriv --reuid 65534 --regid 65534 --clear-groups /proc/self/fd/9
}

test_live_and_saved_agree() {
	local qpn

	setup_rxe
	ibv_rc_pingpong -g 1 -r 5 &
	# It posts its receives before it listens.
	wait_until is_listening 18515
	qpn=$(sed -n "s/^lqpn=\([0-9]*\) pid=$! .*/\1/p" "$tree/rxe0/qps")
	expect_match "$(<"$tree/rxe0/qp/$qpn/rq")" outstanding=5
	expect_status 0 rdma-qdump
	expect_match "$output" "^ibv_rc_pingpong\[$!\] "
	expect_status 0 rdma-qdump --qpn "$qpn"
	expect_match "$output" 'Receive queue: 5 of 7 posted'
	expect_match "$output" 'sge .* in MR [0-9]+ \(4 KiB\) at \+0x0'
	cat "$tree/dump" >saved
	expect_eq "$(rdma-qdump show qp | sed 1d)" "$(rdma-qdump show qp saved | sed 1d)"
	expect_eq "$(rdma-qdump show mr -d rxe0 | sed 1d)" "$(rdma-qdump show mr saved | sed 1d)"
}

test_gsi_qp() {
	expect_status 0 rdma-qdump --qpn 1
	expect_match "$output" '^QP 1 on rxe0: GSI'
}

test_absent_qp_and_device() {
	expect_error 'no QP 9999 on any device' 'show qp' rdma-qdump --qpn 9999
	expect_error 'no RDMA device called \.\.' 'show device' rdma-qdump --device ..
}

test_text_files_are_rejected() {
	local file

	for file in state qps qp/1/state qp/1/rq; do
		expect_error 'text file from the debugfs tree' "called 'dump'" \
			rdma-qdump "$tree/rxe0/$file"
	done
}

# Lockdown cannot be undone, so this must be the last case.
test_lockdown() {
	mountpoint -q /sys/kernel/security || mount -t securityfs none /sys/kernel/security
	echo integrity >/sys/kernel/security/lockdown
	expect_error 'locked down' 'security/lockdown' rdma-qdump
}

run_tests
