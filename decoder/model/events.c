// SPDX-License-Identifier: GPL-2.0
#include "events.h"

#include "qp.h"

const struct qd_history *qd_get_event_history(const struct qd_sample *sample)
{
	const qd_record_list *table = &sample->tables[QD_REC_HISTORY];

	return table->count ? table->items[table->count - 1] : nullptr;
}

bool qd_is_event_on_device(const struct qd_event *event, const struct qd_dev *dev)
{
	if (qd_has(event, ifindex) && qd_has(&dev->info, ifindex))
		return event->ifindex == dev->info.ifindex;
	return event->device == dev->info.name;
}

static const struct qd_dev *find_event_device(const struct qd_sample *sample,
					      const struct qd_event *event)
{
	const struct qd_dev *dev;

	qd_for_each(dev, &sample->devs)
		if (qd_is_event_on_device(event, dev))
			return dev;
	return nullptr;
}

/* @name selects the device that has it now, and any device that had it at the event. */
static bool matches_device_name(const struct qd_sample *sample, const struct qd_event *event,
				const char *name)
{
	const struct qd_dev *dev = qd_find_dev(sample, name);

	return !strcmp(name, event->device ?: "") || (dev && qd_is_event_on_device(event, dev));
}

bool qd_is_event_on_qp_queues(const struct qd_event *event, const struct qd_qp *qp)
{
	if (!qp)
		return false;
	if (qd_has(event, cqn))
		return qd_qp_uses_object(qp, QD_REC_CQ, event->cqn);
	return qd_has(event, srqn) && qd_qp_uses_object(qp, QD_REC_SRQ, event->srqn);
}

static bool is_event_on_qp(const struct qd_sample *sample, const struct qd_event *event, u32 lqpn)
{
	const struct qd_dev *dev;

	if (qd_has(event, lqpn))
		return event->lqpn == lqpn;
	dev = find_event_device(sample, event);
	return dev && qd_is_event_on_qp_queues(event, qd_find_object(dev, QD_REC_QP, lqpn));
}

bool qd_event_matches(const struct qd_filter *filter, const struct qd_sample *sample,
		      const struct qd_event *event)
{
	if (filter->device && !matches_device_name(sample, event, filter->device))
		return false;
	if (qd_is_device_event(event))
		return true;
	return qd_process_matches(filter, sample, event->pid) &&
	       (!filter->qpn.has_value || is_event_on_qp(sample, event, filter->qpn.value));
}

u64 qd_convert_uptime_to_realtime(const struct qd_sample *sample, u64 uptime_ns)
{
	const struct qd_header *header = &sample->header;

	if (!qd_has(header, time_ns) || !qd_has(header, uptime_ns))
		return 0;
	return header->time_ns - header->uptime_ns + uptime_ns;
}
