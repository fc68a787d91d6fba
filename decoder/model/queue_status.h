/* SPDX-License-Identifier: GPL-2.0 */
/* The status of a queue in one sample. The rules decide whether it is stuck. */
#ifndef QD_MODEL_QUEUE_STATUS_H
#define QD_MODEL_QUEUE_STATUS_H

#include "model.h"

/* In increasing order of severity. */
enum qd_queue_status {
	QD_QUEUE_IDLE,
	QD_QUEUE_UNAVAILABLE, /* its ring is not in the dump */
	QD_QUEUE_PENDING, /* it has outstanding sends or unpolled completions */
	QD_QUEUE_WAITING, /* pending, and the driver gives a wait reason */
	QD_QUEUE_FAILED, /* in an error state, or with an unpolled error CQE */
	QD_QUEUE_DESTROYING,
};

static inline bool qd_is_occupancy_known(const struct qd_queue *queue)
{
	return queue && qd_has(&queue->ring, outstanding) &&
	       queue->ring.window != QD_ACCURACY_UNKNOWN;
}

/* Returns the send queue of a QP, or the ring of a CQ or SRQ; nullptr if there is none. */
const struct qd_queue *qd_get_primary_queue(const void *object);

/* Returns why @queue of @object is missing or incomplete, or QD_AVAILABLE if no reason is given. */
enum qd_unavailable_reason qd_get_queue_unavailable_reason(const void *object,
							   const struct qd_queue *queue);

/* Stores the oldest unpolled error completion in @entry. Returns false if there is none. */
bool qd_find_first_error_cqe(const struct qd_queue *queue, struct qd_entry *entry);

enum qd_queue_status qd_get_queue_status(const void *object);

#endif
