#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# In a guest: the real mlx5 drivers on the modelled adapter, with the firmware commands counted.
. "$QD_TOP/tests/lib/mlx5.sh"
. "$QD_TOP/tests/bench/lib.sh"

count=2000

list_rdma_resources() {
	rdma -dd res show qp && rdma -dd res show cq && rdma -dd res show mr
}

benchmark_firmware_commands() { # NAME COMMAND...
	local before

	measure_time "${@:2}"
	before=$(<"$model/commands")
	"${@:2}" >/dev/null
	print_row "$1" "$(format_seconds "$best_us")" $(($(<"$model/commands") - before))
}

setup_mlx5
load_module
many_qps "$count" >/dev/null
print_table_header "In a guest: $count QPs on mlx5" Command Time 'Firmware commands'
benchmark_firmware_commands 'cat dump' cat "$tree/dump"
benchmark_firmware_commands 'rdma -dd res show qp, cq and mr' list_rdma_resources
