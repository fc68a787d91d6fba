#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# In a guest: the kernel memory of a reader that has stopped in the middle of a dump.
. "$QD_TOP/tests/lib/guest.sh"
. "$QD_TOP/tests/bench/lib.sh"

readers=100
group=/sys/fs/cgroup/readers

# A cgroup's memory.stat is exact, unlike /proc/meminfo.
measure_reader_memory() (
	echo "$BASHPID" >"$group/cgroup.procs"
	before=$(sed -n 's/^kernel //p' "$group/memory.stat")
	for ((n = 0; n < readers; n++)); do
		exec {file}<"$tree/dump"
		dd bs=128k count=4 of=/dev/null status=none <&"$file"
	done
	echo "$((($(sed -n 's/^kernel //p' "$group/memory.stat") - before) / readers / 1024)) KiB"
)

echo 1000000 >/proc/sys/vm/max_map_count
echo +memory >/sys/fs/cgroup/cgroup.subtree_control
mkdir "$group"
setup_rxe
load_module
print_table_header "In a guest: a reader's kernel memory" QPs Memory
many_qps 1000 >/dev/null
print_row 1,000 "$(measure_reader_memory)"
many_qps 9000 >/dev/null
print_row 10,000 "$(measure_reader_memory)"
