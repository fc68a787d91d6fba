#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A healthy job with NCCL's queue pattern has no finding and no stall.
# seconds: 35
# timeout: 900
# kernels: 6.12
# guest: --cpus 1
. "$QD_TOP/tests/lib/workload.sh"

rhythms=(streaming idle imbalanced ${QD_FULL:+overlap balanced})

declare_plan $((4 + ${#rhythms[@]}))

setup_rxe
load_module
run_workload_cases nccl_pattern nccl_pattern "${rhythms[@]}"
run_tests
