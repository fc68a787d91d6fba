/* SPDX-License-Identifier: GPL-2.0 */
/* Reports events through tracepoints. */
#ifndef QD_EVENTS_TRACE_H
#define QD_EVENTS_TRACE_H

#include "event_entry.h"

/* Fires the tracepoint for entry->event.kind. */
void qd_trace_event(const struct qd_event_entry *entry);

#endif
