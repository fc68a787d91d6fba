#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Adapter queries under the real mlx5 driver, and the commands that must work while firmware hangs.
# seconds: 55
# timeout: 900
# guest: --icount
# kernels: 6.12
# modules: mlx5_model
# guest: -a 'memmap=16M$0x40000000'
# shellcheck disable=SC2016,SC2154
. "$QD_TOP/tests/lib/mlx5.sh"
. "$QD_TOP/tests/lib/bundle.sh"
. "$QD_TOP/tests/lib/stage.sh"

declare_plan 8

# Saves the bundle's JSON in shown.json.
capture_and_show() { # BUNDLE
	expect_status 0 rdma-qdump capture -o "$1"
	rdma-qdump show --json "$1" >shown.json
	expect_no_match "$(grep -oE '"query": ?"[a-z]+"' shown.json)" unfinished
}

test_netlink_alone_lists_every_page() {
	start_daemon many_qps -s 150
	capture_and_show netlink.tgz
	expect_match "$output" 'rings: skipped: .*not loaded'
	expect_json shown.json '.hosts[0].devices[0] | .query == "answered" and
		([.qps, .cqs, .mrs | map(select(.pid == $pid and .comm == "many_qps")) | length] ==
			[150, 150, 150]) and
		(.qps[] | select(.lqpn == $qpn) | .rqpn == $peer and .dlid == 1 and
			.sq.outstanding == null)' \
		--argjson pid "$pid" --argjson qpn "$waiting" --argjson peer "$at_fault"
	expect_status 0 rdma-qdump why netlink.tgz
	expect_match "$output" 'module'
}

test_query_results_are_merged() {
	local owner_pid expected failed_qpn

	load_module
	read -r owner_pid expected < <(expected_adapter_state)
	defer kill_and_wait "$owner_pid"
	start_daemon many_qps -s 2
	start_scenarios report rnr-exceeded
	[[ $(<report) =~ \"waiting\":[^]]*\"lqpn\":([0-9]+) ]]
	failed_qpn=${BASH_REMATCH[1]}

	capture_and_show answers.tgz
	expect_eq "$(jq -c '.hosts[0].devices[0] | [.ports[0].subnet_prefix, (.ports[0].sm_lid | type),
		.port_gids[].type]' shown.json)" '["fe80::","number","IB"]'
	expect_json shown.json '.hosts[0].devices[0] | .query == "answered" and
		(.ports | length == 1 and .[0].lid == 1 and .[0].active_mtu == 4096) and
		(.qps[] | select(.lqpn == $expected.lqpn) | . + $expected == .) and
		(.qps[] | select(.lqpn == $failed_qpn) |
			.state == "ERR" and .state_source == "adapter")' \
		--argjson expected "$expected" --argjson failed_qpn "$failed_qpn"

	# The queries did not update the driver's cached state, and the rings do not name the peer.
	expect_match "$(<"$tree/mlx5_0/qps")" "^lqpn=$failed_qpn .*state=ERR state_source=derived"
	extract_member answers.tgz why.json >diagnosis
	extract_member answers.tgz 'sample[12].qdump' >samples
	rdma-qdump why --json samples >>diagnosis || (($? == 1))
	expect_json diagnosis 'map(any(.findings[]; .cause == "no-receive-posted" and
		any(., .affected[]?; .waiting.lqpn == $qpn and .at_fault.lqpn == $peer))) ==
		[true, false]' --slurp --argjson qpn "$waiting" --argjson peer "$at_fault"
}

# Comparing the PSNs of two QPs needs two equal readings of each.
test_both_samples_have_query_results() {
	start_scenarios report psn-ahead
	capture_and_show psn.tgz
	extract_member psn.tgz 'sample1.qdump' >first
	extract_member psn.tgz 'sample1-adapters.qdump' >>first
	rdma-qdump show --json first >first.json
	expect_json first.json '[.hosts[0].devices[0].qps[] | select(.unacked_psn != null)] | length >= 2'
	extract_member psn.tgz why.json >diagnosis
	expect_json diagnosis '[.findings[] | [.cause, .confidence]] == [["psn-mismatch", "proven"]]'
}

has_carrier() { # INTERFACE
	grep -qx 1 "/sys/class/net/$1/carrier"
}

