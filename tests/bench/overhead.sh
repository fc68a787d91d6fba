#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# In a guest: the module's cost to an application.
. "$QD_TOP/tests/lib/guest.sh"
. "$QD_TOP/tests/bench/lib.sh"

rounds=5
declare -A results

is_server_listening() {
	grep -q ':4853 .* 0A ' /proc/net/tcp{,6}
}

run_perftest() { # COLUMN PROGRAM ARGUMENT...
	"${@:2}" -F -x 1 -s 64 >/dev/null &
	wait_until is_server_listening
	"${@:2}" -F -x 1 -s 64 "$address" | awk -v column="$1" '$1 == 64 { print $column }'
	wait $!
}

run_round() { # CONDITION
	local name value

	results[latency,$1]+=" $(run_perftest 5 ib_write_lat -n 300)"
	results[rate,$1]+=" $(run_perftest 5 ib_write_bw -n 3000)"
	while read -r name value; do
		results[$name,$1]+=" $value"
	done < <(time_control_path 300)
}

read_dumps_forever() {
	while cat "$tree/dump"; do :; done >/dev/null
}

format_median_and_range() { # VALUE...
	printf '%s\n' "$@" | sort -g |
		awk '{ v[NR] = $1 } END { printf "%.4g (%.4g to %.4g)", v[(NR + 1) / 2], v[1], v[NR] }'
}

print_result_row() { # NAME TITLE
	# shellcheck disable=SC2086
	print_row "$2" "$(format_median_and_range ${results[$1,without]})" \
		"$(format_median_and_range ${results[$1,loaded]})" \
		"$(format_median_and_range ${results[$1,read]})"
}

setup_rxe
for ((round = 0; round < rounds; round++)); do
	run_round without
	load_module
	cat "$tree/dump" >/dev/null
	run_round loaded
	read_dumps_forever &
	reader=$!
	run_round read
	kill "$reader"
	unload_module
done
print_table_header "In a guest: the application's cost, median and range of $rounds" \
	'' Without Loaded 'Under a reader'
print_result_row latency 'ib_write_lat, µs'
print_result_row rate 'ib_write_bw, Mpps'
for name in create modify destroy; do
	print_result_row "$name" "$name a QP, µs"
done
