// SPDX-License-Identifier: GPL-2.0
#include "cpu.h"

#include <math.h>

/* A thread that runs for more than this fraction of the interval is spinning. */
static constexpr double SPIN_THRESHOLD = 0.9;

struct qd_counter_estimate qd_estimate_counter(const struct qd_perf_count *count)
{
	long double percent, value;

	if (count && count->status != QD_COUNT_STATUS_COUNTED)
		return (struct qd_counter_estimate){ .status = count->status };
	if (!count || !qd_has(count, value) || (count->enabled_ns && !count->running_ns))
		return (struct qd_counter_estimate){ .status = QD_COUNT_STATUS_NOT_COUNTED };
	/* enabled_ns advances only while the thread runs, so a sleeping thread has an exact 0. */
	if (count->running_ns >= count->enabled_ns)
		return (struct qd_counter_estimate){ QD_COUNT_STATUS_COUNTED, count->value, 100 };
	percent = (long double)count->running_ns * 100 / count->enabled_ns;
	value = roundl((long double)count->value * count->enabled_ns / count->running_ns);
	return (struct qd_counter_estimate){ QD_COUNT_STATUS_COUNTED,
					     value < 0x1p64L ? (u64)value : UINT64_MAX, percent };
}

/* A spinning thread on a shared CPU gets only part of the interval, but never sleeps. */
enum qd_scheduling_pattern qd_get_scheduling_pattern(const struct qd_thread_usage *usage,
						     u64 cpu_ns)
{
	if (!usage->sleeps && qd_is(usage, task_state, QD_TASK_RUNNING))
		return cpu_ns || usage->preemptions ? QD_SCHED_SPINNING : QD_SCHED_INTERMITTENT;
	if ((double)cpu_ns > SPIN_THRESHOLD * (double)usage->interval_ns)
		return QD_SCHED_SPINNING;
	return cpu_ns || usage->sleeps || usage->preemptions ? QD_SCHED_INTERMITTENT :
							       QD_SCHED_SLEEPING;
}

/* *@next_index is the first element of @counts that no earlier thread has consumed. */
static struct qd_thread_cost compute_thread_cost(const struct qd_thread_usage *usage,
						 const qd_record_list *counts, size_t *next_index)
{
	struct qd_thread_cost cost = { .usage = usage,
				       .cpu_ns = usage->user_ns + usage->kernel_ns };

	for (size_t i = 0; i < QD_COUNTER_COUNT; i++)
		cost.counts[i] = qd_estimate_counter(nullptr);
	for (; *next_index < counts->count; ++*next_index) {
		const struct qd_perf_count *count = counts->items[*next_index];

		if (count->tid != usage->tid)
			break;
		if (count->counter < QD_COUNTER_COUNT)
			cost.counts[count->counter] = qd_estimate_counter(count);
	}
	if (cost.counts[QD_COUNT_TIME].status == QD_COUNT_STATUS_COUNTED)
		cost.cpu_ns = cost.counts[QD_COUNT_TIME].value;
	cost.pattern = qd_get_scheduling_pattern(usage, cost.cpu_ns);
	return cost;
}

static int compare_pids(const void *a, const void *b)
{
	return qd_compare_numbers(((const struct qd_thread_cost *)a)->usage->pid,
				  ((const struct qd_thread_cost *)b)->usage->pid);
}

static int compare_costs(const void *left, const void *right)
{
	const struct qd_thread_cost *a = left, *b = right;

	return qd_compare_numbers(b->cpu_ns, a->cpu_ns) ?:
		       qd_compare_numbers(a->usage->tid, b->usage->tid);
}

static int compare_owners(const struct qd_object *a, const struct qd_object *b)
{
	if (!a || !b)
		return qd_compare_numbers(!b, !a);
	return qd_compare_numbers(a->pid, b->pid) ?:
		       a->pid			  ? 0 :
						    strcmp(a->comm ?: "", b->comm ?: "");
}

