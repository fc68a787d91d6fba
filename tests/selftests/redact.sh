#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Redacts real bundles of every scenario, from two hosts on which every name is a known secret.
# seconds: 30
# timeout: 600
# kernels: 6.12
# guest: --pair
. "$QD_TOP/tests/lib/stage.sh"
. "$QD_TOP/tests/lib/redact.sh"

declare_plan 3

# Secrets that the test cannot choose: addresses, and the hashed wr_ids of kernel users.
# shellcheck disable=SC2016
found_values='[.. | objects | .iova, .addr, .remote_addr, .wr_id | strings | select(length > 11)] |
	unique | . as $all | range(0; length; length / 40 | ceil) | $all[.]'

list_memory_keys() { # FILE...
	rdma-qdump show mr "$@" | grep -oE '0x[0-9a-f]+' | sort -u
}

test_no_secret_is_left() {
	{
		printf '%s\n' acme-{a,b} acme_tenant acme0 "$device" 192.0.2.{11,12} \
			2001:db8:ac3e:77::5ec2:e7a1 rq-empty "$mac" \
			"$(</proc/sys/kernel/random/boot_id)" "$(</sys/class/infiniband/"$device"/node_guid)"
		rdma-qdump show --json all.a.tar.gz | jq -r "$found_values"
	} >list
	expect_match "$(<list)" '^0x'
	expect_no_secret list public all.{a,b}.tar.gz
	expect_eq "$(comm -12 <(list_memory_keys all.a.tar.gz) <(list_memory_keys public) |
		sed '/^0x0$/d')" ''
}

test_diagnosis_is_unchanged() {
	expect_same_diagnosis public all.{a,b}.tar.gz
}

# If a pattern no longer matches the output of capture, redact drops lines that it should keep.
test_host_information_is_kept() {
	tar --no-same-owner -xzf public/1-host1.tar.gz
	expect_no_match "$(<1-host1/redacted.txt)" '\.txt|dropped topology'
	expect_match "$(<1-host1/kernel.log)" 'infiniband rxe0: added netdev1'
	expect_match "$(<1-host1/ports.txt)" '/device1/ports/1/state: 4: ACTIVE'
	expect_no_match "$(<redact.log)" '^dropped|\.qdump: from'
}

set_secret_names() {
	local host_octet=11

	[[ $QD_NODE == a ]] || host_octet=12
	address=192.0.2.$host_octet peer_address=192.0.2.$((23 - host_octet))
	mac=02:5e:c2:e7:ac:$host_octet device=rocex025ec2e7ac$host_octet
	echo "acme-$QD_NODE" >/proc/sys/kernel/hostname
	ip link set "$netdev" down
	ip link set "$netdev" address "$mac" name acme0
	netdev=acme0
	mountpoint -q /sys/fs/cgroup || mount -t cgroup2 none /sys/fs/cgroup
	mkdir /sys/fs/cgroup/acme_tenant
	echo $$ >/sys/fs/cgroup/acme_tenant/cgroup.procs
}

cd "$QD_SHARED"
set_secret_names
setup_scenario_network
ip address add "2001:db8:ac3e:77::5ec2:e7${QD_NODE}1/64" dev "$netdev" nodad
load_module
rdma dev set rxe0 name "$device"
start_pair
start_scenario_pair all peer work owner healthy
capture_both_hosts all
stop_scenario_pair all
rdma-qdump redact all.{a,b}.tar.gz -o public >redact.log
run_tests
