// SPDX-License-Identifier: GPL-2.0
#include "shared/format/print.h"
#include "trace.h"

/* Formats a field in the kernel, because tracing tools differ in how they print addresses. */
static void __maybe_unused format_field(char *text, size_t size, const struct qd_event *event,
					unsigned int index)
{
	struct qd_buf buf = qd_buf_wrap(memset(text, 0, size), size - 1);

	if (qd_is_field_present(event, index))
		qd_put_value(&buf, &qd_event_schema.fields[index], event);
	else
		qd_puts(&buf, "unknown");
}

#define CREATE_TRACE_POINTS
#include "tracepoints.h"

void qd_trace_event(const struct qd_event_entry *entry)
{
	switch (entry->event.kind) {
	case QD_KIND_MODIFY:
		trace_qp_modify(entry);
		break;
	case QD_KIND_DESTROY:
		trace_qp_destroy(entry);
		break;
	case QD_KIND_ASYNC:
		trace_async_event(entry);
		break;
	case QD_KIND_CM:
		trace_cm_event(entry);
		break;
	case QD_KIND_REMOVAL:
		trace_device_removal(entry);
		break;
	}
}
