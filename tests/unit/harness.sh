#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The test harness: anything but an explicit, planned pass is counted as a failure.
# seconds: 1
. "$QD_TOP/tests/lib/suite.sh"

declare_plan 14

count_results() { # EXIT_STATUS
	awk -v status="$1" -v seconds=0 -f "$QD_TOP/tests/lib/tally.awk" | cut -d ' ' -f 1,2
}

expect_counts() { # EXIT_STATUS 'PASSED FAILED' LINE...
	expect_eq "$(printf '%s\n' "${@:3}" | count_results "$1")" "$2"
}

# Runs a suite that consists of CODE.
expect_suite_counts() { # CASE_COUNT 'PASSED FAILED' CODE
	local status=0

	bash -c ". \$QD_TOP/tests/lib/suite.sh; declare_plan $1; $3; run_tests" >log || status=$?
	expect_eq "$(count_results "$status" <log)" "$2" "$(<log)"
}

run_case 'a pass' expect_counts 0 '2 0' 1..2 'ok 1 a' '# not ok 9' 'ok 2 b'
run_case 'a failure' expect_counts 1 '1 1' 1..2 'ok 1 a' 'not ok 2 b'
run_case 'a skipped case' expect_counts 0 '0 1' 1..1 'ok 1 a # SKIP no device'
run_case 'a skipped suite' expect_counts 0 '0 1' '1..0 # SKIP no device'
run_case 'missing results' expect_counts 0 '1 2' 1..3 'ok 1 a'
run_case 'an unplanned result' expect_counts 0 '2 1' 1..1 'ok 1 a' 'ok 2 b'
run_case 'no plan' expect_counts 0 '1 1' 'ok 1 a'
run_case 'a kernel warning after the last case' expect_counts 125 '1 1' 1..1 'ok 1 a'

run_case 'a case stops at a failed command' expect_suite_counts 2 '1 1' \
	'test_a() { false; true; }; test_b() { printf unfinished; }'
run_case 'each assertion can fail' expect_suite_counts 6 '0 6' '
	run_case a expect_eq 1 2; run_case b expect_match x y; run_case c expect_no_match x x
	run_case d expect_status 1 true; run_case e wait_until -t 0 false
	run_case f expect_json <(echo 1) ". == 2"'
run_case 'a failed set-up' expect_suite_counts 1 '0 1' 'test_a() { true; }; false'
run_case 'a suite with no case' expect_suite_counts 0 '0 1' true
run_case 'a case that vanished' expect_suite_counts 2 '1 1' 'test_a() { true; }'
run_case 'a case beyond the plan' expect_suite_counts 1 '2 1' 'run_case a true; run_case b true'
run_tests
