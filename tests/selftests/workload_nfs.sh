#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Healthy NFS/RDMA under fio has no finding and no stall.
# seconds: 40
# timeout: 900
# kernels: 6.12
# guest: --cpus 1
. "$QD_TOP/tests/lib/fio.sh"

declare_plan $((4 + ${#fio_rhythms[@]}))

# NFS 4 needs no rpcbind. The grace period is for the clients of an earlier server, so it can end.
setup_nfs_server() {
	local PATH=$QD_CACHE/programs/nfs-kernel-server:$PATH

	modprobe -a nfsd rpcrdma nfsv4
	mkdir -p /run/export /run/mount /var/lib/nfs/v4recovery
	: >/var/lib/nfs/etab
	mount -t tmpfs export /run/export
	truncate -s 4M /run/export/data
	mount -t nfsd nfsd /proc/fs/nfsd
	exportfs -i -o rw,no_root_squash,insecure,no_subtree_check,fsid=0 "$address:/run/export"
	rpc.mountd --no-nfs-version 3
	rpc.nfsd --no-nfs-version 3 --rdma=20049 4
	echo Y >/proc/fs/nfsd/v4_end_grace
}

run_nfs_job() {
	mount --internal-only -t nfs4 "$address:/" /run/mount \
		-o "vers=4.2,proto=rdma,port=20049,addr=$address,clientaddr=$address"
	run_fio_iterations /run/mount/data
	umount /run/mount
}

setup_rxe
load_module
setup_nfs_server
run_workload_cases nfs run_nfs_job "${fio_rhythms[@]}"
run_tests
