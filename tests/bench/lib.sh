# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Times commands, and prints the results as Markdown tables.

# A command that takes longer than this is timed once; any other, three times.
single_run_us=3000000

# Sets $best_us to the shortest run time. Exit status 1 is accepted: "why" returns it for a finding.
measure_time() { # COMMAND...
	local attempt start elapsed

	best_us=
	for ((attempt = 0; attempt < 3 && ${best_us:-0} < single_run_us; attempt++)); do
		start=${EPOCHREALTIME/./}
		"$@" >/dev/null 2>"$error_file" || (($? == 1)) ||
			{ cat "$error_file" >&2 && exit 2; }
		elapsed=$((${EPOCHREALTIME/./} - start))
		((${best_us:-elapsed} < elapsed)) || best_us=$elapsed
	done
}

format_seconds() { # MICROSECONDS
	printf '%d.%03d s' $(($1 / 1000000)) $(($1 % 1000000 / 1000))
}

print_row() { # CELL...
	printf '| %s ' "$@"
	echo '|'
}

print_table_header() { # TITLE HEADING...
	printf '\n## %s\n\n' "$1"
	print_row "${@:2}"
	printf '|---%.0s' "${@:2}"
	echo '|'
}

# Prints a row with the time of COMMAND.
benchmark_command() { # NAME COMMAND...
	measure_time "${@:2}"
	print_row "$1" "$(format_seconds "$best_us")" '' '' ''
}

# Also prints the time of PEER, given as MICROSECONDS, and the ratio.
benchmark_against_peer() { # PEER MICROSECONDS NAME COMMAND...
	measure_time "${@:4}"
	print_row "$3" "$(format_seconds "$best_us")" "$1" "$(format_seconds "$2")" \
		"$(($2 / best_us)).$(($2 * 10 / best_us % 10))x"
}

measure_peak_memory() { # COMMAND...
	/usr/bin/time -qf %M -o "$error_file.rss" "$@" >/dev/null 2>&1 || true
	echo "$(($(<"$error_file.rss") / 1024)) MiB"
}

error_file=$(mktemp)
