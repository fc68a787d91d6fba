// SPDX-License-Identifier: GPL-2.0
#include "teardown.h"

#include "model/events.h"

static size_t count_objects(const struct qd_sample *sample)
{
	const struct qd_dev *dev;
	size_t count = 0;

	qd_for_each(dev, &sample->devs)
		for (unsigned int type = QD_FIRST_OBJECT; type <= QD_LAST_OBJECT; type++)
			count += dev->tables[type].count;
	return count;
}

bool qd_is_teardown_advancing(const struct qd_host *host)
{
	const struct qd_sample *current = qd_select_sample(host), *previous = nullptr, *sample;

	qd_for_each(sample, &host->samples)
		if (sample->header.uptime_ns < current->header.uptime_ns &&
		    sample->header.one_device == current->header.one_device &&
		    qd_is_sample_complete(sample))
			previous = sample;
	return previous && qd_is_sample_complete(current) &&
	       current->header.uptime_ns - previous->header.uptime_ns <= QD_MAX_SKEW_NS &&
	       count_objects(current) < count_objects(previous);
}

bool qd_has_recent_destroy(const struct qd_device_history *device, u32 lqpn, u64 interval_ns)
{
	const struct qd_sample *sample = device->dev->sample;
	const qd_record_list *events = &sample->tables[QD_REC_EVENT];

	for (size_t i = events->count; i--;) {
		const struct qd_event *event = events->items[i];

		if (event->uptime_ns + interval_ns <= sample->header.uptime_ns)
			break;
		if (qd_is(event, kind, QD_KIND_DESTROY) && qd_is(event, lqpn, lqpn) &&
		    qd_is_event_on_device(event, device->dev))
			return true;
	}
	return false;
}

u64 qd_get_removal_age(const struct qd_device_history *device)
{
	const struct qd_sample *sample = device->dev->sample;
	const struct qd_event *event;
	u64 start_ns = 0;

	qd_for_each(event, &sample->tables[QD_REC_EVENT])
		if (event->kind == QD_KIND_REMOVAL && qd_is_event_on_device(event, device->dev))
			start_ns = event->uptime_ns;
	return start_ns && start_ns < sample->header.uptime_ns ?
		       sample->header.uptime_ns - start_ns :
		       0;
}
