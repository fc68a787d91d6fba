#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A healthy Open MPI job over a release build of UCX has no finding and no stall.
# seconds: 100
# timeout: 900
# requires-full: yes
# full-setup: ucx
# guest: --cpus 1
. "$QD_TOP/tests/lib/mpi.sh"

declare_plan $((5 + ${#mpi_rhythms[@]}))

ucx_library_directory=$QD_CACHE/environments/ucx/lib

run_ucx_release_job() {
	run_ucx_job -x "LD_LIBRARY_PATH=$ucx_library_directory"
}

test_ranks_load_release_build() {
	start_job run_ucx_release_job
	wait_for_job is_job_in_rhythm streaming
	expect_match "$(<"/proc/$(get_rank_pid 0)/maps")" "$ucx_library_directory/ucx/libuct_ib\.so"
	write_control_file request shutdown
	wait "$job_pid"
}

setup_rxe
load_module
run_workload_cases ucx_release run_ucx_release_job "${mpi_rhythms[@]}"
run_tests
