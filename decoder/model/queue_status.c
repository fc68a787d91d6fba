// SPDX-License-Identifier: GPL-2.0
#include "queue_status.h"

const struct qd_queue *qd_get_primary_queue(const void *object)
{
	switch (qd_get_record_type(object)) {
	case QD_REC_QP:
		return qd_find_queue(object, QD_RING_SQ);
	case QD_REC_CQ:
		return qd_find_queue(object, QD_RING_CQ);
	default:
		return qd_find_queue(object, QD_RING_SRQ);
	}
}

enum qd_unavailable_reason qd_get_queue_unavailable_reason(const void *object,
							   const struct qd_queue *queue)
{
	const struct qd_object *common = object;

	if (queue)
		return queue->ring.unavailable;
	return common->in_destroy ? QD_IN_DESTROY : common->unavailable;
}

bool qd_find_first_error_cqe(const struct qd_queue *queue, struct qd_entry *entry)
{
	if (!queue || queue->ring.kind != QD_RING_CQ)
		return false;
	qd_for_each_entry(entry, queue, qd_get_live_entries(queue))
		if (entry->cqe.status != QD_WC_SUCCESS)
			return true;
	return false;
}

static bool has_failed(const union qd_record *record, const struct qd_queue *queue)
{
	struct qd_entry entry;

	switch (qd_get_record_type(record)) {
	case QD_REC_QP:
		return record->qp.state == QD_QPS_ERR || record->qp.state == QD_QPS_SQE;
	case QD_REC_SRQ:
		return record->srq.failed;
	default:
		return qd_find_first_error_cqe(queue, &entry);
	}
}

enum qd_queue_status qd_get_queue_status(const void *object)
{
	const struct qd_queue *queue = qd_get_primary_queue(object);
	enum qd_record_type type = qd_get_record_type(object);
	const union qd_record *record = object;

	if (record->object.in_destroy)
		return QD_QUEUE_DESTROYING;
	if (has_failed(record, queue))
		return QD_QUEUE_FAILED;
	if (type > QD_REC_SRQ || qd_get_queue_unavailable_reason(object, queue) == QD_NO_RING)
		return QD_QUEUE_IDLE;
	if (!qd_is_occupancy_known(queue))
		return QD_QUEUE_UNAVAILABLE;
	if (type == QD_REC_SRQ || !queue->ring.outstanding)
		return QD_QUEUE_IDLE;
	return type == QD_REC_QP && record->qp.waits_for ? QD_QUEUE_WAITING : QD_QUEUE_PENDING;
}