static int compare_placements(const void *left, const void *right)
{
	const struct qd_numa_placement *a = left, *b = right;

	return compare_owners(a->owner, b->owner)				?:
		       qd_compare_numbers(a->resource, b->resource)		?:
		       qd_compare_numbers(b->node.has_value, a->node.has_value) ?:
		       qd_compare_numbers(a->node.value, b->node.value)		?:
		       qd_compare_numbers(a->preferred_node.has_value, b->preferred_node.has_value);
}

typedef QD_VECTOR(struct qd_numa_placement) placement_vector;

#define get_node_field(record, field) \
	((struct qd_optional_u32){ (record)->field, qd_has(record, field) })

static void add_placement(placement_vector *placements, const struct qd_object *owner,
			  enum qd_resource_type resource, struct qd_optional_u32 node)
{
	qd_append(placements,
		  ((struct qd_numa_placement){
			  .owner = owner, .resource = resource, .node = node, .count = 1 }));
}

static void add_object_placements(placement_vector *placements, const struct qd_dev *dev,
				  const struct qd_filter *filter)
{
	const struct qd_queue *queue;
	const void *object;
	const struct qd_mr *mr;

	for (unsigned int type = QD_REC_QP; type <= QD_REC_SRQ; type++)
		qd_for_each_match(object, filter, dev, type)
			for (queue = object; (queue = qd_find_attached(queue, QD_REC_RING));)
				if (queue->ring.unavailable != QD_NO_RING &&
				    queue->ring.unavailable != QD_USES_SRQ)
					add_placement(placements, object, QD_RESOURCE_RING,
						      get_node_field(&queue->ring, numa_node));
	qd_for_each_match(mr, filter, dev, QD_REC_MR)
		if (!mr->kernel)
			add_placement(placements, (const void *)mr, QD_RESOURCE_MR,
				      get_node_field(mr, numa_node));
}

/* Drivers spread interrupts over all CPUs, so flag them only if none is on the adapter's node. */
static void add_irq_placements(placement_vector *placements, const struct qd_dev *dev)
{
	struct qd_optional_u32 preferred = get_node_field(&dev->info, numa_node);
	const struct qd_irq *irq;
	size_t first = placements->count;

	qd_for_each(irq, &dev->sample->tables[QD_REC_IRQ]) {
		if (irq->device != dev->info.name)
			continue;
		add_placement(placements, nullptr, QD_RESOURCE_IRQ, get_node_field(irq, numa_node));
		if (irq->cpus && (!qd_has(irq, numa_node) || irq->numa_node == preferred.value))
			preferred.has_value = false;
	}
	for (size_t i = first; i < placements->count; i++)
		if (placements->items[i].node.has_value)
			placements->items[i].preferred_node = preferred;
}

static void merge_placements(placement_vector *placements)
{
	struct qd_numa_placement placement;
	size_t count = 0;

	qd_sort(placements, compare_placements);
	qd_for_each(placement, placements) {
		if (count && !compare_placements(&placement, &placements->items[count - 1]))
			placements->items[count - 1].count += placement.count;
		else
			placements->items[count++] = placement;
	}
	placements->count = count;
}

static struct qd_optional_u32 get_node_if_different(struct qd_optional_u32 preferred,
						    struct qd_optional_u32 node)
{
	return node.has_value && node.value != preferred.value ? preferred :
								 (struct qd_optional_u32){};
}

/* The last node of an unbound thread that did not run in the interval is not significant. */
static bool has_significant_node(const struct qd_thread_cost *cost)
{
	return qd_has(cost->usage, last_numa_node) &&
	       (cost->pattern != QD_SCHED_SLEEPING || qd_has(cost->usage, numa_node));
}

struct report_builder {
	struct qd_cpu_report *report; /* its costs are sorted by pid */
	bool *is_selected; /* for each cost: its process has a matching object */
};