test_bond_state_and_roce_gid_types() {
	modprobe bonding max_bonds=0
	modprobe rdma_rxe
	ip -batch - <<-EOF
		link add bond0 type bond mode active-backup miimon 100
		link add member0 master bond0 type dummy
		link add member1 master bond0 type dummy
		link set bond0 up
	EOF
	rdma link add rxe0 type rxe netdev member0
	defer rdma link delete rxe0
	wait_until has_carrier bond0
	ip link set member0 carrier off
	wait_until grep -qx member1 /sys/class/net/bond0/bonding/active_slave
	capture_and_show bond.tgz
	expect_json shown.json '.hosts[0].devices[] | select(.name == "rxe0") | .query == null and
		(.ports[0] | [.netdev, .carrier, .bonded, .bond, .bond_up, .bond_carrier] ==
			["member0", false, true, "bond0", true, true])'

	ip link set member1 carrier off
	wait_until grep -qx 0 /sys/class/net/bond0/carrier
	expect_match "$(rdma-qdump show device --device rxe0)" 'bond_carrier=no'

	ip -batch - <<-EOF
		link delete bond0
		link set member0 up carrier on
		address add 192.0.2.1/24 dev member0
	EOF
	wait_until is_rxe_ready rxe0
	capture_and_show roce.tgz
	expect_json shown.json '.hosts[0].devices[] | select(.name == "rxe0") |
		.ports[0].bonded == false and (.port_gids | length >= 2 and all(.type == "RoCEv2" and .gid != null))'
}

is_in_firmware_command() { # PID
	[[ $(<"/proc/$1/stack") == *cmd_exec* ]]
}

test_hung_firmware_blocks_no_command() {
	local query_pid capture_pid command_count

	start_daemon many_qps -s 2
	override_model_parameter hang 1
	command_count=$(<"$model/commands")
	rdma res show qp >/dev/null &
	query_pid=$!
	wait_until is_in_firmware_command $query_pid
	rdma-qdump capture -o silent.tgz 2>stderr &
	capture_pid=$!

	grep -r '' "$tree" >/dev/null
	expect_status 0 rdma-qdump show --qpn "$waiting"
	expect_match "$output" SEND
	rdma-qdump why --json >diagnosis || (($? == 1))
	wait $capture_pid

	# All of that finished with the first command still pending. Its timeout is 60 s.
	is_in_firmware_command $query_pid
	expect_eq "$(<"$model/commands")" "$command_count"
	set_model_parameter hang 0
	wait $query_pid

	extract_member silent.tgz why.json >>diagnosis
	expect_json diagnosis 'map(.findings[0] | .cause == "adapter-silent" and
		.at_fault.device == "mlx5_0") == [true, true]' --slurp
	expect_match "$(<stderr)" 'sample2-adapters.qdump: timed-out'
	expect_match "$(extract_member silent.tgz manifest.txt)" '^timed-out +counters.txt'
}

# A new network namespace queries each port, while it holds the core's device lock.
test_hung_firmware_does_not_block_module_load() {
	local query_pid

	override_model_parameter hang 1
	unshare --net true &
	query_pid=$!
	wait_until is_in_firmware_command $query_pid
	unload_module
	load_module
	expect_match "$(<"$tree/mlx5_0/qps")" type=GSI
	is_in_firmware_command $query_pid
	set_model_parameter hang 0
	wait $query_pid
}

test_old_firmware_is_queried_for_suspect_qps_only() {
	teardown_mlx5
	setup_mlx5 resource_dump=0
	start_daemon many_qps -s 6
	capture_and_show old.tgz
	expect_json shown.json '[.hosts[0].devices[0].qps[] | select(.state_source == "adapter") |
		[.lqpn, .rqpn]] == [[$qpn, $peer], [$peer, $qpn]]' \
		--argjson qpn "$waiting" --argjson peer "$at_fault"
	extract_member old.tgz why.json >diagnosis
	expect_json diagnosis 'any(.notes[]; .kind == "unqueried")'
}

# The mode can change only while there is one network namespace.
test_device_in_exclusive_namespace_is_queried() {
	teardown_mlx5
	setup_mlx5
	wait_until rdma system set netns exclusive
	ip netns add pod
	defer ip netns delete pod
	rdma dev set mlx5_0 netns pod
	expect_status 1 test -e /sys/class/infiniband/mlx5_0
	start_daemon ip netns exec pod many_qps -s 2
	capture_and_show pod.tgz
	expect_json shown.json '.hosts[0].devices[0] | .query == "answered" and .netns == $netns and
		.ports[0].lid == 1 and [.port_gids[].type] == ["IB"] and
		(.qps[] | select(.lqpn == $qpn) | .rqpn == $peer)' \
		--argjson netns "$(stat -L -c %i /run/netns/pod)" \
		--argjson qpn "$waiting" --argjson peer "$at_fault"
}

setup_mlx5
run_tests
