#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Readers race with destroys, on the kernel whose drivers free a queue before restrack drops it.
# Each destroy is first paused in that window, then repeated at full speed. Freed memory is
# poisoned. slub_debug omits U, because recording stacks would take most of the run time.
# seconds: 70
# timeout: 600
# kernels: old
# modules: siw mlx5_model kernel_qp slow_destroy
# guest: --parallel -a 'slub_debug=FZP page_poison=1 preempt=full memmap=16M$0x40000000'
# guest: -a ib_core.recv_queue_size=64
. "$QD_TOP/tests/lib/race.sh"
. "$QD_TOP/tests/lib/mlx5.sh"

declare_plan 3

parameters=/sys/module/slow_destroy/parameters

# Readers get a third of the CPU time.
# shellcheck disable=SC2034
readers_nice=5

expect_in_destroy() { # OBJECT
	expect_match "$(<"$1/state")" '^in_destroy=yes$'
	expect_match "$(<"$1/driver")" 'in-create-or-destroy'
}

# The probes of a module that is loaded now have not seen the destroy begin.
expect_in_destroy_on_load() { # OBJECT
	expect_in_destroy "$1"
	unload_module
	load_module
	if [[ $1 == */siw0/@(cq|srq)/* ]]; then
		expect_match "$(<"$1/entries")" 'unavailable=memory-unreadable'
	else
		expect_in_destroy "$1"
	fi
}

# COMMAND destroys a QP, a CQ and an SRQ, in that order.
pause_each_destroy() { # DEVICE CHECK COMMAND...
	local kind destroy_pid

	load_module slow_destroy "device=$1"
	# Not a background job, because clean_up_case would block on it after a failure.
	destroy_pid=$("${@:3}" >/dev/null 2>&1 & echo $!)
	for kind in qp cq srq; do
		wait_until grep -q "^$kind/" "$parameters/stopped"
		"$2" "$tree/$1/$(<"$parameters/stopped")"
		run_with_readers true
		echo >"$parameters/go"
	done
	wait_until has_exited "$destroy_pid"
	unload_module slow_destroy
}

pause_and_race() { # DEVICE ITERATIONS
	pause_each_destroy "$1" expect_in_destroy churn 1 srq
	load_module kernel_qp
	pause_each_destroy "$1" expect_in_destroy_on_load rmmod kernel_qp
	run_race "$2" create srq create die
}

test_rxe() {
	setup_rxe
	pause_and_race rxe0 4200
	rdma link delete rxe0
}

test_siw() {
	setup_siw
	pause_and_race siw0 700
	rdma link delete siw0
}

test_mlx5() {
	setup_mlx5
	pause_and_race mlx5_0 100
}

load_module
run_tests
