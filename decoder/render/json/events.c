// SPDX-License-Identifier: GPL-2.0
#include "events.h"

#include "render/text/event_format.h"
#include "render/text/format.h"

void qd_json_write_event_text(struct qd_json_writer *json, const char *key,
			      const struct qd_event *event)
{
	QD_LINE(line);

	qd_put_event_object(&line, event);
	qd_puts(&line, ": ");
	qd_put_event_description(&line, event);
	qd_json_write_line(json, key, &line);
}

void qd_json_write_event(struct qd_json_writer *json, const struct qd_sample *sample,
			 const struct qd_event *event)
{
	u64 time_ns = qd_convert_uptime_to_realtime(sample, event->uptime_ns);

	qd_json_write_fields(json, &qd_event_schema, event);
	qd_json_write_optional(json, "time_ns", time_ns, time_ns);
	qd_json_write_event_text(json, "text", event);
}

void qd_json_write_events_view(struct qd_json_writer *json, const struct qd_show_context *show,
			       const struct qd_sample *sample)
{
	const struct qd_event *event;

	qd_json_begin_array(json, "events");
	qd_for_each(event, &sample->tables[QD_REC_EVENT]) {
		if (!qd_event_matches(show->filter, sample, event))
			continue;
		qd_json_begin_object(json, nullptr);
		qd_json_write_event(json, sample, event);
		qd_json_end_object(json);
	}
	qd_json_end_array(json);
	if (qd_get_event_history(sample))
		qd_json_write_record(json, "history", &qd_history_schema,
				     qd_get_event_history(sample));
	else
		qd_json_write_null(json, "history");
}
