#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Readers race with everything that frees memory on soft RoCE, and freed memory is poisoned.
# seconds: 45
# kernels: 6.12 old
# timeout: 900
# guest: --parallel -a 'slub_debug=FZPU page_poison=1 preempt=full'
# guest: -a ib_core.recv_queue_size=64
. "$QD_TOP/tests/lib/race.sh"
. "$QD_TOP/tests/lib/nvme.sh"

declare_plan 8

test_create_destroy_and_exit() {
	run_race 1000 create srq die traffic reset
}

test_resize_and_rereg() {
	run_race 150 resize-cq resize-srq rereg
}

test_corrupted_rings() {
	run_with_readers corrupt_rings "$scale"
}

reconnect_nvme() {
	connect_nvme
	disconnect_nvme
}

test_nvme_reconnects() {
	setup_nvme_target
	defer teardown_nvme_target
	run_with_readers repeat_scaled 2 reconnect_nvme
}

rename_and_move() {
	rdma dev set rxe0 name other
	rdma dev set other name rxe0
	unshare --net --mount cat "$tree/rxe0/qps" >/dev/null
}

test_rename_and_namespaces() {
	run_with_readers repeat_scaled 4 rename_and_move
	expect_eq "$(cd "$tree" && echo */)" rxe0/
}

reload_driver() {
	churn 20 create
	rdma link delete rxe0
	modprobe -r rdma_rxe
	setup_rxe
}

test_device_and_driver_reload() {
	run_with_readers repeat_scaled 2 reload_driver
	expect_match "$(<"$tree/rxe0/layout")" '^rdma_rxe: ok'
}

test_open_files_and_a_shell_pin_the_module() {
	exec 7<"$tree/dump"
	expect_status 1 rmmod rdma_qdump
	exec 7<&-
	cd "$tree/rxe0/qp"
	expect_status 1 rmmod rdma_qdump
	rdma link delete rxe0
	expect_eq "$(ls -A . 2>/dev/null)" ''
	cd /
	setup_rxe
}

reload_module() {
	cat "$tree/dump" >/dev/null
	unload_module
	load_module
}

test_unload_under_churn() {
	churn 100000000 create die &
	repeat_scaled 2 reload_module
	expect_match "$(<"$tree/rxe0/qps")" 'type=GSI'
}

setup_rxe
load_module
run_tests
