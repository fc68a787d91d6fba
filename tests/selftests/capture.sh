#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# "capture" of soft RoCE on an emulated e1000, whose registers and EEPROM ethtool can dump.
# seconds: 20
# timeout: 900
# guest: --icount
# kernels: 6.12
# guest: -q '-device e1000,romfile=,netdev=none -netdev hubport,id=none,hubid=0' -a rdma_word=SeCrEt
# shellcheck disable=SC2154
. "$QD_TOP/tests/lib/guest.sh"
. "$QD_TOP/tests/lib/bundle.sh"

declare_plan 6

tracing=/sys/kernel/tracing

trace_pci_reads() {
	[[ -e $tracing/trace ]] || mount -t tracefs none $tracing
	# shellcheck disable=SC2016
	echo 'p:pci_read pci_user_read_config_dword offset=$arg2:s32' >$tracing/kprobe_events
	echo 1 >$tracing/events/kprobes/pci_read/enable
}

test_complete_bundle() {
	local bundle contents

	# The kernel logs this name, which looks like a kernel address.
	rdma link add ffff888012345678 type rxe netdev lo
	rdma link delete ffff888012345678
	echo 'rdma: a process wrote SeCrEt' >/dev/kmsg

	trace_pci_reads
	mkdir out
	HWLOC_SYNTHETIC=pu:64 WORD=SeCrEt SUDO_UID=1234 SUDO_GID=99 expect_status 0 \
		bash -c 'exec -a SeCrEt rdma-qdump capture --firmware -o out'
	expect_eq "$(sed -n 's/.*offset=//p' $tracing/trace | sort -n | tail -n 1)" 60 'last PCI word'
	bundle=$(echo out/rdma-qdump-a-*Z.tar.gz)
	expect_match "$output" 'loaded the rdma_qdump module'
	expect_match "$output" "rdma-qdump redact $bundle"
	expect_eq "$(stat -c '%a %u' "$bundle")" '600 1234'
	expect_match "$(tar -tzf "$bundle" | head -n 1)" '/sample1.qdump$'

	tar -xzf "$bundle" --strip-components 1
	expect_no_match "$(<manifest.txt)" '^(timed-out|partial|skipped)'
	expect_match "$(<why.txt)" no-receive-posted
	expect_match "$(<summary.txt)" many_qps
	expect_match "$(<versions.txt)" "^kernel: $(uname -r | tr + .)"
	expect_match "$(<versions.txt)" '^rdma-core: [0-9]+\.'
	expect_match "$(<ports.txt)" 'rxe0/ports/1/state: 4: ACTIVE'
	expect_match "$(<gids.txt)" 'gids/1: .*:ffff:c000:0201$'
	expect_match "$(<counters.txt)" 'rcvd_rnr_err: [1-9]'
	expect_match "$(<topology.xml)" 'type="PCIDev".*8086:100e'
	expect_match "$(<kernel.log)" 'infiniband \*{16}: '
	expect_match "$(<kernel.log)" 'infiniband rxe0: '
	expect_eq "$(<firmware/eth0.eeprom.txt)" "$(ethtool --eeprom-dump eth0)"
	expect_match "$(<firmware/eth0.registers.txt)" 'CTRL \(Device control register\)'
	expect_match "$(<manifest.txt)" '^failed +firmware/eth0.dump .*not supported'

	contents=$(gzip -dc "$bundle" | tr -d '\0')
	expect_no_match "$contents" 'SeCrEt|PaYlOaD|ProcessName|ffff[89a-f][0-9a-f]{11}'
	expect_status 1 rdma-qdump why "$bundle"
	expect_eq "$output" "$(<why.txt)"
	expect_match "$output" "QP $at_fault"
}

test_never_overwrites() {
	echo original >existing
	ln -s nowhere link
	expect_status 2 rdma-qdump capture -o existing
	expect_match "$output" 'existing exists'
	expect_status 2 rdma-qdump capture -o link
	expect_eq "$(<existing)" original
	test ! -e nowhere
}

test_standard_output_without_root() {
	setpriv --reuid 1234 --regid 99 --clear-groups rdma-qdump capture -o - 2>stderr | cat >piped
	expect_match "$(<stderr)" 'rings: skipped: only root'
	expect_match "$(extract_member piped manifest.txt)" '^collected +netlink.qdump'
	expect_match "$(extract_member piped why.txt)" 'not everything'
	expect_status 2 bash -c 'rdma-qdump capture -o - >/dev/full'
	expect_match "$output" 'cannot write standard output'
}

test_interrupt_keeps_what_was_saved() {
	local status=0

	rdma-qdump capture -o cut.tgz 2>stderr &
	wait_until test -s cut.tgz
	kill -TERM $!
	wait $! || status=$?
	expect_eq $status 2
	expect_match "$(<stderr)" 'cut.tgz holds sample1.qdump'
	expect_match "$(extract_member cut.tgz manifest.txt)" '^skipped +kernel.log +interrupted'
	expect_status 0 rdma-qdump show cut.tgz
}

test_full_disk_keeps_what_was_saved() {
	# The size fits one sample, which is larger than a page, but not two.
	mkdir small
	mount -t tmpfs -o "size=$(($(gzip -1 < <(cat "$tree/dump") | wc -c) + 1024))" small small
	expect_status 2 rdma-qdump capture -o small/part.tgz
	expect_match "$output" 'No space left'
	expect_match "$output" 'part.tgz holds sample1.qdump'
	gzip -t small/part.tgz
	expect_status 3 rdma-qdump show small/part.tgz
	expect_match "$output" 'part.tgz: cannot be read to its end'

	cat /dev/zero >small/rest 2>/dev/null || true
	expect_status 2 rdma-qdump capture -o small/none.tgz
	expect_match "$output" 'Nothing was saved'
	test ! -e small/none.tgz
}

# Must be the last case, because its QPs are not destroyed.
test_oversized_netlink_entry_loses_only_its_list() {
	many_srq_users >/dev/null
	setpriv --reuid 1234 --regid 99 --clear-groups rdma-qdump capture -o - >srq.tgz 2>stderr
	expect_status 0 rdma-qdump show qp --qpn "$waiting" srq.tgz
	expect_match "$output" many_qps
	expect_match "$(extract_member srq.tgz manifest.txt)" 'netlink.qdump.*too long'
}

modprobe e1000
netdev=eth0
setup_rxe
mkdir -p /etc/modprobe.d
echo "install rdma_qdump insmod $QD_TOP/build/$QD_KERNEL/rdma_qdump.ko" >/etc/modprobe.d/qd.conf
eval "$(WORD=SeCrEt many_qps -s 8)"
run_tests
