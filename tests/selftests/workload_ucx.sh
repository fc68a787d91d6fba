#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A healthy Open MPI job over Debian's UCX has no finding and no stall.
# seconds: 60
# timeout: 900
# kernels: 6.12
# guest: --cpus 1
. "$QD_TOP/tests/lib/mpi.sh"

declare_plan $((4 + ${#mpi_rhythms[@]}))

setup_rxe
load_module
run_workload_cases ucx run_ucx_job "${mpi_rhythms[@]}"
run_tests
