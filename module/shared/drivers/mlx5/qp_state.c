// SPDX-License-Identifier: GPL-2.0
#include "qp_state.h"

#include "cqe_index.h"
#include "fields.h"

/*
 * The driver caches the state that was last set or queried, and does not update it on an error.
 * A GSI QP is a wrapper, whose state is that of gsi.rx_qp.
 */
void qd_mlx5_describe_qp_state(struct qd_snapshot *snapshot)
{
	qd_addr_t qp = snapshot->object.address;
	u64 state;

	if (qd_load_object(snapshot, QP_TYPE) == QD_QPT_GSI)
		qp = qd_load_object(snapshot, QP_GSI);
	if (!qd_read_field(snapshot->device.fields, qp, QP_STATE, &state))
		return;
	qd_set(&snapshot->record.qp, state, state);
	qd_set(&snapshot->record.qp, state_source, QD_SOURCE_CACHED);
}

struct queue_state {
	struct qd_mlx5_evidence cqe;
	bool has_outstanding;
};

static struct queue_state get_queue_state(struct qd_snapshot *snapshot, enum qd_ring_kind kind)
{
	struct qd_ring_cursor *cursor = &snapshot->chunks[kind == QD_RING_RQ].cursor;
	struct queue_state state = { qd_mlx5_get_cursor(cursor)->evidence,
				     cursor->ring.outstanding };

	if (cursor->ring.unavailable == QD_USES_SRQ)
		state.cqe = qd_mlx5_find_newest_cqe(snapshot, kind).evidence;
	return state;
}

static bool is_current_error(struct qd_mlx5_evidence cqe)
{
	return cqe.failed && cqe.since_reset && !cqe.stale;
}

/*
 * For polled CQEs of a QP that has no reset mark. A failed QP has flushed all its WQEs. Flushes
 * without a cause are also what a move to ERR and a reset leave, so they are not sufficient.
 */
static bool matches_failed_qp(const struct qd_qp *qp, const struct queue_state *sq,
			      const struct queue_state *rq)
{
	return qp->state >= QD_QPS_RTR && !sq->cqe.stale && !rq->cqe.stale &&
	       !sq->has_outstanding && !rq->has_outstanding &&
	       (sq->cqe.has_cause || rq->cqe.has_cause);
}

static bool is_reliable_qp(const struct qd_snapshot *snapshot)
{
	u64 type = qd_load_object(snapshot, QP_TYPE);

	return type == QD_QPT_RC || type == QD_QPT_XRC_INI || type == MLX5_QPT_DCI ||
	       type == MLX5_QPT_UMR;
}

static void set_derived_state(struct qd_qp *qp, enum qd_qp_state state)
{
	qd_set(qp, state, state);
	qd_set(qp, state_source, QD_SOURCE_DERIVED);
}

/*
 * A send error moves an unreliable QP only to SQE. The return to RTS leaves no trace, but an owner
 * polls the error first.
 */
void qd_mlx5_derive_qp_state(struct qd_snapshot *snapshot)
{
	struct qd_qp *qp = &snapshot->record.qp;
	struct queue_state sq, rq;

	if (qp->state == QD_QPS_RESET || qp->state == QD_QPS_ERR)
		return;
	sq = get_queue_state(snapshot, QD_RING_SQ);
	rq = get_queue_state(snapshot, QD_RING_RQ);
	if (!sq.cqe.failed && !rq.cqe.failed)
		return;
	if (!is_current_error(sq.cqe) && !is_current_error(rq.cqe) &&
	    !matches_failed_qp(qp, &sq, &rq))
		qd_set(qp, stale_error_cqe, true);
	else if (is_reliable_qp(snapshot) || (rq.cqe.flushed && !rq.cqe.stale))
		set_derived_state(qp, QD_QPS_ERR);
	else if (sq.cqe.unpolled)
		set_derived_state(qp, QD_QPS_SQE);
}
