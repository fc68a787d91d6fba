#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A healthy Open MPI job over libfabric's verbs;ofi_rxm has no finding and no stall.
# seconds: 60
# timeout: 900
# kernels: 6.12
# guest: --cpus 1 --memory 3G
. "$QD_TOP/tests/lib/mpi.sh"

declare_plan $((4 + ${#mpi_rhythms[@]}))

setup_rxe
load_module
run_workload_cases libfabric run_libfabric_job "${mpi_rhythms[@]}"
run_tests