/* Returns the node of @owner's threads, if all those with a significant node agree. */
static struct qd_optional_u32 add_thread_placements(placement_vector *placements,
						    struct report_builder *builder,
						    const struct qd_object *owner,
						    struct qd_optional_u32 preferred)
{
	const struct qd_thread_cost *costs = builder->report->costs.items;
	size_t count = builder->report->costs.count, index;
	struct qd_optional_u32 common = {};
	bool has_several_nodes = false;

	qd_lower_bound(index, count, costs[index].usage->pid < owner->pid);
	for (; index < count && costs[index].usage->pid == owner->pid; index++) {
		struct qd_optional_u32 node = get_node_field(costs[index].usage, last_numa_node);

		builder->is_selected[index] = true;
		add_placement(placements, owner, QD_RESOURCE_THREAD, node);
		if (!has_significant_node(&costs[index]))
			continue;
		placements->items[placements->count - 1].preferred_node =
			get_node_if_different(preferred, node);
		has_several_nodes |= common.has_value && common.value != node.value;
		common = node;
	}
	return has_several_nodes ? (struct qd_optional_u32){} : common;
}

static void add_dev_placements(struct report_builder *builder, const struct qd_dev *dev,
			       const struct qd_filter *filter)
{
	struct qd_optional_u32 preferred = get_node_field(&dev->info, numa_node), thread_node = {};
	struct qd_numa_placement placement;
	placement_vector placements = {};

	add_object_placements(&placements, dev, filter);
	merge_placements(&placements);
	for (size_t i = 0, count = placements.count; i < count; i++) {
		if (!i || compare_owners(placements.items[i - 1].owner, placements.items[i].owner))
			thread_node = add_thread_placements(&placements, builder,
							    placements.items[i].owner, preferred);
		placements.items[i].preferred_node = get_node_if_different(
			preferred.has_value ? preferred : thread_node, placements.items[i].node);
	}
	add_irq_placements(&placements, dev);
	merge_placements(&placements);
	qd_for_each(placement, &placements) {
		placement.dev = dev;
		qd_append(&builder->report->placements, placement);
	}
	free(placements.items);
}

/* An owner without a matching queue or MR is dropped only by a device or QP filter. */
static void filter_thread_costs(struct report_builder *builder, const struct qd_sample *sample,
				const struct qd_filter *filter)
{
	struct qd_cpu_report *report = builder->report;
	bool by_pid_only = !filter->device && !filter->qpn.has_value;
	size_t count = 0;

	for (size_t i = 0; i < report->costs.count; i++) {
		u32 pid = report->costs.items[i].usage->pid;

		if (builder->is_selected[i] ||
		    (by_pid_only && qd_process_matches(filter, sample, pid)))
			report->costs.items[count++] = report->costs.items[i];
	}
	report->costs.count = count;
}

void qd_compute_cpu_report(struct qd_cpu_report *report, const struct qd_sample *sample,
			   const struct qd_filter *filter)
{
	struct report_builder builder = { .report = report };
	const struct qd_thread_usage *usage;
	const struct qd_l3_cache *cache;
	const struct qd_dev *dev;
	size_t next_index = 0;

	*report = (struct qd_cpu_report){};
	qd_for_each(cache, &sample->tables[QD_REC_L3_CACHE])
		report->l3_bytes += cache->bytes;
	qd_for_each(usage, &sample->tables[QD_REC_THREAD_USAGE])
		qd_append(&report->costs,
			  compute_thread_cost(usage, &sample->tables[QD_REC_PERF_COUNT],
					      &next_index));
	qd_sort(&report->costs, compare_pids);
	builder.is_selected = qd_zalloc(report->costs.count + 1);
	qd_for_each_dev(dev, filter, sample)
		add_dev_placements(&builder, dev, filter);
	filter_thread_costs(&builder, sample, filter);
	qd_sort(&report->costs, compare_costs);
	free(builder.is_selected);
}

void qd_cpu_report_free(struct qd_cpu_report *report)
{
	free(report->costs.items);
	free(report->placements.items);
}
