#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# NVMe-oF over soft iWARP: its kernel queues, with the module and through netlink alone.
# seconds: 20
# timeout: 900
# kernels: 6.12
# modules: siw
# guest: --icount -a nokaslr
. "$QD_TOP/tests/lib/guest.sh"
. "$QD_TOP/tests/lib/nvme.sh"

declare_plan 2

test_nvme() {
	local rings

	setup_nvme_target
	connect_nvme
	printf 'PaYlOaD!%.0s' {1..8192} >/run/payload
	dd if=/run/payload of="$disk" bs=4k count=4 oflag=direct status=none
	dd if=/run/payload of="$disk" bs=64k oflag=direct status=none
	dd if="$disk" of=/dev/null bs=64k count=2 iflag=direct status=none
	rings=$(cat "$tree"/siw0/{qp/*/{sq,rq},cq/*/entries})
	expect_match "$rings" '^outstanding .* handler=nvme_rdma_recv_done'
	expect_match "$rings" '^outstanding .* handler=nvmet_rdma_recv_done'
	expect_match "$rings" '^history .* opcode=REG_MR rkey=0x'
	expect_match "$rings" '^history .* opcode=RDMA_READ_WITH_INV length=65536 '
	expect_match "$rings" '^history .* lqpn=[1-9].* opcode=RECV flags=WITH_INV'
	expect_no_match "$rings" 'remote_addr=|sge0=0x'
	expect_status 0 rdma-qdump why
	rdma-qdump show --json --raw --driver >nvme.json
	leaks nvme.json "$tree/dump" "$tree"/siw0/{qp,cq}
}

# Netlink reports 0 for attributes that siw does not set. The QPs are those of test_nvme.
test_capture_without_the_module() {
	unload_module
	defer load_module
	rdma-qdump capture -o netlink.tar.gz
	output=$(rdma-qdump show --json netlink.tar.gz | jq -c '.hosts[].devices[].qps[] |
		[.state == "RESET", .sq_psn, .rq_psn, .path_mig_state]' | sort -u)
	expect_eq "$output" '[false,null,null,null]'
}

setup_siw
load_module
run_tests
