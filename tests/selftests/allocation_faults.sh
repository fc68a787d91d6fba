#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Each of the module's allocations fails in turn. The guest's kmemleak scan finds any leak.
# requires-kernel: debug-6.12
# seconds: 120
# timeout: 1800
. "$QD_TOP/tests/lib/guest.sh"

declare_plan 3

module=$QD_TOP/build/$QD_KERNEL/rdma_qdump.ko

set_fault_attribute() { # NAME VALUE
	echo "$2" | tee /sys/kernel/debug/{failslab,fail_page_alloc}/"$1" >/dev/null
}

# Excludes allocations within FUNCTION from fault injection.
exclude_function() { # FUNCTION
	local symbols

	mapfile -t symbols < <(grep -A 1 " $1\$" /proc/kallsyms)
	set_fault_attribute reject-start "0x${symbols[0]%% *}"
	set_fault_attribute reject-end "0x${symbols[1]%% *}"
}

# The kernel itself warns if it cannot arm a kprobe.
test_load() {
	exclude_function arm_kprobe
	fail_each_allocation load "$tree/dump" "$module"
}

# sysfs allocates a buffer for each page of the BTF.
test_first_read() {
	exclude_function kernel_read
	fail_each_allocation first-read "$tree/dump" "$module"
}

test_every_kind_of_file() {
	local file

	load_module
	many_qps -s 2 >/dev/null
	for file in dump rxe0/{state,layout,qps,busy} rxe0/qp/1/{state,rq,driver,dump}; do
		fail_each_allocation read "$tree/$file"
	done
	expect_match "$(<"$tree/rxe0/busy")" ' sq=1/'
}

setup_rxe
# Inject only with module code on the stack, which excludes the module loader's allocations.
set_fault_attribute require-start "$(awk '{ print $6 }' /proc/modules | sort | sed -n 1p)"
set_fault_attribute task-filter Y
set_fault_attribute probability 100
set_fault_attribute times -1
set_fault_attribute ignore-gfp-wait N
set_fault_attribute verbose 0
run_tests
