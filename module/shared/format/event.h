/* SPDX-License-Identifier: GPL-2.0 */
/* Predicates on events that the module and the decoder share. */
#ifndef QD_SHARED_FORMAT_EVENT_H
#define QD_SHARED_FORMAT_EVENT_H

#include "record.h"

/*
 * Returns true if a reset or destroy discarded a signaled send. One in ERR or at process exit is a
 * normal teardown, and does not count.
 */
static inline bool qd_event_lost_completion(const struct qd_event *event)
{
	return event->signaled && event->window == QD_ACCURACY_EXACT && !event->exiting &&
	       event->from != QD_QPS_ERR;
}

#endif
