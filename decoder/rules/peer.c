// SPDX-License-Identifier: GPL-2.0
/* Rules for a peer QP that is the wrong one, destroyed, not ready or not captured. */
#include "rules.h"

#include "analysis/endpoint.h"
#include "analysis/evidence.h"
#include "analysis/format.h"
#include "analysis/pairing.h"
#include "analysis/psn.h"
#include "analysis/rnr.h"

/* The error that is allowed for between the clocks of two hosts. */
constexpr u64 CLOCK_TOLERANCE_NS = 5 * QD_NSEC_PER_SEC;

/* With NAT, the peer reaches @endpoint at an IP address that no dump lists. */
static bool may_be_behind_nat(const struct qd_qp_endpoint *endpoint)
{
	const struct qd_qp_endpoint *peer = endpoint->peer;
	const struct qd_port *port = qd_get_port(peer);

	return peer->qp->rqpn == endpoint->qp->lqpn && !peer->peer_device &&
	       !(port && port->protocol == QD_PROTOCOL_IB);
}

/* Whether the destination QP of @endpoint sends to another QP. */
static bool is_peer_connected_elsewhere(const struct qd_qp_endpoint *endpoint)
{
	const struct qd_qp_endpoint *peer = endpoint->peer;

	return peer && !qd_is_paired(endpoint) && qd_can_receive(peer) &&
	       qd_get_destination(peer).kind != QD_ADDRESS_NONE && !may_be_behind_nat(endpoint);
}

/* Whether @endpoint has completed a send, or received a message from a QP that no dump has. */
static bool had_working_peer(const struct qd_qp_endpoint *endpoint)
{
	return qd_was_acked(endpoint) || (endpoint->qp->msn && !endpoint->unmatched_remote);
}

/*
 * If QP A sends to QP B, but B sends elsewhere, B is at fault unless its own connection works. Then
 * A is, unless its peer ended before the first message and B reuses the number.
 */
static bool match_wrong_peer(struct qd_diagnosis *diag)
{
	struct qd_qp_endpoint *endpoint = diag->endpoint, *peer = endpoint->peer;
	bool never_acked = qd_was_never_acked(endpoint);

	if (qd_is_paired(endpoint) || had_working_peer(endpoint) || qd_has_received_rnr(diag))
		return false;
	diag->edge.proven &= !qd_may_be_transferring(diag);
	diag->edge.proven |= never_acked && endpoint->peer_device;
	if (endpoint->unmatched_remote) {
		diag->edge.proven &= never_acked || endpoint->peer_device;
		return true;
	}
	if (!is_peer_connected_elsewhere(endpoint))
		return false;
	if (qd_is_paired(peer) || qd_was_acked(peer)) {
		diag->edge.proven = false;
		return never_acked;
	}
	qd_blame_peer(diag);
	diag->edge.proven &= never_acked || peer->peer_device;
	return true;
}

static void explain_wrong_peer(const struct qd_diagnosis *diag, struct qd_finding *finding)
{
	const struct qd_qp_endpoint *misconnected = diag->blamed, *peer = misconnected->peer;
	const struct qd_qp_endpoint *intended =
		misconnected == diag->endpoint ? misconnected->unmatched_remote : diag->endpoint;
	struct qd_address address = qd_get_destination(misconnected);
	struct qd_endpoint_id id;

	qd_set_summary(finding, "%s connected QP %u to the wrong peer.",
		       QD_OWNER(&diag->edge.at_fault), misconnected->qp->lqpn);
	qd_add_evidence(finding, "It sends to QP %u at %s%s.", misconnected->qp->rqpn,
			QD_ADDRESS(&address),
			peer && qd_is_paired(peer) ? ", which is connected to another QP" :
			!peer && misconnected->peer_device &&
					qd_lists_all_objects(misconnected->peer_device) ?
						     ", where there is no such QP" :
						     "");
	if (intended) {
		id = qd_identify_qp(intended);
		qd_add_evidence(finding, "Its likely peer is %s, which is connected to QP %u.",
				QD_ENDPOINT_ID(&id), misconnected->qp->lqpn);
	}
	qd_add_wait_evidence(finding, diag);
	qd_set_advice(
		finding,
		"Check how the two ends exchange their QP numbers and addresses, and the dest_qp_num and ah_attr that ibv_modify_qp() gets for RTR.");
}

const struct qd_rule qd_wrong_peer_rule = {
	.cause = "wrong-peer",
	.symptoms = QD_SYMPTOMS_NO_ACK,
	.flags = QD_RULE_USES_PEER_DUMP,
	.match = match_wrong_peer,
	.explain = explain_wrong_peer,
};

/*
 * An idle QP waits for its peer if it has receives posted. It may also be unused, as a long send may
 * be in progress, so this clears edge.proven for both.
 */
static bool check_waits_for_peer(struct qd_diagnosis *diag)
{
	diag->edge.proven &= !qd_may_be_transferring(diag);
	if (diag->symptom != QD_SYMPTOM_IDLE)
		return true;
	diag->edge.proven = false;
	return diag->progress.stalled_ns && qd_expects_message(diag->endpoint) &&
	       !diag->endpoint->unmatched_remote && !diag->endpoint->peer_assumed &&
	       qd_is_peer_capture_recent(diag->endpoint);
}

