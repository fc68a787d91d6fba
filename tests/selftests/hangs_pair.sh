#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Hangs with senders and receivers on different hosts, diagnosed from both bundles and from each.
# seconds: 60
# timeout: 900
# kernels: 6.12
# guest: --pair
. "$QD_TOP/tests/lib/stage.sh"
. "$QD_TOP/tests/lib/nvme.sh"

declare_plan 69

cd "$QD_SHARED"

# With one bundle, "why" reports what that host shows, and names the host to capture next.
# shellcheck disable=SC2016
causes_by_scenario='
	[.findings[] | { cause } + (., .affected[]? | { waiting, at_fault })] as $edges |
	$scenarios[] | (.parties[] | select(.hostname == $host) | .pid) as $pid |
	[$edges[] | select(any(.waiting, .at_fault;
		$pid and .hostname == $host and .pid == $pid))] as $matching |
	"\(.scenario)=\($matching | map(.cause) | unique | join(","))"'

expect_single_host_causes() { # HOST SCENARIO=[CAUSE]...
	local expected causes

	save_diagnosis "alone.$1" "all.$1.tar.gz"
	causes=$(jq -r --slurpfile scenarios all.a --arg host "$1" "$causes_by_scenario" "alone.$1")
	expect_no_match "$causes" peer-gone
	for expected in "${@:2}" {idle,streaming,selective,event-driven,churn,cm-churn}=; do
		[[ $'\n'$causes$'\n' == *$'\n'"$expected"$'\n'* ]] && continue
		was_starved "${expected%=}" || fail "no $expected in: $causes"
		echo "# excused: ${expected%=} was starved of CPU"
	done
}

test_senders_alone() {
	expect_single_host_causes a {rq-empty,srq-used-up,rnr-exceeded,stopped}=no-receive-posted \
		{peer-in-init,peer-destroyed,peer-exited,wrong-qpn,psn-ahead}=no-ack \
		lkey-unknown=bad-key read-no-credit=qp-not-sending {wrong-qkey,not-rearmed}=
	expect_match "$(<alone.a)" "$peer_address"
}

test_receivers_alone() {
	expect_single_host_causes b not-rearmed=missed-cq-event recv-unpolled=cq-not-polled \
		recv-overflow=cq-overflow \
		request-ignored=cm-unanswered {rq-empty,peer-in-init,wrong-qpn,lkey-unknown}=
}

take_link_down() {
	ip link set "$netdev" down
}

restore_link() {
	run_on_peer ip link set "$netdev" up
	run_on_peer wait_until is_rxe_ready rxe0
	ip neighbour flush dev "$netdev"
}

test_link_lost() {
	start_scenario_pair lost link-lost
	defer stop_scenario_pair lost
	defer restore_link
	run_on_peer take_link_down
	trigger_scenarios lost.a
	run_on_peer trigger_scenarios lost.b
	diagnose_both_hosts lost
	expect_correct_findings lost.a lost.json link-lost
	expect_match "$(list_fault_sources lost.a.tar.gz)" '^no-ack '
	expect_match "$(list_fault_sources lost.b.tar.gz)" '^path-down b '
}

# If the GSI QP sends while the link is down, rxe moves it to ERR and rdma_cm cannot connect.
recreate_device() {
	rdma link delete rxe0
	setup_rxe
}

# The default io_timeout of 30 s would abort the read and destroy the QP.
test_nvme_with_link_down() {
	local packet_count

	recreate_device
	run_on_peer recreate_device
	run_on_peer setup_nvme_target
	modprobe nvme_core io_timeout=900
	connect_nvme "$peer_address"
	dd if=/dev/nvme0n1 of=/dev/null count=1 bs=4k iflag=direct status=none
	run_on_peer take_link_down
	packet_count=$(read_port_counter rxe0 sent_pkts)
	(dd if=/dev/nvme0n1 of=/dev/null count=1 bs=4k iflag=direct >/dev/null 2>&1 &)
	wait_until has_output_changed "$packet_count" read_port_counter rxe0 sent_pkts
	capture_both_hosts nvme
	expect_eq "$(list_fault_sources nvme.{a,b}.tar.gz)" 'path-down b null'
	expect_status 1 rdma-qdump why nvme.a.tar.gz
	expect_match "$output" nvme_rdma
	expect_eq "$(list_fault_sources nvme.a.tar.gz)" 'no-ack null null'
	restore_link
}

setup_scenario_network
load_module
start_pair
start_scenario_pair all peer work owner healthy mtu-over-link
run_case 'exit status' run_with_stall_detection diagnose_both_hosts all
stop_scenario_pair all
run_scenario_cases all.a all.json
run_tests
