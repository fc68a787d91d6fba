# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Jobs for tests/lib/workload.sh: tests/tools/mpi_ring.c under Open MPI, on soft RoCE.

# shellcheck source=tests/lib/workload.sh
. "$QD_TOP/tests/lib/workload.sh"

rank_count=3
# shellcheck disable=SC2034
mpi_rhythms=(streaming idle imbalanced overlap ${QD_FULL:+balanced})

# Only the named transport can carry messages: there is no shared memory or TCP to fall back to.
# Naming the components avoids loading the others, which is slow under emulation.
run_mpi_job() { # MPIRUN_OPTION...
	HWLOC_PLUGINS_PATH=/nonexistent mpirun --allow-run-as-root --oversubscribe --bind-to none \
		-np "$rank_count" --mca plm isolated --mca btl self --mca osc pt2pt \
		--mca coll basic,libnbc,self,tuned --mca op ^avx --mca pmix ext3x "$@" mpi_ring
}

# Open MPI selects UCX only on mlx5 by default. UCX's check of a datagram's destination GID drops
# all of rxe's.
# shellcheck disable=SC2120
run_ucx_job() { # [MPIRUN_OPTION...]
	run_mpi_job --mca pml ucx --mca pml_ucx_tls any --mca pml_ucx_devices any \
		-x UCX_TLS=rc_verbs,ud_verbs,self -x UCX_NET_DEVICES=rxe0:1 -x UCX_IB_GID_INDEX=1 \
		-x "UCX_UD_VERBS_ETH_DGID_CHECK=${dgid_check:-n}" "$@"
}

# Small queues keep the buffer pools of ofi_rxm small.
run_libfabric_job() {
	run_mpi_job --mca pml cm --mca mtl ofi --mca mtl_ofi_provider_include 'verbs;ofi_rxm' \
		-x FI_VERBS_GID_IDX=1 -x "FI_VERBS_IFACE=$netdev" -x FI_UNIVERSE_SIZE=8 \
		-x FI_OFI_RXM_MSG_RX_SIZE=32 -x FI_OFI_RXM_MSG_TX_SIZE=32
}

get_rank_pid() { # RANK
	sed -n "s/^rank $1 pid //p" "$QD_SHARED/job.log"
}
