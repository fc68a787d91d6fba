// SPDX-License-Identifier: GPL-2.0
/* Rules for sends that never start, or that request no completion. */
#include "rules.h"

#include "analysis/endpoint.h"
#include "analysis/evidence.h"
#include "analysis/format.h"
#include "analysis/rnr.h"
#include "analysis/stop_state.h"
#include "util/message.h"

constexpr u32 MAX_CQ_USES_PER_QP = 2; /* as its send CQ and as its receive CQ */

enum block_reason {
	NOT_BLOCKED,
	BLOCKED_BY_STATE,
	BLOCKED_BY_RD_ATOMIC,
	BLOCKED_BY_FENCE
};

/* DEVX commands move a QP to RTS without updating the state that the driver caches. */
static bool is_cached_state_stale(const struct qd_qp *qp)
{
	return qp->state_source == QD_SOURCE_CACHED && qp->state < QD_QPS_RTS &&
	       qd_find_queue(qp, QD_RING_SQ)->history_count;
}

static enum block_reason get_block_reason(const struct qd_qp_endpoint *endpoint,
					  const struct qd_wqe *wqe)
{
	const struct qd_qp *qp = endpoint->qp;

	if (qd_has(wqe, state) && wqe->state != QD_WQE_POSTED)
		return NOT_BLOCKED;
	if (qd_has(qp, state) && qp->state != QD_QPS_RTS && !is_cached_state_stale(qp))
		return BLOCKED_BY_STATE;
	if (qd_needs_response(wqe) && qd_is(qp, max_rd_atomic, 0))
		return BLOCKED_BY_RD_ATOMIC;
	return wqe->flags & QD_SEND_FENCE && qp->waits_for & QD_WAIT_FENCE ? BLOCKED_BY_FENCE :
									     NOT_BLOCKED;
}

/* A fence and the SQD state are normally temporary, so they need two samples. */
static bool match_send_blocked(struct qd_diagnosis *diag)
{
	struct qd_entry work;
	enum block_reason reason;

	qd_decode_entry_ref(diag->endpoint->work, &work);
	reason = get_block_reason(diag->endpoint, &work.wqe);
	if (reason == BLOCKED_BY_RD_ATOMIC ||
	    (reason == BLOCKED_BY_STATE && diag->endpoint->qp->state < QD_QPS_RTS &&
	     diag->endpoint->qp->state_source != QD_SOURCE_CACHED))
		diag->edge.proven = true;
	return reason && diag->edge.proven;
}

static void explain_not_sending(const struct qd_diagnosis *diag, struct qd_finding *finding)
{
	const struct qd_qp *qp = diag->endpoint->qp;
	struct qd_entry work;

	qd_decode_entry_ref(diag->endpoint->work, &work);
	qd_set_summary(finding, "%s posted work that QP %u does not start.",
		       QD_OWNER(&diag->edge.waiting), qp->lqpn);
	switch (get_block_reason(diag->endpoint, &work.wqe)) {
	case BLOCKED_BY_STATE:
		qd_add_evidence(finding, "The QP is in %s, and only one in RTS sends.",
				QD_NAME(qp_state, qp->state));
		qd_set_advice(
			finding,
			"Move the QP to RTS before posting, and check what ibv_modify_qp() and ibv_post_send() return.");
		break;
	case BLOCKED_BY_RD_ATOMIC:
		qd_add_evidence(
			finding,
			"The QP has max_rd_atomic 0, which allows no READ or atomic at all.");
		qd_set_advice(
			finding,
			"Set max_rd_atomic to 1 or more for RTS (initiator_depth with librdmacm), and the peer's max_dest_rd_atomic to match.");
		break;
	case BLOCKED_BY_FENCE:
		qd_add_evidence(
			finding,
			"The request has IBV_SEND_FENCE, and waits for a READ or an atomic that does not complete.");
		qd_set_advice(
			finding,
			"Post the request without the fence, after the completion of the READs before it.");
		break;
	case NOT_BLOCKED:
		qd_add_evidence(finding,
				"The QP is in RTS, but the driver has not started the request.");
		qd_set_advice(
			finding,
			"Check what ibv_post_send() returned: work that is posted before RTS is not started until the next post.");
	}
	qd_add_wait_evidence(finding, diag);
}

const struct qd_rule qd_send_blocked_rule = {
	.cause = "qp-not-sending",
	.symptoms = QD_SYMPTOM_SEND_STALLED,
	.match = match_send_blocked,
	.explain = explain_not_sending,
};