static bool is_qp_present(const struct qd_dev *dev, const struct qd_qp_endpoint *endpoint)
{
	const struct qd_qp *qp = qd_find_referenced_object(dev, QD_REC_QP, endpoint->qp, rqpn);

	return qp && !qp->in_destroy &&
	       (!qd_has(qp, rqpn) ? !endpoint->peer : qp->rqpn == endpoint->qp->lqpn);
}

/* A job that is starting or exiting has idle QPs whose peers do not exist yet, or just ended. */
static bool is_peer_absent_throughout(const struct qd_diagnosis *diag)
{
	const struct qd_device_history *remote = diag->endpoint->peer_device;
	u64 window_ns = diag->progress.stalled_ns + CLOCK_TOLERANCE_NS;
	const struct qd_dev *dev;

	if (qd_get_capture_skew(diag->device, remote) < -(s64)window_ns)
		return false;
	qd_for_each(dev, &remote->samples) {
		u64 age_ns = remote->dev->sample->header.uptime_ns - dev->sample->header.uptime_ns;

		if (dev != remote->dev && age_ns <= CLOCK_TOLERANCE_NS &&
		    is_qp_present(dev, diag->endpoint))
			return false;
	}
	return true;
}

static bool match_peer_gone(struct qd_diagnosis *diag)
{
	const struct qd_qp_endpoint *endpoint = diag->endpoint, *peer = endpoint->peer;
	bool idle = diag->symptom == QD_SYMPTOM_IDLE;

	if (!endpoint->peer_device || (qd_is_paired(endpoint) && !peer->qp->in_destroy) ||
	    !check_waits_for_peer(diag) || (idle && !is_peer_absent_throughout(diag)))
		return false;
	qd_blame_peer(diag);
	if (!peer)
		return qd_lists_all_objects(endpoint->peer_device) &&
		       (endpoint->qp->rqpn || endpoint->cm_id->state == QD_CM_CONNECT);
	if (peer->qp->in_destroy)
		return true;
	/* The peer's QP number was reused, so do not blame its current owner. */
	diag->blamed = nullptr;
	diag->edge.at_fault.pid = 0;
	diag->edge.at_fault.comm = nullptr;
	diag->edge.proven &= qd_was_acked(endpoint);
	return is_peer_connected_elsewhere(endpoint) && !qd_has_received_rnr(diag) &&
	       (!idle || had_working_peer(endpoint));
}

static void explain_peer_gone(const struct qd_diagnosis *diag, struct qd_finding *finding)
{
	const char *host = qd_get_host_name(diag->endpoint->peer_device->host);
	struct qd_address address = qd_get_destination(diag->endpoint);
	const struct qd_qp_endpoint *peer = diag->endpoint->peer;

	qd_set_summary(finding, "%s waits for a QP on %s that no longer exists.",
		       QD_OWNER(&diag->edge.waiting), host);
	if (peer)
		qd_add_evidence(finding, "QP %u there %s.", peer->qp->lqpn,
				peer->qp->in_destroy ? "is being destroyed" :
						       "now belongs to another connection");
	else if (diag->endpoint->qp->rqpn)
		qd_add_evidence(finding, "Host %s has the address %s, and no QP %u.", host,
				QD_ADDRESS(&address), diag->endpoint->qp->rqpn);
	else
		qd_add_evidence(finding,
				"Host %s has the address %s, and no other end of this connection.",
				host, QD_ADDRESS(&address));
	if (diag->endpoint->peer_assumed)
		qd_add_evidence(
			finding,
			"A LID is unique only within its subnet, and the dumps do not prove that both ports are in the same one.");
	qd_add_wait_evidence(finding, diag);
	qd_set_advice(
		finding,
		"Find out why the program on %s exited, crashed or destroyed its QP: see its log and dmesg.%s This end must close the connection.",
		host,
		!had_working_peer(diag->endpoint) ?
			" If it never had that QP, the number was passed wrongly." :
			"");
}

const struct qd_rule qd_peer_gone_rule = {
	.cause = "peer-gone",
	.symptoms = QD_SYMPTOMS_NO_ACK,
	.flags = QD_RULE_USES_PEER_DUMP | QD_RULE_FOLLOWS_DEPENDENCY,
	.match = match_peer_gone,
	.explain = explain_peer_gone,
};

/* An idle end may be computing, and close the connection afterwards. */
const struct qd_rule qd_idle_peer_gone_rule = {
	.cause = "peer-gone",
	.symptoms = QD_SYMPTOM_IDLE,
	.flags = QD_RULE_USES_PEER_DUMP | QD_RULE_FOLLOWS_DEPENDENCY | QD_RULE_APPLICATION_TIMING,
	.match = match_peer_gone,
	.explain = explain_peer_gone,
};

