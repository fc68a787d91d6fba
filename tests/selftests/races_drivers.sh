#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# As races.sh, on siw and on the real mlx5 drivers with a modelled adapter.
# seconds: 45
# timeout: 900
# kernels: old debug-6.12
# modules: siw mlx5_model
# guest: --parallel -a 'slub_debug=FZPU page_poison=1 preempt=full memmap=16M$0x40000000'
# guest: -a ib_core.recv_queue_size=64
. "$QD_TOP/tests/lib/race.sh"
. "$QD_TOP/tests/lib/mlx5.sh"
. "$QD_TOP/tests/lib/nvme.sh"

declare_plan 8

rename_and_restore() { # DEVICE
	rdma dev set "$1" name other
	rdma dev set other name "$1"
}

test_siw_create_destroy_and_exit() {
	QD_DEVICE=siw0 run_race 600 create srq die traffic
}

test_siw_corrupted_rings() {
	QD_DEVICE=siw0 run_with_readers corrupt_rings "$scale"
}

reconnect_and_rename() {
	connect_nvme "$address" keep_alive_tmo=600
	rename_and_restore siw0
	disconnect_nvme
}

test_siw_nvme_reconnects_and_rename() {
	setup_nvme_target
	defer teardown_nvme_target
	run_with_readers repeat_scaled 2 reconnect_and_rename
	expect_eq "$(cd "$tree" && echo */)" siw0/
}

reload_siw() {
	QD_DEVICE=siw0 churn 20 create
	rdma link delete siw0
	rmmod siw
	setup_siw
}

test_siw_reload() {
	run_with_readers repeat_scaled 1 reload_siw
}

test_mlx5_create_destroy_and_exit() {
	rdma link delete siw0
	setup_mlx5
	run_race 300 create srq die traffic reset
}

test_mlx5_resize_and_rereg() {
	run_race 60 resize-cq rereg
}

test_mlx5_corrupted_rings() {
	run_with_readers corrupt_rings "$scale"
}

reload_mlx5() {
	rename_and_restore mlx5_0
	teardown_mlx5
	rmmod mlx5_ib
	setup_mlx5
}

test_mlx5_reload() {
	run_with_readers repeat_scaled 1 reload_mlx5
	expect_match "$(<"$tree/mlx5_0/layout")" '^mlx5_ib: ok'
}

setup_siw
load_module
run_tests
