/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The field table of Chelsio's driver, and the reads that use it. A ring is coherent DMA memory
 * that ends with a status page. There libcxgb4 publishes the indices that, for a kernel user, the
 * driver keeps in its own structs.
 */
#ifndef QD_SHARED_DRIVERS_CXGB4_FIELDS_H
#define QD_SHARED_DRIVERS_CXGB4_FIELDS_H

#include "abi.h"
#include "shared/snapshot/reader.h"

#define CQE_SIZE 64 /* 32 for an old library */
#define SQ_ON_CHIP BIT(0)

/* clang-format off */
#define WORK_QUEUE(F, NAME, root, queue, shadow) \
	F(NAME##_MEMORY,	root,	queue ".queue", QD_POINTER) \
	F(NAME##_SIZE,		root,	queue ".size", sizeof(u16)) \
	F(NAME##_CIDX,		root,	queue ".cidx", sizeof(u16)) \
	F(NAME##_PIDX,		root,	queue ".pidx", sizeof(u16)) \
	F(NAME##_END,		root,	queue ".wq_pidx", sizeof(u16)) \
	F(NAME##_SHADOW,	root,	queue "." shadow, QD_POINTER) \
	F(NAME##_SHADOW_ENTRY,	root,	queue "." shadow "->", QD_ANY_SIZE) \
	F(NAME##_WR_ID,		root,	queue "." shadow "->wr_id", sizeof(u64))

#define CXGB4_FIELDS(F) \
	WORK_QUEUE(F, SQ,	"ib_qp",	"wq.sq", "sw_sq") \
	WORK_QUEUE(F, RQ,	"ib_qp",	"wq.rq", "sw_rq") \
	F(SQ_WR,		"ib_qp",	"wq.sq.queue->", \
						QD_CXGB4_MAX_SEND_SLOTS * QD_CXGB4_SLOT_SIZE) \
	F(RQ_WR,		"ib_qp",	"wq.rq.queue->", \
						QD_CXGB4_MAX_RECV_SLOTS * QD_CXGB4_SLOT_SIZE) \
	F(SQ_SIGNALED,		"ib_qp",	"wq.sq.sw_sq->signaled", QD_INTEGER) \
	F(SQ_FLAGS,		"ib_qp",	"wq.sq.flags", QD_INTEGER) \
	F(QP_REFCOUNT,		"ib_qp",	"qp_refcnt", QD_KERNEL_SIZEOF(refcount_t), true) \
	F(QP_FAILED,		"ib_qp",	"wq.qp_errp", QD_POINTER) \
	F(QP_STATE,		"ib_qp",	"attr.state", QD_INTEGER) \
	F(QP_SEND_SGES,		"ib_qp",	"attr.sq_max_sges", QD_INTEGER) \
	F(QP_RECV_SGES,		"ib_qp",	"attr.rq_max_sges", QD_INTEGER) \
	F(QP_READS_OUT,		"ib_qp",	"attr.max_ord", QD_INTEGER) \
	F(QP_READS_IN,		"ib_qp",	"attr.max_ird", QD_INTEGER) \
	F(QP_SIG_ALL,		"ib_qp",	"sq_sig_all", QD_INTEGER) \
	WORK_QUEUE(F, SRQ,	"ib_srq",	"wq", "sw_rq") \
	F(SRQ_LIMIT,		"ib_srq",	"srq_limit", QD_INTEGER) \
	F(CQ_REFCOUNT,		"ib_cq",	"refcnt", QD_KERNEL_SIZEOF(refcount_t), true) \
	F(CQ_MEMORY,		"ib_cq",	"cq.queue", QD_POINTER) \
	F(CQE,			"ib_cq",	"cq.queue->", CQE_SIZE) \
	F(CQ_SIZE,		"ib_cq",	"cq.size", sizeof(u16)) \
	F(CQ_CIDX,		"ib_cq",	"cq.cidx", sizeof(u16)) \
	F(CQ_FAILED,		"ib_cq",	"cq.qp_errp", QD_POINTER) \
	F(CQ_FLAGS,		"ib_cq",	"cq.flags", QD_INTEGER) \
	F(CQ_SW_QUEUE,		"ib_cq",	"cq.sw_queue", QD_POINTER) \
	F(CQ_SW_CIDX,		"ib_cq",	"cq.sw_cidx", sizeof(u16)) \
	F(CQ_SW_COUNT,		"ib_cq",	"cq.sw_in_use", sizeof(u16)) \
	F(MR_UMEM,		"ib_mr",	"umem", QD_POINTER) \
	F(MR_VALID,		"ib_mr",	"attr.state", QD_INTEGER) \
	F(MR_PERMS,		"ib_mr",	"attr.perms", QD_INTEGER) \
	F(STATUS_FAILED,	"t4_status_page", "qp_err", sizeof(u8)) \
	F(STATUS_CIDX,		"t4_status_page", "host_cidx", sizeof(u16)) \
	F(STATUS_PIDX,		"t4_status_page", "host_pidx", sizeof(u16)) \
	F(STATUS_END,		"t4_status_page", "host_wq_pidx", sizeof(u16))

enum { CXGB4_FIELDS(QD_FIELD_INDEX) };
/* clang-format on */

/* The status page is at slot number ring.slots. */
static inline qd_addr_t get_slot_address(const struct qd_ring_cursor *cursor, u32 slot)
{
	return cursor->memory + (u64)slot * cursor->ring.stride;
}

/* Returns U32_MAX, which is past the end of any ring, if the index cannot be read. */
static inline u32 read_index(const struct qd_snapshot *snapshot,
			     const struct qd_ring_cursor *cursor, unsigned int driver_field,
			     unsigned int status_field)
{
	qd_addr_t status_page = get_slot_address(cursor, cursor->ring.slots);
	u64 value;

	if (cursor->ring.kernel)
		return qd_load_object(snapshot, driver_field);
	if (!qd_read_field(snapshot->device.fields, status_page, status_field, &value))
		return U32_MAX;
	return value;
}

/* Returns @a - @b modulo @size, which need not be a power of two. */
static inline u32 subtract_modulo(u32 a, u32 b, u32 size)
{
	return (a + size - b) % size;
}

#endif
