/* SPDX-License-Identifier: GPL-2.0 */
/* The big-endian formats of ConnectX adapters, from the kernel's headers or rdma-core's. */
#ifndef QD_SHARED_DRIVERS_MLX5_ABI_H
#define QD_SHARED_DRIVERS_MLX5_ABI_H

#ifdef __KERNEL__

#include <linux/mlx5/cq.h>
#include <linux/mlx5/qp.h>

#define MLX5_OPCODE_TSO MLX5_OPCODE_LSO
#define MLX5_UMR_SETS_LENGTH MLX5_MKEY_MASK_LEN
#define MLX5_MKEY(member) QD_MEMBER_RANGE(struct mlx5_mkey_seg, member)
#define MLX5_CQE_INVALIDATED QD_MEMBER_RANGE(struct mlx5_cqe64, inval_rkey)
#define MLX5_ETH_HEADER_SIZE QD_MEMBER_RANGE(struct mlx5_wqe_eth_seg, inline_hdr.sz)
#define MLX5_ETH_HEADER offsetof(struct mlx5_wqe_eth_seg, inline_hdr.start)

#else

#include <infiniband/mlx5dv.h>

#define MLX5_UMR_SETS_LENGTH MLX5_WQE_UMR_CTRL_MKEY_MASK_LEN
#define MLX5_MKEY(member) QD_MEMBER_RANGE(struct mlx5_wqe_mkey_context_seg, member)
#define MLX5_CQE_INVALIDATED QD_MEMBER_RANGE(struct mlx5_cqe64, imm_inval_pkey)
#define MLX5_ETH_HEADER_SIZE QD_MEMBER_RANGE(struct mlx5_wqe_eth_seg, inline_hdr_sz)
#define MLX5_ETH_HEADER offsetof(struct mlx5_wqe_eth_seg, inline_hdr_start)

#endif

#include "codec.h"

#define QD_MLX5_QPN_MASK 0xffffff
#define QD_MLX5_SEGMENT_SIZE 16 /* the unit of a WQE's size, in bytes */

/* The bytes of a send WQE before the immediate data. They cannot contain payload. */
#define QD_MLX5_WQE_HEADER_SIZE offsetof(struct mlx5_wqe_ctrl_seg, imm)

struct qd_mlx5_control {
	u32 qpn;
	u16 counter; /* in 64-byte blocks since the QP was reset */
	u8 opcode;
	u8 modifier;
	u8 segment_count;
	u8 block_count;
	bool signaled;
};

struct qd_mlx5_control qd_mlx5_parse_control(const struct qd_raw_entry *wqe);

/* Returns the QD_WR_* value for a WQE's @opcode, or -ENOENT. */
int qd_mlx5_to_wr_opcode(u8 opcode);

enum qd_mlx5_cqe_format {
	QD_MLX5_CQE_PLAIN,
	QD_MLX5_CQE_SCATTER_32, /* payload overlays the first 32 bytes of the CQE */
	QD_MLX5_CQE_SCATTER_64, /* payload fills the first half of a 128-byte CQE */
	QD_MLX5_CQE_COMPRESSED, /* a title for byte_cnt completions, one per slot */
};

static inline u8 qd_mlx5_get_cqe_type(u8 op_own)
{
	return op_own >> 4;
}

static inline enum qd_mlx5_cqe_format qd_mlx5_get_cqe_format(u8 op_own)
{
	return op_own >> 2 & 3;
}

/* Returns QD_RING_SQ or QD_RING_RQ, or -ENOENT for a CQE that completes no WQE. */
int qd_mlx5_get_cqe_queue(u8 op_own);

#define QD_MLX5_VENDOR_SYNDROME_PAGE_FAULT 0x93

/*
 * The adapter returns an SRQ's WQE in an error CQE if its on-demand buffer is not resident. libmlx5
 * posts the WQE again and reports no completion, and the QP keeps its state.
 */
static inline bool qd_mlx5_is_page_fault(u8 op_own, u8 syndrome, u8 vendor_syndrome)
{
	return qd_mlx5_get_cqe_type(op_own) == MLX5_CQE_RESP_ERR &&
	       syndrome == MLX5_CQE_SYNDROME_REMOTE_ABORTED_ERR &&
	       vendor_syndrome == QD_MLX5_VENDOR_SYNDROME_PAGE_FAULT;
}

/* The reader represents each completion of a compressed run as the title CQE followed by this. */
struct qd_mlx5_mini_cqe {
	__be32 index; /* in the run; replaces the packet's hash or checksum */
	__be32 byte_cnt;
};

enum qd_wc_status qd_mlx5_to_wc_status(u8 syndrome);

#endif
