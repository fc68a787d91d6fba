#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# In a guest: the control path with the history's probes alternately disarmed and armed.
. "$QD_TOP/tests/lib/mlx5.sh"
. "$QD_TOP/tests/bench/lib.sh"

compare_probe_cost() { # DRIVER
	cat "$tree/dump" >/dev/null
	time_control_path 3000 /sys/kernel/debug/kprobes/enabled 0 1 | awk -v driver="$1" '{
		printf "| %s | %s | %s µs | %s µs | %+.1f%% |\n", driver, $1, $2, $3, 100 * ($3 / $2 - 1)
	}'
}

setup_rxe
load_module
print_table_header "In a guest: the history's cost, median of 3,000" Driver Step Disarmed Armed Cost
compare_probe_cost rxe
rdma link delete rxe0
setup_mlx5
compare_probe_cost mlx5