/* A retry also returns a WQE to POSTED, but only briefly, so the caller checks both samples. */
static bool is_send_unprocessed(const struct qd_qp *qp)
{
	struct qd_entry work;

	return qd_decode_entry_ref(qd_find_pending_send(qp), &work) &&
	       qd_is(&work.wqe, state, QD_WQE_POSTED) && !qp->waits_for && !qp->retry_timer_running;
}

/* An unreliable QP never waits for its peer, so any stalled send on it has not started. */
static bool match_send_not_started(struct qd_diagnosis *diag)
{
	const struct qd_qp *qp = diag->endpoint->qp;

	diag->edge.proven = false;
	if (!diag->progress.stalled_ns)
		return false;
	return (qp->type != QD_QPT_RC && qp->type != QD_QPT_XRC_INI && qp->type != QD_QPT_DRIVER) ||
	       (is_send_unprocessed(qp) && is_send_unprocessed(diag->progress.previous));
}

const struct qd_rule qd_send_not_started_rule = {
	.cause = "qp-not-sending",
	.symptoms = QD_SYMPTOM_SEND_STALLED,
	.match = match_send_not_started,
	.explain = explain_not_sending,
};

static bool are_all_unsignaled(const struct qd_qp *qp, const struct qd_queue *sq)
{
	struct qd_entry entry;

	qd_for_each_entry(&entry, sq, qd_get_all_entries(sq))
		if (!qd_has(&entry.wqe, flags) || qd_is_signaled(qp, &entry.wqe))
			return false;
	return sq->live_count + sq->history_count;
}

static bool is_ring_full(const struct qd_ring *ring)
{
	return (ring->size && ring->outstanding >= ring->size) ||
	       (ring->slots && ring->window &&
		(u16)(ring->producer - ring->consumer) == ring->slots);
}

/*
 * UCX signals one send in 64, so unsignaled sends alone are normal. The program waits in vain only if
 * it sleeps while its CQ has never had a completion, and no message can arrive to produce one.
 */
static bool waits_for_first_completion(const struct qd_qp_endpoint *endpoint)
{
	const struct qd_cq *cq =
		qd_find_referenced_object(endpoint->device->dev, QD_REC_CQ, endpoint->qp, send_cqn);
	const struct qd_queue *queue = qd_find_queue(cq, QD_RING_CQ);

	if (!qd_is_queue_empty(queue) || queue->history_count || queue->ring.producer ||
	    cq->users > MAX_CQ_USES_PER_QP || qd_may_have_receives(endpoint))
		return false;
	return (cq->sleepers && cq->armed == QD_ARMED_NEXT) ||
	       qd_is_owner_waiting(endpoint->device, endpoint->qp);
}

static bool match_unsignaled(struct qd_diagnosis *diag)
{
	const struct qd_qp *qp = diag->endpoint->qp;
	const struct qd_queue *sq = qd_find_queue(qp, QD_RING_SQ);

	diag->edge.proven = false;
	if (!qd_is_queue_readable(sq) || qd_get_qp_state(diag->endpoint) != QD_QPS_RTS ||
	    diag->progress.moving)
		return false;
	if (is_ring_full(&sq->ring))
		return true;
	diag->priority = 0;
	return diag->progress.stalled_ns && !qp->kernel && are_all_unsignaled(qp, sq) &&
	       waits_for_first_completion(diag->endpoint);
}

static void explain_unsignaled(const struct qd_diagnosis *diag, struct qd_finding *finding)
{
	const struct qd_queue *sq = qd_find_queue(diag->endpoint->qp, QD_RING_SQ);
	u32 count = is_ring_full(&sq->ring) ? sq->live_count : sq->live_count + sq->history_count;

	qd_set_summary(finding, "%s may be waiting for a completion that it never asked for.",
		       QD_OWNER(&diag->edge.waiting));
	qd_add_evidence(finding, "None of the last %u send%s of QP %u has IBV_SEND_SIGNALED.",
			count, qd_get_plural_suffix(count), diag->endpoint->qp->lqpn);
	if (is_ring_full(&sq->ring))
		qd_add_evidence(
			finding,
			"They fill the send queue, whose slots only a completion frees, so no more can be posted.");
	else
		qd_add_evidence(
			finding,
			"The process sleeps, its CQ has never had a completion, and it has no receive posted.");
	qd_set_advice(
		finding,
		"Set IBV_SEND_SIGNALED on each send that the program waits for, and at least once every max_send_wr sends; or create the QP with sq_sig_all.");
}

const struct qd_rule qd_unsignaled_rule = {
	.cause = "unsignaled",
	.symptoms = QD_SYMPTOM_IDLE | QD_SYMPTOM_DATAGRAM,
	.flags = QD_RULE_APPLICATION_TIMING,
	.match = match_unsignaled,
	.explain = explain_unsignaled,
};
