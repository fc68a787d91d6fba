# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Runs a healthy job in several rhythms beside "why" and "watch", which must report nothing.
#
# The job reads the rhythm that it is to run from $control_directory/request. At the start of each
# iteration it writes "RHYTHM ITERATION" to $control_directory/status. It exits with 0 once
# "shutdown" is requested. tests/lib/rhythm.h describes the rhythms.

# shellcheck source=tests/lib/guest.sh
. "$QD_TOP/tests/lib/guest.sh"

control_directory=/run/workload
job_timeout=300
[[ $QD_KERNEL != debug-* ]] || job_timeout=1500

# The minimums for each rhythm other than startup and shutdown.
live_verdict_count=1 sample_count=3
[[ ! $QD_FULL ]] || live_verdict_count=3 sample_count=8

write_control_file() { # NAME TEXT
	echo "$2" >"$control_directory/$1.new"
	mv "$control_directory/$1"{.new,}
}

is_job_in_rhythm() { # RHYTHM
	local rhythm

	read -r rhythm _ <"$control_directory/status"
	[[ $rhythm == "$1" ]]
}

has_job_exited() {
	has_exited "$job_pid"
}

# Sets $job_pid. The job's priority is low, so that its spinning does not delay rxe or the product.
start_job() { # COMMAND...
	mkdir -p "$control_directory"
	write_control_file request streaming
	write_control_file status startup
	{
		renice -n 10 -p "$BASHPID" >/dev/null
		"$@"
	} >"$QD_SHARED/job.log" 2>&1 &
	job_pid=$!
}

# Fails, with the job's output, if the job exits before COMMAND succeeds.
check_job_condition() { # COMMAND...
	! "$@" || return 0
	! has_job_exited || "$@" || fail "the job exited before $*:"$'\n'"$(<"$QD_SHARED/job.log")"
	return 1
}

wait_for_job() { # COMMAND...
	wait_until -t "$job_timeout" check_job_condition "$@"
}

has_job_qp() {
	has_qp 'type (RC|UD) '
}

# Writes RHYTHM/live.N.json. A live verdict has no input file, so a finding is followed by a capture.
take_live_verdicts() { # RHYTHM COUNT
	local index status

	for ((index = 0; index < $2; index++)); do
		status=0
		rdma-qdump why --json >"$1/live.$index.json" 2>"$1/live.$index.stderr" || status=$?
		echo "$status" >"$1/live.$index.status"
		((!status)) || rdma-qdump capture -o "$1/live.$index.tar.gz" &>/dev/null || true
	done
}

# Writes the next RHYTHM/N.qdump, and records the current metrics of watch.
take_sample() { # RHYTHM
	cat "$tree/dump" >"$1/$sample_index.qdump"
	sample_index=$((sample_index + 1))
	[[ ! -e metrics.prom ]] || echo "$(<metrics.prom)" >>metrics.log
}

# Takes a sample each second, and a last one after COMMAND has succeeded.
sample_until() { # RHYTHM COMMAND...
	local deadline=$((SECONDS + job_timeout))

	until check_job_condition "${@:2}"; do
		((SECONDS < deadline)) || fail "timed out in rhythm $1, waiting for: ${*:2}"
		sleep_seconds 1
		take_sample "$1"
	done
}

# Sets $why_pid and $sample_index.
start_observation() { # RHYTHM LIVE_VERDICT_COUNT
	echo "# $1 starts after $SECONDS s"
	mkdir "$1"
	sample_index=0
	take_sample "$1"
	take_live_verdicts "$@" &
	why_pid=$!
}

has_enough_verdicts() {
	((sample_index >= sample_count)) && has_exited "$why_pid"
}

# The job stays in RHYTHM until the live verdicts are complete, however slow the host is.
observe_rhythm() { # RHYTHM NEXT_RHYTHM
	start_observation "$1" "$live_verdict_count"
	sample_until "$1" has_enough_verdicts
	write_control_file request "$2"
	sample_until "$1" is_job_in_rhythm "$2"
}

