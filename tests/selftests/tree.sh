#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The tree's names and modes, how it follows objects and devices, and the errors when it is absent.
# seconds: 20
# modules: unknown_driver
# shellcheck disable=SC2154 # start_daemon sets pid, waiting and at_fault
. "$QD_TOP/tests/lib/stage.sh"

declare_plan 17

list_names() { # DIRECTORY
	local paths=("$1"/*)

	[[ ! -e ${paths[0]} ]] || echo "${paths[*]##*/}"
}

expect_only_gsi_qp() {
	wait_until has_no_user_qp
	expect_eq "$(list_names "$tree/rxe0/qp")" 1
}

expect_files() { # DIRECTORY NAME...
	local name

	for name in "${@:2}"; do
		[[ -f $1/$name ]] || fail "$1 has no file $name"
	done
}

expect_error() { # CAUSE HINT COMMAND...
	expect_status 2 "${@:3}"
	expect_match "$output" "$1"
	expect_match "$output" "$2"
}

add_device() { # NAME
	ip link add "to_$1" up type dummy
	rdma link add "$1" type rxe netdev "to_$1"
}

test_module_not_loaded() {
	expect_error 'module is not loaded' 'modprobe rdma_qdump' rdma-qdump show
	expect_error 'module is not loaded' 'modprobe rdma_qdump' rdma-qdump why
}

test_no_device() {
	load_module
	expect_eq "$(find "$tree" -mindepth 1 -type d)" ''
	expect_error 'no RDMA device' 'rdma link add' rdma-qdump show
}

test_device_added_after_load() {
	setup_scenario_network
	expect_match "$(<"$tree/rxe0/state")" '^driver=rxe$'
	expect_match "$(<"$tree/rxe0/state")" "state=ACTIVE .*netdev=$netdev"
	expect_match "$(<"$tree/rxe0/state")" "gid_index=1 gid=::ffff:$address"
	expect_match "$(<"$tree/rxe0/qps")" '^lqpn=1 .*type=GSI'
}

test_not_root() {
	cp "$(type -P rdma-qdump)" /run/
	expect_error 'only root' sudo run_as_nobody /run/rdma-qdump show
}

test_a_dump_needs_no_root() {
	cat "$tree/dump" >/run/saved.qdump
	expect_status 0 run_as_nobody /run/rdma-qdump show --json /run/saved.qdump
	expect_match "$output" '"name":"rxe0"'
}

test_debugfs_not_mounted() {
	expect_error 'debugfs is not mounted' 'mount -t debugfs' unshare --mount \
		sh -c 'umount --lazy /sys/kernel/debug && exec rdma-qdump show'
}

test_wrong_files_and_filters() {
	cp "$tree/rxe0/qps" "$tree/rxe0/qp/1/rq" .
	expect_error 'text' 'dump' rdma-qdump show ./qps
	expect_error 'text' 'dump' rdma-qdump show ./rq
	expect_error 'no QP 9999' 'show qp' rdma-qdump show --qpn 9999
	expect_error 'no RDMA device called rxe9' 'show device' rdma-qdump show --device rxe9
}

test_every_name() {
	local device=$tree/rxe0 directory

	start_scenarios report srq-used-up
	expect_files "$tree" dump
	expect_files "$device" state dump layout qps cqs srqs mrs cm_ids busy
	for directory in "$device"/qp/*; do
		expect_files "$directory" state sq rq driver
	done
	for directory in "$device"/{cq,srq}/*; do
		expect_files "$directory" state entries driver
	done
	for directory in "$device"/mr/*; do
		expect_files "$directory" state driver
	done
}

test_lists_match_directories() {
	local kind

	start_scenarios report srq-used-up idle
	for kind in qp:lqpn cq:cqn srq:srqn mr:mrn; do
		expect_eq "$(sed "s/^${kind#*:}=\([0-9]*\) .*/\1/" "$tree/rxe0/${kind%:*}s" | sort)" \
			"$(ls "$tree/rxe0/${kind%:*}")" "$kind"
	done
}

test_busy_lists_only_work() {
	local busy

	expect_only_gsi_qp
	start_scenarios report idle rq-empty recv-unpolled
	mapfile -t busy <"$tree/rxe0/busy"
	expect_eq "${#busy[@]}" 2 "${busy[*]}"
	expect_match "${busy[0]}" '^lqpn=.* comm=rq-empty .* sq=1/15'
	expect_match "${busy[1]}" '^cqn=.* comm=recv-unpolled .* cq=3/31'
}

