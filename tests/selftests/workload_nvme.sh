#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Healthy NVMe-oF under fio has no finding and no stall.
# seconds: 40
# timeout: 900
# kernels: 6.12
# guest: --cpus 1
. "$QD_TOP/tests/lib/fio.sh"
. "$QD_TOP/tests/lib/nvme.sh"

declare_plan $((4 + ${#fio_rhythms[@]}))

run_nvme_job() {
	connect_nvme
	run_fio_iterations "$disk"
	disconnect_nvme
}

setup_rxe
load_module
setup_nvme_target
run_workload_cases nvme run_nvme_job "${fio_rhythms[@]}"
run_tests
