# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# For suites that test "watch" and "show cpu".

# shellcheck source=tests/lib/stage.sh
. "$QD_TOP/tests/lib/stage.sh"

# Writes stdout to the file "log", and stderr to "stderr". Sets $watch_pid.
start_watch() { # OPTION...
	: >log
	: >stderr
	rdma-qdump watch "$@" >>log 2>>stderr &
	# shellcheck disable=SC2034
	watch_pid=$!
}

has_line_count() { # COUNT FILE
	local lines

	mapfile lines <"$2"
	((${#lines[@]} >= $1))
}

wait_for_reports() { # COUNT
	local lines

	mapfile lines <log
	wait_until has_line_count $((${#lines[@]} + $1)) log
}

# Ignores the lines that were written before the call.
wait_for_new_line() { # REGEX
	: >log
	wait_until grep -qE -- "$1" log
}

# Saves cpu.json. A message on stderr means that the measurement is incomplete.
measure_cpu() {
	rdma-qdump show cpu --json >cpu.json 2>cpu.stderr || fail "$(<cpu.stderr)"
	expect_eq "$(<cpu.stderr)" '' 'stderr of show cpu'
}
