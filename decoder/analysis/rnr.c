// SPDX-License-Identifier: GPL-2.0
#include "rnr.h"

#include "endpoint.h"
#include "psn.h"

static bool waits_for_rnr(const struct qd_qp *qp)
{
	return qp && (qp->waits_for & QD_WAIT_RNR || qp->rnr_timer_running);
}

/* The RNR flag is clear during a retry (about 2% of samples), so check both samples. */
bool qd_has_received_rnr(const struct qd_diagnosis *diag)
{
	if (diag->symptom != QD_SYMPTOM_SEND_STALLED)
		return diag->endpoint->status == QD_WC_RNR_RETRY_EXC_ERR;
	return waits_for_rnr(diag->endpoint->qp) || waits_for_rnr(diag->progress.previous);
}

/* On iWARP a send never waits: a message without a receive terminates the connection. */
static bool stalled_send_needs_receive(const struct qd_diagnosis *diag)
{
	struct qd_entry work;

	return diag->symptom == QD_SYMPTOM_SEND_STALLED && !qd_is_iwarp_endpoint(diag->endpoint) &&
	       qd_decode_entry_ref(diag->endpoint->work, &work) && qd_consumes_receive(&work.wqe);
}

/* An RNR NAK acknowledges all earlier packets, so a missing receive leaves the PSNs equal. */
static bool was_send_accepted(const struct qd_qp_endpoint *endpoint)
{
	enum qd_psn_relation relation = qd_compare_psns(endpoint);

	return relation == QD_PSN_IN_FLIGHT || relation == QD_PSN_AHEAD;
}

bool qd_may_have_receives(const struct qd_qp_endpoint *endpoint)
{
	const struct qd_queue *queue = qd_get_receive_queue(endpoint);

	return !qd_is_queue_empty(queue) && !(queue && queue->ring.unavailable == QD_NO_RING);
}

bool qd_peer_lacks_receive(const struct qd_diagnosis *diag)
{
	if (qd_has_received_rnr(diag))
		return true;
	return diag->progress.stalled_ns && qd_is_paired(diag->endpoint) &&
	       stalled_send_needs_receive(diag) &&
	       qd_is_queue_empty(qd_get_receive_queue(diag->endpoint->peer)) &&
	       !was_send_accepted(diag->endpoint);
}

bool qd_peer_may_lack_receive(const struct qd_diagnosis *diag)
{
	const struct qd_qp_endpoint *peer = diag->endpoint->peer;
	const struct qd_queue *queue = peer ? qd_get_receive_queue(peer) : nullptr;

	return !qd_reports_rnr_wait(diag->endpoint) && stalled_send_needs_receive(diag) &&
	       !(qd_is_queue_readable(queue) && queue->ring.window == QD_ACCURACY_EXACT);
}
