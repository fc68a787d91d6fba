# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Compares redacted copies with their originals.

# Prints a diagnosis without the fields that redact replaces. Host names become indices, and
# evidence and stacks become their lengths.
normalize_diagnosis() { # FILE...
	{ rdma-qdump why --json "$@" || (($? != 2)); } | jq -S '
		([.. | .hostname? // empty] | unique) as $hosts |
		walk(if type != "object" then . else
			(.hostname | strings) |= (. as $name | $hosts | index($name)) |
			(.evidence, .user_stack | arrays) |= length |
			del(.comm, .job, .device, .address, .summary, .advice, .command, .text, .wr_id,
			    .remote_addr, .rkey, .qkey, .dgid, .src_addr, .dst_addr) end)'
}

expect_same_diagnosis() { # COPIES ORIGINAL...
	normalize_diagnosis "${@:2}" >diagnosis.before
	normalize_diagnosis "$1" >diagnosis.after
	grep -q '"cause"' diagnosis.before || fail "no finding to compare"
	diff diagnosis.before diagnosis.after
}

# Prints the files' names and decompressed contents, including tar headers.
print_unpacked() { # FILE...
	printf '%s\n' "${@##*/}"
	gzip -dcf "$@"
}

# Each secret must occur in the originals, or its absence from the copies proves nothing.
expect_no_secret() { # LIST COPIES ORIGINAL...
	print_unpacked "${@:3}" >bytes.before
	print_unpacked "$2"/* >bytes.after
	expect_eq "$(find_secrets bytes.before <"$1")" "$(<"$1")" 'in the originals'
	expect_eq "$(find_secrets bytes.after <"$1")" '' 'in the copies'
}
