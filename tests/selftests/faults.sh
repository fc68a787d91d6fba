#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The module under extreme sizes, stalled readers, missing BTF, failing destroys and lockdown.
# seconds: 25
# kernels: 6.12 old
# modules: slow_destroy
# shellcheck disable=SC2154 # start_daemon sets pid
. "$QD_TOP/tests/lib/guest.sh"

declare_plan 9

# The driver's limit is 32,767 for a CQ.
test_largest_rings() {
	start_daemon many_qps -f -q 16383 2
	expect_match "$(grep "pid=$pid " "$tree/rxe0/qps")" 'sq=16383/16383 rq=16383/16383'
	qpn=$(sed -n "s/^lqpn=\([0-9]*\) pid=$pid .*sq=16383.*/\1/p" "$tree/rxe0/qps" | head -n 1)
	expect_eq "$(grep -c '^outstanding ' "$tree/rxe0/qp/$qpn/sq")" 16383
	cat "$tree/dump" >deep.qdump
	expect_status 0 rdma-qdump show qp deep.qdump
}

# The objects, their device and its driver are all removed while a reader is within a ring.
test_stalled_reader_blocks_nothing() {
	start_daemon many_qps -f -q 4095 2
	exec 7<"$tree/dump"
	dd bs=100000 count=1 iflag=fullblock status=none <&7 >stopped.qdump
	kill_and_wait "$pid"
	rdma link delete rxe0
	modprobe -r rdma_rxe
	cat <&7 >>stopped.qdump
	setup_rxe
	expect_status 0 rdma-qdump show --json stopped.qdump
	expect_match "$output" '"unavailable": ?"in-create-or-destroy"'
}

test_killed_reader_blocks_nothing() {
	start_daemon many_qps -f -q 4095 2
	mkfifo unread
	exec 7<>unread
	cat "$tree/dump" >unread &
	wait_until grep -q pipe "/proc/$!/wchan"
	kill -KILL $!
	kill_and_wait "$pid"
	unload_module
	load_module
}

# rxe cannot disassociate a user context, so the removal waits until the process closes it.
test_blocked_removal_stays_visible() {
	local removal_pid

	start_daemon many_qps -s 2
	rdma link delete rxe0 &
	removal_pid=$!
	wait_until is_blocked_in ib_uverbs_remove_one $removal_pid
	expect_match "$(<"$tree/rxe0/state")" '^unregistering=yes$'
	expect_match "$(<"$tree/events")" 'kind=device-removal .*device=rxe0'
	# A module that is loaded now has not seen the removal begin.
	unload_module
	load_module
	expect_match "$(<"$tree/rxe0/state")" '^unregistering=yes$'
	expect_match "$(<"$tree/rxe0/busy")" "pid=$pid .* sq=1/"
	expect_status 0 rdma-qdump show
	kill_and_wait "$pid"
	wait $removal_pid
	expect_eq "$(cd "$tree" && echo */)" '*/'
	setup_rxe
}

test_control_characters_are_escaped() {
	local name=$'\e[31m <b>\n\xff"\\'

	cp "$(command -v many_qps)" "./$name"
	printf 'h\e]0;<i>\xfe' >/proc/sys/kernel/hostname
	rdma dev set rxe0 name $'d\e[1m<u>'
	defer rdma dev set $'d\e[1m<u>' name rxe0
	start_daemon "./$name" -s 2
	grep -rhI --exclude=dump . "$tree" >all
	expect_match "$(<all)" 'comm=\\x1b\[31m\\x20<b>\\x0a\\xff"\\x5c'
	for command in show 'show qp' 'show device' 'show --json' why 'why --json'; do
		# shellcheck disable=SC2086
		rdma-qdump $command >>all 2>&1 || (($? == 1))
	done
	expect_eq "$(LC_ALL=C grep -c $'[\x01-\x08\x0b-\x1f\x7f\xfe\xff]' all)" 0
}

# Some distributions make debugfs world-readable.
test_unprivileged_access_is_denied() {
	chmod 755 /sys/kernel/debug
	defer chmod 700 /sys/kernel/debug
	expect_status 1 run_as_nobody cat "$tree/dump"
	expect_match "$output" 'Permission denied'
	expect_status 2 run_as_nobody ls "$tree/"
	expect_status 1 run_as_nobody unshare --user --map-root-user --mount cat "$tree/dump"
	expect_match "$output" 'Permission denied|not permitted'
	expect_status 1 unshare --user --map-root-user cat "$tree/dump"
	expect_match "$output" 'Permission denied|not permitted'
}

test_no_btf_at_all() {
	unload_module
	mount -t tmpfs none /sys/kernel/btf
	load_module
	start_daemon many_qps -s 2
	expect_match "$(<"$tree/rxe0/qps")" "pid=$pid .*unavailable=driver-layout-unknown type=RC"
	expect_match "$(<"$tree/rxe0/layout")" '^rdma_rxe: no BTF'
	umount /sys/kernel/btf
	expect_match "$(<"$tree/rxe0/busy")" "pid=$pid .* sq=1/"
}

# ib_uverbs leaks the CQ with a warning, which is expected here, and frees only its uobject.
test_failed_destroy_stays_visible() {
	local cqn

	start_daemon many_qps 2
	cqn=$(sed -n "s/^cqn=\([0-9]*\) pid=$pid .*/\1/p" "$tree/rxe0/cqs" | head -n 1)
	load_module slow_destroy device=rxe0 fail=1
	dmesg --console-off
	kill_and_wait "$pid"
	expect_no_match "$(dmesg | grep -v uverbs_destroy_ufile_hw)" 'WARNING:|BUG[: ]|UBSAN:'
	dmesg --clear
	dmesg --console-on
	expect_match "$(<"$tree/rxe0/cqs")" "^cqn=$cqn .*comm=many_qps .*in_destroy=yes"
}

# Lockdown cannot be undone, so this must be the last case.
test_lockdown() {
	mount -t securityfs none /sys/kernel/security
	echo integrity >/sys/kernel/security/lockdown
	expect_status 1 cat "$tree/dump"
	expect_match "$output" 'not permitted'
	expect_status 2 rdma-qdump show
	expect_match "$output" '[Ll]ock(ed )?down'
}

setup_rxe
load_module
run_tests
