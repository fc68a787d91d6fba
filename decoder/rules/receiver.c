// SPDX-License-Identifier: GPL-2.0
/* Rules for a receive that is missing or too small. */
#include "rules.h"

#include "analysis/endpoint.h"
#include "analysis/evidence.h"
#include "analysis/format.h"
#include "analysis/keys.h"
#include "analysis/psn.h"
#include "analysis/rnr.h"
#include "model/events.h"
#include "util/message.h"

static bool has_receives_posted(const struct qd_qp_endpoint *endpoint)
{
	const struct qd_queue *queue = endpoint ? qd_get_receive_queue(endpoint) : nullptr;

	return qd_is_queue_readable(queue) && queue->ring.window == QD_ACCURACY_EXACT &&
	       queue->live_count;
}

/* If receives are posted now, the sender may only be waiting for its RNR timer. */
static bool match_rnr(struct qd_diagnosis *diag)
{
	const struct qd_qp_endpoint *peer = diag->endpoint->peer;

	qd_blame_peer(diag);
	diag->is_pause = diag->symptom == QD_SYMPTOM_SEND_STALLED && has_receives_posted(peer) &&
			 llabs(qd_get_capture_skew(diag->device, peer->device)) <=
				 (s64)diag->progress.stalled_ns + (s64)QD_MIN_STALL_NS;
	return qd_has_received_rnr(diag);
}

/*
 * If the driver reports RNR waits and shows none, the peer may be unreachable. A long WRITE with
 * immediate data needs its receive only for the last packet.
 */
static bool match_receive_queue_empty(struct qd_diagnosis *diag)
{
	if (!qd_peer_lacks_receive(diag))
		return false;
	qd_blame_peer(diag);
	diag->edge.proven = !qd_reports_rnr_wait(diag->endpoint) && !qd_may_be_transferring(diag);
	return true;
}

static void add_receive_queue_evidence(struct qd_finding *finding,
				       const struct qd_qp_endpoint *peer)
{
	const struct qd_queue *queue = qd_get_receive_queue(peer);
	const struct qd_qp *qp = peer->qp;
	const char *reason = queue && queue->history_count ?
				     "every receive that was posted has been used" :
				     "it shows no receive since it was created or last reset";

	if (!qd_is_queue_readable(queue))
		qd_add_evidence(finding, "The receive queue of QP %u could not be read.", qp->lqpn);
	else if (!qd_is_queue_empty(queue))
		qd_add_evidence(finding, "When it was captured, QP %u had %s%u receive%s posted.",
				qp->lqpn, queue->ring.window ? "at most " : "", queue->live_count,
				qd_get_plural_suffix(queue->live_count));
	else if (qd_has(qp, srqn))
		qd_add_evidence(finding, "QP %u takes its receives from SRQ %u, which is empty.",
				qp->lqpn, qp->srqn);
	else
		qd_add_evidence(finding, "The receive queue of QP %u is empty: %s.", qp->lqpn,
				reason);
}

/* SRQ_LIMIT_REACHED disarms the limit, and applications often fail to rearm it. */
static void add_srq_limit_evidence(struct qd_finding *finding, const struct qd_qp_endpoint *peer)
{
	const struct qd_dev *dev = peer->device->dev;
	const struct qd_srq *srq = qd_find_referenced_object(dev, QD_REC_SRQ, peer->qp, srqn);
	const struct qd_event *event;

	if (!srq || !qd_is(srq, limit, 0))
		return;
	qd_for_each(event, &dev->sample->tables[QD_REC_EVENT]) {
		if (!qd_is(event, async_event, QD_EVENT_SRQ_LIMIT_REACHED) ||
		    !qd_is_event_on_device(event, dev) || event->pid != srq->pid ||
		    !qd_is_event_on_qp_queues(event, peer->qp))
			continue;
		qd_add_evidence(
			finding,
			"The SRQ's limit was reached, and is not armed now: ibv_modify_srq() must be called again after each SRQ_LIMIT_REACHED.");
		return;
	}
}

