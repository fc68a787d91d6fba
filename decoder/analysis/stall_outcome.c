// SPDX-License-Identifier: GPL-2.0
#include "stall_outcome.h"

static const struct qd_dev *find_dev_by_ifindex(const struct qd_sample *sample, u32 ifindex)
{
	const struct qd_dev *dev;

	qd_for_each(dev, &sample->devs)
		if (dev->info.ifindex == ifindex)
			return dev;
	return nullptr;
}

static bool is_matching_destroy(const struct qd_event *event, const struct qd_stall_key *key)
{
	return event->kind == QD_KIND_DESTROY && event->pid == key->pid &&
	       (key->type == QD_REC_QP ? qd_is(event, lqpn, key->id) : qd_has(event, lqpn));
}

/* A job may resume and finish between two samples. It then destroys its QP with no send left. */
static bool has_finished(const struct qd_sample *sample, const struct qd_stall_key *key)
{
	const qd_record_list *events = &sample->tables[QD_REC_EVENT];

	for (size_t i = events->count; i--;) {
		const struct qd_event *event = events->items[i];

		if (is_matching_destroy(event, key))
			return !event->exiting && qd_is(event, discarded_sends, 0) &&
			       !event->status;
	}
	return false;
}

static bool has_failed(const union qd_record *object)
{
	return qd_get_record_type(object) == QD_REC_QP &&
	       (qd_is(&object->qp, state, QD_QPS_ERR) || qd_is(&object->qp, state, QD_QPS_RESET));
}

enum qd_stall_outcome qd_get_stall_outcome(const struct qd_captured_stall *stall,
					   const struct qd_sample *sample,
					   const struct qd_filter *filter,
					   const qd_stall_records *records)
{
	const struct qd_stall_key *key = &stall->key;
	const struct qd_dev *dev = find_dev_by_ifindex(sample, key->ifindex);
	const union qd_record *object = dev && qd_is_object_type(key->type) ?
						qd_find_object(dev, key->type, key->id) :
						nullptr;

	if (qd_find_stall_record(records, key))
		return QD_STALL_PENDING;
	if (!object || object->object.pid != key->pid)
		return stall->is_teardown || (key->type && has_finished(sample, key)) ?
			       QD_STALL_CLEARED :
			       QD_STALL_UNCLEARED;
	if (has_failed(object))
		return QD_STALL_UNCLEARED;
	/* An earlier run may have had other filters. */
	if (object->object.in_destroy || !qd_dev_matches(filter, dev) ||
	    !qd_object_matches(filter, dev, object))
		return QD_STALL_PENDING;
	return QD_STALL_CLEARED;
}
