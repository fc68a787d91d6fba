#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# With third-party programs, ids and states match "rdma res", and no payload or address leaks.
# seconds: 25
# kernels: 6.12 old
# guest: -a nokaslr
. "$QD_TOP/tests/lib/stage.sh"
. "$QD_TOP/tests/lib/nvme.sh"

declare_plan 6

is_rping_listening() {
	[[ $(rdma res show cm_id) == *LISTEN*rping* ]]
}

# Returns once all three transfer data, after which their objects no longer change.
start_programs() {
	local client clients=()

	nice ibv_rc_pingpong -g 1 -e -n 100000000 &
	nice rping -s -a "$address" &
	exec_perftest ib_write_bw 18516 &
	wait_until is_listening 18515
	wait_until is_listening 18516
	wait_until is_rping_listening
	nice ibv_rc_pingpong -g 1 -e -n 100000000 "$address" &
	clients+=($!)
	nice rping -c -a "$address" &
	clients+=($!)
	exec_perftest ib_write_bw 18516 "$address" &
	clients+=($!)
	for client in "${clients[@]}"; do
		wait_until has_qp "state RTS .* pid $client "
		wait_for_sends " pid $client "
	done
}

# Lists the keys whose values differ from "rdma res", whose pid is the creating thread's id.
# shellcheck disable=SC2016
differences='
	def get_keys: { qp: ["lqpn", "rqpn", "type", "state", "pdn"], cq: ["cqn", "cqe", "users"],
		mr: ["mrn", "lkey", "mrlen", "pdn"], pd: ["pdn", "users"],
		cm_id: ["cm_idn", "state", "ps", "lqpn", "src_addr", "dst_addr"] }[.];
	def list_resources($kind): $res[{ qp: 0, cq: 1, mr: 2, pd: 3, cm_id: 4 }[$kind]][] |
		with_entries(.key |= if . == "pid" then "tid" else split("-") | join("_") end) |
		if .lkey then .lkey |= "0x" + . else . end;
	.hosts[0].devices[0] as $device | ("qp", "cq", "mr", "pd", "cm_id") as $kind |
	($kind | get_keys) as $keys | [list_resources($kind)] as $expected_list |
	$device[$kind + "s"] as $actual_list |
	if ($expected_list | length) != ($actual_list | length) or ($expected_list | length) == 0 then
		"\($expected_list | length) \($kind)s in rdma res, \($actual_list | length) here"
	else
		$expected_list[] as $expected |
		(first($actual_list[] | select(.[$keys[0]] == $expected[$keys[0]])) // {}) as $actual |
		($keys[], if $expected.tid then "tid", "comm" else empty end) |
		select($expected[.] != null and $expected[.] != $actual[.]) |
		"\($kind) \($expected[$keys[0]]): \(.) is \($actual[.]), not \($expected[.])"
	end'

expect_same_as_rdma_res() {
	local kind

	for kind in qp cq mr pd cm_id; do
		rdma -j -d res show "$kind"
	done >res.json
	rdma-qdump show --json >show.json
	output=$(jq -r --slurpfile res res.json "$differences" show.json)
	expect_eq "$output" '' 'differences from rdma res'
}

test_user_programs() {
	start_programs >/dev/null
	expect_same_as_rdma_res
}

test_nvme_ids() {
	wait_until has_no_user_qp
	setup_nvme_target
	connect_nvme
	dd if=/dev/nvme0n1 of=/dev/null bs=64k count=8 iflag=direct status=none
	expect_same_as_rdma_res
}

read_rings() { # MODULE RING
	local qpn

	while read -r qpn _; do
		cat "$tree/rxe0/qp/${qpn#*=}/$2"
	done < <(grep " comm=$1 " "$tree/rxe0/qps")
}

test_nvme_owners_and_handlers() {
	local queues=$(($(</sys/class/nvme/nvme0/queue_count)))

	expect_eq "$(grep -c ' comm=nvme_rdma ' "$tree/rxe0/qps")" "$queues" "the host's QPs"
	expect_eq "$(grep -c ' comm=nvmet_rdma ' "$tree/rxe0/qps")" "$queues" "the target's QPs"
	expect_match "$(read_rings nvme_rdma rq)" '^outstanding .* handler=nvme_rdma_recv_done'
	expect_match "$(read_rings nvmet_rdma rq)" '^outstanding .* handler=nvmet_rdma_recv_done'
	expect_match "$(read_rings nvme_rdma sq)" '^history .* opcode=REG_MR'
	expect_match "$(read_rings nvmet_rdma sq)" '^history .* opcode=RDMA_WRITE'
}

test_leak_detector_finds_leaks() {
	local file

	grep -m 1 " T " /proc/kallsyms >code
	cp /sys/module/rdma_qdump/sections/.text module
	printf '\x10\x20\x30\x04\x80\x88\xff\xff' >binary
	echo '"raw":"0000001020300481ffffffff"' >raw
	echo 'imm=0x6c596150' >immediate
	echo $((0x6c596150)) >decimal
	for file in code module binary raw immediate decimal; do
		expect_status 1 leaks "$file"
	done
}

write_payload() { # BLOCK_SIZE
	dd if=payload of=/dev/nvme0n1 bs="$1" oflag=direct status=none
}

# Small writes use in-capsule data, and large ones use registered memory.
test_nothing_leaks_under_nvme() {
	printf 'PaYlOaD!%.0s' {1..16384} >payload
	write_payload 4k
	write_payload 64k
	while write_payload 4k; do :; done &
	mkdir outputs
	cat "$tree/dump" >outputs/dump
	rdma-qdump show --json --raw --driver outputs/dump >outputs/json
	rdma-qdump show qp --raw outputs/dump >outputs/text
	expect_match "$(grep -o '"handler":"nvme_rdma[a-z_]*"' outputs/json | sort -u)" recv_done
	leaks outputs "$tree"
}

test_nvme_disconnect() {
	disconnect_nvme
	expect_no_match "$(<"$tree/rxe0/qps")" ' comm=nvme_rdma '
}

setup_rxe
load_module
run_tests
