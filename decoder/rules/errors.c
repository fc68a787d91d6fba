// SPDX-License-Identifier: GPL-2.0
/* Rules for a work request that completed with an error. */
#include "rules.h"

#include "analysis/evidence.h"
#include "analysis/format.h"
#include "analysis/keys.h"

/* A failed DMA gives LOC_PROT_ERR too, so only the MRs prove that an lkey is the cause. */
static bool match_bad_key(struct qd_diagnosis *diag)
{
	struct qd_qp_endpoint *endpoint = diag->endpoint, *peer = endpoint->peer;

	if (endpoint->status == QD_WC_REM_ACCESS_ERR) {
		if (endpoint->responder_error)
			qd_blame_peer(diag);
		return true;
	}
	if (!qd_has_bad_lkey(endpoint)) {
		if (!peer || !peer->responder_error || !qd_has_bad_lkey(peer))
			return false;
		qd_blame_peer(diag);
	}
	diag->edge.proven = qd_is_lkey_proven_bad(diag->blamed);
	return true;
}

static void explain_bad_key(const struct qd_diagnosis *diag, struct qd_finding *finding)
{
	bool remote = diag->endpoint->status == QD_WC_REM_ACCESS_ERR;
	const struct qd_qp_endpoint *requester = remote ? diag->endpoint : diag->blamed;
	struct qd_endpoint_id peer = qd_identify_peer(diag->endpoint);

	qd_set_summary(finding,
		       "%s used an %s that does not allow the access, and the QP has failed.",
		       QD_OWNER(&diag->edge.at_fault), remote ? "rkey" : "lkey");
	if (remote)
		qd_add_rkey_evidence(finding, requester);
	else if (!qd_add_lkey_evidence(finding, requester))
		qd_add_evidence(
			finding,
			"The dump does not show the request's MR. A failed DMA gives the same error.");
	qd_add_error_evidence(finding, requester);
	if (requester != diag->endpoint)
		qd_add_error_evidence(finding, diag->endpoint);
	qd_set_advice(
		finding,
		"Check the request's key, address and length against the ibv_reg_mr() call that they come from%s. Check the status of every completion: all after the first error are only flushed.",
		remote ? " at the peer" : "");
	if (remote)
		qd_add_capture_advice(finding, &peer);
}

const struct qd_rule qd_bad_key_rule = {
	.cause = "bad-key",
	.symptoms = QD_SYMPTOM_WC_ERROR,
	.match = match_bad_key,
	.explain = explain_bad_key,
};

/* A responder error fails both QPs. Defer to the requester's diagnosis, which covers both. */
static bool match_secondary_error(struct qd_diagnosis *diag)
{
	const struct qd_qp_endpoint *peer = diag->endpoint->peer;

	if (!diag->endpoint->responder_error || !qd_is_paired(diag->endpoint) || !peer->status ||
	    peer->responder_error || peer->status == QD_WC_RETRY_EXC_ERR)
		return false;
	diag->blamed = diag->endpoint->peer;
	return true;
}

/* clang-format off */
static const char *const status_descriptions[] = {
	[QD_WC_LOC_LEN_ERR] = "the message is longer than the port or the buffer allows",
	[QD_WC_LOC_QP_OP_ERR] = "the request is malformed, or not one that this type of QP can do",
	[QD_WC_LOC_PROT_ERR] = "the adapter could not access the request's memory",
	[QD_WC_MW_BIND_ERR] = "a memory window could not be bound",
	[QD_WC_BAD_RESP_ERR] = "the peer's response was not the one expected",
	[QD_WC_REM_INV_REQ_ERR] = "the responder refused the request: its operation, length or path MTU",
	[QD_WC_REM_OP_ERR] = "the responder could not execute it, often because of a bad or short receive",
	[QD_WC_FATAL_ERR] = "the adapter reported a fatal error on the QP",
};
/* clang-format on */

