# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# Devices, modules and the second guest, for suites in a guest. See Documentation/testing.md.

# shellcheck source=tests/lib/suite.sh
. "$QD_TOP/tests/lib/suite.sh"

tree=/sys/kernel/debug/rdma_qdump

# The network interface, this guest's address on it, and the other guest's address in a pair.
netdev=dummy0 address=192.0.2.1 peer_address=192.0.2.2
[[ ! -e /sys/class/net/eth0 || $(</sys/class/net/eth0/address) != 52:54:00:00:00:0? ]] ||
	netdev=eth0
[[ $QD_NODE == a ]] || address=192.0.2.2 peer_address=192.0.2.1

setup_link() {
	local commands=("link set lo up" "address replace $address/24 dev $netdev"
		"link set $netdev up")

	[[ -e /sys/class/net/$netdev ]] || commands=("link add $netdev type dummy" "${commands[@]}")
	printf '%s\n' "${commands[@]}" | ip -batch -
	wait_until grep -qx 1 "/sys/class/net/$netdev/carrier"
}

is_rxe_ready() { # DEVICE
	local port=/sys/class/infiniband/$1/ports/1

	[[ $(<"$port/state") == *ACTIVE && $(<"$port/gids/1") == *:ffff:* ]]
}

# Soft RoCE on the link. GID 1 is $address.
# shellcheck disable=SC2120
setup_rxe() { # [DEVICE]
	local device=${1:-rxe0}

	modprobe -a rdma_rxe rdma_ucm
	setup_link
	rdma link add "$device" type rxe netdev "$netdev"
	wait_until is_rxe_ready "$device"
}

# Loads rdma_qdump, or a module from tests/modules, after its dependencies.
# shellcheck disable=SC2120
load_module() { # [NAME [PARAMETER...]]
	local file=$QD_TOP/build/$QD_KERNEL/${1:-rdma_qdump}.ko dependencies

	IFS=, read -ra dependencies < <(modinfo -F depends "$file")
	((!${#dependencies[@]})) || modprobe -a "${dependencies[@]}"
	insmod "$file" "${@:2}"
}

# Soft iWARP on the link, for a suite with "modules: siw".
# shellcheck disable=SC2120
setup_siw() { # [DEVICE]
	[[ -d /sys/module/siw ]] || load_module siw
	modprobe rdma_ucm
	setup_link
	rdma link add "${1:-siw0}" type siw netdev "$netdev"
}

# rdma_qdump holds a reference until its automount expires, shortly after the tree's last use.
# shellcheck disable=SC2120
unload_module() { # [NAME]
	local name=${1:-rdma_qdump}

	wait_until grep -qx 0 "/sys/module/$name/refcnt"
	rmmod "$name"
}

# Avoids $(<file): under set -e, bash exits if the file is missing, even in a condition.
has_exited() { # PID
	local stat=

	read -rd '' stat 2>/dev/null <"/proc/$1/stat" || true
	[[ ! $stat || $stat == *') Z '* ]]
}

# Waits for the exit, so that the next case does not see RDMA objects that are being destroyed.
kill_and_wait() { # PID...
	local process

	kill -KILL "$@" 2>/dev/null || true
	for process; do
		wait_until has_exited "$process"
	done
}

# For a tool that daemonizes and prints NAME=VALUE lines, or only its PID. Sets those variables,
# and kills $pid when the case ends. "many_qps -s" sets $pid, $waiting and $at_fault.
start_daemon() { # COMMAND...
	local assignments

	assignments=$("$@")
	[[ $assignments == *=* ]] || assignments=pid=$assignments
	eval "$assignments"
	defer kill_and_wait "${pid:?}"
}

run_as_nobody() { # COMMAND...
	setpriv --reuid 65534 --regid 65534 --clear-groups "$@"
}

# The functions from here to wait_for_sends read the kernel's state without the product.

is_listening() { # TCP_PORT
	grep -qs ":$(printf %04X "$1") 0*:0000 0A" /proc/net/tcp{,6}
}

is_stopped() { # PID
	grep -q '^State:.*stopped' "/proc/$1/status"
}

# wchan is the innermost kernel function outside the scheduler, or 0 for a runnable task.
is_blocked_in() { # FUNCTION_REGEX PID...
	local process

	for process in "${@:2}"; do
		! grep -qsE "$1" "/proc/$process/wchan" || return 0
	done
	return 1
}

is_program_blocked_in() { # FUNCTION_REGEX COMM
	local pids

	mapfile -t pids < <(pgrep -x "$2" || true)
	is_blocked_in "$1" "${pids[@]}"
}

has_qp() { # REGEX, for a line of "rdma res show qp"
	grep -qE -- "$1" <<<"$(rdma res show qp)"
}

has_no_user_qp() {
	! has_qp ' pid '
}

read_port_counter() { # DEVICE COUNTER
	cat "/sys/class/infiniband/$1/ports/1/hw_counters/$2"
}

list_send_psns() { # REGEX, for lines of "rdma res show qp"
	rdma res show qp | sed -En "/$1/s/.* sq-psn ([0-9]+) .*/\1/p"
}

has_output_changed() { # PREVIOUS_OUTPUT COMMAND...
	[[ $("${@:2}") != "$1" ]]
}

wait_for_change() { # COMMAND...
	wait_until has_output_changed "$("$@")" "$@"
}

# Returns once a matching QP has sent a packet. The QPs must be in RTS already.
wait_for_sends() { # REGEX, for lines of "rdma res show qp"
	wait_for_change list_send_psns "$1"
}

# Guest a controls guest b over a serial line, which still works when their link is down.
serve_requests() {
	local request status

	while read -r -u "$serial_fd" request && [[ $request != quit ]]; do
		status=0
		eval "$(<"$QD_SHARED/$request")" >>"$QD_SHARED/$request.out" 2>&1 || status=$?
		echo "$status" >&"$serial_fd"
	done
}

# Waits for guest b, because unread data on the serial line is lost when guest a exits.
stop_peer() {
	echo quit >&"$serial_fd"
	wait_until test ! -e "$QD_SHARED/ready.b"
}

# Both guests call this once their functions are defined. Only guest a returns from it.
start_pair() {
	exec {serial_fd}<>/dev/ttyS1
	stty raw -echo <&"$serial_fd"
	if [[ $QD_NODE == b ]]; then
		: >"$QD_SHARED/ready.b"
		trap 'echo 1 >&"$serial_fd"; rm "$QD_SHARED/ready.b"' EXIT
		serve_requests
		exit
	fi
	wait_until -t 180 test -e "$QD_SHARED/ready.b"
	trap stop_peer EXIT
}

# Runs a command or function in guest b's shell, and relays its output and exit status.
run_on_peer() { # COMMAND...
	local request=peer.$EPOCHREALTIME status text

	echo "${*@Q}" >"$QD_SHARED/$request"
	echo "$request" >&"$serial_fd"
	read -r -t 600 -u "$serial_fd" status || fail "no reply from guest b within 600 s to: $*"
	mapfile text <"$QD_SHARED/$request.out"
	printf %s "${text[@]}"
	return "$status"
}
