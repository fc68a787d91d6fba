#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The adapter model runs rdma-core's example programs, which validates it for the other suites.
# seconds: 8
# kernels: 6.12
# modules: mlx5_model
# guest: -a 'memmap=16M$0x40000000'
. "$QD_TOP/tests/lib/mlx5.sh"

declare_plan 5

run_pingpong() { # KIND [OPTION...]
	"ibv_$1_pingpong" -n 20 "${@:2}" >/dev/null &
	wait_until is_listening 18515
	expect_status 0 "ibv_$1_pingpong" -n 20 "${@:2}" 127.0.0.1
	expect_match "$output" '^20 iters'
	wait $!
}

test_reload() {
	teardown_mlx5
	test ! -e /sys/class/infiniband/mlx5_0
	setup_mlx5 lid=7
	expect_eq "$(</sys/class/infiniband/mlx5_0/ports/1/lid)" 0x7
}

setup_link
setup_mlx5
run_case rc run_pingpong rc -e
run_case ud run_pingpong ud -e
run_case srq run_pingpong srq -e -q 2 -r 4
MLX5_CQE_SIZE=128 run_case long_cqes run_pingpong rc -e -r 4
run_tests
