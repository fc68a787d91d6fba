// SPDX-License-Identifier: GPL-2.0
#include "core_objects.h"

#include "shared/format/codec.h"

/* @other is not pinned: the destroy of the acquired object may have released it already. */
#define set_reference(record, field, other, id_field)    \
	do {                                             \
		u64 id_;                                 \
		if (qd_read_core(other, id_field, &id_)) \
			qd_set(record, field, id_);      \
	} while (0)

static void read_qp_fields(struct qd_snapshot *snapshot)
{
	u32 port = qd_load_object_core(snapshot, CORE_QP_PORT);
	struct qd_qp *qp = &snapshot->record.qp;

	qd_set(qp, type, qd_load_object_core(snapshot, CORE_QP_TYPE));
	if (port)
		qd_set(qp, port, port);
}

/* A modify stores the new av_sgid_attr before it puts the old one, so an unchanged one is valid. */
static void read_source_gid(struct qd_snapshot *snapshot)
{
	qd_addr_t attr = qd_load_object_core(snapshot, CORE_QP_SGID_ATTR);
	struct qd_gid gid;

	if (attr &&
	    qd_target_read(&gid, qd_get_field_address(qd_core_fields, attr, CORE_GID_ATTR_GID),
			   sizeof(gid)) &&
	    attr == qd_load_object_core(snapshot, CORE_QP_SGID_ATTR))
		qd_set(&snapshot->record.qp, sgid, gid);
}

static void read_qp_references(struct qd_snapshot *snapshot)
{
	qd_addr_t send_cq = qd_load_object_core(snapshot, CORE_QP_SEND_CQ);
	qd_addr_t recv_cq = qd_load_object_core(snapshot, CORE_QP_RECV_CQ);
	struct qd_qp *qp = &snapshot->record.qp;

	set_reference(qp, pdn, qd_load_object_core(snapshot, CORE_QP_PD), CORE_PD_ID);
	set_reference(qp, send_cqn, send_cq, CORE_CQ_ID);
	if (recv_cq != send_cq)
		set_reference(qp, recv_cqn, recv_cq, CORE_CQ_ID);
	else if (qd_has(qp, send_cqn))
		qd_set(qp, recv_cqn, qp->send_cqn);
	set_reference(qp, srqn, qd_load_object_core(snapshot, CORE_QP_SRQ), CORE_SRQ_ID);
	read_source_gid(snapshot);
}

static void read_cq_fields(struct qd_snapshot *snapshot)
{
	struct qd_cq *cq = &snapshot->record.cq;

	qd_set(cq, cqe, qd_load_object_core(snapshot, CORE_CQ_CQE));
	qd_set(cq, users, qd_load_object_core(snapshot, CORE_CQ_USERS));
	/* Only ib_alloc_cq() sets wc, poll_ctx and comp_vector. */
	if (qd_load_object_core(snapshot, CORE_CQ_WC)) {
		qd_set(cq, poll_ctx, qd_load_object_core(snapshot, CORE_CQ_POLL_CTX));
		qd_set(cq, comp_vector, qd_load_object_core(snapshot, CORE_CQ_COMP_VECTOR));
	}
}

static qd_addr_t read_context(qd_addr_t uobject)
{
	return qd_read_pointer(qd_core_fields, uobject, CORE_UOBJECT_CONTEXT);
}

static void read_cq_references(struct qd_snapshot *snapshot)
{
	qd_addr_t context = read_context(qd_load_object_core(snapshot, CORE_CQ_UOBJECT));

	set_reference(&snapshot->record.cq, ctxn, context, CORE_CONTEXT_ID);
}

static void read_srq_fields(struct qd_snapshot *snapshot)
{
	qd_set(&snapshot->record.srq, type, qd_load_object_core(snapshot, CORE_SRQ_TYPE));
	qd_set(&snapshot->record.srq, users, qd_load_object_core(snapshot, CORE_SRQ_USERS));
}

