# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Cases and assertions for shell suites, on the host or in a guest. See Documentation/testing.md.

# shellcheck source=/dev/null
. "$QD_CACHE/sources/6.12/tools/testing/selftests/kselftest/ktap_helpers.sh"

set -eE
shopt -s inherit_errexit
trap 'echo "# ${BASH_SOURCE[0]##*/}:$LINENO: status $?: $BASH_COMMAND" >&2' ERR
exec 2>&1

# Nothing is written to this pipe, so a read with a timeout sleeps without starting a process.
exec {sleep_fd}<> <(:)

sleep_seconds() { # SECONDS
	read -rt "$1" -u "$sleep_fd" || true
}

# Ends the case, or the suite when outside any case.
fail() { # MESSAGE
	local frame

	echo "# $*" >&2
	for ((frame = 1; frame < ${#BASH_SOURCE[@]}; frame++)); do
		[[ ${BASH_SOURCE[frame]} == */suite.sh ]] ||
			echo "#   at ${BASH_SOURCE[frame]##*/}:${BASH_LINENO[frame - 1]}" >&2
	done
	exit 1
}

expect_eq() { # ACTUAL EXPECTED [DESCRIPTION]
	[[ $1 == "$2" ]] || fail "${3:+$3: }got '$1', expected '$2'"
}

expect_match() { # TEXT REGEX
	grep -qE -- "$2" <<<"$1" || fail "no line matches '$2' in:"$'\n'"$1"
}

expect_no_match() { # TEXT REGEX
	local status=0

	grep -E -- "$2" <<<"$1" || status=$?
	((status == 1)) || fail "expected no line to match '$2'"
}

# Sets $output to COMMAND's stdout and stderr.
expect_status() { # STATUS COMMAND...
	local status=0

	output=$("${@:2}" 2>&1) || status=$?
	((status == $1)) || fail "status $status, expected $1, from ${*:2}:"$'\n'"$output"
}

# Fails unless the jq condition, which is the last argument, is true of FILE.
expect_json() { # FILE [JQ_OPTION...] CONDITION
	jq -e "${@:2}" "$1" >/dev/null || fail "${*: -1} is false for: $(head -c 6000 "$1")"
}

# For the state under test, never for the product's result. See Documentation/testing.md.
wait_until() { # [-t SECONDS] COMMAND...
	local timeout=60 start=$SECONDS

	[[ $1 != -t ]] || { timeout=$2 && shift 2; }
	[[ ${QD_KERNEL-} != debug-* ]] || timeout=$((timeout * 5))
	until "$@"; do
		((SECONDS - start < timeout)) || fail "timed out after $timeout s waiting for: $*"
		sleep_seconds 0.1
	done
}

# Runs COMMAND when the case ends, also after a failure. Commands run in reverse order.
defer() { # COMMAND...
	deferred="${*@Q}; ${deferred-}"
}

clean_up_case() {
	local pids

	trap - ERR
	set +e
	mapfile -t pids < <(jobs -p)
	((!${#pids[@]})) || { kill -KILL "${pids[@]}" && wait; } 2>/dev/null
	eval "$deferred"
}

# The suite fails unless exactly CASE_COUNT cases run, so a case cannot vanish unnoticed.
declare_plan() { # CASE_COUNT
	ktap_print_header
	ktap_set_plan "$1"
}

# Runs one case, in a subshell that stops at its first failing command.
run_case() { # NAME COMMAND...
	local on_error status

	on_error=$(trap -p ERR)
	trap - ERR
	set +e
	(
		deferred=
		trap clean_up_case EXIT
		eval "$on_error"
		set -e
		"${@:2}"
	)
	status=$?
	eval "$on_error"
	set -e
	# The case's output may lack a final newline.
	echo
	ktap_test_result "$1" test "$status" = 0
}

list_tests() (
	shopt -s extdebug
	for name in $(compgen -A function test_ || true); do
		declare -F "$name"
	done | sort -k 2n | cut -d ' ' -f 1
)

# Runs the test_* functions in file order, and exits.
run_tests() {
	local name

	for name in $(list_tests); do
		run_case "${name#test_}" "$name"
	done
	ktap_finished
}
