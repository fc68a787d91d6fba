#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Dumps from earlier releases are read completely. Never replace a file or change a value here.
# seconds: 1
. "$QD_TOP/tests/lib/suite.sh"

declare_plan 10

# From soft RoCE on Linux 6.12, under:
# stage rq-used-up srq-used-up lkey-bounds recv-unpolled idle-sleeper request-unread stopped
dump=$QD_TOP/tests/fixtures/dumps/format1.qdump

expect_device_json() { # EXPECTED FILTER
	expect_eq "$(rdma-qdump --json "$dump" | jq -c ".hosts[0] | . as \$host | .devices[0] | $2")" "$1"
}

# shellcheck disable=SC2016
test_host_and_counts() {
	expect_device_json '["sample",null,"rxe0","rxe",14,14,1,13,3]' \
		'[$host.hostname, $host.damage, .name, .driver, (.qps, .cqs, .srqs, .mrs, .cm_ids | length)]'
	expect_device_json '"stopped"' '$host.owners[] | select(.pid == 200).task_state'
}

test_a_send_that_waits() {
	expect_device_json '[187,23,"::ffff:192.0.2.1",["RNR_TIMER"],1,"SEND",64,true]' '
		.qps[] | select(.lqpn == 21) | [.pid, .rqpn, .dgid, .waits_for, .sq.outstanding] +
		(.sq.entries[0] | [.opcode, .length, .sges[0].mrn != null])'
}

test_history() {
	expect_device_json '["ERR","0xbad","RDMA_WRITE","0x55555556e920","0x2e8"]' '
		.qps[] | select(.lqpn == 20) | [.state] +
		(.sq.history[2] | [.wr_id, .opcode, .remote_addr, .rkey])'
}

test_completions_and_sleepers() {
	expect_device_json '[3,"RECV",18]' \
		'.cqs[4] | [.unpolled, .entries[0].opcode, .entries[0].lqpn]'
	expect_device_json '["NEXT",1]' '.cqs[5] | [.armed, .sleepers]'
}

test_a_kernel_users_long_ring() {
	expect_device_json '["GSI","ib_core",512,"ib_mad_recv_done",null]' '
		.qps[0] | [.type, .comm] + (.rq.entries | [length, .[-1].handler, .[-1].sges[0].addr])'
}

test_as_text() {
	expect_status 0 rdma-qdump "$dump"
	expect_match "$output" '^QP 20 +lkey-bounds\[191\] +ERR '
	expect_match "$output" '^CQ 13 +stopped\[200\] .* 3/31 +RECV of QP 29'
	expect_match "$(rdma-qdump srq "$dump")" '^rxe0 +0 +srq-used-up\[190\] +BASIC +0/15'
	expect_match "$(rdma-qdump cm "$dump")" 'REQ_SENT +TCP +28 +192.0.2.1:51437 +192.0.2.1:34801'
	expect_match "$(rdma-qdump --qpn 25 "$dump")" 'Receive queue: none, receives come from an SRQ'
	expect_match "$(rdma-qdump --qpn 1 "$dump")" "the PD's local_dma_lkey"
	expect_match "$(rdma-qdump --qpn 20 --all "$dump")" 'OUTSIDE MR'
	expect_no_match "$(rdma-qdump --qpn 20 "$dump")" PENDING
}

# Each file has the concatenated dumps of a capture on Linux 6.12: of scenarios on rxe and siw, and
# on the modelled mlx5 and cxgb4 adapters with their test modules' kernel users.
check_sample() { # DRIVER QPN QP_FIELDS FINDINGS
	dump=$QD_TOP/tests/fixtures/dumps/0.1.0-$1.qdump
	expect_status 1 rdma-qdump why --json "$dump"
	expect_eq "$(jq -r '[.findings[] | .cause, .waiting.lqpn] | join(" ")' <<<"$output")" "${*:4}"
	expect_status 0 rdma-qdump show --json --driver --qpn "$2" "$dump"
	expect_eq "$(jq -r '.hosts[0].devices[0].qps[0] | [.comm, .driver.struct,
		(.driver.members | length), (.sq | (.entries + .history)[0] | .opcode, .length)] |
		join(" ")' <<<"$output")" "$3"
}

run_case rxe check_sample rxe 19 'stopped rxe_qp 30 SEND 64' bad-key 31 cq-overflow 24 \
	owner-stopped 19 no-receive-posted 26 peer-gone 29 psn-mismatch 30 unacked-events '' \
	qkey-mismatch 20
run_case siw check_sample siw 1 'iw-no-receive siw_qp 30 SEND 64' no-receive-posted 1 \
	no-receive-posted 4 bad-key 7 cm-unanswered 8 missed-cq-event 2
run_case mlx5 check_sample mlx5 259 'kernel_pair mlx5_ib_qp 25 SEND 104' cq-not-polled 258 \
	no-receive-posted 268 cq-not-polled 269 unsignaled 265
run_case cxgb4 check_sample cxgb4 1024 'acme_store c4iw_qp 9 RDMA_WRITE 100' qp-not-sending 1024 \
	qp-not-sending 1028
run_tests
