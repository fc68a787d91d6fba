// SPDX-License-Identifier: GPL-2.0
/* Rules for a connect request that is not answered. */
#include "rules.h"

#include "analysis/endpoint.h"
#include "analysis/evidence.h"
#include "analysis/format.h"
#include "analysis/pairing.h"
#include "analysis/stop_state.h"

static bool has_pending_request(const struct qd_cm_id *id)
{
	return id->handshake == QD_HS_REQ_RCVD || id->handshake == QD_HS_MRA_REQ_SENT;
}

static struct qd_endpoint_id identify_remote_end(const struct qd_diagnosis *diag)
{
	const struct qd_cm_id *id = diag->subject, *remote;
	struct qd_address address = qd_make_gid_address(&id->dst_addr.ip);
	const struct qd_device_history *device;

	remote = qd_find_remote_cm_id(diag->device, id, &device);
	return remote ? qd_identify_object(device, remote) :
			qd_identify_address(qd_find_device_by_address(diag->device, &address),
					    &address);
}

/* libfabric connects on the first send, and accepts only when its program makes a call. */
static bool match_cm_unanswered(struct qd_diagnosis *diag)
{
	const struct qd_cm_id *id = diag->subject;

	if (!has_pending_request(id))
		return false;
	diag->is_pause = !id->kernel && !qd_is_owner_waiting(diag->device, id) &&
			 !qd_get_owner_stop_state(diag->device, id);
	diag->edge.waiting = identify_remote_end(diag);
	return true;
}

static void explain_cm_unanswered(const struct qd_diagnosis *diag, struct qd_finding *finding)
{
	int stop_state = qd_get_owner_stop_state(diag->device, diag->subject);
	const struct qd_cm_id *id = diag->subject;

	qd_set_summary(finding, "%s neither accepts nor rejects a connect request from %s.",
		       QD_OWNER(&diag->edge.at_fault), QD_OWNER(&diag->edge.waiting));
	qd_add_evidence(finding, "The request came from %s to %s, and its CM id %u is still in %s.",
			QD_SOCKET_ADDRESS(&id->dst_addr), QD_SOCKET_ADDRESS(&id->src_addr),
			id->cm_idn, QD_NAME(handshake, id->handshake));
	if (stop_state)
		qd_add_evidence(finding, "The listening process is %s.",
				qd_describe_stop_state(stop_state));
	qd_set_advice(
		finding,
		"The listener must call rdma_get_cm_event(), and answer each CONNECT_REQUEST with rdma_accept() or rdma_reject(). Check its thread stacks.");
}

const struct qd_rule qd_cm_unanswered_rule = {
	.cause = "cm-unanswered",
	.symptoms = QD_SYMPTOM_CM_STALLED,
	.flags = QD_RULE_FOLLOWS_DEPENDENCY | QD_RULE_APPLICATION_TIMING,
	.match = match_cm_unanswered,
	.explain = explain_cm_unanswered,
};

static const char *get_local_port_down_reason(const struct qd_diagnosis *diag)
{
	const struct qd_cm_id *id = diag->subject;

	return qd_get_port_down_reason(qd_find_port(diag->device->dev, id->port));
}

/* If the listener's CM id was captured, its own diagnosis covers the request. */
static bool match_cm_no_answer(struct qd_diagnosis *diag)
{
	const struct qd_cm_id *id = diag->subject;
	const struct qd_device_history *device;

	if (!diag->progress.stalled_ns ||
	    (id->handshake != QD_HS_REQ_SENT && id->handshake != QD_HS_MRA_REQ_RCVD) ||
	    qd_find_remote_cm_id(diag->device, id, &device))
		return false;
	diag->edge.at_fault = identify_remote_end(diag);
	diag->edge.fault_unattributed = true;
	diag->edge.proven = false;
	/* An MRA says that the request has arrived, and that its listener needs more time. */
	diag->is_pause = id->handshake == QD_HS_MRA_REQ_RCVD && !id->kernel;
	return true;
}

static void explain_cm_no_answer(const struct qd_diagnosis *diag, struct qd_finding *finding)
{
	const struct qd_cm_id *id = diag->subject;

	qd_set_summary(finding, "%s gets no answer to its connect request from %s.",
		       QD_OWNER(&diag->edge.waiting), QD_OWNER(&diag->edge.at_fault));
	qd_add_evidence(finding, "CM id %u sent the request to %s, and is still in %s.", id->cm_idn,
			QD_SOCKET_ADDRESS(&id->dst_addr), QD_NAME(handshake, id->handshake));
	if (get_local_port_down_reason(diag))
		qd_add_evidence(finding, "The local port cannot carry traffic: %s.",
				get_local_port_down_reason(diag));
	qd_set_advice(finding,
		      "Check the path with ping, and that the listener reads its CM events.");
	qd_add_capture_advice(finding, &diag->edge.at_fault);
}

const struct qd_rule qd_cm_no_answer_rule = {
	.cause = "no-ack",
	.symptoms = QD_SYMPTOM_CM_STALLED,
	.flags = QD_RULE_APPLICATION_TIMING,
	.match = match_cm_no_answer,
	.explain = explain_cm_no_answer,
};
