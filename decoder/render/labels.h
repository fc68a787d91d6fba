/* SPDX-License-Identifier: GPL-2.0 */
/* Strings that the text and JSON renderers share. */
#ifndef QD_RENDER_LABELS_H
#define QD_RENDER_LABELS_H

#include "model/cpu.h"
#include "model/log.h"

struct qd_log_field_label {
	const char *key;
	bool is_hex; /* in text; JSON always has a number */
};

extern const struct qd_log_field_label qd_log_field_labels[QD_LOG_FIELD_COUNT];

/* The kinds of memory that the memory report excludes. Terminated by nullptr. */
extern const char *const qd_uncounted_memory_labels[];

/* Returns "sleeps", "wakes" or "spins", or the task state of a thread that cannot run. */
const char *qd_get_scheduling_label(const struct qd_thread_cost *cost);

#endif
