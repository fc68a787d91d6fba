#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The history and show mem on mlx5, with a modelled adapter, and on siw.
# seconds: 10
# kernels: 6.12
# modules: mlx5_model siw
# guest: -a 'memmap=16M$0x40000000'
# shellcheck disable=SC2154 # make_events sets pid, a and b
. "$QD_TOP/tests/lib/mlx5.sh"
. "$QD_TOP/tests/lib/events.sh"
. "$QD_TOP/tests/lib/memory.sh"

declare_plan 3

test_mlx5_discards() {
	QD_DEVICE=mlx5_0 generate_events reset
	expect_event "device=mlx5_0 .* lqpn=$a from=RTS from_source=cached to=RESET .*\
discarded_sends=3 discarded_recvs=2 .*signaled=yes opcode=SEND$"
}

# One pinned page of doorbell records belongs to the context, and not to a queue.
test_mlx5_rings_are_pinned() {
	QD_DEVICE=mlx5_0 start_daemon share_queues
	expect_memory --pid "$pid" ".owners[0] | .pinned_bytes == .ring_bytes + 4 * 65536 and
		.pinned_bytes + 4096 == $(read_kib_field VmPin "/proc/$pid/status") * 1024"
}

test_siw() {
	QD_DEVICE=siw0 generate_events cm
	expect_event "cm_event=ESTABLISHED device=siw0 .* pid=$pid "
	expect_event "kind=destroy device=siw0 .* lqpn=$a from=[A-Z]+ discarded_sends=0 "
	QD_DEVICE=siw0 start_daemon share_queues
	expect_memory --pid "$pid" ".owners[0] | .lower_bound == false and
		.pinned_bytes == $(read_kib_field VmPin "/proc/$pid/status") * 1024"
}

setup_mlx5
setup_siw
load_module
run_tests
