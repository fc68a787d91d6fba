#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Every container that a dump may arrive in, and the error message for each invalid input.
# seconds: 3
. "$QD_TOP/tests/lib/suite.sh"

declare_plan 22

expect_plain_output() { # FILE...
	expect_status 0 rdma-qdump show qp "$@"
	expect_eq "$output" "$plain"
}

expect_message() { # STATUS REGEX FILE...
	expect_status "$1" rdma-qdump show qp "${@:3}"
	expect_match "$output" "^rdma-qdump: .*$2"
}

corrupt_byte() { # FILE OFFSET
	printf X | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

test_compressed_under_any_name() {
	local program

	for program in gzip xz zstd pzstd bzip2 lz4 'lz4 -l'; do
		$program -q <dump >hang.txt
		expect_plain_output hang.txt
	done
}

test_archives_within_archives() {
	echo notes >README
	tar czf bundle README dump
	expect_plain_output bundle
	zip -q again.zip README bundle
	expect_plain_output again.zip
	zip -q0 - dump | expect_plain_output -
	tar cJ again.zip | expect_plain_output -
}

test_directory_with_other_files() {
	mkdir -p directory/deep
	gzip <dump >directory/deep/x
	echo notes >directory/README
	touch directory/empty
	mkfifo directory/pipe
	ln -s .. directory/deep/loop
	ln -s nowhere directory/dangling
	expect_plain_output directory
}

test_pipes() {
	expect_plain_output - <dump
	expect_plain_output <(cat dump)
}

test_one_dump_twice_is_one_sample() {
	cat dump dump >twice
	expect_plain_output dump twice
}

test_not_a_dump() {
	seq 1000 >numbers
	expect_message 2 'numbers: is neither a dump nor a bundle' numbers
	expect_match "$output" 'cat /sys/kernel/debug/rdma_qdump/dump'
	tar cf numbers.tar numbers
	expect_message 2 'numbers.tar: holds no dump' numbers.tar
	expect_message 2 'missing: No such file' dump missing
	printf '7z\xbc\xaf\x27\x1c' | expect_message 2 '7z or RAR' -
}

test_empty() {
	: >empty
	expect_message 2 'empty: is empty' empty
	gzip <empty | expect_message 2 'is empty' -
	expect_message 3 'empty: is empty' empty dump
	expect_match "$output" '^rxe0 +16 '
}

test_text_from_the_tree() {
	echo 'lqpn=17 pid=412 comm=app' | expect_message 2 'text file from the debugfs tree' -
}

test_newer_format() {
	make_dumps format=2 | expect_message 2 'in dump format 2, .* reads up to format 1' -
}

test_corrupted_by_text_conversion() {
	iconv -f cp437 -t utf-16 dump | expect_message 2 PowerShell -
	iconv -f latin1 -t utf-8 dump | expect_message 2 'copied as text' -
	LC_ALL=C tr '\200-\377' '?' <dump | expect_message 2 'copied as text' -
	perl -pe 's/\n/\r\n/' dump | expect_message 3 'copied as text' -
}

test_truncated() {
	head -c 2000 dump |
		expect_message 3 'cut short: everything after qp [0-9]+ of rxe0 is missing' -
	head -c 10 dump | expect_message 2 'could not be decoded' -
	make_dumps qps=3000 | gzip >large.gz
	head -c 100000 large.gz >cut.gz
	expect_message 3 'cut.gz: cannot be read to its end' cut.gz
	expect_match "$output" DAMAGED
	expect_match "$output" '^rxe0 +500 '
}

test_damaged() {
	{ head -c 1000 dump && printf XX && tail -c +1003 dump; } >hole
	expect_message 3 '1 frame is missing' hole
	expect_eq "$(grep -c ^rxe0 <<<"$output")" 19
	{ echo 'Last login: today' && cat dump; } >banner
	expect_message 3 '18 bytes outside any dump' banner
	expect_eq "$(grep -c ^rxe0 <<<"$output")" 20
	tail -c +20 dump >no_header
	expect_message 3 'start of the dump is missing' no_header
	expect_match "$output" '^unknown-host'
}

test_bundles_joined_by_cat() {
	expect_status 0 rdma-qdump show qp dump other
	plain=$output
	{ tar cz dump && head -c 100 /dev/zero && tar cz other; } | expect_plain_output -
	{ tar c dump && tar c other; } | expect_plain_output -
}

test_a_hole_at_the_end_of_a_member() {
	tar cb 1 dump | head -c -1024 >sparse.tar
	truncate -s +1M sparse.tar
	tar cS sparse.tar | expect_plain_output -
}

# Each member of a bundle is a gzip stream.
test_a_bundle_that_lost_members() {
	local size

	tar cb 1 dump | head -c -1024 | gzip >first
	size=$(wc -c <first)
	{ cat first && tar cz other; } >both
	for size in "$size" $((size + 5)) $((size + 40)); do
		head -c "$size" both |
			expect_message 3 'input: cannot be read to its end: it is cut short' -
		head -c "$size" both | { rdma-qdump show qp - 2>/dev/null || true; } >shown
		expect_eq "$(<shown)" "$plain"
	done
	cat first both >no_header
	corrupt_byte no_header "$(wc -c <first)"
	expect_message 3 'no_header: damaged: bytes outside any gzip stream' no_header
	expect_match "$output" '^siw0 '
}

test_damaged_container_loses_no_dump() {
	local file

	echo notes >README
	tar cf header.tar dump README other
	corrupt_byte header.tar $((($(wc -c <dump) + 1023) / 512 * 512))
	zip -q crc.zip dump other
	corrupt_byte crc.zip 14
	gzip <dump >crc.gz
	corrupt_byte crc.gz $(($(wc -c <crc.gz) - 8))
	gzip <other >>crc.gz
	for file in header.tar crc.zip crc.gz; do
		expect_message 3 "$file: damaged" $file
		expect_eq "$(grep -c ^rxe0 <<<"$output")" 20
		expect_match "$output" '^siw0 '
	done
}

test_truncated_container() {
	xz <dump | head -c 200 | expect_message 2 'cut short' -
	zip -q - dump | head -c -300 | expect_message 3 'input: .* cut short' -
}

test_leading_zeros_are_not_an_empty_tar() {
	{ head -c 1024 /dev/zero && cat dump; } >zeros
	expect_message 3 '1024 bytes outside any dump' zeros
	xz <zeros | expect_message 3 '1024 bytes outside any dump' -
}

test_too_deep() {
	local level

	cp dump 0
	for level in {1..9}; do
		tar cf "$level" $((level - 1))
	done
	expect_plain_output 8
	expect_message 2 'more than the limit of 8 times' 9
}

test_too_large() {
	truncate -s 17G huge
	tar cSf huge.tar huge
	rm huge
	expect_message 2 'more than the limit of 16 GiB' huge.tar
}

# libarchive skips these zeros while it searches for a member, and must still count them.
test_bytes_between_layers_count() {
	truncate -s $(((16 << 30) - (4 << 20))) most
	{ printf PK00 && head -c 8M /dev/zero; } | zstd -q >rest
	tar cS most rest | expect_message 2 'rest: unpacks to more than the limit of 16 GiB' -
	head -c 8M /dev/zero | zip -q | cat >rest
	tar cS most rest | expect_message 2 'rest: unpacks to more than the limit of 16 GiB' -
	rm most
}

test_names_are_escaped() {
	head -c 2000 dump >$'\e[31mred\n'
	tar cf names.tar $'\e[31mred\n'
	expect_message 3 'names.tar/\\x1b\[31mred\\x0a: cut short' names.tar
}

make_dumps qps=20 stuck=1 history=10 >dump
cp "$QD_TOP/tests/fixtures/dumps/0.1.0-siw.qdump" other
plain=$(rdma-qdump show qp dump)
run_tests
