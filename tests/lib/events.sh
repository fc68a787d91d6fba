# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# For suites that check the event history.

# shellcheck source=tests/lib/guest.sh
. "$QD_TOP/tests/lib/guest.sh"

# Sets the variables that tests/tools/make_events.c prints: pid, a and b (QPNs), and port.
generate_events() { # ACTION [COUNT]
	local variables

	variables=$(make_events "$@")
	eval "$variables"
}

expect_event() { # REGEX
	expect_match "$(<"$tree/events")" "$1"
}
