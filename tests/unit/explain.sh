#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# "explain" on synthetic logs of each kind, clean and mangled.
# seconds: 10
. "$QD_TOP/tests/lib/suite.sh"
. "$QD_TOP/tests/lib/logs.sh"

logs=$QD_TOP/tests/fixtures/logs

# Logs from public bug reports are not part of the project. index.tsv has their expected values.
reports=${QD_LOGS:-$QD_TOP/../shared/logs}
report_logs=()
[[ ! -f $reports/index.tsv ]] || report_logs=("$reports"/*.txt)

declare_plan $((19 + ${#report_logs[@]}))

expect_records() { # LOG KEYS EXPECTED...
	expect_status 0 rdma-qdump explain --json "$logs/$1.log"
	expect_eq "$(jq -r ".records[] | [$2] | map(tostring) | join(\" \")" <<<"$output")" \
		"$(printf '%s\n' "${@:3}")"
}

cqe='.lqpn, .wqe_counter, .syndrome, .vendor_syndrome, .status, .opcode'

test_words_with_and_without_a_heading() {
	expect_records kernel-words "$cqe, .queue, .line, .vendor_meaning != null" \
		'2748 258 21 129 RETRY_EXC_ERR RDMA_WRITE sq 5 false' \
		'2749 7 34 147 REM_ABORT_ERR null rq 10 true'
}

# logrotate's copytruncate leaves leading zeros if the writer does not append.
test_a_log_that_starts_with_zeros() {
	{ head -c 4096 /dev/zero && cat "$logs/kernel-words.log"; } >rotated
	expect_status 0 rdma-qdump explain rotated
	expect_match "$output" RETRY_EXC_ERR
}

test_gzip_crc_mismatch() {
	{ sed s/8115/8113/ "$logs/kernel-words.log" | gzip | head -c -8 &&
		gzip <"$logs/kernel-words.log" | tail -c 8; } >changed.gz
	expect_status 3 rdma-qdump explain changed.gz
	expect_match "$output" 'changed.gz: damaged'
}

test_bytes() {
	expect_records kernel-bytes "$cqe, .hw_syndrome, .hw_syndrome_type" \
		'66051 33 6 120 MW_BIND_ERR UMR 3 1'
}

test_wqe_is_not_parsed_as_a_cqe() {
	expect_records library "$cqe, .wqe.opcode, .wqe.length" \
		'801 65534 22 135 RNR_RETRY_EXC_ERR SEND_WITH_IMM SEND_WITH_IMM null'
	expect_records netdev "$cqe, .cqn, .wqe.length, .wqe.sges[0].addr" \
		'1911 5 4 81 LOC_PROT_ERR SEND 33 22 0x1223344d0'
}

test_wqe_alone() {
	expect_eq "$(tail -n 5 "$logs/netdev.log" | list_records |
		jq -c '[.kind, .lqpn, .status]')" \
		'["wqe",1911,null]'
}

test_complete_cq_dump() {
	expect_records dpdk "$cqe, .driver_opcode" '4660 10 4 83 LOC_PROT_ERR null 41'
}

# The kernel calls syndrome 0x13 "fatal error", which is verbs status 0x13.
test_events() {
	expect_records events '.driver, .lqpn, .cqn, .syndrome, .status, .error, .opcode, .rkey' \
		'mlx5 300 null 19 REM_ACCESS_ERR null null null' \
		'mlx5 301 null null null null null null' \
		'mlx5 null 27 1 null CQ_OVERRUN null null' \
		'cxgb4 2048 null 4 LOC_ACCESS_ERR T4_ERR_ACCESS RDMA_WRITE 13057' \
		'cxgb4 2050 null 1 LOC_ACCESS_ERR T4_ERR_STAG LOCAL_INV null'
}

test_two_processes_at_once() {
	head -n 5 "$logs/library.log" >a
	sed s/0b000321/0b000322/ a >b
	paste -d '\n' a b >both
	expect_status 0 rdma-qdump explain both
	expect_eq "$(list_records both | jq .lqpn | xargs)" '801 802'
}

test_unknown_syndrome() {
	expect_eq "$(sed s/00008716/00008777/ "$logs/library.log" | list_records | jq -r .status)" \
		GENERAL_ERR
}

test_text() {
	expect_status 0 rdma-qdump explain "$logs/netdev.log"
	expect_match "$output" '^line 1: mlx5 error-cqe: LOC_PROT_ERR$'
	expect_match "$output" 'lqpn +1911 \(0x777\)'
	expect_match "$output" 'wqe +opcode=SEND .*length=22'
}

test_truncated_record() {
	{ cat "$logs/kernel-bytes.log" && head -n 3 "$logs/library.log"; } >short
	expect_status 3 rdma-qdump explain short
	expect_match "$output" 'MW_BIND_ERR'
	expect_match "$output" '1 record is cut short or garbled, from line 6'
}

test_no_record() {
	seq 50000 | gzip | od -A x -t x4 -v >words
	seq 50000 | gzip | od -A n -t x1 -v >bytes
	: >empty
	for file in words bytes empty "$QD_TOP/COPYING"; do
		expect_status 0 rdma-qdump explain "$file"
		expect_match "$output" '^No error record'
	done
	expect_eq "$(rdma-qdump explain --json empty 2>/dev/null | jq -c .)" '{"records":[]}'
	expect_status 2 rdma-qdump explain missing
}

for log in "$logs"/*.log; do
	run_case "${log##*/} mangled" expect_same_when_mangled "$log"
done

expect_report() { # FILE
	local file driver values value row expected=()

	while IFS=$'\t' read -r file _ driver 'values[0]' 'values[1]' 'values[2]' 'values[3]' \
		'values[4]' _; do
		[[ $file == "${1##*/}" ]] || continue
		row=${driver%% *}
		for value in "${values[@]}"; do
			[[ $value == - ]] && row+=" null" || row+=" $((value))"
		done
		expected+=("$row")
	done <"$reports/index.tsv"
	expect_status 0 rdma-qdump explain "$1"
	expect_eq "$(list_records "$1" | jq -r '[.driver, .lqpn, .wqe_counter, .syndrome,
		.vendor_syndrome, .driver_opcode] | map(tostring) | join(" ")')" \
		"$(printf '%s\n' "${expected[@]}")"
	expect_same_when_mangled "$1"
}

for log in "${report_logs[@]}"; do
	run_case "report ${log##*/}" expect_report "$log"
done
run_tests
