// SPDX-License-Identifier: GPL-2.0
#include "async_events.h"
#include "cm_events.h"
#include "device_events.h"
#include "events.h"
#include "live/kprobes.h"
#include "qp_events.h"

#define KPROBE_SOURCES \
	(QD_FROM_MODIFY | QD_FROM_DESTROY | QD_FROM_USER_ASYNC | QD_FROM_KERNEL_ASYNC)
#define ALL_SOURCES (KPROBE_SOURCES | QD_FROM_DEVICE | QD_FROM_CM)

/* qd_qp_events calls qd_probe_qp_handlers(), so it starts after qd_async_events. */
static const struct qd_event_source *const sources[] = {
	&qd_device_events,
	&qd_cm_events,
	&qd_async_events,
	&qd_qp_events,
};

static bool is_recording;

/* Fills history->missed and history->unrecorded. Returns the reason for the latter. */
static enum qd_unrecorded_reason collect_losses(struct qd_history *history)
{
	if (!is_recording) {
		history->unrecorded = ALL_SOURCES;
		return QD_HISTORY_OFF;
	}
	for (size_t i = 0; i < ARRAY_SIZE(sources); i++)
		sources[i]->report_losses(history);
	if (qd_probes_are_armed())
		return QD_PROBE_FAILED;
	history->unrecorded |= KPROBE_SOURCES;
	return QD_KPROBES_OFF;
}

void qd_get_history_summary(const struct qd_history_cursor *cursor, struct qd_history *history)
{
	enum qd_unrecorded_reason reason;

	*history = (struct qd_history){};
	qd_history_get_counts(cursor, history);
	qd_set(history, missed, 0);
	qd_set(history, unrecorded, 0);
	reason = collect_losses(history);
	if (history->unrecorded)
		qd_set(history, because, reason);
}

void __init qd_events_init(void)
{
	is_recording = qd_history_init();
	for (size_t i = 0; is_recording && i < ARRAY_SIZE(sources); i++)
		sources[i]->start();
}

void qd_events_exit(void)
{
	for (size_t i = ARRAY_SIZE(sources); is_recording && i--;)
		sources[i]->stop();
	qd_history_exit();
}
