/* SPDX-License-Identifier: GPL-2.0 */
/* The field table of Soft iWARP, and the loads that use it. */
#ifndef QD_SHARED_DRIVERS_SIW_FIELDS_H
#define QD_SHARED_DRIVERS_SIW_FIELDS_H

#include "codec.h"
#include "shared/snapshot/reader.h"

/* clang-format off */
#define SIW_FIELDS(F) \
	F(QP_REFCOUNT,		"ib_qp",	"ref", QD_KERNEL_SIZEOF(struct kref), true) \
	F(QP_STATE,		"ib_qp",	"attrs.state", QD_INTEGER) \
	F(QP_FLAGS,		"ib_qp",	"attrs.flags", QD_INTEGER) \
	F(QP_SEND_SGES,		"ib_qp",	"attrs.sq_max_sges", QD_INTEGER) \
	F(QP_RECV_SGES,		"ib_qp",	"attrs.rq_max_sges", QD_INTEGER) \
	F(QP_IRQ_SLOTS,		"ib_qp",	"attrs.irq_size", QD_INTEGER) \
	F(QP_SUSPENDED,		"ib_qp",	"tx_ctx.tx_suspend", QD_INTEGER) \
	F(QP_FENCED,		"ib_qp",	"tx_ctx.orq_fence", QD_INTEGER) \
	F(QP_NEXT_MSN,		"ib_qp",	"rx_stream.ddp_msn[0]", QD_INTEGER) \
	F(TERMINATE_LAYER,	"ib_qp",	"term_info.layer", QD_INTEGER) \
	F(TERMINATE_TYPE,	"ib_qp",	"term_info.etype", QD_INTEGER) \
	F(TERMINATE_CODE,	"ib_qp",	"term_info.ecode", QD_INTEGER) \
	F(SQ,			"ib_qp",	"sendq", QD_POINTER) \
	F(SQ_SLOTS,		"ib_qp",	"attrs.sq_size", QD_INTEGER) \
	F(SQ_GET,		"ib_qp",	"sq_get", sizeof(u32)) \
	F(RQ,			"ib_qp",	"recvq", QD_POINTER) \
	F(RQ_SLOTS,		"ib_qp",	"attrs.rq_size", QD_INTEGER) \
	F(RQ_GET,		"ib_qp",	"rq_get", sizeof(u32)) \
	F(ORQ,			"ib_qp",	"orq", QD_POINTER) \
	F(ORQ_SLOTS,		"ib_qp",	"attrs.orq_size", QD_INTEGER) \
	F(ORQ_GET,		"ib_qp",	"orq_get", sizeof(u32)) \
	F(ORQ_PUT,		"ib_qp",	"orq_put", sizeof(u32)) \
	F(ACTIVE_SEND,		"ib_qp",	"tx_ctx.wqe_active", QD_ANY_SIZE) \
	F(ACTIVE_RECV,		"ib_qp",	"rx_untagged.wqe_active", QD_ANY_SIZE) \
	F(ACTIVE_READ,		"ib_qp",	"rx_tagged.wqe_active", QD_ANY_SIZE) \
	F(ACTIVE_SQE,		"siw_wqe",	"sqe", sizeof(struct siw_sqe)) \
	F(ACTIVE_RQE,		"siw_wqe",	"rqe", sizeof(struct siw_rqe)) \
	F(ACTIVE_STATUS,	"siw_wqe",	"wr_status", QD_INTEGER) \
	F(ACTIVE_BYTES,		"siw_wqe",	"bytes", QD_INTEGER) \
	F(ACTIVE_DONE,		"siw_wqe",	"processed", QD_INTEGER) \
	F(CQ,			"ib_cq",	"queue", QD_POINTER) \
	F(CQ_SLOTS,		"ib_cq",	"num_cqe", QD_INTEGER) \
	F(CQ_PUT,		"ib_cq",	"cq_put", sizeof(u32)) \
	F(CQ_NOTIFY,		"ib_cq",	"notify", QD_POINTER) \
	F(CQE,			"ib_cq",	"queue->", sizeof(struct siw_cqe)) \
	F(SRQ,			"ib_srq",	"recvq", QD_POINTER) \
	F(SRQ_SLOTS,		"ib_srq",	"num_rqe", QD_INTEGER) \
	F(SRQ_GET,		"ib_srq",	"rq_get", sizeof(u32)) \
	F(SRQ_SGES,		"ib_srq",	"max_sge", QD_INTEGER) \
	F(SRQ_LIMIT,		"ib_srq",	"limit", QD_INTEGER) \
	F(MR_MEM,		"ib_mr",	"mem", QD_POINTER) \
	F(MEM_VALID,		"ib_mr",	"mem->stag_valid", QD_INTEGER) \
	F(MEM_ACCESS,		"ib_mr",	"mem->perms", QD_INTEGER) \
	F(MEM_ADDRESS,		"ib_mr",	"mem->va", QD_INTEGER) \
	F(MEM_UMEM,		"ib_mr",	"mem->umem", QD_POINTER) \
	F(UMEM_PAGES,		"ib_mr",	"mem->umem->num_pages", QD_INTEGER)

enum { SIW_FIELDS(QD_FIELD_INDEX) };
/* clang-format on */

/* enum siw_wr_state */
enum {
	WR_IDLE,
	WR_QUEUED,
	WR_IN_PROGRESS
};

/*
 * The driver copies each WQE that it is working on into the QP. Below, @active is the field of one
 * such copy: ACTIVE_SEND, ACTIVE_RECV or ACTIVE_READ.
 */
static inline u32 load_active_field(const struct qd_snapshot *snapshot, unsigned int active,
				    unsigned int field)
{
	return qd_load_field(snapshot->device.fields, qd_get_member_address(snapshot, active),
			     field);
}

static inline qd_addr_t get_active_sqe(const struct qd_snapshot *snapshot, unsigned int active)
{
	return qd_get_field_address(snapshot->device.fields,
				    qd_get_member_address(snapshot, active), ACTIVE_SQE);
}

static inline u8 load_active_opcode(const struct qd_snapshot *snapshot, unsigned int active)
{
	return qd_target_load(get_active_sqe(snapshot, active) + offsetof(struct siw_sqe, opcode),
			      sizeof(u8));
}

static inline bool is_read_opcode(u8 opcode)
{
	return opcode == SIW_OP_READ || opcode == SIW_OP_READ_LOCAL_INV;
}

static inline u32 count_orq_entries(const struct qd_snapshot *snapshot)
{
	u32 count = qd_load_object(snapshot, ORQ_PUT) - qd_load_object(snapshot, ORQ_GET);

	return count <= qd_load_object(snapshot, ORQ_SLOTS) ? count : 0;
}

#endif