static void add_responder_evidence(struct qd_finding *finding, const struct qd_qp *peer,
				   const struct qd_wqe *wqe)
{
	u32 access = qd_get_remote_access(wqe);

	if (qd_has(peer, access) && access & ~peer->access)
		qd_add_evidence(finding, "QP %u was not given %s in its qp_access_flags.",
				peer->lqpn, QD_NAME(access, access));
	else if (qd_needs_response(wqe) && qd_is(peer, max_dest_rd_atomic, 0))
		qd_add_evidence(finding,
				"QP %u has max_dest_rd_atomic 0, so it serves no READ or atomic.",
				peer->lqpn);
	else if (access == QD_ACCESS_REMOTE_ATOMIC && wqe->remote_addr % sizeof(u64))
		qd_add_evidence(finding,
				"An atomic's address must be a multiple of 8, and is 0x%llx.",
				(unsigned long long)wqe->remote_addr);
}

/* The QP of either end whose protection error is inside a valid MR, or nullptr. */
static const struct qd_qp_endpoint *find_failed_access(const struct qd_qp_endpoint *endpoint)
{
	const struct qd_qp_endpoint *failed =
		qd_is_paired(endpoint) && endpoint->status == QD_WC_REM_OP_ERR ? endpoint->peer :
										 endpoint;

	return failed->status == QD_WC_LOC_PROT_ERR && qd_find_verified_mr(failed) ? failed :
										     nullptr;
}

static void explain_failed_access(struct qd_finding *finding, const struct qd_qp_endpoint *failed)
{
	const char *host = qd_get_host_name(failed->device->host);

	qd_add_evidence(finding,
			"The buffer of QP %u is within MR %u on %s, whose lkey allows the access.",
			failed->qp->lqpn, qd_find_verified_mr(failed)->mrn, host);
	qd_set_advice(
		finding,
		"The DMA itself may have failed. On %s, check dmesg for IOMMU faults, and for GPU memory check PCIe ACS and the peer-memory driver.",
		host);
}

static void explain_work_error(const struct qd_diagnosis *diag, struct qd_finding *finding)
{
	const struct qd_qp_endpoint *endpoint = diag->endpoint;
	const struct qd_qp_endpoint *failed = find_failed_access(endpoint);
	const char *description = endpoint->status < ARRAY_SIZE(status_descriptions) ?
					  status_descriptions[endpoint->status] :
					  nullptr;
	struct qd_endpoint_id peer = qd_identify_peer(endpoint);
	struct qd_entry work;

	qd_decode_entry_ref(diag->endpoint->work, &work);
	qd_set_summary(finding, "QP %u of %s has failed with %s%s%s.", endpoint->qp->lqpn,
		       QD_OWNER(&diag->edge.waiting), QD_NAME(wc_status, endpoint->status),
		       description ? ": " : "", description ?: "");
	qd_add_error_evidence(finding, endpoint);
	if (endpoint->peer && !endpoint->responder_error)
		add_responder_evidence(finding, endpoint->peer->qp, &work.wqe);
	if (failed)
		explain_failed_access(finding, failed);
	else
		qd_set_advice(
			finding,
			"Fix that request: all work after it was only flushed. Check the status of every completion, since a failed QP completes nothing more.");
	if (endpoint->responder_error || endpoint->status == QD_WC_REM_INV_REQ_ERR ||
	    endpoint->status == QD_WC_REM_OP_ERR)
		qd_add_capture_advice(finding, &peer);
}

static bool match_work_error(struct qd_diagnosis *diag)
{
	const struct qd_qp_endpoint *failed = find_failed_access(diag->endpoint);

	if (failed && failed != diag->endpoint)
		qd_blame_peer(diag);
	return true;
}

const struct qd_rule qd_secondary_error_rule = {
	.cause = "work-error",
	.symptoms = QD_SYMPTOM_WC_ERROR,
	.flags = QD_RULE_FOLLOWS_DEPENDENCY,
	.match = match_secondary_error,
	.explain = explain_work_error,
};

const struct qd_rule qd_work_error_rule = {
	.cause = "work-error",
	.symptoms = QD_SYMPTOM_WC_ERROR,
	.match = match_work_error,
	.explain = explain_work_error,
};
