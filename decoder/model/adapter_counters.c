// SPDX-License-Identifier: GPL-2.0
#include "adapter_counters.h"

/*
 * A ring with no completion since its reset has not wrapped. That limit also excludes a busy QP
 * whose 16-bit counter wrapped between the sample and the query.
 */
static void check_ring(const struct qd_qp *qp, enum qd_ring_kind kind, u32 executed_count)
{
	struct qd_queue *queue = (struct qd_queue *)qd_find_queue(qp, kind);

	if (!queue || queue->ring.producer > queue->ring.slots ||
	    queue->ring.consumer > queue->ring.producer || queue->ring.consumer <= executed_count)
		return;
	qd_set(&queue->ring, window, QD_ACCURACY_UNKNOWN);
	qd_unset(&queue->ring, consumer);
	qd_unset(&queue->ring, outstanding);
}

void qd_check_adapter_counters(const struct qd_qp *qp)
{
	if (qp->state < QD_QPS_INIT || qp->state > QD_QPS_RTS)
		return;
	if (qd_has(qp, hw_sq_counter))
		check_ring(qp, QD_RING_SQ, qp->hw_sq_counter);
	if (qd_has(qp, hw_rq_counter))
		check_ring(qp, QD_RING_RQ, qp->hw_rq_counter);
}
