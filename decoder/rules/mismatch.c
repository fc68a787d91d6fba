// SPDX-License-Identifier: GPL-2.0
/* Rules for QP attributes that differ between the two ends. */
#include "rules.h"

#include "analysis/endpoint.h"
#include "analysis/evidence.h"
#include "analysis/format.h"
#include "analysis/psn.h"
#include "analysis/rnr.h"

static bool initial_psns_differ(const struct qd_qp *qp, const struct qd_qp *peer)
{
	return qd_has(qp, initial_sq_psn) && qd_is(peer, initial_rq_psn, peer->rq_psn) &&
	       qp->initial_sq_psn != peer->initial_rq_psn;
}

/* An adapter reports its PSNs up to this long after the time of their sample. */
constexpr s64 QUERY_DELAY_NS = 1500 * QD_NSEC_PER_MSEC;

/*
 * PSNs that are read at different times differ if packets passed in between. If the peer is @ahead,
 * its first sample must precede the sender's last. Otherwise its last must follow the sender's
 * first.
 */
static bool were_read_in_order(const struct qd_diagnosis *diag, u64 peer_stalled_ns, bool ahead)
{
	const struct qd_qp_endpoint *peer = diag->endpoint->peer;
	s64 skew_ns = qd_get_capture_skew(diag->device, peer->device);

	if (!peer_stalled_ns ||
	    (!diag->progress.stalled_ns && diag->symptom != QD_SYMPTOM_RETRY_EXCEEDED))
		return false;
	if (diag->symptom == QD_SYMPTOM_IDLE && peer->qp->state_source == QD_SOURCE_ADAPTER &&
	    peer->device->host != diag->device->host)
		skew_ns += min_t(s64, QUERY_DELAY_NS, peer_stalled_ns);
	return ahead ? skew_ns <= (s64)peer_stalled_ns : skew_ns >= -(s64)diag->progress.stalled_ns;
}

/* Whether neither PSN moved between two readings. A QP that has failed sends nothing more. */
static bool are_psns_stable(const struct qd_diagnosis *diag, const struct qd_qp *previous_peer)
{
	return previous_peer && qd_is(previous_peer, rq_psn, diag->endpoint->peer->qp->rq_psn) &&
	       (diag->symptom == QD_SYMPTOM_RETRY_EXCEEDED || qd_is_unacked_psn_stable(diag));
}

/*
 * The hosts' clocks may be wrong. A reset of only the sender explains different PSNs in any order. For a
 * QP that waits, captures that seem too far apart are used too, and the finding names their skew.
 */
static bool may_ignore_clocks(const struct qd_diagnosis *diag)
{
	return (diag->endpoint->was_reset && !diag->endpoint->peer->was_reset) ||
	       (diag->symptom != QD_SYMPTOM_IDLE && !qd_is_peer_capture_recent(diag->endpoint));
}

static bool match_psn_mismatch(struct qd_diagnosis *diag)
{
	const struct qd_qp_endpoint *endpoint = diag->endpoint, *peer = endpoint->peer;
	enum qd_psn_relation relation = qd_compare_psns(endpoint);
	struct qd_progress peer_progress;
	bool stable;

	if ((relation != QD_PSN_AHEAD && relation != QD_PSN_BEHIND) || !qd_can_receive(peer) ||
	    qd_has_received_rnr(diag))
		return false;
	peer_progress = qd_compute_progress(peer->device, peer->qp, qd_is_traffic_unchanged);
	stable = are_psns_stable(diag, peer_progress.previous);
	/* A peer that is ahead acknowledges new messages as duplicates, and never delivers them. */
	if (diag->symptom == QD_SYMPTOM_IDLE) {
		if (qd_get_qp_state(endpoint) != QD_QPS_RTS || qd_was_never_acked(endpoint) ||
		    relation == QD_PSN_BEHIND)
			return false;
		diag->edge.waiting = qd_identify_peer(endpoint);
	}
	diag->edge.proven = true;
	if (initial_psns_differ(endpoint->qp, peer->qp))
		return true;
	diag->edge.proven = stable && peer->device->host == diag->device->host;
	if (!stable && (diag->symptom == QD_SYMPTOM_IDLE || qd_may_be_transferring(diag)))
		return false;
	return (stable && may_ignore_clocks(diag)) ||
	       were_read_in_order(diag, peer_progress.stalled_ns, relation == QD_PSN_AHEAD);
}