/* If both ends exhausted their retries, the fault is in the path between them. */
static bool match_peer_not_ready(struct qd_diagnosis *diag)
{
	const struct qd_qp_endpoint *peer = diag->endpoint->peer;

	if (!peer || qd_can_receive(peer) || qd_get_qp_state(peer) == QD_STATE_UNKNOWN ||
	    !check_waits_for_peer(diag))
		return false;
	qd_blame_peer(diag);
	if (diag->symptom == QD_SYMPTOM_IDLE)
		return qd_get_qp_state(peer) == QD_QPS_ERR && qd_is_paired(diag->endpoint);
	return diag->symptom != QD_SYMPTOM_RETRY_EXCEEDED || peer->status != QD_WC_RETRY_EXC_ERR;
}

static void explain_peer_not_ready(const struct qd_diagnosis *diag, struct qd_finding *finding)
{
	const struct qd_qp_endpoint *peer = diag->endpoint->peer;
	int state = qd_get_qp_state(peer);

	qd_set_summary(finding, "QP %u of %s is in %s, so it drops what %s sends%s.",
		       peer->qp->lqpn, QD_OWNER(&diag->edge.at_fault), QD_NAME(qp_state, state),
		       QD_OWNER(&diag->edge.waiting),
		       diag->symptom == QD_SYMPTOM_IDLE ? ", and sends nothing" : "");
	qd_add_evidence(finding,
			"A QP accepts packets only after it reaches RTR, and until it enters ERR.");
	qd_add_wait_evidence(finding, diag);
	if (state == QD_QPS_ERR)
		qd_set_advice(
			finding,
			"Find out why that program closed or disconnected its QP without telling this end. Both ends must connect again.");
	else
		qd_set_advice(
			finding,
			"Have that program move its QP to RTR, and check what ibv_modify_qp() returns. The sender must wait until the peer says that it is ready.");
}

const struct qd_rule qd_peer_not_ready_rule = {
	.cause = "peer-not-ready",
	.symptoms = QD_SYMPTOMS_NO_ACK,
	.flags = QD_RULE_USES_PEER_DUMP | QD_RULE_FOLLOWS_DEPENDENCY,
	.match = match_peer_not_ready,
	.explain = explain_peer_not_ready,
};

const struct qd_rule qd_idle_peer_not_ready_rule = {
	.cause = "peer-not-ready",
	.symptoms = QD_SYMPTOM_IDLE,
	.flags = QD_RULE_USES_PEER_DUMP | QD_RULE_FOLLOWS_DEPENDENCY | QD_RULE_APPLICATION_TIMING,
	.match = match_peer_not_ready,
	.explain = explain_peer_not_ready,
};

/* With one sample, only consumed retries distinguish a lost send from one in flight. */
static bool match_no_ack(struct qd_diagnosis *diag)
{
	const struct qd_qp *qp = diag->endpoint->qp;

	qd_blame_peer(diag);
	diag->edge.fault_unattributed = true;
	diag->edge.proven &= diag->symptom == QD_SYMPTOM_RETRY_EXCEEDED ||
			     (qd_is_unacked_psn_stable(diag) && !qd_peer_may_lack_receive(diag));
	return diag->symptom == QD_SYMPTOM_RETRY_EXCEEDED || diag->progress.stalled_ns ||
	       (qd_has(qp, retries_left) && qp->retries_left + 1 < qp->retry_cnt);
}

static void explain_no_ack(const struct qd_diagnosis *diag, struct qd_finding *finding)
{
	const struct qd_endpoint_id *peer = &diag->edge.at_fault;
	const struct qd_qp_endpoint *endpoint = diag->endpoint;

	qd_set_summary(finding, "%s gets no acknowledgement from %s.",
		       QD_OWNER(&diag->edge.waiting), QD_OWNER(peer));
	qd_add_wait_evidence(finding, diag);
	if (endpoint->peer)
		qd_add_evidence(finding, "What is known of QP %u there shows no fault.",
				endpoint->peer->qp->lqpn);
	else if (endpoint->peer_device)
		qd_add_evidence(
			finding,
			"That host's dump is incomplete, and lacks the QP. It may still exist.");
	else if (peer->address.kind)
		qd_add_evidence(
			finding,
			"The peer is not among the dumps, so the fault may be at the peer or in the network.");
	else
		qd_add_evidence(
			finding,
			"The peer is unknown: only the adapter has its address, and the dump has no query result.");
	if (diag->progress.stalled_ns && qd_may_be_transferring(diag))
		qd_add_evidence(
			finding,
			"The message is long, and may still be in transfer: only one sample, or none, has the PSNs.");
	if (qd_peer_may_lack_receive(diag))
		qd_add_evidence(
			finding,
			"The peer may also have no receive posted: this driver does not report RNR waits.");
	qd_set_advice(
		finding,
		"Check the path with ping or ibping, and the error counters of both ports with 'rdma statistic'.");
	qd_add_capture_advice(finding, peer);
}

const struct qd_rule qd_no_ack_rule = {
	.cause = "no-ack",
	.symptoms = QD_SYMPTOMS_NO_ACK,
	.match = match_no_ack,
	.explain = explain_no_ack,
};
