// SPDX-License-Identifier: GPL-2.0
/* The objects of Chelsio's iWARP adapters. */
#include <rdma/ib_user_ioctl_verbs.h>

#include "cq.h"
#include "fields.h"
#include "shared/drivers/readers.h"
#include "shared/snapshot/memory_usage.h"
#include "work_queue.h"

#define CQ_ARMED_BIT 1

/* enum fw_ri_mem_perms */
enum {
	REMOTE_WRITE = 1,
	REMOTE_READ = 2,
	LOCAL_WRITE = 4
};

static const struct qd_field_spec field_specs[] = { CXGB4_FIELDS(QD_FIELD_SPEC) };

/* By enum c4iw_qp_state, as to_ib_qp_state() maps it: idle, RTS, error, terminate, closing. */
static const u8 qp_states[] = { QD_QPS_INIT, QD_QPS_RTS, QD_QPS_ERR, QD_QPS_SQE, QD_QPS_SQD };

static const struct qd_constant constants[] = {
	{ "C4IW_QP_STATE_ERROR", 2 },
	{ "C4IW_QP_STATE_CLOSING", ARRAY_SIZE(qp_states) - 1 },
	{ "T4_SQ_ONCHIP", SQ_ON_CHIP },
	{ "CQ_ARMED", CQ_ARMED_BIT },
	{ "FW_RI_MEM_ACCESS_LOCAL_WRITE", LOCAL_WRITE },
	{ "FW_RI_RDMA_WRITE_CMPL_WR", QD_CXGB4_WR_WRITE_SEND },
	{},
};

static void describe_qp_state(struct qd_snapshot *snapshot)
{
	u64 state = qd_load_object(snapshot, QP_STATE);
	struct qd_qp *qp = &snapshot->record.qp;

	if (state < ARRAY_SIZE(qp_states)) {
		qd_set(qp, state, qp_states[state]);
		qd_set(qp, state_source, QD_SOURCE_READ);
	}
}

static void describe_qp(struct qd_snapshot *snapshot)
{
	struct qd_qp *qp = &snapshot->record.qp;

	qd_set(qp, sq_sig_all, qd_load_object(snapshot, QP_SIG_ALL));
	qd_set(qp, max_send_sge, qd_load_object(snapshot, QP_SEND_SGES));
	if (!qd_qp_has_srq(snapshot))
		qd_set(qp, max_recv_sge, qd_load_object(snapshot, QP_RECV_SGES));
	if (!qd_is(qp, state, QD_QPS_RTS))
		return;
	qd_set(qp, max_rd_atomic, min_t(u64, qd_load_object(snapshot, QP_READS_OUT), U8_MAX));
	qd_set(qp, max_dest_rd_atomic, min_t(u64, qd_load_object(snapshot, QP_READS_IN), U8_MAX));
}

/*
 * libcxgb4 arms a CQ by a doorbell write, which leaves no trace. For a kernel user the driver
 * records that the CQ is armed, but not whether for solicited completions only. The core
 * arms the CQs that it polls for any completion.
 */
static void describe_cq(struct qd_snapshot *snapshot)
{
	bool armed = qd_load_object(snapshot, CQ_FLAGS) & BIT(CQ_ARMED_BIT);

	if (snapshot->object.kernel && (!armed || qd_has(&snapshot->record.cq, poll_ctx)))
		qd_set(&snapshot->record.cq, armed, armed ? QD_ARMED_NEXT : QD_ARMED_NO);
}

static void describe_srq(struct qd_snapshot *snapshot)
{
	qd_set(&snapshot->record.srq, limit, qd_load_object(snapshot, SRQ_LIMIT));
}

static u32 convert_permissions(u32 permissions)
{
	return (permissions & LOCAL_WRITE ? QD_ACCESS_LOCAL_WRITE : 0) |
	       (permissions & REMOTE_WRITE ? QD_ACCESS_REMOTE_WRITE : 0) |
	       (permissions & REMOTE_READ ? QD_ACCESS_REMOTE_READ : 0);
}

/* The permissions of a fast registration are only in its work request, not in attr.perms. */
static void describe_mr(struct qd_snapshot *snapshot)
{
	struct qd_mr *mr = &snapshot->record.mr;
	u64 value;

	if (qd_read_object(snapshot, MR_VALID, &value))
		qd_set(mr, state, value ? QD_MR_VALID : QD_MR_FREE);
	if (mr->type != QD_MRT_MEM_REG && qd_read_object(snapshot, MR_PERMS, &value))
		qd_set(mr, access, convert_permissions(value));
	qd_describe_mr_memory(snapshot, MR_UMEM);
}

static enum qd_unavailable_reason locate_ring(struct qd_snapshot *snapshot,
					      struct qd_ring_cursor *cursor)
{
	if (cursor->ring.kind == QD_RING_CQ)
		return qd_cxgb4_locate_cq(snapshot, cursor);
	return qd_cxgb4_locate_wq(snapshot, cursor);
}

static enum qd_read_result read_entry(struct qd_snapshot *snapshot, struct qd_ring_cursor *cursor,
				      struct qd_slot_range *range, struct qd_slot *slot)
{
	if (cursor->ring.kind == QD_RING_CQ)
		return qd_cxgb4_read_cqe(snapshot, cursor, range, slot);
	return qd_cxgb4_read_wr(snapshot, cursor, range, slot);
}

static bool has_advanced(const struct qd_snapshot *snapshot, const struct qd_ring_cursor *cursor)
{
	if (cursor->ring.kind == QD_RING_CQ)
		return read_index(snapshot, cursor, CQ_CIDX, STATUS_CIDX) != cursor->ring.consumer;
	return qd_cxgb4_count_new_requests(snapshot, cursor);
}

/* cxgb4 never resizes a ring. */
static bool revalidate_ring(struct qd_snapshot *snapshot, struct qd_ring_cursor *cursor)
{
	if (has_advanced(snapshot, cursor))
		qd_set(&cursor->ring, changing, true);
	return true;
}

/* An SRQ has no reference count. */
static bool is_being_freed(const struct qd_snapshot *snapshot)
{
	return snapshot->type != QD_REC_SRQ &&
	       qd_object_field_is_zero(snapshot,
				       snapshot->type == QD_REC_QP ? QP_REFCOUNT : CQ_REFCOUNT);
}

const struct qd_driver qd_cxgb4_driver = {
	.name = "cxgb4",
	.id = RDMA_DRIVER_CXGB4,
	.fields = { field_specs, constants, ARRAY_SIZE(field_specs) },
	.describe_qp_state = describe_qp_state,
	.describe = {
		[QD_REC_QP] = describe_qp,
		[QD_REC_CQ] = describe_cq,
		[QD_REC_SRQ] = describe_srq,
		[QD_REC_MR] = describe_mr,
	},
	.locate_ring = locate_ring,
	.read_entry = read_entry,
	.revalidate_ring = revalidate_ring,
	.is_being_freed = is_being_freed,
};
