# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Bash completion for rdma-qdump. The candidates are parsed from its --help.

# Prints the first word of each line in the section of --help that starts with HEADING.
_rdma_qdump_list_section() { # HEADING [COMMAND]
	rdma-qdump "${@:2}" --help 2>/dev/null | sed -n "/^$1/,/^\$/s/^  \([a-z][a-z]*\) .*/\1/p"
}

_rdma_qdump_list_candidates() { # COMMAND WORD PREVIOUS
	local device

	if [[ $3 == -d || $3 == --device ]]; then
		for device in /sys/class/infiniband/*; do
			[[ ! -e $device ]] || echo "${device##*/}"
		done
	elif [[ $2 == -* ]]; then
		rdma-qdump "${1:-show}" --help | sed -n 's/^  \(-., \|    \)\(--[a-z-]*\).*/\2/p'
	elif [[ ! $1 ]]; then
		_rdma_qdump_list_section Commands
	elif [[ $1 == show ]]; then
		_rdma_qdump_list_section 'Without a VIEW' show
	fi
}

_rdma_qdump() { # PROGRAM WORD PREVIOUS
	local word command='' commands

	commands=$(_rdma_qdump_list_section Commands)
	for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
		[[ $command || $'\n'$commands$'\n' != *$'\n'"$word"$'\n'* ]] || command=$word
	done
	COMPREPLY=()
	# Not compgen -W, which would expand shell syntax in a device name.
	while read -r word; do
		[[ $word != "$2"* ]] || COMPREPLY+=("$word")
	done < <(_rdma_qdump_list_candidates "$command" "$2" "$3")
}

complete -o default -F _rdma_qdump rdma-qdump
