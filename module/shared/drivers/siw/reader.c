// SPDX-License-Identifier: GPL-2.0
/* Soft iWARP's objects. TCP carries their traffic, so a QP has no path, PSN or retry count. */
#include <rdma/ib_user_ioctl_verbs.h>

#include "fields.h"
#include "rings.h"
#include "shared/drivers/readers.h"

#define SIGNAL_ALL BIT(3)

static const struct qd_field_spec field_specs[] = { SIW_FIELDS(QD_FIELD_SPEC) };

/* By enum siw_qp_state, as siw_query_qp() maps it: idle, RTR, RTS, closing, terminate, error. */
static const u8 qp_states[] = {
	QD_QPS_INIT, QD_QPS_RTR, QD_QPS_RTS, QD_QPS_SQD, QD_QPS_SQE, QD_QPS_ERR,
};

static const struct qd_constant constants[] = {
	{ "SIW_QP_STATE_RTS", 2 },
	{ "SIW_QP_STATE_ERROR", ARRAY_SIZE(qp_states) - 1 },
	{ "SIW_WR_INPROGRESS", WR_IN_PROGRESS },
	{ "SIW_SIGNAL_ALL_WR", SIGNAL_ALL },
	{},
};

/* A response to the peer's READ shares the transmit path with the SQ, and so blocks the SQ. */
static u8 get_wait_flags(const struct qd_snapshot *snapshot)
{
	u8 opcode = load_active_opcode(snapshot, ACTIVE_SEND);

	if (load_active_field(snapshot, ACTIVE_SEND, ACTIVE_STATUS) == WR_IDLE)
		return 0;
	if (qd_load_object(snapshot, QP_FENCED))
		return is_read_opcode(opcode) ? QD_WAIT_RD_ATOMIC : QD_WAIT_FENCE;
	return opcode == SIW_OP_READ_RESPONSE ? QD_WAIT_WINDOW : 0;
}

static void describe_connection(const struct qd_snapshot *snapshot, struct qd_qp *qp)
{
	u16 terminate = qd_load_object(snapshot, TERMINATE_LAYER) << 12 |
			qd_load_object(snapshot, TERMINATE_TYPE) << 8 |
			qd_load_object(snapshot, TERMINATE_CODE);

	qd_set(qp, max_rd_atomic, qd_load_object(snapshot, ORQ_SLOTS));
	qd_set(qp, max_dest_rd_atomic, qd_load_object(snapshot, QP_IRQ_SLOTS));
	qd_set(qp, rd_atomic_left, qp->max_rd_atomic - count_orq_entries(snapshot));
	qd_set(qp, msn, qd_load_object(snapshot, QP_NEXT_MSN) - 1);
	if (terminate)
		qd_set(qp, terminate, terminate);
}

/* After a transmit error the driver suspends the QP permanently, but leaves its state at RTS. */
static void describe_qp_state(struct qd_snapshot *snapshot)
{
	u64 state = qd_load_object(snapshot, QP_STATE);
	struct qd_qp *qp = &snapshot->record.qp;
	bool suspended;

	if (state >= ARRAY_SIZE(qp_states))
		return;
	suspended = qp_states[state] == QD_QPS_RTS && qd_load_object(snapshot, QP_SUSPENDED);
	qd_set(qp, state, suspended ? QD_QPS_ERR : qp_states[state]);
	qd_set(qp, state_source, suspended ? QD_SOURCE_DERIVED : QD_SOURCE_READ);
}

static void describe_qp(struct qd_snapshot *snapshot)
{
	struct qd_qp *qp = &snapshot->record.qp;

	qd_set(qp, waits_for, get_wait_flags(snapshot));
	qd_set(qp, sq_sig_all, qd_load_object(snapshot, QP_FLAGS) & SIGNAL_ALL);
	qd_set(qp, max_inline_data, SIW_MAX_INLINE);
	qd_set(qp, max_send_sge, qd_load_object(snapshot, QP_SEND_SGES));
	if (!qd_qp_has_srq(snapshot))
		qd_set(qp, max_recv_sge, qd_load_object(snapshot, QP_RECV_SGES));
	/* The driver sets the MSN to 1 when the connection is established. */
	if (qd_load_object(snapshot, QP_NEXT_MSN))
		describe_connection(snapshot, qp);
}

static void describe_cq(struct qd_snapshot *snapshot)
{
	qd_addr_t notify = qd_load_object(snapshot, CQ_NOTIFY);
	struct qd_cq *cq = &snapshot->record.cq;
	u32 flags;

	if (!qd_read_abi_member(&flags, notify, struct siw_cq_ctrl, flags))
		return;
	if (flags & SIW_NOTIFY_NEXT_COMPLETION)
		qd_set(cq, armed, QD_ARMED_NEXT);
	else
		qd_set(cq, armed, flags & SIW_NOTIFY_SOLICITED ? QD_ARMED_SOLICITED : QD_ARMED_NO);
}

static void describe_srq(struct qd_snapshot *snapshot)
{
	qd_set(&snapshot->record.srq, limit, qd_load_object(snapshot, SRQ_LIMIT));
	qd_set(&snapshot->record.srq, max_sge, qd_load_object(snapshot, SRQ_SGES));
}

/* The driver addresses a user's MR by its virtual address, whichever IOVA was requested. */
static void describe_mr(struct qd_snapshot *snapshot)
{
	const struct qd_field_location *fields = snapshot->device.fields;
	qd_addr_t mem = qd_read_pointer(fields, snapshot->object.address, MR_MEM);
	struct qd_mr *mr = &snapshot->record.mr;
	u64 value;

	if (qd_read_field(fields, mem, MEM_VALID, &value))
		qd_set(mr, state, value ? QD_MR_VALID : QD_MR_FREE);
	if (qd_read_field(fields, mem, MEM_ACCESS, &value))
		qd_set(mr, access, value);
	if (mr->type != QD_MRT_USER)
		return;
	if (qd_read_field(fields, mem, MEM_ADDRESS, &value) && qd_is_address_visible(value))
		qd_set(mr, iova, value);
	if (qd_read_field(fields, qd_read_pointer(fields, mem, MEM_UMEM), UMEM_PAGES, &value))
		qd_set(mr, pinned_bytes, value * qd_get_page_size());
}

/* A CQ or SRQ has no such value, but its ring is unmapped when it is freed, so reads fail. */
static bool is_being_freed(const struct qd_snapshot *snapshot)
{
	return snapshot->type == QD_REC_QP && qd_object_field_is_zero(snapshot, QP_REFCOUNT);
}

static struct qd_queue_overhead get_queue_overhead(const struct qd_rdma_device *device
						   __always_unused)
{
	return (struct qd_queue_overhead){};
}

const struct qd_driver qd_siw_driver = {
	.name = "siw",
	.id = RDMA_DRIVER_SIW,
	.fields = { field_specs, constants, ARRAY_SIZE(field_specs) },
	.describe_qp_state = describe_qp_state,
	.describe = {
		[QD_REC_QP] = describe_qp,
		[QD_REC_CQ] = describe_cq,
		[QD_REC_SRQ] = describe_srq,
		[QD_REC_MR] = describe_mr,
	},
	.locate_ring = qd_siw_locate_ring,
	.read_entry = qd_siw_read_entry,
	.revalidate_ring = qd_siw_revalidate_ring,
	.is_being_freed = is_being_freed,
	.get_queue_overhead = get_queue_overhead,
};
