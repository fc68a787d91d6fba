#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A hang across two hosts, captured with the real clush over ssh, plus one unreachable host.
# seconds: 25
# kernels: 6.12
# guest: --pair
# shellcheck disable=SC2016 # jq's variables
. "$QD_TOP/tests/lib/stage.sh"

declare_plan 1

# Starts an SSH server on the pair's link, which accepts only the key that the test generates.
start_ssh_server() {
	# The host's /root may be unreadable for the user who runs the guest.
	sed -i 's|:/root:|:/run/root:|' /etc/passwd
	mkdir -p /run/root/.ssh
	cp "$QD_SHARED/key.pub" /run/root/.ssh/authorized_keys
	ln -sf "$QD_TOP/rdma-qdump" /usr/bin/
	dropbearkey -t ed25519 -f host_key >/dev/null 2>&1
	dropbear -s -r "$PWD/host_key" -p "$address:22"
}

test_clush_captures_both_ends() {
	ssh-keygen -q -t ed25519 -N '' -f key
	cp key.pub "$QD_SHARED"
	run_on_peer start_ssh_server
	start_ssh_server
	printf '%s\n' "$address node1" "$peer_address node2" '192.0.2.99 node3' >/etc/hosts
	printf '%s\n' "IdentityFile $PWD/key" 'StrictHostKeyChecking no' \
		'KexAlgorithms curve25519-sha256' >/run/root/.ssh/config
	ip neighbour delete 192.0.2.99 dev "$netdev"
	start_scenario_pair hang rq-empty

	expect_status 3 "$QD_TOP/scripts/rdma-qdump-cluster" -o job -t 240 'node[1-3]' \
		--connect_timeout 120
	expect_match "$output" 'Captured 2 of 3 hosts'
	expect_match "$(<job/missing.txt)" '^node3: not captured: .*(No route|timed out)'
	expect_eq "$(stat -c '%n %a' job/*.gz)" $'job/node1.tar.gz 600\njob/node2.tar.gz 600'

	expect_status 1 rdma-qdump why --json job
	echo "$output" >diagnosis.json
	expect_json diagnosis.json --slurpfile expected "$QD_SHARED/hang.a" '.findings[0] |
		.cause == $expected[0].cause and
		(.at_fault | {hostname, pid, lqpn}) == $expected[0].at_fault[0]'
}

setup_scenario_network
load_module
start_pair
run_tests