static void explain_no_receive_posted(const struct qd_diagnosis *diag, struct qd_finding *finding)
{
	const struct qd_qp_endpoint *peer = diag->endpoint->peer;

	if (diag->endpoint->status || has_receives_posted(peer))
		qd_set_summary(finding, "%s had no receive posted when %s sent to it.",
			       QD_OWNER(&diag->edge.at_fault), QD_OWNER(&diag->edge.waiting));
	else
		qd_set_summary(finding, "%s has no receive posted, so %s cannot send to it.",
			       QD_OWNER(&diag->edge.at_fault), QD_OWNER(&diag->edge.waiting));
	if (peer) {
		add_receive_queue_evidence(finding, peer);
		add_srq_limit_evidence(finding, peer);
	}
	if (qd_has_received_rnr(diag))
		qd_add_evidence(finding,
				"It answered the sender with \"receiver not ready\" (RNR).");
	if (diag->endpoint->status && has_receives_posted(peer))
		qd_add_evidence(finding, "Those receives were posted after the send had failed.");
	qd_add_wait_evidence(finding, diag);
	qd_set_advice(
		finding,
		"In the receiving program, post receives (%s) before the peer sends, and post one again for each that completes.",
		peer && qd_has(peer->qp, srqn) ? "ibv_post_srq_recv" : "ibv_post_recv");
	qd_add_capture_advice(finding, &diag->edge.at_fault);
}

const struct qd_rule qd_no_receive_posted_rule = {
	.cause = "no-receive-posted",
	.symptoms = QD_SYMPTOM_SEND_STALLED | QD_SYMPTOM_WC_ERROR,
	.flags = QD_RULE_FOLLOWS_DEPENDENCY | QD_RULE_APPLICATION_TIMING,
	.match = match_rnr,
	.explain = explain_no_receive_posted,
};

const struct qd_rule qd_receive_queue_empty_rule = {
	.cause = "no-receive-posted",
	.symptoms = QD_SYMPTOM_SEND_STALLED,
	.flags = QD_RULE_FOLLOWS_DEPENDENCY | QD_RULE_APPLICATION_TIMING | QD_RULE_USES_PEER_DUMP,
	.match = match_receive_queue_empty,
	.explain = explain_no_receive_posted,
};

/* The status varies by driver, so compare the lengths if both requests are known. */
static bool match_receive_too_small(struct qd_diagnosis *diag)
{
	struct qd_qp_endpoint *receiver = diag->endpoint->responder_error ? diag->endpoint :
									    diag->endpoint->peer;
	struct qd_entry send, receive;

	if (!receiver || !receiver->responder_error)
		return false;
	qd_blame_qp(diag, receiver);
	qd_decode_entry_ref(receiver->work, &receive);
	if (receiver->status == QD_WC_LOC_LEN_ERR)
		return true;
	if (!qd_has(&receive.wqe, length) || qd_has_bad_lkey(receiver))
		return false;
	if (receiver == diag->endpoint) {
		/* The lkey is valid, so the length is the likely reason for LOC_QP_OP_ERR. */
		diag->edge.proven = false;
		return receiver->status == QD_WC_LOC_QP_OP_ERR;
	}
	return qd_decode_entry_ref(diag->endpoint->work, &send) && qd_consumes_receive(&send.wqe) &&
	       send.wqe.opcode != QD_WR_RDMA_WRITE_WITH_IMM && send.wqe.length > receive.wqe.length;
}

static void explain_receive_too_small(const struct qd_diagnosis *diag, struct qd_finding *finding)
{
	struct qd_endpoint_id peer = qd_identify_peer(diag->endpoint);
	struct qd_entry receive;
	struct qd_entry work;

	qd_decode_entry_ref(diag->endpoint->work, &work);
	qd_set_summary(finding, "%s posted a receive that is too small for the incoming message.",
		       QD_OWNER(&diag->edge.at_fault));
	qd_decode_entry_ref(diag->blamed->work, &receive);
	if (diag->blamed != diag->endpoint && qd_has(&work.wqe, length) &&
	    qd_has(&receive.wqe, length))
		qd_add_evidence(finding,
				"The message has %u bytes, and the receive has room for %u.",
				work.wqe.length, receive.wqe.length);
	qd_add_error_evidence(finding, diag->blamed);
	if (diag->blamed != diag->endpoint)
		qd_add_error_evidence(finding, diag->endpoint);
	qd_set_advice(
		finding,
		"Post receives as large as the largest message%s. The QP has failed, and must be reset or recreated.",
		diag->blamed->qp->type == QD_QPT_UD ? ", plus 40 bytes for a datagram's header" :
						      "");
	if (diag->blamed == diag->endpoint)
		qd_add_capture_advice(finding, &peer);
}

const struct qd_rule qd_receive_too_small_rule = {
	.cause = "receive-too-small",
	.symptoms = QD_SYMPTOM_WC_ERROR,
	.match = match_receive_too_small,
	.explain = explain_receive_too_small,
};
