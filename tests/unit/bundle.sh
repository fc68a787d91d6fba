#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A bundle from release 0.1.0 is read completely. Never replace it: later releases must read it too.
# It shows "many_qps -s 2" on the modelled mlx5 adapter, where QP 259 sends and 260 has no receive.
. "$QD_TOP/tests/lib/suite.sh"

declare_plan 2

bundle=$QD_TOP/tests/fixtures/bundles/0.1.0-mlx5.tar.gz

test_diagnosis_uses_adapter_queries() {
	expect_status 1 rdma-qdump why --json "$bundle"
	expect_eq "$(jq -c '[.findings[] | .cause, .waiting.lqpn, .at_fault.lqpn]' <<<"$output")" \
		'["no-receive-posted",259,260]'
}

test_every_dump_in_it_is_read() {
	expect_status 0 rdma-qdump show --json "$bundle"
	expect_eq "$(jq -c '.hosts[] | [.samples, .damage, any(.threads[]; .comm == "many_qps"),
		(.devices[] | .query, .ports[].lid, (.qps[] | select(.lqpn == 259) |
			.state_source, .rqpn, .sq.entries[].opcode))]' <<<"$output")" \
		'[2,null,true,"answered",1,"adapter",260,"SEND"]'
}

run_tests
