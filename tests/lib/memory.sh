# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# For suites that check "rdma-qdump show mem".

# shellcheck source=tests/lib/guest.sh
. "$QD_TOP/tests/lib/guest.sh"

read_kib_field() { # KEY FILE
	sed -n "s/^$1:\s*\([0-9]*\) kB/\1/p" "$2"
}

expect_memory() { # [ARGUMENT...] JQ_CONDITION
	rdma-qdump show mem --json "${@:1:$#-1}" >memory.json
	jq -e ".hosts[0].memory | ${*: -1}" memory.json >/dev/null ||
		fail "${*: -1} is false for:" \
			"$(jq -c '.hosts[0].memory | .qps |= .[:4]' memory.json)"
}
