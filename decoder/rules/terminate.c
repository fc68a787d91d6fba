// SPDX-License-Identifier: GPL-2.0
/*
 * Rules for iWARP Terminate messages, which a QP sends when it cannot place a message. The sender's
 * request has already completed successfully, so the subject is the receiving QP.
 */
#include "rules.h"

#include "analysis/evidence.h"
#include "analysis/format.h"
#include "analysis/keys.h"

static void set_sender_waiting(struct qd_diagnosis *diag)
{
	diag->edge.waiting = qd_identify_peer(diag->endpoint);
}

/* A receive that is too short has the same Terminate code, but also an error CQE. */
static bool match_no_buffer(struct qd_diagnosis *diag)
{
	set_sender_waiting(diag);
	return qd_is(diag->endpoint->qp, terminate, QD_TERM_NO_BUFFER) &&
	       !diag->endpoint->error.queue;
}

static void explain_no_buffer(const struct qd_diagnosis *diag, struct qd_finding *finding)
{
	const struct qd_qp *qp = diag->endpoint->qp;

	qd_set_summary(
		finding,
		"%s had no receive posted when a message from %s arrived, which ended the connection.",
		QD_OWNER(&diag->edge.at_fault), QD_OWNER(&diag->edge.waiting));
	qd_add_error_evidence(finding, diag->endpoint);
	if (qd_has(qp, srqn))
		qd_add_evidence(finding, "QP %u takes its receives from SRQ %u.", qp->lqpn,
				qp->srqn);
	qd_set_advice(
		finding,
		"iWARP does not retry for a receiver that is not ready. Post receives (%s) before the peer can send, and have it send no more messages than it knows to be posted.",
		qd_has(qp, srqn) ? "ibv_post_srq_recv" : "ibv_post_recv");
}

const struct qd_rule qd_terminate_no_buffer_rule = {
	.cause = "no-receive-posted",
	.symptoms = QD_SYMPTOM_WC_ERROR,
	.match = match_no_buffer,
	.explain = explain_no_buffer,
};

/* A READ response that cannot be placed has the same codes, but also a local error CQE. */
static bool match_bad_key(struct qd_diagnosis *diag)
{
	const struct qd_qp *qp = diag->endpoint->qp;

	set_sender_waiting(diag);
	qd_blame_peer(diag);
	return !diag->endpoint->error.queue &&
	       ((qp->terminate >= QD_TERM_READ_KEY && qp->terminate <= QD_TERM_READ_PD) ||
		(qp->terminate >= QD_TERM_WRITE_KEY && qp->terminate <= QD_TERM_WRITE_PD));
}

/* The request has no error status, so report the first whose rkey the peer's MRs do not permit. */
static void add_request_evidence(struct qd_finding *finding, struct qd_qp_endpoint sender)
{
	const struct qd_queue *sq = qd_find_queue(sender.qp, QD_RING_SQ);
	struct qd_entry work;

	qd_for_each_entry_ref(&sender.work, &work, sq, qd_get_history_entries(sq)) {
		if (!qd_add_rkey_evidence(finding, &sender))
			continue;
		qd_add_evidence(finding, "QP %u used it in its %s.", sender.qp->lqpn,
				QD_WORK(&work));
		return;
	}
}

static void explain_bad_key(const struct qd_diagnosis *diag, struct qd_finding *finding)
{
	qd_set_summary(
		finding,
		"%s used an rkey that does not allow the access, which ended the connection.",
		QD_OWNER(&diag->edge.at_fault));
	qd_add_error_evidence(finding, diag->endpoint);
	if (qd_is_paired(diag->endpoint))
		add_request_evidence(finding, *diag->endpoint->peer);
	qd_set_advice(
		finding,
		"Check the request's key, address and length against the ibv_reg_mr() call that they come from at the peer. On iWARP a WRITE succeeds once it is sent, so watch for the disconnect too.");
	qd_add_capture_advice(finding, &diag->edge.at_fault);
}

const struct qd_rule qd_terminate_bad_key_rule = {
	.cause = "bad-key",
	.symptoms = QD_SYMPTOM_WC_ERROR,
	.match = match_bad_key,
	.explain = explain_bad_key,
};