static void read_srq_references(struct qd_snapshot *snapshot)
{
	struct qd_srq *srq = &snapshot->record.srq;

	set_reference(srq, pdn, qd_load_object_core(snapshot, CORE_SRQ_PD), CORE_PD_ID);
	if (srq->type == QD_SRQT_XRC || srq->type == QD_SRQT_TM)
		set_reference(srq, cqn, qd_load_object_core(snapshot, CORE_SRQ_CQ), CORE_CQ_ID);
}

static void read_mr_fields(struct qd_snapshot *snapshot)
{
	u64 iova = qd_load_object_core(snapshot, CORE_MR_IOVA);
	struct qd_mr *mr = &snapshot->record.mr;

	qd_set(mr, type, qd_load_object_core(snapshot, CORE_MR_TYPE));
	qd_set(mr, lkey, qd_load_object_core(snapshot, CORE_MR_LKEY));
	qd_set(mr, rkey, qd_load_object_core(snapshot, CORE_MR_RKEY));
	if (mr->type != QD_MRT_DMA)
		qd_set(mr, mrlen, qd_load_object_core(snapshot, CORE_MR_LENGTH));
	/* A kernel user's iova is a kernel or DMA address. */
	if (!snapshot->object.kernel && qd_is_address_visible(iova))
		qd_set(mr, iova, iova);
}

/* Reregistration may move an MR to another PD. */
static void read_mr_references(struct qd_snapshot *snapshot)
{
	qd_addr_t pd = qd_load_object_core(snapshot, CORE_MR_PD);

	set_reference(&snapshot->record.mr, pdn, pd, CORE_PD_ID);
	if (pd != qd_load_object_core(snapshot, CORE_MR_PD))
		qd_unset(&snapshot->record.mr, pdn);
}

static void read_pd_fields(struct qd_snapshot *snapshot)
{
	struct qd_pd *pd = &snapshot->record.pd;

	qd_set(pd, users, qd_load_object_core(snapshot, CORE_PD_USERS));
	if (snapshot->object.kernel)
		qd_set(pd, local_dma_lkey, qd_load_object_core(snapshot, CORE_PD_LOCAL_DMA_LKEY));
	if (qd_load_object_core(snapshot, CORE_PD_FLAGS) & QD_IB_PD_UNSAFE_GLOBAL_RKEY)
		qd_set(pd, unsafe_global_rkey,
		       qd_load_object_core(snapshot, CORE_PD_UNSAFE_GLOBAL_RKEY));
}

static void read_pd_references(struct qd_snapshot *snapshot)
{
	qd_addr_t context = read_context(qd_load_object_core(snapshot, CORE_PD_UOBJECT));

	set_reference(&snapshot->record.pd, ctxn, context, CORE_CONTEXT_ID);
}

static const struct {
	void (*read_fields)(struct qd_snapshot *snapshot);
	void (*read_references)(struct qd_snapshot *snapshot);
} readers[QD_LAST_OBJECT + 1] = {
	[QD_REC_QP] = { read_qp_fields, read_qp_references },
	[QD_REC_CQ] = { read_cq_fields, read_cq_references },
	[QD_REC_SRQ] = { read_srq_fields, read_srq_references },
	[QD_REC_MR] = { read_mr_fields, read_mr_references },
	[QD_REC_PD] = { read_pd_fields, read_pd_references },
};

void qd_read_core_fields(struct qd_snapshot *snapshot)
{
	if (readers[snapshot->type].read_fields)
		readers[snapshot->type].read_fields(snapshot);
}

void qd_read_core_references(struct qd_snapshot *snapshot)
{
	if (readers[snapshot->type].read_references)
		readers[snapshot->type].read_references(snapshot);
}

qd_addr_t qd_get_ring_cq(const struct qd_snapshot *snapshot, enum qd_ring_kind kind)
{
	switch (kind) {
	case QD_RING_SQ:
		return qd_load_object_core(snapshot, CORE_QP_SEND_CQ);
	case QD_RING_RQ:
		return qd_load_object_core(snapshot, CORE_QP_RECV_CQ);
	case QD_RING_CQ:
		return snapshot->object.address;
	default:
		return 0;
	}
}
