#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# "redact" on files: accepted inputs, output, messages, and the files it must not alter.
# seconds: 4
. "$QD_TOP/tests/lib/suite.sh"
. "$QD_TOP/tests/lib/redact.sh"

declare_plan 17

real=$QD_TOP/tests/fixtures/dumps/format1.qdump

# Creates an unpacked bundle with the layout of capture.
make_bundle() { # DIRECTORY
	local device=/sys/class/infiniband/rocex0c42a1fffe112233

	mkdir -p "$1/firmware"
	cp hosts/node0.qdump "$1/sample1.qdump"
	echo 'node0 waits' | tee "$1"/{why.txt,summary.txt,acme-notes.txt} >"$1/firmware/acme0.txt"
	printf '%s\r\n' "$device/ports/1/gids/0: 0000:0000:0000:0000:0000:ffff:0a00:0001" \
		"$device/ports/1/gids/1: fe80:0000:0000:0000:0e42:a1ff:fe11:2233" \
		"$device/ports/1/gid_attrs/ndevs/1: enx0c42a1112233" >"$1/gids.txt"
	printf '%s\n' "$device/node_guid: 0e42:a1ff:fe11:2233" "$device/node_desc: node0 HCA-1" \
		"$device/ports/1/state: 4: ACTIVE" >"$1/ports.txt"
	printf '[    7.000001] %s\n' 'nvme nvme0: new ctrl: NQN "nqn.acme", addr 10.0.0.2:4420' \
		'INFO: task acme_trader:1000 blocked for more than 120 seconds.' \
		'mlx5_core 0000:3b:00.0 enx0c42a1112233: Link down' >"$1/kernel.log"
	printf '%s\n' '<topology version="2.0">' '  <info name="HostName" value="node0"/>' \
		'  <object type="PU" os_index="0" cpuset="0x00000001"/>' '</topology>' >"$1/topology.xml"
}

