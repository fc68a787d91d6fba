#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Findings that need user stacks, with few enough processes that unwinding does not time out.
# seconds: 40
# timeout: 900
# kernels: 6.12
# modules: siw
# guest: --icount
. "$QD_TOP/tests/lib/stage.sh"
. "$QD_TOP/tests/lib/redact.sh"

declare_plan 3

# shellcheck disable=SC2016
test_blocked_threads() {
	start_scenarios report stack not-rearmed request-ignored
	save_diagnosis diagnosis.json
	expect_json diagnosis.json --slurpfile scenarios report '
		[.findings[].threads[]] as $threads | $scenarios | all(. as $scenario |
			any($threads[]; .pid == $scenario.waiting[0].pid and .state == "sleeping" and
			(.kernel_stack | length > 0) and
			any(.user_stack[]?; . == $scenario.blocked_in)))'
	expect_correct_findings report diagnosis.json unacked-event
}

test_redact_hides_user_functions() {
	uploader >uploader.log &
	wait_until grep -q 'block 4' uploader.log
	wait_for_change read_port_counter rxe0 rcvd_rnr_err
	wait_until is_program_blocked_in ib_uverbs_event_read server
	rdma-qdump capture -o stacks.tar.gz 2>stderr
	expect_status 1 rdma-qdump why stacks.tar.gz
	expect_match "$output" receive_blocks
	rdma-qdump redact stacks.tar.gz -o stacks >/dev/null
	echo receive_blocks >list
	expect_no_secret list stacks stacks.tar.gz
	expect_status 1 rdma-qdump why stacks
	expect_match "$output" 'read < ibv_get_cq_event < function[0-9]+'
}

test_unacked_event_on_siw() {
	wait_until has_no_user_qp
	rdma link delete rxe0
	setup_siw
	start_scenarios report stack not-rearmed
	save_diagnosis diagnosis.json
	expect_correct_findings report diagnosis.json unacked-event
}

setup_rxe
load_module
run_tests
