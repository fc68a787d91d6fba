/* SPDX-License-Identifier: GPL-2.0 */
/* The field table of mlx5_ib. */
#ifndef QD_SHARED_DRIVERS_MLX5_FIELDS_H
#define QD_SHARED_DRIVERS_MLX5_FIELDS_H

#include "abi.h"
#include "shared/snapshot/reader.h"

/* clang-format off */

/* Each object that has a ring has these three rows, in this order. */
#define MLX5_DOORBELL(F, NAME, root) \
	F(NAME##_DB,		root,		"db.db", QD_POINTER) \
	F(NAME##_DB_PAGE,	root,		"db.u.user_page", QD_POINTER) \
	F(NAME##_DB_DMA,	root,		"db.dma", QD_INTEGER)

#define MLX5_FIELDS(F) \
	F(QP_TYPE,		"ib_qp",	"type", QD_INTEGER) \
	F(QP_NUMBER,		"ib_qp",	"trans_qp.base.mqp.qpn", QD_INTEGER) \
	F(QP_REFCOUNT,		"ib_qp",	"trans_qp.base.mqp.common.refcount", \
						QD_KERNEL_SIZEOF(refcount_t), true) \
	F(QP_STATE,		"ib_qp",	"state", QD_INTEGER) \
	F(QP_FLAGS,		"ib_qp",	"flags", QD_INTEGER) \
	F(QP_USER_FLAGS,	"ib_qp",	"flags_en", QD_INTEGER) \
	F(QP_SIGNAL_BITS,	"ib_qp",	"sq_signal_bits", QD_INTEGER) \
	F(QP_INLINE,		"ib_qp",	"max_inline_data", QD_INTEGER) \
	F(QP_GSI,		"ib_qp",	"gsi.rx_qp", QD_POINTER) \
	F(QP_UMEM,		"ib_qp",	"trans_qp.base.ubuffer.umem", QD_POINTER) \
	F(QP_FRAGS,		"ib_qp",	"buf.frags", QD_POINTER) \
	F(FRAG,			"ib_qp",	"buf.frags->", \
						QD_KERNEL_SIZEOF(struct mlx5_buf_list)) \
	F(FRAG_BUF,		"ib_qp",	"buf.frags->buf", QD_POINTER) \
	MLX5_DOORBELL(F, QP,	"ib_qp") \
	F(DB_UMEM,		"ib_qp",	"db.u.user_page->umem", QD_POINTER) \
	F(UMEM,			"ib_qp",	"db.u.user_page->umem->", \
						QD_KERNEL_SIZEOF(struct ib_umem)) \
	F(RAW_SQ_UMEM,		"ib_qp",	"raw_packet_qp.sq.ubuffer.umem", QD_POINTER) \
	F(RAW_RQ_UMEM,		"ib_qp",	"raw_packet_qp.rq.base.ubuffer.umem", QD_POINTER) \
	F(RAW_SQN,		"ib_qp",	"raw_packet_qp.sq.base.mqp.qpn", QD_INTEGER) \
	F(RAW_RQN,		"ib_qp",	"raw_packet_qp.rq.base.mqp.qpn", QD_INTEGER) \
	F(SQ_SLOTS,		"ib_qp",	"sq.wqe_cnt", QD_INTEGER) \
	F(SQ_OFFSET,		"ib_qp",	"sq.offset", QD_INTEGER) \
	F(SQ_MAX_POST,		"ib_qp",	"sq.max_post", QD_INTEGER) \
	F(SQ_SGES,		"ib_qp",	"sq.max_gs", QD_INTEGER) \
	F(SQ_HEAD,		"ib_qp",	"sq.head", QD_INTEGER) \
	F(SQ_TAIL,		"ib_qp",	"sq.tail", QD_INTEGER) \
	F(SQ_REQUESTS,		"ib_qp",	"sq.wqe_head", QD_POINTER) \
	F(SQ_REQUEST,		"ib_qp",	"sq.wqe_head->", sizeof(u32)) \
	F(SQ_WR_IDS,		"ib_qp",	"sq.wrid", QD_POINTER) \
	F(RQ_SLOTS,		"ib_qp",	"rq.wqe_cnt", QD_INTEGER) \
	F(RQ_LOG_STRIDE,	"ib_qp",	"rq.wqe_shift", QD_INTEGER) \
	F(RQ_SGES,		"ib_qp",	"rq.max_gs", QD_INTEGER) \
	F(RQ_UNORDERED,		"ib_qp",	"is_ooo_rq", QD_INTEGER, true) \
	F(RQ_TAIL,		"ib_qp",	"rq.tail", QD_INTEGER) \
	F(RQ_WR_IDS,		"ib_qp",	"rq.wrid", QD_POINTER) \
	F(CQ_REFCOUNT,		"ib_cq",	"mcq.refcount", \
						QD_KERNEL_SIZEOF(refcount_t), true) \
	F(CQ_UMEM,		"ib_cq",	"buf.umem", QD_POINTER) \
	F(CQ_FRAGS,		"ib_cq",	"buf.frag_buf.frags", QD_POINTER) \
	MLX5_DOORBELL(F, CQ,	"ib_cq") \
	F(CQ_STRIDE,		"ib_cq",	"cqe_size", QD_INTEGER) \
	F(CQ_FLAGS,		"ib_cq",	"create_flags", QD_INTEGER, true) \
	F(CQ_ARM_SN,		"ib_cq",	"mcq.arm_sn", QD_INTEGER) \
	F(CQ_RESIZE_OWNER,	"ib_cq",	"resize_mutex.owner|resize_mutex.rtmutex.owner", \
						QD_ANY_SIZE) \
	F(SRQ_REFCOUNT,		"ib_srq",	"msrq.common.refcount", \
						QD_KERNEL_SIZEOF(refcount_t), true) \
	F(SRQ_UMEM,		"ib_srq",	"umem", QD_POINTER) \
	F(SRQ_FRAGS,		"ib_srq",	"buf.frags", QD_POINTER) \
	MLX5_DOORBELL(F, SRQ,	"ib_srq") \
	F(SRQ_SLOTS,		"ib_srq",	"msrq.max", QD_INTEGER) \
	F(SRQ_LOG_STRIDE,	"ib_srq",	"msrq.wqe_shift", QD_INTEGER) \
	F(SRQ_SGES,		"ib_srq",	"msrq.max_gs", QD_INTEGER) \
	F(SRQ_HEAD,		"ib_srq",	"head", QD_INTEGER) \
	F(SRQ_TAIL,		"ib_srq",	"tail", QD_INTEGER) \
	F(SRQ_WR_IDS,		"ib_srq",	"wrid", QD_POINTER) \
	F(MR_UMEM,		"ib_mr",	"umem", QD_POINTER) \
	F(MR_ACCESS,		"ib_mr",	"access_flags", QD_INTEGER) \
	F(DEVX_ID,		"devx_obj",	"obj_id", sizeof(u64), true)

enum { MLX5_FIELDS(QD_FIELD_INDEX) };
/* clang-format on */

/* The driver's names for the core's reserved QP types. */
#define MLX5_QPT_UMR QD_IB_QPT_RESERVED1
#define MLX5_QPT_DCI QD_IB_QPT_RESERVED3

/* To the adapter, such a QP is a separate SQ and RQ, each with its own buffer and number. */
static inline bool is_raw_qp(const struct qd_snapshot *snapshot)
{
	return qd_load_object(snapshot, QP_TYPE) == QD_QPT_RAW_PACKET ||
	       (qd_load_object(snapshot, QP_FLAGS) & QD_IB_QP_CREATE_SOURCE_QPN);
}

#endif
