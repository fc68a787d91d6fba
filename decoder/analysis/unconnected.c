// SPDX-License-Identifier: GPL-2.0
#include "unconnected.h"

#include "endpoint.h"

constexpr u32 MIN_REPEAT_COUNT = 4;

typedef QD_VECTOR(u32) pid_list;

static int compare_pids(const void *left, const void *right)
{
	return qd_compare_numbers(*(const u32 *)left, *(const u32 *)right);
}

static bool was_in_init(const struct qd_dev *, const void *, const struct qd_dev *,
			const void *previous)
{
	const struct qd_qp *qp = previous;

	return qd_is(qp, state, QD_QPS_INIT);
}

static bool stays_in_init(const struct qd_qp_endpoint *endpoint)
{
	return endpoint->qp->pid && qd_is_pairable(endpoint->qp) &&
	       qd_get_qp_state(endpoint) == QD_QPS_INIT &&
	       qd_compute_progress(endpoint->device, endpoint->qp, was_in_init).stalled_ns;
}

/* A dump has no payload, so datagrams are compared by destination and length. */
static bool is_same_datagram(const struct qd_wqe *a, const struct qd_wqe *b)
{
	return a->rqpn == b->rqpn && a->length == b->length &&
	       !memcmp(&a->dgid, &b->dgid, sizeof(a->dgid));
}

static bool repeats_last_datagram(const struct qd_qp *qp)
{
	const struct qd_queue *sq = qd_find_queue(qp, QD_RING_SQ);
	struct qd_entry last, entry;
	u32 repeat_count = 0;

	if (!sq || !qd_decode_entry_ref(
			   qd_find_newest_entry(sq, sq->live_count ? qd_get_live_entries(sq) :
								     qd_get_history_entries(sq)),
			   &last))
		return false;
	qd_for_each_entry(&entry, sq, qd_get_all_entries(sq))
		repeat_count += is_same_datagram(&entry.wqe, &last.wqe);
	return repeat_count >= MIN_REPEAT_COUNT;
}

void qd_find_retransmitters(struct qd_analysis *analysis, const struct qd_device_history *device)
{
	struct qd_qp_endpoint *endpoint;
	pid_list pids = { 0 };

	qd_for_each_endpoint(endpoint, device)
		if (stays_in_init(endpoint))
			qd_append(&pids, endpoint->qp->pid);
	if (!pids.count)
		return;
	qd_sort(&pids, compare_pids);
	qd_for_each_endpoint(endpoint, device) {
		const struct qd_qp *qp = endpoint->qp;

		if (!qd_is(qp, type, QD_QPT_UD) || !qd_can_receive(endpoint) ||
		    !bsearch(&qp->pid, pids.items, pids.count, sizeof(qp->pid), compare_pids) ||
		    !repeats_last_datagram(qp))
			continue;
		endpoint->report_status = QD_QP_PAUSED;
		qd_append(&analysis->retransmitters, endpoint);
	}
	free(pids.items);
}
