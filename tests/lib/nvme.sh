# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# An NVMe-oF target and host over RDMA. Source tests/lib/guest.sh first.

nvmet=/sys/kernel/config/nvmet
nqn=nqn.2014-08.org.example:qdump

# Exports a small disk on $address.
setup_nvme_target() {
	local subsystem=$nvmet/subsystems/$nqn port=$nvmet/ports/1

	modprobe nvmet_rdma
	[[ -d $nvmet ]] || mount -t configfs none /sys/kernel/config
	truncate -s 16M /run/disk
	mkdir "$subsystem" "$subsystem/namespaces/1" "$port"
	echo 1 >"$subsystem/attr_allow_any_host"
	echo /run/disk >"$subsystem/namespaces/1/device_path"
	echo 1 >"$subsystem/namespaces/1/buffered_io"
	echo 1 >"$subsystem/namespaces/1/enable"
	echo rdma >"$port/addr_trtype"
	echo ipv4 >"$port/addr_adrfam"
	echo "$address" >"$port/addr_traddr"
	echo 4420 >"$port/addr_trsvcid"
	ln -s "$subsystem" "$port/subsystems/"
}

teardown_nvme_target() {
	rm "$nvmet/ports/1/subsystems/$nqn"
	rmdir "$nvmet"/{ports/1,"subsystems/$nqn"/{namespaces/1,}}
}

# The device node appears shortly before it can be opened.
find_nvme_disk() {
	local disks=(/dev/nvme*n1)

	disk=${disks[0]}
	[[ -b $disk ]] && true 2>/dev/null <"$disk"
}

# On a loaded host, the handshake can exceed the kernel's timeout of a few seconds.
try_connect_nvme() { # OPTIONS
	echo "$1" >/dev/nvme-fabrics
}

# Sets $disk. OPTIONS are those of /dev/nvme-fabrics. The default keep-alive timeout of 5 s
# would drop the connection whenever the host pauses the guest.
# shellcheck disable=SC2120
connect_nvme() { # [ADDRESS [OPTIONS]]
	local options="transport=rdma,traddr=${1:-$address},trsvcid=4420,nqn=$nqn,queue_size=16"

	[[ -d /sys/module/nvme_rdma ]] || modprobe nvme_rdma
	wait_until try_connect_nvme "$options,keep_alive_tmo=900${2:+,$2}"
	wait_until find_nvme_disk
}

disconnect_nvme() {
	local controller

	for controller in /sys/class/nvme/*; do
		echo 1 >"$controller/delete_controller"
	done
}
