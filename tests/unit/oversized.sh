#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Counts and archives far larger than any real one, under limits on memory and CPU time.
# seconds: 30
# timeout: 900
. "$QD_TOP/tests/lib/suite.sh"

declare_plan 17

commands=(show why 'why --html' 'redact -o public')

is_sanitized() {
	[[ $(type -P rdma-qdump) == */sanitized/* ]]
}

# The sanitizer reserves terabytes of address space.
run_with_limits() ( # ARGUMENT...
	ulimit -t 120
	is_sanitized || ulimit -v $((1 << 20))
	rm -rf public
	exec rdma-qdump "$@" >output
)

# Exit status 2 means that the input was rejected.
expect_accepted() { # FILE [COMMAND...]
	local command status

	for command in "${commands[@]}" "${@:2}"; do
		# shellcheck disable=SC2086
		run_with_limits $command "$1" 2>errors && status=0 || status=$?
		[[ $status == [013] ]] || fail "$command $1: status $status: $(tail -n 3 errors)"
	done
}

expect_rejected() { # FILE REGEX
	local command

	for command in "${commands[@]}"; do
		# A bomb takes seconds under the sanitizer, and why uses the same reader as show.
		[[ $command != why* ]] || ! is_sanitized || continue
		# shellcheck disable=SC2086
		expect_status 2 run_with_limits $command "$1"
		expect_match "$output" "^rdma-qdump: $1.*$2"
	done
}

# Ring sizes, indices, lengths and counts of 0, 2^31, 2^32 - 1 and 2^64 - 1, with valid CRCs.
check_extreme_numbers() { # DRIVER SEED...
	local seed

	for seed in "${@:2}"; do
		make_extreme_dumps numbers "$seed" "$QD_TOP/tests/fixtures/dumps/0.1.0-$1.qdump" \
			>"$seed.qdump"
		expect_accepted "$seed.qdump" 'show --all' 'show --json' 'show mem' \
			'show cpu' 'show events'
	done
}

check_extreme_count() { # SHAPE COUNT
	make_extreme_dumps "$@" >"$1.qdump"
	expect_accepted "$1.qdump"
}

# Prints COUNT concatenated zstd streams of standard input.
make_zstd_bomb() { # COUNT
	local frames

	zstd -q >frame
	mapfile -t frames < <(yes frame | head -n "$1")
	cat "${frames[@]}"
}

# Three input bytes become an object of hundreds, so this is far below the unpacked-size limit.
test_a_bomb_of_objects() {
	make_extreme_dumps objects 100000 | make_zstd_bomb 200 >objects.zst
	expect_rejected objects.zst 'limit of 200 times its size'
}

test_a_bomb_of_bytes_in_an_archive() {
	{ make_dumps && head -c 32M /dev/zero; } | make_zstd_bomb 200 >bytes.zst
	tar cf bytes.tar bytes.zst
	expect_rejected bytes.tar 'limit of 200 times its size'
}

test_a_bomb_of_a_log() {
	head -c 32M /dev/zero | tr '\0' '\n' | make_zstd_bomb 100 >log.zst
	expect_status 2 run_with_limits explain log.zst
	expect_match "$output" 'limit of 200 times its size'
}

test_a_bomb_of_a_name() {
	printf '\x1f\x8b\x08\x08\0\0\0\0\0\3' | zstd -q >name.zst
	head -c 32M /dev/zero | tr '\0' a | make_zstd_bomb 17 >>name.zst
	expect_status 2 run_with_limits show name.zst
	expect_match "$output" 'cut short'
}

test_oversized_sparse_member() {
	truncate -s 17G sparse
	tar cSf sparse.tar sparse
	rm sparse
	expect_rejected sparse.tar 'limit of 16 GiB'
}

test_nested_deeply() {
	local level

	make_dumps | tee 0.zip >0.gz
	for level in {1..40}; do
		zip -q "$level.zip" $((level - 1)).zip
		gzip <$((level - 1)).gz >"$level.gz"
	done
	expect_rejected 40.zip 'limit of 8 times'
	expect_rejected 20.gz 'limit of 8 times'
	expect_rejected 40.gz 'limit of 8 times'
}

test_too_many_supplements() {
	check_extreme_count supplements 10000
	expect_status 3 run_with_limits show supplements.qdump
	expect_match "$output" 'limit of 64 supplements'
}

run_case 'extreme numbers of rxe' check_extreme_numbers rxe {1..8}
run_case 'extreme numbers of siw' check_extreme_numbers siw {9..12}
run_case 'extreme numbers of mlx5' check_extreme_numbers mlx5 {13..16}
run_case 'extreme numbers of cxgb4' check_extreme_numbers cxgb4 {17..20}
run_case 'a ring of many entries' check_extreme_count entries 300000
run_case 'many QPs of one number' check_extreme_count namesakes 10000
run_case 'a long chain of waits' check_extreme_count chain 20000
run_case 'many devices' check_extreme_count devices 3000
run_case 'many events' check_extreme_count events 100000
run_case 'many samples' check_extreme_count samples 10000
run_tests
