// SPDX-License-Identifier: GPL-2.0
/* Rules for completions that do not reach the application. */
#include "rules.h"

#include "analysis/backlog.h"
#include "analysis/endpoint.h"
#include "analysis/evidence.h"
#include "analysis/format.h"
#include "analysis/rnr.h"
#include "analysis/stop_state.h"
#include "util/message.h"

/* A ring's size may count 64-byte blocks. A request with inline data typically reserves four. */
constexpr u32 MAX_SLOTS_PER_SEND = 4;

static bool has_overflow_event(const struct qd_cq *cq)
{
	return cq->async_events & BIT(QD_EVENT_CQ_ERR);
}

/*
 * If the application has read the CQ_ERR event, the only evidence left is a full CQ whose last
 * producer is in ERR.
 */
static bool match_cq_overflow(struct qd_diagnosis *diag)
{
	const struct qd_queue *queue = qd_find_queue(diag->subject, QD_RING_CQ);
	struct qd_qp_endpoint *producer;
	struct qd_entry newest;

	diag->edge.proven = has_overflow_event(diag->subject);
	if (!diag->edge.proven &&
	    !(diag->endpoint && queue->ring.size && queue->live_count >= queue->ring.size))
		return false;
	qd_decode_entry_ref(qd_find_newest_entry(queue, queue && queue->live_count ?
								qd_get_live_entries(queue) :
								qd_get_history_entries(queue)),
			    &newest);
	producer = qd_has(&newest.cqe, lqpn) ? qd_find_endpoint(diag->device, newest.cqe.lqpn) :
					       nullptr;
	if (producer) {
		diag->endpoint = producer;
		qd_blame_qp(diag, producer);
		diag->edge.waiting = diag->edge.at_fault;
	}
	return diag->edge.proven || (producer && qd_get_qp_state(producer) == QD_QPS_ERR &&
				     !producer->status && newest.cqe.status == QD_WC_SUCCESS);
}

static void explain_cq_overflow(const struct qd_diagnosis *diag, struct qd_finding *finding)
{
	const struct qd_cq *cq = diag->subject;

	qd_set_summary(finding, "CQ %u of %s has overflowed, and completions were lost.", cq->cqn,
		       QD_OWNER(&diag->edge.at_fault));
	if (has_overflow_event(cq))
		qd_add_evidence(
			finding,
			"The async event CQ_ERR is pending: ibv_get_async_event() has not read it.");
	else
		qd_add_evidence(
			finding,
			"The CQ is full, and the QP that filled it went to ERR with no error of its own.");
	if (qd_has(cq, cqe))
		qd_add_evidence(finding, "The CQ has room for %u completions.", cq->cqe);
	qd_set_advice(
		finding,
		"Create the CQ with room for all the receives and signaled sends that its QPs can have outstanding together. Read the async events.");
}

const struct qd_rule qd_cq_overflow_rule = {
	.cause = "cq-overflow",
	.symptoms = QD_SYMPTOM_CQ_PENDING,
	.match = match_cq_overflow,
	.explain = explain_cq_overflow,
};

/* A program may sleep for the events of one CQ, and poll its send CQ only when it needs slots. */
static bool expects_send_events(const struct qd_cq *cq)
{
	return cq->armed == QD_ARMED_NEXT || (cq->armed != QD_ARMED_SOLICITED && cq->events_read);
}

/*
 * A library's thread may sleep on the channel while the program polls the CQ itself. UCX's does, and
 * arms its UD CQ for solicited completions only.
 */
static bool may_be_polled_without_events(const struct qd_cq *cq)
{
	return cq->sleeper_tid != cq->tid && (cq->armed == QD_ARMED_SOLICITED ||
					      (qd_is(cq, armed, QD_ARMED_NO) && !cq->events_read));
}

/* An event may be in delivery, so with one sample the owner must also be sleeping. */
static bool match_missed_cq_event(struct qd_diagnosis *diag)
{
	const struct qd_cq *cq = diag->subject;
	const struct qd_owner *owner = qd_find_owner(diag->device->dev->sample, cq->pid);
	struct qd_backlog backlog;
	bool needs_handling;

	if (!cq->sleepers || cq->events_pending || cq->channel_events || diag->progress.moving)
		return false;
	backlog = qd_compute_backlog(diag->device, cq);
	needs_handling = backlog.receive_count || backlog.error_count;
	diag->edge.proven &= needs_handling && !may_be_polled_without_events(cq);
	if (!backlog.count || (!needs_handling && !expects_send_events(cq)) ||
	    (may_be_polled_without_events(cq) && !qd_is_owner_waiting(diag->device, cq)))
		return false;
	return diag->progress.stalled_ns || (owner && qd_is(owner, task_state, QD_TASK_SLEEPING));
}

static void explain_missed_cq_event(const struct qd_diagnosis *diag, struct qd_finding *finding)
{
	static const char *const arm_state_descriptions[] = {
		[QD_ARMED_NO] =
			"The CQ is not armed: ibv_req_notify_cq() must be called again after each event.",
		[QD_ARMED_SOLICITED] =
			"The CQ is armed for solicited completions only, and the sender did not set IBV_SEND_SOLICITED.",
		[QD_ARMED_NEXT] =
			"The CQ is armed, but was not polled empty after that: arming raises no event for what is already there.",
	};
	const struct qd_cq *cq = diag->subject;

	qd_set_summary(finding,
		       "%s sleeps for an event of CQ %u, while completions wait in that CQ.",
		       QD_OWNER(&diag->edge.waiting), cq->cqn);
	qd_add_backlog_evidence(finding, diag);
	qd_add_evidence(finding, "Its completion channel has %u sleeper%s and no event.",
			cq->sleepers, qd_get_plural_suffix(cq->sleepers));
	if (qd_has(cq, armed) && cq->armed < ARRAY_SIZE(arm_state_descriptions))
		qd_add_evidence(finding, "%s", arm_state_descriptions[cq->armed]);
	qd_set_advice(
		finding,
		"In each iteration, arm the CQ with ibv_req_notify_cq(cq, 0), then poll it until it is empty, and only then sleep.");
}

