# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# Paths and functions for the scripts that run on the host.

top=$(realpath "${BASH_SOURCE[0]%/*}/..")
cache=${XDG_CACHE_HOME:-$HOME/.cache}/rdma-qdump

# The kernels that the tests run on. scripts/setup maps these names to packages.
stock_kernels=(6.12 6.1 old)

# kselftest and checkpatch come from the newest kernel's source.
tools_source=$cache/sources/6.12

PATH=$PATH:/usr/sbin:/sbin

log_message() {
	echo "${0##*/}: $*" >&2
}

die() {
	log_message "$@"
	exit 2
}

# Prints the header comment of the running script.
usage() {
	sed -n '3,/^[^#]/s/^# \?//p' "$0"
}

# Mirrors files and directories into DIRECTORY as symbolic links.
link_tree() { # DIRECTORY ABSOLUTE_PATH...
	mkdir -p "$1"
	find "$1" -xtype l -delete
	cp -rsf -t "$@"
}
