# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# For suites that inspect bundles.

# Prints the contents of the members whose names match PATTERN.
extract_member() { # BUNDLE PATTERN
	tar -xzOf "$1" --wildcards "*/$2"
}
