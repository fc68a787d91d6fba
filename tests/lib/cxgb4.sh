# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Runs the real iw_cxgb4 on tests/modules/cxgb4_model. Source tests/lib/guest.sh first. The guest
# needs two QEMU pci-testdev devices with membar=1M.

# cxgb4_0 is a T6, and cxgb4_1 a T4 with on-chip send queues.
setup_cxgb4() {
	setup_link
	ip link add dummy1 type dummy
	modprobe -a cxgb4 ib_uverbs
	load_module cxgb4_model
	modprobe iw_cxgb4
	wait_until test -e /dev/infiniband/uverbs1
}