static void explain_psn_mismatch(const struct qd_diagnosis *diag, struct qd_finding *finding)
{
	const struct qd_qp *qp = diag->endpoint->qp, *peer = diag->endpoint->peer->qp;
	struct qd_endpoint_id peer_id = qd_identify_peer(diag->endpoint);

	qd_set_summary(finding,
		       "%s and %s disagree on the packet sequence number, so messages are %s.",
		       QD_OWNER(&diag->edge.at_fault), QD_OWNER(&peer_id),
		       diag->symptom == QD_SYMPTOM_IDLE ?
			       "acknowledged as duplicates and never delivered" :
			       "refused");
	qd_add_evidence(finding, "QP %u is at PSN %u, and its peer QP %u expects %u.", qp->lqpn,
			qp->unacked_psn, peer->lqpn, peer->rq_psn);
	if (qd_has(qp, initial_sq_psn) && qd_has(peer, initial_rq_psn))
		qd_add_evidence(finding, "They were given sq_psn %u and rq_psn %u%s.",
				qp->initial_sq_psn, peer->initial_rq_psn,
				qp->initial_sq_psn == peer->initial_rq_psn ?
					", so one of them has been reset since" :
					"");
	if (diag->endpoint->was_reset && !diag->endpoint->peer->was_reset)
		qd_add_evidence(finding, "The history has a reset of QP %u, and none of its peer.",
				qp->lqpn);
	if (diag->symptom != QD_SYMPTOM_IDLE)
		qd_add_wait_evidence(finding, diag);
	qd_set_advice(
		finding,
		"Either end may be wrong: each one's sq_psn must be the other's rq_psn. When one end is reset, both must be, and exchange their PSNs again.");
}

const struct qd_rule qd_psn_mismatch_rule = {
	.cause = "psn-mismatch",
	.symptoms = QD_SYMPTOMS_NO_ACK | QD_SYMPTOM_IDLE,
	.flags = QD_RULE_USES_PEER_DUMP,
	.match = match_psn_mismatch,
	.explain = explain_psn_mismatch,
};

static u32 get_link_mtu(const struct qd_qp_endpoint *endpoint)
{
	return endpoint ? qd_get_port_mtu(endpoint) ?: UINT32_MAX : UINT32_MAX;
}

static u32 get_peer_mtu(const struct qd_qp_endpoint *endpoint)
{
	return qd_is_paired(endpoint) ? endpoint->peer->qp->path_mtu : 0;
}

/* The end whose port MTU is below the packet size of @endpoint. Loopback has no such limit. */
static struct qd_qp_endpoint *find_limiting_endpoint(struct qd_qp_endpoint *endpoint, u32 length)
{
	u32 packet = min_t(u32, endpoint->qp->path_mtu, length);

	if (endpoint->peer_device == endpoint->device)
		return nullptr;
	if (packet > get_link_mtu(endpoint))
		return endpoint;
	return packet > get_link_mtu(endpoint->peer) ? endpoint->peer : nullptr;
}

static u32 get_length(const struct qd_entry *work)
{
	return qd_has(&work->wqe, length) ? work->wqe.length : UINT32_MAX;
}

/* A mismatch affects only messages that are longer than the smaller MTU. */
static bool match_mtu_mismatch(struct qd_diagnosis *diag)
{
	u32 local_mtu = diag->endpoint->qp->path_mtu, peer_mtu = get_peer_mtu(diag->endpoint);
	struct qd_entry work;

	if (!local_mtu || !diag->edge.proven)
		return false;
	qd_decode_entry_ref(diag->endpoint->work, &work);
	diag->edge.proven = diag->endpoint->responder_error ||
			    (qd_has(&work.wqe, length) && !qd_may_be_transferring(diag));
	if (peer_mtu && peer_mtu != local_mtu &&
	    get_length(&work) > min_t(u32, local_mtu, peer_mtu))
		return true;
	return !diag->endpoint->responder_error &&
	       find_limiting_endpoint(diag->endpoint, get_length(&work));
}

static void explain_mtu_mismatch(const struct qd_diagnosis *diag, struct qd_finding *finding)
{
	const struct qd_qp_endpoint *limiting;
	struct qd_endpoint_id peer = qd_identify_peer(diag->endpoint);
	u32 local_mtu = diag->endpoint->qp->path_mtu;
	struct qd_entry work;

	qd_decode_entry_ref(diag->endpoint->work, &work);
	limiting = find_limiting_endpoint(diag->endpoint, get_length(&work));
	if (limiting)
		qd_set_summary(
			finding,
			"%s uses a path MTU of %u, but the link of %s on %s carries only %u.",
			QD_OWNER(&diag->edge.waiting), local_mtu,
			qd_get_dev_name(limiting->device->dev),
			qd_get_host_name(limiting->device->host), get_link_mtu(limiting));
	else
		qd_set_summary(finding, "%s uses a path MTU of %u, but its peer %s uses %u.",
			       QD_OWNER(&diag->edge.waiting), local_mtu, QD_OWNER(&peer),
			       get_peer_mtu(diag->endpoint));
	qd_add_wait_evidence(finding, diag);
	qd_add_evidence(finding, "Short messages get through, and longer ones do not.");
	qd_set_advice(
		finding,
		"Give both QPs the same path_mtu, no larger than the active_mtu of either port, which ibv_query_port() reports.");
}

const struct qd_rule qd_mtu_mismatch_rule = {
	.cause = "mtu-mismatch",
	.symptoms = QD_SYMPTOMS_NO_ACK | QD_SYMPTOM_WC_ERROR,
	.flags = QD_RULE_USES_PEER_DUMP,
	.match = match_mtu_mismatch,
	.explain = explain_mtu_mismatch,
};
