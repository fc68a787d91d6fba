# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Runs the scenarios of tests/tools/stage.c, and compares "rdma-qdump why" with what they report.
# A REPORT is a file with the output of stage, and a DIAGNOSIS one with that of "why --json".

# shellcheck source=tests/lib/guest.sh
. "$QD_TOP/tests/lib/guest.sh"

# record_progress() of tests/lib/scenario.h writes a file SCENARIO.PID here.
progress_directory=/run/stage
# The controls that stalled during the latest run_with_stall_detection, one name per line.
starved_controls=/run/starved_controls

# Soft RoCE, with a second GID on an unreachable subnet, and a neighbour entry for an absent host.
setup_scenario_network() {
	setup_rxe
	ip address add "198.51.100.${address##*.}/24" dev "$netdev"
	ip neighbour add 192.0.2.99 lladdr 02:00:00:00:00:99 dev "$netdev"
	wait_until grep -q :ffff: /sys/class/infiniband/rxe0/ports/1/gids/2
}

# Prints the PID of the leader process, and then those of its children.
list_scenario_pids() { # REPORT
	[[ $(<"$1") =~ \"leader\":([0-9]+) ]]
	echo "${BASH_REMATCH[1]}"
	pgrep -P "${BASH_REMATCH[1]}" || true
}

stop_scenarios() { # REPORT
	local pids process

	mapfile -t pids < <(list_scenario_pids "$1")
	kill -TERM "${pids[0]}"
	for process in "${pids[@]}"; do
		wait_until has_exited "$process"
	done
	for process in "$progress_directory"/*; do
		[[ " ${pids[*]} " != *" ${process##*.} "* ]] || rm "$process"
	done
}

# Stops them when the case ends.
start_scenarios() { # REPORT SCENARIO...
	stage "${@:2}" >"$1"
	defer stop_scenarios "$1"
}

start_receivers() { # NAME SCENARIO...
	stage -l "$address" "${@:2}" >"$QD_SHARED/$1.b" &
	receivers_pid=$!
}

wait_for_receivers() {
	wait "$receivers_pid"
}

# Starts the senders here and the receivers in guest b. The report is $QD_SHARED/NAME.a.
start_scenario_pair() { # NAME SCENARIO...
	run_on_peer start_receivers "$@"
	stage -c "$peer_address" "${@:2}" >"$QD_SHARED/$1.a"
	run_on_peer wait_for_receivers
}

stop_scenario_pair() { # NAME
	stop_scenarios "$QD_SHARED/$1.a"
	run_on_peer stop_scenarios "$QD_SHARED/$1.b"
}

has_progress_file() { # PID
	compgen -G "$progress_directory/*.$1" >/dev/null
}

# For scenarios that call wait_for_trigger(). Returns once they have posted their requests.
trigger_scenarios() { # REPORT
	local pids process

	mapfile -t pids < <(list_scenario_pids "$1")
	for process in "${pids[@]:1}"; do
		kill -USR1 "$process"
		wait_until has_progress_file "$process"
	done
}

has_advanced_since() { # PROGRESS_FILE STEP_COUNT
	local step_count

	read -r step_count _ <"$1"
	((step_count > $2))
}

# Fails if a control has stopped. A stall is counted when it ends, so this updates stall counts.
wait_for_control_progress() {
	local file step_count

	for file in "$progress_directory"/*; do
		[[ -e $file ]] || continue
		read -r step_count _ <"$file"
		wait_until has_advanced_since "$file" "$step_count"
	done
}

# Prints "SCENARIO.PID STALL_COUNT" for each running control.
list_stall_counts() {
	local file stall_count

	wait_for_control_progress
	for file in "$progress_directory"/*; do
		[[ -e $file ]] || continue
		read -r _ stall_count <"$file"
		echo "${file##*/} $stall_count"
	done
}

# Runs COMMAND once, and records the controls that were starved of CPU meanwhile.
run_with_stall_detection() { # COMMAND...
	local before after file stall_count

	before=$(list_stall_counts)
	"$@"
	after=$(list_stall_counts)
	while read -r file stall_count; do
		[[ $'\n'$before$'\n' == *$'\n'"$file $stall_count"$'\n'* ]] || echo "${file%.*}"
	done <<<"$after" >"$starved_controls"
	sed '/^$/d; s/^/# starved of CPU: /' "$starved_controls"
}

was_starved() { # SCENARIO
	grep -qsxF "$1" "$starved_controls"
}

# Replaces the shell with a perftest program that runs for 900 s: the client if ADDRESS is given.
exec_perftest() { # PROGRAM TCP_PORT [ADDRESS]
	exec "$1" -x 1 -p "$2" -s 1024 -D 900 -F "${@:3}" >/dev/null
}

# Sets mismatches[SCENARIO] for each scenario of REPORT. It is empty if the findings are correct.
compare_findings() { # REPORT DIAGNOSIS
	local lines name mismatch

	declare -gA mismatches=()
	lines=$(jq -r --slurpfile scenarios "$1" -f "$QD_TOP/tests/lib/compare_findings.jq" "$2")
	while read -r name mismatch; do
		mismatches[$name]+=$mismatch
	done <<<"$lines"
}

expect_no_mismatch() { # SCENARIO
	local mismatch=${mismatches[$1]-not in the report}

	[[ -z $mismatch ]] || fail "$1: $mismatch"
}

expect_correct_findings() { # REPORT DIAGNOSIS SCENARIO
	compare_findings "$1" "$2"
	expect_no_mismatch "$3"
}

# Runs a case for each scenario of REPORT. A starved control did stall, so a finding is correct.
run_scenario_cases() { # REPORT DIAGNOSIS
	local name

	compare_findings "$@"
	while IFS='"' read -r _ _ _ name _; do
		if [[ ${mismatches[$name]} ]] && was_starved "$name"; then
			run_case "$name (excused: starved of CPU)" echo "# ${mismatches[$name]}"
		else
			run_case "$name" expect_no_mismatch "$name"
		fi
	done <"$1"
}

# Runs "why", which must find a hang.
save_diagnosis() { # DIAGNOSIS [WHY_ARGUMENT...]
	local status=0

	rdma-qdump why --json "${@:2}" >"$1" || status=$?
	expect_eq "$status" 1 'exit status of why'
}

# Prints "CAUSE HOST PID" of the endpoint at fault, for each finding.
# shellcheck disable=SC2120
list_fault_sources() { # [WHY_ARGUMENT...]
	save_diagnosis "$QD_SHARED/fault_sources.json" "$@"
	jq -r '.findings[] | "\(.cause) \(.at_fault.hostname) \(.at_fault.pid)"' \
		"$QD_SHARED/fault_sources.json"
}

capture_host() { # NAME
	rdma-qdump capture -o "$QD_SHARED/$1.$QD_NODE.tar.gz" 2>"$QD_SHARED/$1.$QD_NODE.log"
}

capture_both_hosts() { # NAME
	capture_host "$1" &
	run_on_peer capture_host "$1"
	wait $!
}

# Saves the diagnosis of both guests' bundles as $QD_SHARED/NAME.json.
diagnose_both_hosts() { # NAME
	capture_both_hosts "$1"
	save_diagnosis "$QD_SHARED/$1.json" "$QD_SHARED/$1".{a,b}.tar.gz
}