# Observes the job from now until COMMAND succeeds.
observe_transition() { # RHYTHM COMMAND...
	start_observation "$1" 1
	[[ $1 != shutdown ]] || write_control_file request shutdown
	sleep_seconds 1
	take_sample "$1"
	sample_until "$@"
	wait "$why_pid"
}

observe_job() { # JOB_FUNCTION RHYTHM...
	local rhythms=("${@:2}" streaming) index watch_pid

	mkdir bundles
	rdma-qdump watch --json --capture-to bundles --prometheus metrics.prom >watch.json \
		2>watch.stderr &
	watch_pid=$!
	start_job "$1"
	wait_for_job has_job_qp
	observe_transition startup is_job_in_rhythm streaming
	for ((index = 0; index < $# - 1; index++)); do
		observe_rhythm "${rhythms[@]:index:2}"
	done
	observe_transition shutdown has_job_exited
	wait "$job_pid" || fail "the job exited with status $?:"$'\n'"$(<"$QD_SHARED/job.log")"
	! has_exited "$watch_pid" || fail "watch exited: $(<watch.stderr)"
	kill "$watch_pid"
	wait "$watch_pid" || true
	echo "# the job ends after $SECONDS s"
}

# Copies FILEs to the directory beside the suite's log, where they outlast the guest.
keep_files() { # FILE...
	mkdir -p "$QD_SHARED/${PWD##*/}"
	cp -r --parents "$@" "$QD_SHARED/${PWD##*/}"
}

# Judges each live verdict, and each pair of consecutive samples.
expect_no_findings() { # RHYTHM
	local file index live_count=0 failure_count=0

	for file in "$1"/live.*.status; do
		live_count=$((live_count + 1))
		[[ $(<"$file") != 0 ]] || continue
		failure_count=$((failure_count + 1))
		keep_files "${file%status}"*
		echo "# ${file%.status}: status $(<"$file"): $(head -c 1500 "${file%status}"{json,stderr})"
	done
	for ((index = 1; ; index++)); do
		[[ -e $1/$index.qdump ]] || break
		! rdma-qdump why "$1"/{$((index - 1)),$index}.qdump >"$1/$index.txt" 2>&1 || continue
		keep_files "$1"/{$((index - 1)).qdump,$index.qdump,$index.txt}
		((failure_count++)) || sed 's/^/# /; 20q' "$1/$index.txt"
	done
	echo "# verdicts: $live_count live, $((index - 1)) from samples, $failure_count wrong"
	((index > 1)) || fail "$1 has fewer than 2 samples"
	expect_eq "$failure_count" 0 'verdicts with a finding or an error'
}

expect_no_stalls() {
	keep_files watch.json watch.stderr metrics.log bundles
	echo "# watch: $(wc -l <watch.json) reports"
	expect_eq "$(ls bundles)" '' 'bundles saved by watch'
	expect_no_match "$(<metrics.log)" \
		'^rdma_qdump_(stall|longest_stall|(failed_)?captures)[^ ]* [0-9.]*[1-9]'
	expect_match "$(<metrics.log)" '^rdma_qdump_stalled_queues[^ ]* 0$'
	expect_json watch.json --slurp 'any(.[].devices[]?; .moving > 0) and
		all(.[].devices[]?; .stalls == 0)'
}

# Runs 4 cases, and one more for each RHYTHM. The first RHYTHM must be streaming.
run_workload_cases() { # NAME JOB_FUNCTION RHYTHM...
	local rhythm

	mkdir "/run/$1"
	cd "/run/$1" || exit
	run_case "$1: the job progresses and exits with 0" observe_job "${@:2}"
	for rhythm in startup "${@:3}" shutdown; do
		run_case "$1: no finding, $rhythm" expect_no_findings "$rhythm"
	done
	run_case "$1: watch reports no stall" expect_no_stalls
}