const struct qd_rule qd_missed_cq_event_rule = {
	.cause = "missed-cq-event",
	.symptoms = QD_SYMPTOM_CQ_PENDING,
	.match = match_missed_cq_event,
	.explain = explain_missed_cq_event,
};

/* Whether the QP has two CQs, and the program has never polled a completion from @cq. */
static bool is_cq_overlooked(const struct qd_cq *cq, const struct qd_qp *qp)
{
	const struct qd_queue *queue = qd_find_queue(cq, QD_RING_CQ);

	return qp->send_cqn != qp->recv_cqn && !queue->ring.consumer && !queue->history_count;
}

static bool is_peer_send_stalled(const struct qd_qp_endpoint *endpoint)
{
	const struct qd_qp_endpoint *peer = endpoint->peer;

	return qd_is_paired(endpoint) && !peer->status && peer->work.queue &&
	       qd_compute_progress(peer->device, peer->qp, qd_is_send_unchanged).stalled_ns;
}

/* Unpolled receive completions block nothing until a receive queue is empty. */
static bool check_receive_backlog(struct qd_diagnosis *diag)
{
	const struct qd_cq *cq = diag->subject;
	struct qd_qp_endpoint *receiver = qd_find_exhausted_receiver(diag->device, cq);

	if (!receiver || !(cq->kernel || is_cq_overlooked(cq, receiver->qp) ||
			   qd_is_owner_waiting(diag->device, cq)))
		return false;
	diag->endpoint = receiver;
	qd_blame_qp(diag, receiver);
	diag->edge.waiting = diag->edge.at_fault;
	diag->edge.proven = is_peer_send_stalled(receiver);
	return true;
}

/* Unpolled send completions block a QP if they hold its SQ, or if it can complete nothing else. */
static bool check_send_backlog(struct qd_diagnosis *diag, const struct qd_backlog *backlog)
{
	const struct qd_qp_endpoint *sender = backlog->endpoint;
	const struct qd_queue *sq = sender ? qd_find_queue(sender->qp, QD_RING_SQ) : nullptr;

	diag->edge.proven = false;
	if (!sq || !sq->ring.size)
		return false;
	if (!sender->qp->kernel && is_cq_overlooked(diag->subject, sender->qp))
		return !qd_may_have_receives(sender) ||
		       (u64)backlog->endpoint_count * MAX_SLOTS_PER_SEND >= sq->ring.size;
	return backlog->endpoint_count >= sq->ring.size &&
	       qd_is_owner_waiting(diag->device, diag->subject);
}

/* A CQ from ib_create_cq() has no poll_ctx, and its user may poll send completions late. */
static bool is_interrupt_driven(const struct qd_cq *cq, const struct qd_backlog *backlog)
{
	if (!cq->kernel)
		return false;
	return qd_has(cq, poll_ctx) ? cq->poll_ctx != QD_POLL_DIRECT : backlog->receive_count > 0;
}

/* MPI libraries poll only inside MPI calls, so a backlog that blocks nothing is a pause. */
static bool match_cq_not_polled(struct qd_diagnosis *diag)
{
	const struct qd_cq *cq = diag->subject;
	struct qd_backlog backlog;

	if (diag->progress.moving)
		return false;
	backlog = qd_compute_backlog(diag->device, cq);
	if (!backlog.count)
		return false;
	if (!diag->progress.stalled_ns)
		diag->is_pause = true;
	else if (backlog.error_count)
		diag->edge.proven = true;
	else if (is_interrupt_driven(cq, &backlog))
		diag->edge.proven = backlog.receive_count;
	else if (backlog.receive_count)
		diag->is_pause = !check_receive_backlog(diag);
	else
		diag->is_pause = !check_send_backlog(diag, &backlog);
	return true;
}

static void explain_cq_not_polled(const struct qd_diagnosis *diag, struct qd_finding *finding)
{
	const struct qd_cq *cq = diag->subject;

	qd_set_summary(finding, "%s does not poll CQ %u, where completions wait.",
		       QD_OWNER(&diag->edge.at_fault), cq->cqn);
	qd_add_backlog_evidence(finding, diag);
	if (cq->events_pending)
		qd_add_evidence(finding,
				"An event for it waits in its completion channel, unread.");
	if (diag->endpoint && is_cq_overlooked(cq, diag->endpoint->qp))
		qd_add_evidence(finding,
				"QP %u has two CQs, and nothing was ever polled from this one.",
				diag->endpoint->qp->lqpn);
	if (qd_find_exhausted_receiver(diag->device, cq))
		qd_add_evidence(finding, "No receive is left, so no more messages can arrive.");
	if (qd_is_owner_waiting(diag->device, cq))
		qd_add_evidence(finding,
				"The process sleeps, and did not run between the samples.");
	qd_set_advice(
		finding,
		"The adapter has completed the work. Check the program's thread stacks: the threads poll another CQ, or are blocked elsewhere.");
}

const struct qd_rule qd_cq_not_polled_rule = {
	.cause = "cq-not-polled",
	.symptoms = QD_SYMPTOM_CQ_PENDING,
	.flags = QD_RULE_NONBLOCKING | QD_RULE_FOLLOWS_QP | QD_RULE_APPLICATION_TIMING,
	.match = match_cq_not_polled,
	.explain = explain_cq_not_polled,
};
