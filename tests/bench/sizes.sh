#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# In a guest: times each file and command against rdma and drgn. The arguments go to many_qps.
. "$QD_TOP/tests/lib/guest.sh"
. "$QD_TOP/tests/bench/lib.sh"

max_drgn_qps=10000
count=${*: -1}

list_rdma_resources() { # OPTION KIND...
	local kind

	for kind in "${@:2}"; do
		rdma "$1" res show "$kind"
	done
}

compare_with_rdma_tool() {
	local qp_list_us

	measure_time list_rdma_resources -dd qp
	qp_list_us=$best_us
	benchmark_against_peer 'rdma -dd res show qp' "$qp_list_us" 'cat qps' cat "$tree/rxe0/qps"
	benchmark_against_peer 'rdma -dd res show qp' "$qp_list_us" 'show qp' rdma-qdump show qp
	measure_time list_rdma_resources -dd cq mr
	benchmark_against_peer 'the same, and cq and mr' $((qp_list_us + best_us)) \
		'cat dump' cat "$tree/dump"
}

compare_json_output() {
	if ((count > max_drgn_qps)); then
		benchmark_command 'show --json' rdma-qdump show --json
		return
	fi
	measure_time list_rdma_resources -j qp cq mr
	benchmark_against_peer 'rdma -j res show, no rings' "$best_us" \
		'show --json' rdma-qdump show --json
	/usr/bin/python3 "$QD_TOP/tests/bench/rings.py" "$types" >drgn.json
	expect_eq "$(grep -o lqpn drgn.json | wc -l)" $((count + 1)) 'QP count from drgn'
	measure_time /usr/bin/python3 "$QD_TOP/tests/bench/rings.py" "$types"
	benchmark_against_peer 'drgn' "$best_us" 'show --json' rdma-qdump show --json
}

save_bundle() {
	rdma-qdump capture -o - >"$QD_SHARED/$count.tar.gz"
}

benchmark_other_commands() {
	local file view

	for file in cqs mrs busy qp/17/sq; do
		benchmark_command "cat $file" cat "$tree/rxe0/$file"
	done
	benchmark_command 'ls qp' ls -f "$tree/rxe0/qp"
	for view in show 'show --qpn 17' 'show mem' why; do
		# shellcheck disable=SC2086
		benchmark_command "$view" rdma-qdump $view
	done
	benchmark_command capture save_bundle
	print_row 'its bundle' "$(($(stat -c %s "$QD_SHARED/$count.tar.gz") / 1000)) kB" '' '' ''
	((count < max_drgn_qps)) ||
		print_row 'its memory' "$(measure_peak_memory rdma-qdump capture -o -)" '' '' ''
	cat "$tree/dump" >"$QD_SHARED/$count.qdump"
}

types=$QD_TOP/build/$QD_KERNEL/modules/rxe_types/rxe_types.o
echo 1000000 >/proc/sys/vm/max_map_count
setup_rxe
load_module
many_qps "$@" >/dev/null
print_table_header "In a guest: many_qps $*" Ours Time Peer Time Ratio
compare_with_rdma_tool
compare_json_output
benchmark_other_commands