test_a_cluster() {
	expect_status 0 rdma-qdump redact hosts -o cluster
	expect_match "$output" '^cluster/2-host2.qdump: from hosts/node1.qdump$'
	expect_match "$output" '^  host2 is node1$'
	expect_match "$output" 'dropped .*wqe\.raw'
	expect_eq "$(stat -c %a cluster/1-host1.qdump)" 600
	expect_same_diagnosis cluster hosts
	printf '%s\n' node{0..3} acme_trader app.service eth0 10.0.0.{2..4} 0x7f0000000000 >list
	expect_no_secret list cluster hosts/*
}

test_copies_of_two_runs_are_not_combined() {
	expect_status 0 rdma-qdump redact hosts/node0.qdump -o first_run
	expect_status 0 rdma-qdump redact hosts/node1.qdump -o second_run
	expect_status 2 rdma-qdump why first_run second_run
	expect_match "$output" 'second_run.* was redacted separately from first_run'
}

normalize_entries() { # FILE
	rdma-qdump show --json "$1" | jq '[.. | objects | select(has("slot")) |
		del(.wr_id, .remote_addr, .rkey, .qkey, .dgid, .sges[]?.addr, .sges[]?.lkey)]'
}

# Every decoded field of an entry, including its MR, must survive the removal of the raw bytes.
expect_same_entries() { # COPIES ORIGINAL
	normalize_entries "$2" >entries.before
	normalize_entries "$1" | diff entries.before -
	grep -q '"mrn": [0-9]' entries.before
}

test_a_real_dump_keeps_its_entries() {
	rdma-qdump redact "$real" -o real
	expect_same_entries real "$real"
	expect_eq "$(rdma-qdump show --all real | grep -o 'in MR.*')" \
		"$(rdma-qdump show --all "$real" | grep -o 'in MR.*')"
	expect_match "$(rdma-qdump show qp real)" '^rxe0 .*\[ib_core\]'
}

# Prints "PATH VALUE" for each private JSON value, except those that redact is documented to keep.
list_private_values() { # FILE...
	rdma-qdump show --json "$@" | jq -r '
		def private: test("^(hostname|boot_id|cgroup|netdev|node_guid|[sd]?gid|dmac|iova|" +
			"(remote_|src_|dst_)?addr|wr_id|[lrq]key|local_dma_lkey)$");
		paths(strings) as $path | getpath($path) as $value |
		select(($path[-1] | tostring | private) and
			($value | test("^(0x0|[0:]*|0.0.0.0:.*|fe80::|0x80010000)$") | not) and
			($path[-1] != "wr_id" or ($value | length) > 6)) |
		"\($path | join(".")) \($value)"' | sort
}

# A short value can occur in any file by chance, so keys are compared by JSON path.
check_sample() { # FILE NAME...
	rm -rf sample
	rdma-qdump redact "$1" -o sample >redact.log
	expect_same_diagnosis sample "$1"
	expect_same_entries sample "$1"
	list_private_values "$1" >values.before
	list_private_values sample >values.after
	expect_match "$(<values.before)" 'sges.0.lkey 0x'
	expect_eq "$(comm -12 values.{before,after})" ''
	{ printf '%s\n' "${@:2}" && grep -oE ' 0x[0-9a-f]{12}$' values.before | sort -u; } |
		tr -d ' ' >list
	expect_no_secret list sample "$1"

	expect_eq "$(list_raw_fields "$1")" '["driver","raw"]'
	expect_eq "$(list_raw_fields sample)" '[]'
}

list_raw_fields() { # FILE
	rdma-qdump show --json --raw --driver "$1" | jq -c '[.. | objects |
		(.driver | objects | "driver"), (.raw | strings | select(. != "") | "raw")] | unique'
}

test_names_are_escaped() {
	make_extreme_dumps names $'\e[2J\n\xff\xe2\x80\xae' "$real" | head -c 20000 >$'odd\e[2J\n'
	expect_status 3 rdma-qdump redact odd* -o names
	expect_match "$output" '^  host1 is sample\\x1b\[2J\\x0a\\xff\\xe2\\x80\\xae$'
	expect_match "$output" 'cut short: .* of rxe0\\x1b'
	expect_eq "$(LC_ALL=C tr -d ' -~\n' <<<"$output")" ''
}

test_two_runs_share_nothing() {
	rdma-qdump redact hosts -o first
	rdma-qdump redact hosts -o second
	[[ $(rdma-qdump show device first) != "$(rdma-qdump show device second)" ]]
}

test_a_bundle() {
	local octets

	make_bundle rdma-qdump-node0
	tar czf node0.tar.gz --owner acme_admin:4242 rdma-qdump-node0
	expect_status 0 rdma-qdump redact node0.tar.gz hosts/node1.qdump -o bundle
	expect_match "$output" '^dropped node0.tar.gz/rdma-qdump-node0/firmware/acme0.txt$'
	expect_match "$output" '^  dropped 1 line of kernel.log$'
	expect_same_diagnosis bundle node0.tar.gz hosts/node1.qdump
	printf '%s\n' node0 acme 0c42a1 10.0.0.2 0e42:a1ff:fe11:2233 >list
	expect_no_secret list bundle node0.tar.gz

	tar xzf bundle/1-host1.tar.gz
	cd 1-host1
	expect_match "$(<why.txt)" 'comm1\[1001\] on host1'
	expect_match "$(<kernel.log)" 'task comm1:1000 blocked'
	expect_match "$(<kernel.log)" "0000:3b:00.0 $(sed -n 's|.*ndevs/1: ||p' gids.txt): Link down"
	expect_match "$(<ports.txt)" 'device1/ports/1/state: 4: ACTIVE'
	expect_match "$(<gids.txt)" "gids/1: fe80:0000:0000:0000:$(sed -n 's/.*node_guid: //p' ports.txt)"
	IFS=:. read -ra octets < <(rdma-qdump show --json sample1.qdump |
		jq -r '.hosts[].devices[].port_gids[].gid')
	expect_match "$(<gids.txt)" "gids/0: .*:ffff:$(printf %02x%02x:%02x%02x "${octets[@]: -4}")"
	expect_match "$(<topology.xml)" 'type="PU"'
	expect_match "$(<redacted.txt)" 'dropped 1 line of ports.txt'
}

test_xml_is_dropped_if_incomplete() {
	make_bundle named
	sed -i 's/type="PU"/type="Misc" name="acme"/' named/topology.xml
	expect_status 0 rdma-qdump redact named -o no-xml
	expect_match "$output" 'dropped topology.xml'
	expect_no_match "$(tar tzf no-xml/*)" topology
}

expect_same_copies() { # FILE
	rm -rf again
	rdma-qdump redact "$1" -o again
	expect_eq "$(tar tzf again/* | sort)" "$(tar tzf plain/* | sort)"
}

test_any_container() {
	make_bundle packed
	tar czf hang.txt packed
	zip -q hang.zip hang.txt
	rdma-qdump redact packed -o plain
	expect_same_copies hang.txt
	expect_same_copies hang.zip
	xz <hang.zip | expect_same_copies -
}

test_nothing_is_overwritten() {
	mkdir existing
	echo original >existing/3-host3.qdump
	expect_status 2 rdma-qdump redact hosts -o existing
	expect_match "$output" 'existing/3-host3.qdump exists'
	expect_eq "$(cat existing/*)" original
	cp -r hosts in_place
	rdma-qdump redact in_place -o in_place
	diff -r -x '*-host*' hosts in_place
	expect_status 2 rdma-qdump redact hosts -o hosts/node0.qdump
	cmp {hosts,in_place}/node0.qdump
}

test_a_full_disk_leaves_nothing() {
	expect_status 2 bash -c 'ulimit -f 8; exec rdma-qdump redact hosts -o full'
	expect_match "$output" 'cannot write full/1-host1.qdump: File too large'
	[[ ! -e full ]]
}

test_damage_is_preserved() {
	local dump=hosts/node0.qdump

	{ head -c 3000 $dump && printf acme_trader && tail -c +3012 $dump; } | head -c -9 >hole
	expect_status 3 rdma-qdump redact hole -o damaged
	expect_match "$output" 'dropped [0-9]+ bytes that could not be decoded'
	expect_status 3 rdma-qdump show damaged
	expect_match "$output" '1 frame is missing'
	expect_match "$output" 'cut short'
	expect_eq "$(find_secrets damaged/* <<<acme)" ''
}

test_bad_input_writes_nothing() {
	seq 100 >numbers
	make_dumps format=2 >newer
	expect_status 2 rdma-qdump redact numbers -o none
	expect_match "$output" 'neither a dump nor a bundle'
	expect_status 2 rdma-qdump redact hosts newer -o none
	expect_match "$output" 'dump format 2'
	expect_status 2 rdma-qdump redact hosts missing -o none
	expect_status 2 rdma-qdump redact hosts
	expect_status 2 rdma-qdump redact -o none
	[[ ! -e none ]]
}

mkdir hosts
make_dumps hosts=4 qps=150 stuck=2 history=3 samples=2 comm=acme_trader dir=hosts
while read -r driver names; do
	# shellcheck disable=SC2086
	run_case "a sample of $driver" check_sample "${real%/*}/0.1.0-$driver.qdump" acme-db7 \
		acme_tenant $names
done <<-EOF
	rxe rkey-bounds dummy0
	siw iw-read-rkey dummy0
	mlx5 rq-used-up 0200:c0ff:fe00:0001
	cxgb4 acme_store dummy0 0x5ec2e742
EOF
run_case 'a bundle of mlx5' check_sample "$QD_TOP/tests/fixtures/bundles/0.1.0-mlx5.tar.gz" many_qps
run_tests
