/* SPDX-License-Identifier: GPL-2.0 */
/* Events as JSON, for `show` and for a finding's timeline. */
#ifndef QD_RENDER_JSON_EVENTS_H
#define QD_RENDER_JSON_EVENTS_H

#include "model/events.h"
#include "render/context.h"

/* Writes the event's object and description as one string: "QP 17: INIT -> RTR". */
void qd_json_write_event_text(struct qd_json_writer *json, const char *key,
			      const struct qd_event *event);

/* Writes the members of @event into the JSON object that the caller has begun. */
void qd_json_write_event(struct qd_json_writer *json, const struct qd_sample *sample,
			 const struct qd_event *event);

/* Writes the members "events" and "history" of a host object. */
void qd_json_write_events_view(struct qd_json_writer *json, const struct qd_show_context *show,
			       const struct qd_sample *sample);

#endif
