// SPDX-License-Identifier: GPL-2.0
/* Rules for dropped datagrams. The send completes regardless, so it is the receiver that waits. */
#include "rules.h"

#include "analysis/endpoint.h"
#include "analysis/evidence.h"
#include "analysis/format.h"
#include "analysis/pairing.h"

constexpr u32 CONTROLLED_QKEY_BIT = BIT(31);
constexpr u32 GRH_BYTES = 40;

/* Decodes the last datagram of @endpoint into @work. Returns its receiver, unless that failed. */
static struct qd_qp_endpoint *find_last_receiver(const struct qd_qp_endpoint *endpoint,
						 struct qd_entry *work)
{
	const struct qd_device_history *device;
	struct qd_address address;
	struct qd_qp_endpoint *receiver;

	if (!qd_decode_entry_ref(endpoint->work, work) || !qd_has(&work->wqe, rqpn))
		return nullptr;
	address = qd_make_gid_address(&work->wqe.dgid);
	device = qd_find_device_by_address(endpoint->device, &address);
	/* In a much earlier or later dump, the QP number may belong to another QP. */
	if (!device || llabs(qd_get_capture_skew(endpoint->device, device)) > (s64)QD_MAX_SKEW_NS)
		return nullptr;
	receiver = qd_find_endpoint(device, work->wqe.rqpn);
	return receiver && receiver->qp->type == QD_QPT_UD && !receiver->status ? receiver :
										  nullptr;
}

static u32 get_sent_qkey(const struct qd_qp_endpoint *endpoint, const struct qd_wqe *wqe)
{
	return wqe->qkey & CONTROLLED_QKEY_BIT ? endpoint->qp->qkey : wqe->qkey;
}

static bool match_qkey_mismatch(struct qd_diagnosis *diag)
{
	struct qd_entry work;
	const struct qd_qp_endpoint *receiver = find_last_receiver(diag->endpoint, &work);

	if (!receiver || !qd_has(&work.wqe, qkey) || !qd_has(receiver->qp, qkey) ||
	    !qd_can_receive(receiver) ||
	    (work.wqe.qkey & CONTROLLED_QKEY_BIT && !qd_has(diag->endpoint->qp, qkey)))
		return false;
	diag->edge.waiting = qd_identify_qp(receiver);
	diag->edge.proven = true;
	return work.wqe.qkey != receiver->qp->qkey &&
	       get_sent_qkey(diag->endpoint, &work.wqe) != receiver->qp->qkey;
}

static void explain_qkey_mismatch(const struct qd_diagnosis *diag, struct qd_finding *finding)
{
	struct qd_entry work;
	const struct qd_qp *receiver = find_last_receiver(diag->endpoint, &work)->qp;

	qd_set_summary(finding, "%s sends datagrams with the wrong Q_Key, so %s never gets them.",
		       QD_OWNER(&diag->edge.at_fault), QD_OWNER(&diag->edge.waiting));
	qd_add_evidence(finding,
			"The last one from QP %u carried Q_Key 0x%x, and QP %u accepts only 0x%x.",
			diag->endpoint->qp->lqpn, get_sent_qkey(diag->endpoint, &work.wqe),
			receiver->lqpn, receiver->qkey);
	qd_add_evidence(finding, "The sender sees success: such a datagram is dropped silently.");
	qd_set_advice(finding,
		      "Set wr.ud.remote_qkey to the qkey that the receiver gave ibv_modify_qp().");
}

const struct qd_rule qd_qkey_mismatch_rule = {
	.cause = "qkey-mismatch",
	.symptoms = QD_SYMPTOM_DATAGRAM,
	.match = match_qkey_mismatch,
	.explain = explain_qkey_mismatch,
};

static bool match_datagram_too_long(struct qd_diagnosis *diag)
{
	struct qd_entry work;

	diag->edge.proven = true;
	return qd_decode_entry_ref(diag->endpoint->work, &work) && qd_consumes_receive(&work.wqe) &&
	       qd_get_port_mtu(diag->endpoint) && work.wqe.length > qd_get_port_mtu(diag->endpoint);
}

static void explain_datagram_too_long(const struct qd_diagnosis *diag, struct qd_finding *finding)
{
	struct qd_entry work;

	qd_decode_entry_ref(diag->endpoint->work, &work);
	qd_set_summary(
		finding,
		"%s sends datagrams that are longer than its port's MTU, and they are dropped.",
		QD_OWNER(&diag->edge.at_fault));
	qd_add_evidence(finding, "The last one has %u bytes, and the port's MTU is %u.",
			work.wqe.length, qd_get_port_mtu(diag->endpoint));
	qd_set_advice(finding,
		      "Keep each datagram within the active_mtu that ibv_query_port() reports.");
}

const struct qd_rule qd_datagram_too_long_rule = {
	.cause = "mtu-mismatch",
	.symptoms = QD_SYMPTOM_DATAGRAM,
	.match = match_datagram_too_long,
	.explain = explain_datagram_too_long,
};

static u32 get_next_receive_length(const struct qd_qp_endpoint *receiver)
{
	const struct qd_queue *queue = qd_get_receive_queue(receiver);
	struct qd_entry receive;

	if (!qd_is_queue_readable(queue) || queue->ring.window || !queue->live_count ||
	    queue->history_count)
		return UINT32_MAX;
	qd_decode_entry_ref((struct qd_entry_ref){ queue, queue->entries }, &receive);
	return qd_has(&receive.wqe, length) ? receive.wqe.length : UINT32_MAX;
}

/*
 * Some drivers drop an oversized datagram without consuming the receive. That is visible only on a
 * queue that has never consumed one.
 */
static bool match_receive_too_small(struct qd_diagnosis *diag)
{
	struct qd_entry work;
	struct qd_qp_endpoint *receiver = find_last_receiver(diag->endpoint, &work);

	if (!receiver || (u64)work.wqe.length + GRH_BYTES <= get_next_receive_length(receiver))
		return false;
	qd_blame_qp(diag, receiver);
	diag->edge.waiting = diag->edge.at_fault;
	diag->edge.proven = true;
	return true;
}

static void explain_receive_too_small(const struct qd_diagnosis *diag, struct qd_finding *finding)
{
	struct qd_endpoint_id sender = qd_identify_qp(diag->endpoint);
	struct qd_entry work;

	qd_decode_entry_ref(diag->endpoint->work, &work);
	qd_set_summary(finding, "%s posted a receive that is too small for the datagrams of %s.",
		       QD_OWNER(&diag->edge.at_fault), QD_OWNER(&sender));
	qd_add_evidence(
		finding,
		"The last one has %u bytes and a header of %u, and the receive has room for %u.",
		work.wqe.length, GRH_BYTES, get_next_receive_length(diag->blamed));
	qd_set_advice(finding,
		      "Make each receive of a UD QP %u bytes larger than the largest message.",
		      GRH_BYTES);
}

const struct qd_rule qd_datagram_receive_too_small_rule = {
	.cause = "receive-too-small",
	.symptoms = QD_SYMPTOM_DATAGRAM,
	.match = match_receive_too_small,
	.explain = explain_receive_too_small,
};