test_listing_is_always_current() {
	local qp

	expect_only_gsi_qp
	start_daemon many_qps -s 2
	qp=$tree/rxe0/qp/$waiting
	expect_eq "$(list_names "$tree/rxe0/qp")" "1 $waiting $at_fault"
	exec 3<"$qp/sq"
	kill_and_wait "$pid"
	expect_only_gsi_qp
	expect_status 1 test -e "$qp"
	expect_status 1 cat "$qp/state"
	expect_no_match "$(cat <&3 2>&1 || true)" wr_id
}

test_owner_and_cgroup() {
	mkdir /sys/fs/cgroup/job7
	echo "$BASHPID" >/sys/fs/cgroup/job7/cgroup.procs
	start_daemon many_qps -s 2
	output=$(<"$tree/rxe0/qp/$waiting/state")
	expect_match "$output" "^pid=$pid$"
	expect_match "$output" '^comm=many_qps$'
	expect_match "$output" '^cgroup=/job7$'
}

test_grep_is_readable() {
	start_scenarios report srq-used-up rkey-stale request-ignored
	grep -r . "$tree" >all 2>errors
	expect_no_match "$(<errors)" '^grep: .*: [^b]'
	expect_match "$(<all)" '/sq:outstanding .*wr_id=0x2a opcode=SEND'
	LC_ALL=C expect_status 1 grep -a '[^ -~]' all
}

test_root_only_and_read_only() {
	start_scenarios report srq-used-up
	expect_eq "$(find "$tree/." \( -perm /077 -o -type f -perm /300 -o ! -user root \))" ''
	chmod 755 /sys/kernel/debug
	defer chmod 700 /sys/kernel/debug
	expect_status 1 run_as_nobody cat "$tree/dump"
	expect_status 1 run_as_nobody cat "$tree/rxe0/qps"
	expect_status 1 tee "$tree/rxe0/qps" <<<x
	expect_status 1 mkdir "$tree/rxe0/new"
	expect_status 1 rm -f "$tree/rxe0/qps"
	expect_status 1 chmod 444 "$tree/rxe0/qps"
}

test_device_renamed_and_removed() {
	add_device rxe1
	expect_match "$(<"$tree/rxe1/state")" '^name=rxe1$'
	rdma dev set rxe1 name renamed
	expect_status 1 test -e "$tree/rxe1"
	expect_match "$(<"$tree/renamed/state")" '^name=renamed$'
	expect_status 0 rdma-qdump show --json
	expect_match "$output" '"name":"rxe0".*"name":"renamed"'
	exec 3<"$tree/renamed/qps"
	rdma link delete renamed
	expect_status 1 test -e "$tree/renamed"
	expect_no_match "$(cat <&3 2>&1 || true)" lqpn
	expect_no_match "$(list_names "$tree")" 'renamed|rxe1'
}

test_unload_and_load_again() {
	start_scenarios report rq-empty
	unload_module
	expect_status 1 test -e "$tree"
	load_module
	expect_match "$(<"$tree/rxe0/busy")" comm=rq-empty
}

# The core's fields are shown. The others are unavailable with a reason, and never 0.
test_driver_without_a_reader() {
	local keys='.lqpn, .type, .send_cqn' core_fields

	start_scenarios report rq-empty
	core_fields=$(rdma-qdump show --json | jq -c "[.hosts[].devices[].qps[] | $keys]")
	unload_module
	load_module unknown_driver
	defer rmmod unknown_driver
	load_module
	expect_match "$(<"$tree/rxe0/layout")" 'no reader'
	expect_match "$(<"$tree/rxe0/qps")" 'comm=rq-empty unavailable=no-reader-for-driver type=RC'
	expect_no_match "$(<"$tree/rxe0/qps")" ' sq=[0-9]'
	expect_eq "$(sort -u "$tree"/rxe0/qp/*/sq)" unavailable=no-reader-for-driver
	expect_eq "$(rdma-qdump show --json | jq -c ".hosts[].devices[].qps |
		map($keys), (map(.sq.outstanding, .sq_psn) | unique)")" "$core_fields"$'\n[null]'
}

run_tests
