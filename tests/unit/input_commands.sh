#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Each command that reads files accepts a bundle in any container, and enforces the input limits.
# seconds: 2
. "$QD_TOP/tests/lib/suite.sh"

declare_plan 8

expect_any_container() { # STATUS COMMAND...
	local input plain

	expect_status "$1" rdma-qdump "${@:2}" bundle.tar.gz
	plain=$output
	for input in renamed.txt again.zip unpacked directory -; do
		expect_status "$1" rdma-qdump "${@:2}" "$input" <again.zip
		expect_eq "$output" "$plain" "$input"
	done
}

expect_limit_errors() { # COMMAND...
	expect_status 2 rdma-qdump "$@" 9
	expect_match "$output" 'limit of 8 times'
	expect_status 2 rdma-qdump "$@" sparse.tar
	expect_match "$output" 'limit of 16 GiB'
}

mkdir -p unpacked directory/deep
make_dumps hosts=2 stuck=1 samples=2 >unpacked/sample1.qdump
cp "$QD_TOP/tests/fixtures/logs/kernel-words.log" unpacked/kernel.log
tar cz unpacked | tee bundle.tar.gz 0 >renamed.txt
zip -q again.zip bundle.tar.gz
xz <again.zip >directory/deep/attachment
echo notes >directory/README
for level in {1..9}; do
	tar cf "$level" $((level - 1))
done
truncate -s 17G sparse
tar cSf sparse.tar sparse
rm sparse

run_case 'show reads any container' expect_any_container 0 show
run_case 'why reads any container' expect_any_container 1 why
run_case 'why --html reads any container' expect_any_container 1 why --html
run_case 'explain reads any container' expect_any_container 0 explain
for command in show why explain; do
	run_case "$command enforces the limits" expect_limit_errors "$command"
done
run_case 'redact enforces the limits' expect_limit_errors redact -o public
run_tests
