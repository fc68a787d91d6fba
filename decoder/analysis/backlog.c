// SPDX-License-Identifier: GPL-2.0
#include "backlog.h"

#include "endpoint.h"

struct qd_backlog qd_compute_backlog(const struct qd_device_history *device, const struct qd_cq *cq)
{
	const struct qd_queue *queue = qd_find_queue(cq, QD_RING_CQ);
	struct qd_backlog backlog = { 0 };
	struct qd_entry entry;
	struct qd_entry_ref ref;

	if (!qd_is_queue_readable(queue) || queue->ring.window != QD_ACCURACY_EXACT)
		return backlog;
	qd_for_each_entry_ref(&ref, &entry, queue, qd_get_live_entries(queue)) {
		const struct qd_cqe *cqe = &entry.cqe;
		struct qd_qp_endpoint *endpoint =
			qd_has(cqe, lqpn) ? qd_find_endpoint(device, cqe->lqpn) : nullptr;

		if (cqe->status == QD_WC_WR_FLUSH_ERR || cqe->page_fault ||
		    (qd_has(cqe, lqpn) && !endpoint))
			continue;
		if (!backlog.count++) {
			backlog.oldest = ref;
			backlog.endpoint = endpoint;
		}
		backlog.error_count += cqe->status != QD_WC_SUCCESS;
		backlog.receive_count += qd_has(cqe, queue) && cqe->queue != QD_RING_SQ;
		backlog.endpoint_count += endpoint == backlog.endpoint;
	}
	return backlog;
}

struct qd_qp_endpoint *qd_find_exhausted_receiver(const struct qd_device_history *device,
						  const struct qd_cq *cq)
{
	const struct qd_queue *queue = qd_find_queue(cq, QD_RING_CQ);
	struct qd_entry entry;

	qd_for_each_entry(&entry, queue, qd_get_live_entries(queue)) {
		const struct qd_cqe *cqe = &entry.cqe;
		struct qd_qp_endpoint *endpoint;

		if (!qd_has(cqe, lqpn) || !qd_has(cqe, queue) || cqe->queue == QD_RING_SQ)
			continue;
		endpoint = qd_find_endpoint(device, cqe->lqpn);
		if (endpoint && qd_can_receive(endpoint) &&
		    qd_is_queue_empty(qd_get_receive_queue(endpoint)))
			return endpoint;
	}
	return nullptr;
}
