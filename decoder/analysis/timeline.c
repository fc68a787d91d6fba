// SPDX-License-Identifier: GPL-2.0
#include "timeline.h"

#include "model/events.h"

constexpr u32 MAX_EVENTS_PER_ENDPOINT = 32;

static bool is_relevant_event(const struct qd_endpoint_id *id, const struct qd_qp *qp,
			      const struct qd_event *event)
{
	if (id->dev && !qd_is_event_on_device(event, id->dev))
		return false;
	if (qd_is_device_event(event))
		return event->notable && (!id->port || !event->port || event->port == id->port);
	if (id->lqpn.has_value)
		return qd_is(event, lqpn, id->lqpn.value) || qd_is_event_on_qp_queues(event, qp);
	return id->pid && event->pid == id->pid;
}

/* In a dump whose events have no ifindex, only this separates two devices with the same name. */
static bool is_removal_of_earlier_device(const struct qd_endpoint_id *id,
					 const struct qd_event *event)
{
	return id->dev && !id->dev->info.unregistering && event->kind == QD_KIND_REMOVAL &&
	       !qd_has(event, ifindex);
}

/* Scans from the newest event back to the destroy of an earlier QP with the same number. */
static void add_endpoint_events(struct qd_finding *finding, const struct qd_endpoint_id *id)
{
	const struct qd_sample *sample = id->dev ? id->dev->sample : id->host->newest;
	const struct qd_qp *qp = id->dev && id->lqpn.has_value ?
					 qd_find_object(id->dev, QD_REC_QP, id->lqpn.value) :
					 nullptr;
	const struct qd_history *history = qd_get_event_history(sample);
	const qd_record_list *events = &sample->tables[QD_REC_EVENT];
	bool qp_exists = qp && !qp->in_destroy;
	size_t remaining = MAX_EVENTS_PER_ENDPOINT;

	finding->timeline_complete &= history && !history->lost && !history->missed &&
				      !history->unrecorded;
	for (size_t i = events->count; remaining && i--;) {
		const struct qd_event *event = events->items[i];
		bool is_destroy = id->lqpn.has_value && event->kind == QD_KIND_DESTROY &&
				  !event->error;

		if (!is_relevant_event(id, qp, event))
			continue;
		if ((is_destroy && qp_exists) || is_removal_of_earlier_device(id, event))
			return;
		qp_exists |= is_destroy;
		qd_append(&finding->timeline, ((struct qd_timeline_entry){ sample, event }));
		remaining--;
	}
	finding->timeline_complete &= remaining > 0;
}

static int compare_entries(const void *left, const void *right)
{
	const struct qd_timeline_entry *a = left, *b = right;

	return qd_compare_numbers(qd_convert_uptime_to_realtime(a->sample, a->event->uptime_ns), qd_convert_uptime_to_realtime(b->sample, b->event->uptime_ns)) ?:
		       qd_compare_numbers(a->event->seq, b->event->seq);
}

void qd_add_timeline(struct qd_finding *finding)
{
	struct qd_timeline_entry *entries;
	size_t count = 0;

	finding->timeline_complete = true;
	if (finding->edge->waiting.host)
		add_endpoint_events(finding, &finding->edge->waiting);
	if (finding->edge->at_fault.host)
		add_endpoint_events(finding, &finding->edge->at_fault);
	qd_sort(&finding->timeline, compare_entries);
	entries = finding->timeline.items;
	for (size_t i = 0; i < finding->timeline.count; i++)
		if (!count || entries[i].event != entries[count - 1].event)
			entries[count++] = entries[i];
	finding->timeline.count = count;
}
