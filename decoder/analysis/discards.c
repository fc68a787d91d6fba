// SPDX-License-Identifier: GPL-2.0
#include "discards.h"

#include "model/events.h"

static int compare_events(const void *left, const void *right)
{
	const struct qd_event *a = *(void *const *)left, *b = *(void *const *)right;

	return qd_compare_numbers(a->pid, b->pid) ?: qd_compare_numbers(a->seq, b->seq);
}

/* A summary of the events of one process. */
struct process_history {
	const struct qd_event *discard; /* the last discard */
	const struct qd_event *last;
	bool initialized_qp; /* moved a QP to INIT after a discard */
	bool is_recurring; /* discarded again after that */
};

static void apply_event(struct process_history *history, const struct qd_event *event)
{
	history->last = event;
	if (qd_event_lost_completion(event)) {
		history->is_recurring |= history->initialized_qp;
		history->discard = event;
	} else if (history->discard && qd_is(event, to, QD_QPS_INIT)) {
		history->initialized_qp = true;
	}
}

/* Clears @history for the next process. */
static void finish_process(struct process_history *history, const struct qd_sample *sample,
			   qd_discards *discards)
{
	if (history->discard && !history->is_recurring &&
	    history->last->uptime_ns + QD_MIN_STALL_NS < sample->header.uptime_ns)
		qd_append(discards, history->discard);
	*history = (struct process_history){ 0 };
}

void qd_find_discards(const struct qd_device_history *device, qd_discards *discards)
{
	const struct qd_sample *sample = device->dev->sample;
	struct process_history history = { 0 };
	struct qd_event *event;
	qd_record_list events = { 0 };

	qd_for_each(event, &sample->tables[QD_REC_EVENT])
		if (event->pid && qd_is_event_on_device(event, device->dev))
			qd_append(&events, event);
	qd_sort(&events, compare_events);
	qd_for_each(event, &events) {
		if (history.last && history.last->pid != event->pid)
			finish_process(&history, sample, discards);
		apply_event(&history, event);
	}
	finish_process(&history, sample, discards);
	free(events.items);
}
