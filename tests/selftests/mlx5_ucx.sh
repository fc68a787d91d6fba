#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Healthy ucx_perftest on the mlx5 model has no finding. "make test-full" adds UCX's release build.
# seconds: 50
# timeout: 900
# full-timeout: 3000
# full-setup: ucx
# kernels: 6.12
# modules: mlx5_model
# guest: --icount -a 'memmap=16M$0x40000000'
. "$QD_TOP/tests/lib/mlx5.sh"

# BUILD TRANSPORT DEVX. dc_x needs DEVX.
jobs=('debian rc_x n' 'debian dc_x y')
[[ ! $QD_FULL ]] || jobs+=('debian rc_x y' 'release rc_x n' 'release rc_x y' 'release dc_x y')
declare -A programs=([debian]=ucx_perftest [release]=$QD_CACHE/environments/ucx/bin/ucx_perftest)
port=13337

declare_plan $((${#jobs[@]} + 1))

export UCX_NET_DEVICES=mlx5_0:1 UCX_MODULES=ib,mlx5 UCX_WARN_UNUSED_ENV_VARS=n

# Sets $server and $client. The client's output is readable from $report_fd.
start_perftest() { # BUILD OPTION...
	local program=${programs[$1]}

	mkfifo "reports.$port"
	exec {report_fd}<>"reports.$port"
	"$program" -p "$port" >"$QD_SHARED/server.$port.log" 2>&1 &
	server=$!
	defer kill_and_wait "$server"
	wait_until is_listening "$port"
	"$program" 127.0.0.1 -p "$port" -t tag_bw -w 10 "${@:2}" >&"$report_fd" &
	client=$!
	defer kill_and_wait "$client"
}

wait_for_report() { # REGEX
	local line

	while read -r -t 60 -u "$report_fd" line; do
		echo "# $line"
		[[ ! $line =~ $1 ]] || return 0
	done
	fail "the client printed no line that matches $1"
}

# The client prints a report each second while it sends. With a full pipe it blocks there, outside
# UCX, as a rank does in an I/O phase.
pause_client() {
	dd if=/dev/zero of="reports.$port" bs=4096 oflag=nonblock 2>/dev/null || true
	wait_until is_blocked_in pipe_write "$client"
}

expect_no_finding() { # NAME
	local status=0

	rdma-qdump why --json >"$QD_SHARED/$1.json" || status=$?
	((!status)) || rdma-qdump capture -o "$QD_SHARED/$1.tar.gz" || true
	expect_json "$QD_SHARED/$1.json" '.findings == []'
	expect_eq "$status" 0 'exit status of why'
}

run_job() { # BUILD TRANSPORT DEVX
	local name=$1-$2-$3

	export UCX_TLS=$2 UCX_IB_MLX5_DEVX=$3
	start_perftest "$1" -n 1000000000 -s 64
	wait_for_report '^(\[thread|[0-9])'
	expect_no_finding "$name-streaming"
	pause_client
	expect_no_finding "$name-idle"
	grep -ra '' "$tree"/mlx5_0/{qps,cqs} >"$QD_SHARED/$name.txt"
	# No finding must not be the result of seeing nothing.
	if [[ $3 == y ]]; then
		expect_match "$(<"$QD_SHARED/$name-idle.json")" unlisted
	else
		expect_match "$(grep -w "pid=$client" "$tree/mlx5_0/qps")" 'type=RC state=RTS .* sq=[.0-9]'
	fi
}

# Large messages use RDMA reads, and the end of the job uses the model's destroy commands.
test_job_completes() {
	export UCX_TLS=rc_x UCX_IB_MLX5_DEVX=y
	start_perftest debian -n 20 -s 100000
	wait_for_report '^Final: +20 '
	wait "$client"
	wait "$server"
}

setup_link
setup_mlx5 payload=1 dc=1
load_module
for job in "${jobs[@]}"; do
	# shellcheck disable=SC2086 # three words
	run_case "${job// /_}" run_job $job
	port=$((port + 1))
done
run_tests
