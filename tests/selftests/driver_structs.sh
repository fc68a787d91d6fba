#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Driver structs match what the application set and contain no secrets. If BTF is missing or from
# another build, they are omitted with a reason.
# seconds: 8
# kernels: 6.12 old
# modules: siw
. "$QD_TOP/tests/lib/guest.sh"

declare_plan 6

# Sets $pid and $qpn, and saves the expected lines in the file "expected".
create_objects() { # DEVICE
	QD_DEVICE=$1 expected_driver_fields >tool_output
	{
		read -r pid qpn
		cat >expected
	} <tool_output
	defer kill_and_wait "$pid"
}

expect_no_secrets() { # DEVICE
	local text

	text=$(cat "$tree/$1"/{qp,cq,srq,mr}/*/driver)
	expect_no_match "$text" '[0-9]{15}|0x[0-9a-f]{12}'
	# The upper half of a kernel address, from 0xffff8000 to just below -1.
	expect_no_match "${text//=4294967295/}" '=(42949[3-6][0-9]{4}|0xffff[89a-f][0-9a-f]{3})'
	expect_no_match "$text" "=($((0x6c596150))|$((0x2144614f))|$((0x5061596c)))" # payload
	# A dump stores aligned 4-byte words verbatim.
	expect_status 1 grep -caE 'PaYl|OaD!|lYaP|!DaO' "$tree/$1/dump"
}

test_rxe_structs_match_the_application() {
	local object line

	create_objects rxe0
	grep -r '' --include=driver "$tree/rxe0" >files
	mapfile -t files <files
	while read -r object line; do
		# shellcheck disable=SC2053
		[[ "${files[*]} " == *rxe0/${object/\*/+([0-9])}/driver:"$line "* ]] ||
			fail "$object/driver lacks $line:"$'\n'"$(<files)"
	done <expected
	expect_no_match "$(<files)" 'driver:(ibqp|state_lock|retrans_timer|elem.list)'
	expect_no_secrets rxe0
}

test_decoder_matches_debugfs() {
	local json

	create_objects rxe0
	cat "$tree/dump" >saved.qdump
	expect_status 0 rdma-qdump show --driver --qpn "$qpn" saved.qdump
	expect_status 1 grep -vxFf <(echo "$output") \
		<(sed -n "s|^qp/$qpn ||p" expected)
	json=$(rdma-qdump show --driver --json saved.qdump | jq -c --argjson qpn "$qpn" '
		.hosts[0].devices[0] | [(.qps[] | select(.lqpn == $qpn).driver | .struct,
			(.members | .elem.index, .attr.qp_state, .sq.queue, .srq, .resp.va)),
			.srqs[0].driver.members.limit]')
	expect_eq "$json" "[\"rxe_qp\",$qpn,\"IB_QPS_RTS\",\"set\",\"null\",null,2]"
}

test_siw_packets_and_active_wqes_are_withheld() {
	rdma link delete rxe0
	setup_siw
	defer rdma link delete siw0
	create_objects siw0
	output=$(<"$tree/siw0/qp/$qpn/driver")
	expect_match "$output" '^attrs.state=SIW_QP_STATE_RTS$'
	expect_match "$output" '^sq_get=3$'
	expect_match "$output" '^tx_ctx.do_crc=[01]$'
	expect_match "$output" '^tx_ctx.pkt=withheld$'
	expect_match "$output" '^tx_ctx.wqe_active=withheld$'
	expect_no_secrets siw0
}

expect_core_fields_only() { # REASON
	setup_rxe
	defer rdma link delete rxe0
	create_objects rxe0
	expect_match "$(<"$tree/rxe0/layout")" "^rdma_rxe: .*$1"
	expect_match "$(<"$tree/rxe0/qp/$qpn/state")" "^pid=$pid$"
	expect_eq "$(<"$tree/rxe0/qp/$qpn/driver")" unavailable=driver-layout-unknown
	expect_status 0 rdma-qdump show --driver --json --qpn "$qpn"
	expect_match "$output" "\"lqpn\": ?$qpn,.*\"driver\": ?null"
}

test_btf_of_another_build() {
	local other=old

	[[ $QD_KERNEL != old ]] || other=6.1
	objcopy --dump-section .BTF=other.btf \
		"$QD_CACHE/kernels/$other"/lib/modules/*/kernel/drivers/infiniband/sw/rxe/*.ko unused
	mount --bind other.btf /sys/kernel/btf/rdma_rxe
	defer umount /sys/kernel/btf/rdma_rxe
	expect_core_fields_only 'built for another kernel'
}

unload_modules() { # MODULE...
	local name

	for name; do
		unload_module "$name"
	done
}

# BTF without ib_uverbs' structs simulates an ib_uverbs from another build.
test_core_btf_is_reread_after_a_reload() {
	setup_rxe
	expect_match "$(<"$tree/rxe0/layout")" '^ib_uverbs: ok'
	rdma link delete rxe0
	unload_modules rdma_ucm rdma_rxe siw rdma_cm iw_cm ib_uverbs
	modprobe -a rdma_rxe ib_uverbs
	mount --bind /sys/kernel/btf/ib_core /sys/kernel/btf/ib_uverbs
	rdma link add rxe0 type rxe netdev "$netdev"
	output=$(<"$tree/rxe0/layout")
	umount /sys/kernel/btf/ib_uverbs
	rdma link delete rxe0
	expect_match "$output" '^ib_uverbs: not used'
	expect_match "$output" '^rdma_cm: no BTF'
	expect_match "$output" '^iw_cm: no BTF'

	unload_modules rdma_rxe ib_uverbs
	setup_rxe
	defer rdma link delete rxe0
	expect_eq "$(grep -Ec '^(ib_uverbs|rdma_cm|iw_cm): ok' "$tree/rxe0/layout")" 3
}

test_driver_without_btf() {
	objcopy --remove-section .BTF "$(modinfo -n rdma_rxe)" rdma_rxe.ko
	unload_module rdma_rxe
	insmod rdma_rxe.ko
	expect_core_fields_only 'no BTF'
}

shopt -s extglob
setup_rxe
load_module
run_tests
