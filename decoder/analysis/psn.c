// SPDX-License-Identifier: GPL-2.0
#include "psn.h"

#include "endpoint.h"
#include "model/events.h"

constexpr u32 PSN_BITS = 24;

/* The rate that a QP is assumed to reach even on a congested link: 1 MB/s. */
constexpr u64 MAX_NS_PER_BYTE = 1000;

void qd_find_reset_qps(const struct qd_device_history *device)
{
	const struct qd_event *event;

	qd_for_each(event, &device->dev->sample->tables[QD_REC_EVENT]) {
		struct qd_qp_endpoint *endpoint;

		if (!qd_is_event_on_device(event, device->dev) || !qd_has(event, lqpn) ||
		    event->error)
			continue;
		endpoint = qd_find_endpoint(device, event->lqpn);
		if (endpoint && event->kind == QD_KIND_DESTROY)
			endpoint->was_reset = false;
		else if (endpoint && qd_is(event, to, QD_QPS_RESET) && event->from >= QD_QPS_RTR)
			endpoint->was_reset = true;
	}
}

static s32 get_psn_distance(u32 from, u32 to)
{
	return (s32)((to - from) << (32 - PSN_BITS)) >> (32 - PSN_BITS);
}

/* An upper bound on how far the peer's rq_psn can be ahead of unacked_psn. */
static s64 count_outstanding_packets(const struct qd_qp *qp)
{
	const struct qd_queue *sq = qd_find_queue(qp, QD_RING_SQ);
	s64 packets = max_t(s32, get_psn_distance(qp->unacked_psn, qp->sq_psn), 0);
	struct qd_entry entry;

	qd_for_each_entry(&entry, sq, qd_get_live_entries(sq))
		packets += entry.wqe.length / (qp->path_mtu ?: QD_MTU_MIN) + 1;
	return packets;
}

enum qd_psn_relation qd_compare_psns(const struct qd_qp_endpoint *endpoint)
{
	const struct qd_qp *qp = endpoint->qp;
	s32 distance;

	if (!qd_is_paired(endpoint) || !qd_has(qp, unacked_psn) ||
	    !qd_has_current_rq_psn(endpoint->peer))
		return QD_PSN_UNKNOWN;
	distance = get_psn_distance(qp->unacked_psn, endpoint->peer->qp->rq_psn);
	if (distance <= 0)
		return distance ? QD_PSN_BEHIND : QD_PSN_EQUAL;
	if (distance <= count_outstanding_packets(qp))
		return QD_PSN_IN_FLIGHT;
	return qd_is_queue_readable(qd_find_queue(qp, QD_RING_SQ)) ? QD_PSN_AHEAD : QD_PSN_UNKNOWN;
}

bool qd_is_unacked_psn_stable(const struct qd_diagnosis *diag)
{
	const struct qd_qp *qp = diag->endpoint->qp, *previous = diag->progress.previous;

	return previous && qd_has(qp, unacked_psn) && qd_is(previous, unacked_psn, qp->unacked_psn);
}

/* An RNR NAK acknowledges all earlier packets, so a missing receive leaves the PSNs equal. */
bool qd_was_send_delivered(const struct qd_diagnosis *diag)
{
	return diag->symptom == QD_SYMPTOM_SEND_STALLED &&
	       qd_compare_psns(diag->endpoint) == QD_PSN_IN_FLIGHT;
}

/* The stalled send completes only after the unsignaled ones before it, so they count too. */
bool qd_may_be_transferring(const struct qd_diagnosis *diag)
{
	const struct qd_queue *sq = diag->endpoint->work.queue;
	struct qd_entry_ref ref;
	struct qd_entry entry;
	u64 byte_count = 0;

	if (diag->symptom != QD_SYMPTOM_SEND_STALLED || qd_is_unacked_psn_stable(diag))
		return false;
	qd_for_each_entry_ref(&ref, &entry, sq, qd_get_live_entries(sq)) {
		byte_count += entry.wqe.length;
		if (ref.data == diag->endpoint->work.data)
			break;
	}
	return byte_count > diag->progress.stalled_ns / MAX_NS_PER_BYTE;
}
