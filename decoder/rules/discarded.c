// SPDX-License-Identifier: GPL-2.0
/*
 * Rule for sends that a reset or destroy discarded, and that therefore never complete. Normal
 * shutdown discards sends too, so the rule matches only if the process has been inactive since,
 * and now waits.
 */
#include "rules.h"

#include "analysis/evidence.h"
#include "analysis/format.h"
#include "analysis/stop_state.h"
#include "util/message.h"

static bool is_sq_unused_since(const struct qd_qp *qp, const struct qd_event *reset)
{
	const struct qd_queue *sq = qd_find_queue(qp, QD_RING_SQ);

	return qd_is_queue_readable(sq) && qp->pid == reset->pid && !sq->live_count &&
	       !sq->history_count;
}

static bool is_cq_unused_since(const struct qd_cq *cq, const struct qd_event *destroy)
{
	const struct qd_queue *queue = qd_find_queue(cq, QD_RING_CQ);
	struct qd_entry newest;

	return !qd_decode_entry_ref(qd_find_newest_entry(queue, qd_get_history_entries(queue)),
				    &newest) ||
	       qd_is(&newest.cqe, lqpn, destroy->lqpn);
}

static bool match_work_discarded(struct qd_diagnosis *diag)
{
	const struct qd_event *event = diag->subject;
	const struct qd_cq *cq =
		qd_find_referenced_object(diag->device->dev, QD_REC_CQ, event, send_cqn);
	const struct qd_queue *queue = qd_find_queue(cq, QD_RING_CQ);

	if (!qd_is_queue_readable(queue) || queue->live_count || cq->pid != event->pid ||
	    !(cq->sleepers || qd_is_owner_waiting(diag->device, cq)))
		return false;
	diag->progress.stalled_ns = diag->device->dev->sample->header.uptime_ns - event->uptime_ns;
	diag->edge.stalled_ns = diag->progress.stalled_ns;
	if (event->kind == QD_KIND_DESTROY)
		return is_cq_unused_since(cq, event);
	diag->blamed = qd_find_endpoint(diag->device, event->lqpn);
	return diag->blamed && is_sq_unused_since(diag->blamed->qp, event);
}

static void explain_work_discarded(const struct qd_diagnosis *diag, struct qd_finding *finding)
{
	const struct qd_event *event = diag->subject;
	const char *action = event->kind == QD_KIND_DESTROY ? "destroyed" : "reset";

	qd_set_summary(finding,
		       "%s may be waiting for a send that was discarded when QP %u was %s.",
		       QD_OWNER(&diag->edge.waiting), event->lqpn, action);
	qd_add_evidence(finding, "QP %u was %s %s before the sample, with %u send%s outstanding.",
			event->lqpn, action, QD_DURATION(diag->edge.stalled_ns),
			event->discarded_sends, qd_get_plural_suffix(event->discarded_sends));
	if (qd_has(event, opcode) && qd_has(event, wr_id))
		qd_add_evidence(finding, "Its %s with wr_id 0x%llx had asked for a completion.",
				QD_NAME(wr_opcode, event->opcode), event->wr_id);
	qd_add_evidence(finding, "The process still has CQ %u, which is empty.", event->send_cqn);
	qd_set_advice(finding, "Work that is discarded never completes, not even as flushed. "
			       "Move the QP to ERR and poll its completions first, or stop "
			       "counting those sends as outstanding.");
}

const struct qd_rule qd_work_discarded_rule = {
	.cause = "work-discarded",
	.symptoms = QD_SYMPTOM_DISCARDED,
	.flags = QD_RULE_APPLICATION_TIMING,
	.match = match_work_discarded,
	.explain = explain_work_discarded,
};
