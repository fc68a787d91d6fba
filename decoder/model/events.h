/* SPDX-License-Identifier: GPL-2.0 */
/* A sample's event history. The events are in sample->tables[QD_REC_EVENT], oldest first. */
#ifndef QD_MODEL_EVENTS_H
#define QD_MODEL_EVENTS_H

#include "filter.h"
#include "shared/format/event.h"

/* Returns the record that says which events are missing, or nullptr if the dump has none. */
const struct qd_history *qd_get_event_history(const struct qd_sample *sample);

/* Device and port events match any pid and QP filter, since they affect all of them. */
bool qd_event_matches(const struct qd_filter *filter, const struct qd_sample *sample,
		      const struct qd_event *event);

static inline bool qd_is_device_event(const struct qd_event *event)
{
	return event->kind != QD_KIND_CM && !qd_has(event, lqpn) && !qd_has(event, cqn) &&
	       !qd_has(event, srqn);
}

/* Compares ifindex, because a device can be renamed, and another device can then take its name. */
bool qd_is_event_on_device(const struct qd_event *event, const struct qd_dev *dev);

/* Whether @event is on a CQ or the SRQ of @qp, which may be nullptr. */
bool qd_is_event_on_qp_queues(const struct qd_event *event, const struct qd_qp *qp);

/* Returns ns since the epoch, by the host's clock when @sample was taken, or 0 if unknown. */
u64 qd_convert_uptime_to_realtime(const struct qd_sample *sample, u64 uptime_ns);

#endif
