#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The page that --html writes, rendered in Chromium.
# seconds: 8
. "$QD_TOP/tests/lib/suite.sh"

declare_plan 7

# Prints the observations of tests/lib/browse.js on PAGE.
render_page() { # PAGE
	local flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-sync
		--disable-background-networking --disable-component-update --disable-dev-shm-usage)

	((EUID)) || flags+=(--no-sandbox)
	{ cat "$1" && echo '<script>' && cat "$QD_TOP/tests/lib/browse.js" && echo '</script>'; } \
		>"instrumented.$1"
	chromium "${flags[@]}" --user-data-dir="$PWD/profile.$1" --dump-dom \
		"file://$PWD/instrumented.$1" 2>"$1.log" |
			sed 's/&nbsp;/ /g; s/&lt;/</g; s/&gt;/>/g'
}

test_findings_and_graph() {
	expect_no_match "$observed" '^error'
	expect_match "$observed" '^opens at: Verdict1$'
	expect_match "$observed" '^findings: app\[1029\] on node1 has no receive posted'
	expect_match "$observed" '^lanes: node0 \| node1$'
	expect_match "$observed" '^fault sources: app\[1029\]$'
	expect_match "$observed" '^arrows: no-receive-posted ×2$'
}

test_rings() {
	expect_match "$observed" '^rings: 3 of 15 outstanding \|.*\| 0 of 15 posted'
	expect_match "$observed" '^live slots: 5$'
	expect_match "$observed" \
		'^opened: QP 3014 of app\[1029\] on node0.*consumer 2, next 5, producer 5'
	expect_match "$observed" \
		'^opened entries: live 2 0x3 SEND .*\(MR 2998\).* \| consumed 1 0x2 '
}

test_tables() {
	expect_match "$observed" '^rows: 100$'
	expect_match "$observed" '^more rows: 200$'
	expect_match "$observed" '^first row: node0 rxe0 3014 1029 app RC RTS 3/15 .*RNR_TIMER'
	expect_match "$observed" '^filter host=node1 pid=1000: 100 of 6,000$'
	expect_match "$observed" '^filter rnr_timer: 2 of 6,000$'
	expect_match "$observed" '^filter sends!=0/15: 2 of 6,000$'
	expect_match "$observed" '^filter nothing-has-this: 0 of 6,000$'
	expect_match "$observed" '^sorted: node0 rxe0 3015 '
}

test_omissions_are_reported() {
	expect_match "$observed" \
		'^row only: QP 2516 .* This page has only the table row .* Receive queueconsumer 2'
	expect_match "$observed" '^cycle of 3: 3 nodes, 3 arrows. $'
	expect_match "$observed" '^cycle of 50: 6 nodes, 5 arrows. The graph omits 45 waits'
}

test_no_network() {
	expect_match "$observed" '^requests: 0$'
	expect_eq "$(grep -oE '[a-z]+://[^"]*' why.html)" http://www.w3.org/2000/svg
}

test_markup_is_escaped() {
	local comm='</script><!--<img src=x onerror=intruded=1>{{data}}'

	make_dumps hosts=2 qps=2600 stuck=1 samples=2 comm="$comm"$'\e\xe2\x80\xae' |
		head -c -9 >hostile
	expect_status 3 bash -c 'rdma-qdump show qp --html hostile >show.html'
	observed=$(render_page show.html)
	expect_no_match "$observed" '^error'
	expect_match "$observed" '^injected elements: 0$'
	[[ $observed == *"findings: $comm\\u{1b}\\u{202e}[1025] on node1"* ]] || fail "$observed"
	expect_match "$observed" '^opens at: QPs5,200$'
	expect_match "$observed" '^warnings: Damaged or cut short.*node1'
}

test_options() {
	rdma-qdump show --html --host node1 --qpn 20 dump >one.html
	expect_eq "$(sed -n 's/^<script id="data"[^>]*>//p' one.html |
		jq -c '[.hosts[] | .hostname, (.devices[].qp | length)]')" '["node1",1]'
	expect_status 2 rdma-qdump why --html --json dump
	expect_status 2 script -qec 'rdma-qdump why --html dump' /dev/null
	expect_match "$output" 'add > report.html'
}

export LC_ALL=C.UTF-8
make_dumps hosts=2 qps=3000 stuck=2 history=2 samples=2 >dump
expect_status 1 bash -c 'rdma-qdump why --html dump >why.html'
observed=$(render_page why.html)
run_tests
