/* SPDX-License-Identifier: GPL-2.0 */
/* The field table of Soft RoCE, and the lookups that use it. */
#ifndef QD_SHARED_DRIVERS_RXE_FIELDS_H
#define QD_SHARED_DRIVERS_RXE_FIELDS_H

#include "codec.h"
#include "shared/snapshot/reader.h"

#include <rdma/rdma_user_rxe.h>

/* clang-format off */
#define RXE_FIELDS(F) \
	F(QP_VALID,		"ib_qp",	"valid", QD_INTEGER, true) \
	F(QP_ATTR,		"ib_qp",	"attr", QD_KERNEL_SIZEOF(struct ib_qp_attr)) \
	F(QP_AV,		"ib_qp",	"pri_av", sizeof(struct rxe_av)) \
	F(QP_SIG_TYPE,		"ib_qp",	"sq_sig_type", QD_INTEGER) \
	F(QP_SEND_SGES,		"ib_qp",	"sq.max_sge", QD_INTEGER) \
	F(QP_INLINE,		"ib_qp",	"sq.max_inline", QD_INTEGER) \
	F(QP_RECV_SGES,		"ib_qp",	"rq.max_sge", QD_INTEGER) \
	F(QP_SQ,		"ib_qp",	"sq.queue", QD_POINTER) \
	F(QP_RQ,		"ib_qp",	"rq.queue", QD_POINTER) \
	F(QP_NEEDS_LINK,	"ib_qp",	"need_req_skb", QD_INTEGER) \
	F(QP_RETRY_TIMER,	"ib_qp",	"retrans_timer", QD_KERNEL_SIZEOF(struct timer_list)) \
	F(QP_RNR_TIMER,		"ib_qp",	"rnr_nak_timer", QD_KERNEL_SIZEOF(struct timer_list)) \
	F(REQ_WQE,		"ib_qp",	"req.wqe_index", QD_INTEGER) \
	F(REQ_PSN,		"ib_qp",	"req.psn", QD_INTEGER) \
	F(REQ_RD_ATOMIC,	"ib_qp",	"req.rd_atomic.counter", sizeof(s32)) \
	F(REQ_WAIT_FENCE,	"ib_qp",	"req.wait_fence", QD_INTEGER) \
	F(REQ_WAIT_RD_ATOMIC,	"ib_qp",	"req.need_rd_atomic", QD_INTEGER) \
	F(REQ_WAIT_PSN,		"ib_qp",	"req.wait_psn", QD_INTEGER) \
	F(REQ_WAIT_RETRY,	"ib_qp",	"req.need_retry", QD_INTEGER) \
	F(REQ_WAIT_RNR,		"ib_qp",	"req.wait_for_rnr_timer", QD_INTEGER) \
	F(COMP_PSN,		"ib_qp",	"comp.psn", QD_INTEGER) \
	F(COMP_RETRIES,		"ib_qp",	"comp.retry_cnt", QD_INTEGER) \
	F(COMP_RNR_RETRIES,	"ib_qp",	"comp.rnr_retry", QD_INTEGER) \
	F(RESP_PSN,		"ib_qp",	"resp.psn", QD_INTEGER) \
	F(RESP_MSN,		"ib_qp",	"resp.msn", QD_INTEGER) \
	F(RESP_SENT_NAK,	"ib_qp",	"resp.sent_psn_nak", QD_INTEGER) \
	F(RESP_STATUS,		"ib_qp",	"resp.status", QD_INTEGER) \
	F(RESP_RESOURCE,	"ib_qp",	"resp.resources->", QD_ANY_SIZE, true) \
	F(QUEUE_MAPPING,	"ib_qp",	"sq.queue->ip->", QD_ANY_SIZE, true) \
	F(QUEUE,		"ib_qp",	"sq.queue->", QD_ANY_SIZE) \
	F(QUEUE_BUF,		"ib_qp",	"sq.queue->buf", QD_POINTER) \
	F(QUEUE_BUF_HEAD,	"ib_qp",	"sq.queue->buf->", sizeof(struct rxe_queue_buf)) \
	F(QUEUE_BYTES,		"ib_qp",	"sq.queue->buf_size", QD_INTEGER) \
	F(QUEUE_LOG_STRIDE,	"ib_qp",	"sq.queue->log2_elem_size", QD_INTEGER) \
	F(QUEUE_MASK,		"ib_qp",	"sq.queue->index_mask", QD_INTEGER) \
	F(QUEUE_INDEX,		"ib_qp",	"sq.queue->index", QD_INTEGER) \
	F(CQ_REFCOUNT,		"ib_cq",	"elem.ref_cnt", QD_KERNEL_SIZEOF(struct kref), true) \
	F(CQ_QUEUE,		"ib_cq",	"queue", QD_POINTER) \
	F(CQ_NOTIFY,		"ib_cq",	"notify", QD_INTEGER) \
	F(SRQ_REFCOUNT,	"ib_srq",	"elem.ref_cnt", QD_KERNEL_SIZEOF(struct kref), true) \
	F(SRQ_QUEUE,		"ib_srq",	"rq.queue", QD_POINTER) \
	F(SRQ_SGES,		"ib_srq",	"rq.max_sge", QD_INTEGER) \
	F(SRQ_LIMIT,		"ib_srq",	"limit", QD_INTEGER) \
	F(SRQ_ERROR,		"ib_srq",	"error", QD_INTEGER) \
	F(MR_ELEM,		"ib_mr",	"elem", QD_ANY_SIZE) \
	F(MR_UMEM,		"ib_mr",	"umem", QD_POINTER) \
	F(MR_STATE,		"ib_mr",	"state", QD_INTEGER) \
	F(MR_ACCESS,		"ib_mr",	"access", QD_INTEGER) \
	F(MR_PAGES,		"ib_mr",	"max_allowed_buf|num_buf", QD_INTEGER, true) \
	F(MR_PAGE,		"ib_mr",	"page_info->", QD_ANY_SIZE, true) \
	F(MR_MAPS,		"ib_mr",	"num_map", QD_INTEGER, true) \
	F(AH_ELEM,		"ib_ah",	"elem", QD_ANY_SIZE) \
	F(AH_DGID,		"ib_ah",	"av.grh.dgid", sizeof(struct qd_gid)) \
	F(DEV_MRS,		"ib_device",	"mr_pool.xa", QD_KERNEL_SIZEOF(struct xarray)) \
	F(DEV_AHS,		"ib_device",	"ah_pool.xa", QD_KERNEL_SIZEOF(struct xarray)) \
	F(SEND_WQE,		"rxe_send_wqe",	"", sizeof(struct rxe_send_wqe))

enum { RXE_FIELDS(QD_FIELD_INDEX) };
/* clang-format on */

static inline bool is_datagram_qp(const struct qd_snapshot *snapshot)
{
	u32 type = qd_load_object_core(snapshot, CORE_QP_TYPE);

	return type == QD_QPT_UD || type == QD_QPT_GSI;
}

/* Returns the core struct of the object at @index in a pool of @device, or 0. It is not pinned. */
static inline qd_addr_t find_in_pool(const struct qd_rdma_device *device, unsigned int pool_field,
				     unsigned int elem_field, u32 index)
{
	qd_addr_t pool = qd_get_field_address(device->fields, device->address, pool_field);
	qd_addr_t elem = qd_target_load_xarray(pool, index);

	return elem ? qd_get_container(device->fields, elem, elem_field) : 0;
}

#endif
