#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Owners keep their identity in containers and have ranks and jobs. A running thread has a stack.
# seconds: 30
# timeout: 900
# kernels: 6.12
# modules: mlx5_model
# guest: --icount -a 'memmap=16M$0x40000000'
# shellcheck disable=SC2016,SC2119,SC2154 # start_daemon sets pid and lqpn
. "$QD_TOP/tests/lib/stage.sh"
. "$QD_TOP/tests/lib/mlx5.sh"
. "$QD_TOP/tests/lib/redact.sh"

declare_plan 6

job_cgroup=/sys/fs/cgroup/slurmstepd.scope/job_4711

run_in_container() { # COMMAND...
	unshare --pid --fork --kill-child --mount-proc "$@"
}

# Replaces the shell with a rank in its own cgroup and pid namespace.
exec_rank() { # RANK RPING_ARGUMENT...
	mkdir -p "$job_cgroup/task_$1"
	echo "$BASHPID" >"$job_cgroup/task_$1/cgroup.procs"
	PMIX_RANK=$1 TOKEN=hunter2 exec unshare --pid --fork --kill-child --mount-proc \
		rping -a "$address" "${@:2}" >/dev/null
}

has_listener() {
	[[ $(rdma res show cm_id) == *LISTEN* ]]
}

# Sets server and client to the pids of ranks 0 and 1. Rank 0 is frozen.
start_job() {
	exec_rank 0 -s &
	wait_until has_listener
	server=$(pgrep -P $!)
	exec_rank 1 -c &
	wait_until pgrep -P $! >/dev/null
	client=$(pgrep -P $!)
	wait_until has_qp "state RTS .* pid $client "
	wait_for_sends " pid $client "
	echo 1 >"$job_cgroup/task_0/cgroup.freeze"
	wait_until grep -q 'frozen 1' "$job_cgroup/task_0/cgroup.events"
}

test_rank_and_job_are_named() {
	save_diagnosis host.json --job 4711
	expect_json host.json --argjson server "$server" '.findings[0] |
		.cause == "owner-stopped" and .waiting.rank == 1 and
		(.at_fault | .pid == $server and .rank == 0 and .job == "4711") and
		(.summary | test("^rank 0 .rping"))'
	rdma-qdump show --json --cgroup "$job_cgroup" >show.json
	expect_json show.json '[.hosts[0].owners[] | [.rank, .job, .container_pid]] ==
		[[0, "4711", 1], [1, "4711", 1]]'
	expect_status 0 rdma-qdump show qp --cgroup "$job_cgroup/task_1"
	expect_match "$output" "rping\[$client\] rank 1"
	expect_no_match "$output" 'rank 0'
	expect_status 2 rdma-qdump show --job 471
	expect_status 0 rdma-qdump watch --job 4711 --count 1
	expect_no_match "$output" 'nothing matches'
}

test_cause_is_the_same_from_another_namespace() {
	expect_status 1 run_in_container rdma-qdump why --json
	echo "$output" >outside.json
	expect_json outside.json --argjson server "$server" --argjson client "$client" '
		any(.notes[]; .kind == "pid-namespace") and (.findings[0] |
		.cause == "owner-stopped" and .waiting.pid == $client and
		.at_fault.pid == $server and .at_fault.job == "4711")'
	expect_status 0 run_in_container rdma-qdump show
	expect_match "$output" "rping\[$server\] +frozen"
	expect_match "$output" "rping\[$client\]"
}

test_stacks_are_read_inside_a_container() {
	expect_status 1 nsenter --target "$client" --pid --mount rdma-qdump why --json
	echo "$output" >inside.json
	expect_json inside.json --argjson client "$client" '.findings[0] | .waiting.rank == 1 and
		(.threads | all(.pid == $client) and any(.user_stack))'
}

# A copy of libibverbs stands for a public library.
test_bundle_names_libraries_and_hides_the_job() {
	mkdir private-directory
	cp -L "$(ldconfig -p | awk '/libibverbs.so.1 .*x86-64/ { print $NF }')" \
		private-directory/libnccl.so.2.18.3
	LD_PRELOAD=$PWD/private-directory/libnccl.so.2.18.3 SLURM_JOB_ID=private-job start_daemon many_qps 2
	rdma-qdump capture -o job.tar.gz 2>stderr
	rdma-qdump redact job.tar.gz -o public >/dev/null
	printf '%s\n' private-job private-directory >secrets
	expect_no_secret secrets public job.tar.gz
	expect_eq "$(find_secrets bytes.before <<<hunter2)" '' 'other variables'
	expect_eq "$(tar -xOf public/* --wildcards '*versions.txt' | grep ^librar)" \
		'library: libnccl.so.2.18.3'
}

test_healthy_teardown_loop_is_no_finding() {
	kill_and_wait "$server" "$client"
	start_scenarios report churn
	run_with_stall_detection rdma-qdump why --json >churn.json || true
	expect_json churn.json 'all(.findings[]; .cause != "teardown-stuck")'
}

# The kernel has destroyed the QP when libmlx5 takes the CQ's lock.
has_no_qp() { # LQPN
	! has_qp "mlx5_0/1 lqpn $1 "
}

test_spin_in_destroy() {
	setup_mlx5
	start_daemon leak_cq_lock
	wait_until has_no_qp "$lqpn"
	save_diagnosis spin.json --pid "$pid"
	expect_json spin.json --argjson pid "$pid" '.findings[0] |
		.cause == "teardown-stuck" and .at_fault.pid == $pid and
		.threads[0].call == "ibv_destroy_qp"'
}

setup_rxe
load_module
start_job
run_tests
