/* SPDX-License-Identifier: GPL-2.0 */
/* Formats an event for `show events` and for a finding's timeline. */
#ifndef QD_RENDER_TEXT_EVENT_FORMAT_H
#define QD_RENDER_TEXT_EVENT_FORMAT_H

#include "model/events.h"
#include "shared/format/buffer.h"

/* Puts @uptime_ns as UTC. The date is omitted if it equals the date of @sample. */
void qd_put_timestamp(struct qd_buf *buf, const struct qd_sample *sample, u64 uptime_ns);

/* Example: "QP 17". */
void qd_put_event_object(struct qd_buf *buf, const struct qd_event *event);

/* Example: "INIT -> RTR, to QP 18". */
void qd_put_event_description(struct qd_buf *buf, const struct qd_event *event);

#endif
