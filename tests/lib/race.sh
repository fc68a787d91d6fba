# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Readers that check the tree while a command changes it. QD_RACE_SCALE makes every race longer.

# shellcheck source=tests/lib/guest.sh
. "$QD_TOP/tests/lib/guest.sh"

scale=${QD_RACE_SCALE:-1}

# True once race_reader handles SIGTERM, which is bit 14 of SigCgt.
is_reader_ready() { # PID
	grep -zqP '(?s)^Name:\trace_reader\n.*SigCgt:\t\w*[4-7c-f]\w{3}\n' "/proc/$1/status"
}

# Runs COMMAND while two processes read the dump and a third reads every file.
run_with_readers() { # COMMAND...
	local path reader readers=()

	for path in "$tree/dump" "$tree/dump" "$tree"; do
		nice -n "${readers_nice:-0}" race_reader "$path" &
		readers+=($!)
		wait_until is_reader_ready $!
	done
	"$@"
	kill "${readers[@]}" || true
	for reader in "${readers[@]}"; do
		wait "$reader"
	done
}

run_two_churns() { # ITERATIONS ACTION...
	local background_pid

	churn $(($1 * scale / 2)) "${@:2}" &
	background_pid=$!
	churn $(($1 * scale / 2)) "${@:2}"
	wait "$background_pid"
}

run_race() { # ITERATIONS ACTION...
	run_with_readers run_two_churns "$@"
}

repeat_scaled() { # COUNT COMMAND...
	local iteration

	for ((iteration = 0; iteration < $1 * scale; iteration++)); do
		"${@:2}"
	done
}
