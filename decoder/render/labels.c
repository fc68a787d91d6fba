// SPDX-License-Identifier: GPL-2.0
#include "labels.h"

/* clang-format off */
#define LOG_FIELD_LABEL(NAME, key, is_hex) { #key, is_hex },
/* clang-format on */

const struct qd_log_field_label qd_log_field_labels[] = { QD_LOG_FIELDS(LOG_FIELD_LABEL) };

const char *const qd_uncounted_memory_labels[] = {
	"the adapter's own contexts, and the host memory that its firmware takes",
	"the verbs library's heap, doorbell pages and page tables",
	"on-demand and GPU memory, and DEVX objects",
	"kernel users' own buffers, of which MAPPED is the part that is registered now",
	nullptr,
};

const char *qd_get_scheduling_label(const struct qd_thread_cost *cost)
{
	static const char *const labels[] = {
		[QD_SCHED_SLEEPING] = "sleeps",
		[QD_SCHED_INTERMITTENT] = "wakes",
		[QD_SCHED_SPINNING] = "spins",
	};
	enum qd_task_state state = cost->usage->task_state;

	if (cost->pattern == QD_SCHED_SLEEPING && state != QD_TASK_SLEEPING)
		return qd_get_value_name(&qd_value_type_task_state, state) ?: "unknown";
	return labels[cost->pattern];
}
