#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# No member of a bundle has a memory key. The keys of siw are random, so a search is conclusive.
# seconds: 15
# timeout: 600
# kernels: 6.12
# modules: siw
# shellcheck disable=SC2154,SC2016
. "$QD_TOP/tests/lib/stage.sh"
. "$QD_TOP/tests/lib/bundle.sh"

declare_plan 4

# Prints every key in the output of "show --json", including those in the drivers' structs.
list_keys() { # [FILE]
	rdma-qdump show --json --driver "$@" | jq -r '[.. | objects | to_entries[] |
		select(.key | test("[lr]key$|stag$")) | .value | strings] | unique[] |
		select(. != "0x0")'
}

# Prints the members of BUNDLE, and what the decoder can extract from it.
print_contents() { # BUNDLE
	gzip -dc "$1"
	rdma-qdump show --all --raw "$1"
	rdma-qdump show --json --driver "$1"
	rdma-qdump why --html "$1" || true
}

# Short keys, and those with two zero bytes, occur in any file by chance.
find_keys() { # BUNDLE
	print_contents "$1" >contents
	grep -E '^0x[0-9a-f]{8}$' real_keys | grep -vE '^0x(..){0,2}(00|ff)..' | find_secrets contents
}

test_no_member_has_a_key() {
	expect_eq "$(find_keys masked.tgz)" ''
	expect_eq "$(list_keys masked.tgz | grep -vE '^0x80[0-9a-f]{6}$')" ''
	expect_match "$(extract_member masked.tgz kernel.log)" 'infiniband rkey=0x\*{8}: '
	expect_match "$(extract_member masked.tgz summary.txt)" 'memory keys masked'
	expect_match "$(extract_member masked.tgz why.txt)" 'keys are masked'
	expect_match "$(rdma-qdump show --driver -d rxe0 masked.tgz)" '^rkey=withheld$'
}

test_keys_option_keeps_them() {
	expect_match "$(find_keys whole.tgz)" '^0x'
	expect_eq "$(list_keys whole.tgz)" "$(<real_keys)"
	expect_no_match "$(rdma-qdump show whole.tgz)" masked
}

print_findings() { # BUNDLE
	extract_member "$1" why.json | jq -c '.findings[] | [.cause, .confidence, .at_fault.pid,
		(.evidence[] | select(test("MR")) | gsub("key 0x[0-9a-f]+"; "key"))]' | sort
}

test_diagnosis_is_unchanged() {
	expect_match "$(print_findings whole.tgz)" 'bad-key.*No MR'
	expect_eq "$(print_findings masked.tgz)" "$(print_findings whole.tgz)"
}

test_watch_masks_keys() {
	rdma-qdump watch -i 0.2 -n 1 --threshold 0 --capture-to stalls >/dev/null
	expect_eq "$(find_keys stalls/*.tar.gz)" ''
	expect_match "$(rdma-qdump show stalls/*.tar.gz)" 'memory keys masked'
}

setup_siw
load_module
stage iw-write-rkey iw-write-bounds iw-send-lkey idle >report
netdev=dummy1 address=198.51.100.1 setup_rxe
many_qps -d rxe0 2 >/dev/null
# The kernel logs this name, which looks like a driver's message about a key.
ip link add other type dummy
rdma link add rkey=0x5ec2e7a1 type rxe netdev other
rdma link delete rkey=0x5ec2e7a1
list_keys >real_keys
rdma-qdump capture -o masked.tgz 2>/dev/null
rdma-qdump capture --keys -o whole.tgz 2>/dev/null
run_tests
