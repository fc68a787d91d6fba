// SPDX-License-Identifier: GPL-2.0
#include "summary.h"

#include <search.h>

static struct qd_object_counts *alloc_counts(struct qd_summary *summary,
					     const struct qd_object_counts *key)
{
	struct qd_object_counts *counts = qd_arena_copy(&summary->arena, key, sizeof(*key));

	counts->order = summary->devs.count + summary->owners.count;
	return counts;
}

/* A process is identified by pid, since its threads' names differ, and a kernel user by comm. */
static uintptr_t get_kernel_user_key(const struct qd_object *object)
{
	return object->pid ? 0 : (uintptr_t)object->comm;
}

static int compare_owners(const void *left, const void *right)
{
	const struct qd_object_counts *a = left, *b = right;

	return qd_compare_numbers((uintptr_t)a->dev->sample, (uintptr_t)b->dev->sample) ?:
		       qd_compare_numbers(a->object->pid, b->object->pid)		?:
		       qd_compare_numbers(get_kernel_user_key(a->object),
					  get_kernel_user_key(b->object));
}

static struct qd_object_counts *get_owner_counts(struct qd_summary *summary,
						 const struct qd_dev *dev,
						 const struct qd_object *object)
{
	struct qd_object_counts key = { .dev = dev, .object = object }, **found;

	if (summary->last_owner && !compare_owners(&key, summary->last_owner))
		return summary->last_owner;
	found = qd_check_allocation(tsearch(&key, &summary->owner_tree, compare_owners));
	if (*found == &key) {
		*found = alloc_counts(summary, &key);
		qd_append(&summary->owners, *found);
	}
	summary->last_owner = *found;
	return *found;
}

static void count_object(struct qd_object_counts *counts, const void *object,
			 enum qd_queue_status status)
{
	const struct qd_queue *queue = qd_get_primary_queue(object);
	enum qd_record_type type = qd_get_record_type(object);
	u32 outstanding = qd_is_occupancy_known(queue) ? queue->ring.outstanding : 0;

	counts->objects[type]++;
	counts->sends += type == QD_REC_QP ? outstanding : 0;
	counts->unpolled += type == QD_REC_CQ ? outstanding : 0;
	counts->is_lower_bound |= type <= QD_REC_CQ && !qd_is_occupancy_known(queue) &&
				  status != QD_QUEUE_IDLE;
	counts->status = max_t(int, counts->status, status);
}

static void add_object(struct qd_summary *summary, struct qd_object_counts *dev_counts,
		       const struct qd_object *object)
{
	struct qd_flagged_object flagged = { dev_counts->dev, object, qd_get_queue_status(object),
					     summary->flagged.count };

	count_object(dev_counts, object, flagged.status);
	if (qd_has(object, pid) || object->comm)
		count_object(get_owner_counts(summary, flagged.dev, object), object,
			     flagged.status);
	if (flagged.status == QD_QUEUE_IDLE)
		summary->idle[qd_get_record_type(object)]++;
	else if (flagged.status == QD_QUEUE_UNAVAILABLE)
		summary->unavailable[qd_get_queue_unavailable_reason(
			object, qd_get_primary_queue(object))]++;
	else
		qd_append(&summary->flagged, flagged);
}

static void add_dev(struct qd_summary *summary, const struct qd_filter *filter,
		    const struct qd_dev *dev)
{
	struct qd_object_counts *counts =
		alloc_counts(summary, &(struct qd_object_counts){ .dev = dev });
	const struct qd_object *object;

	qd_append(&summary->devs, counts);
	if (dev->info.unregistering)
		counts->status = QD_QUEUE_DESTROYING;
	for (enum qd_record_type type = QD_FIRST_OBJECT; type <= QD_LAST_OBJECT; type++)
		qd_for_each_match(object, filter, dev, type)
			add_object(summary, counts, object);
}

static int compare_counts(const void *left, const void *right)
{
	const struct qd_object_counts *a = *(void *const *)left, *b = *(void *const *)right;

	return qd_compare_numbers(b->status, a->status)					?:
		       qd_compare_numbers(b->objects[QD_REC_QP], a->objects[QD_REC_QP]) ?:
		       qd_compare_numbers(a->order, b->order);
}

static int compare_flagged_objects(const void *left, const void *right)
{
	const struct qd_flagged_object *a = left, *b = right;

	return qd_compare_numbers(b->status, a->status) ?: qd_compare_numbers(a->order, b->order);
}

void qd_compute_summary(struct qd_summary *summary, const struct qd_model *model,
			const struct qd_filter *filter)
{
	const struct qd_host *host;
	const struct qd_dev *dev;

	*summary = (struct qd_summary){};
	qd_for_each(host, &model->hosts) {
		if (!qd_host_matches(filter, host))
			continue;
		summary->host_count++;
		qd_for_each_dev(dev, filter, host->newest)
			add_dev(summary, filter, dev);
	}
	qd_sort(&summary->devs, compare_counts);
	qd_sort(&summary->owners, compare_counts);
	qd_sort(&summary->flagged, compare_flagged_objects);
}

void qd_summary_free(struct qd_summary *summary)
{
	tdestroy(summary->owner_tree, qd_free_nothing);
	free(summary->devs.items);
	free(summary->owners.items);
	free(summary->flagged.items);
	qd_arena_free(&summary->arena);
}
