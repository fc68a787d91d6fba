// SPDX-License-Identifier: GPL-2.0
#include "object_cost.h"

static const struct qd_footprint *find_footprint(const struct qd_dev *dev, enum qd_record_type type)
{
	static const struct qd_footprint unknown;
	const struct qd_footprint *footprint;

	qd_for_each(footprint, &dev->tables[QD_REC_FOOTPRINT])
		if (footprint->object && !strcmp(footprint->object, qd_find_schema(type)->name))
			return footprint;
	return &unknown;
}

static void add_ring_cost(struct qd_memory_cost *cost, const struct qd_queue *queue,
			  u32 header_bytes, u64 page_size)
{
	const struct qd_ring *ring = queue ? &queue->ring : nullptr;

	if (ring && (ring->unavailable == QD_USES_SRQ || ring->unavailable == QD_NO_RING))
		return;
	if (ring && qd_has(ring, slots) && qd_has(ring, stride) && page_size)
		cost->rings +=
			DIV_ROUND_UP((u64)ring->slots * ring->stride + header_bytes, page_size) *
			page_size;
	else
		cost->is_lower_bound = true;
}

static void add_ring_costs(struct qd_memory_cost *cost, const struct qd_object *object,
			   u32 header_bytes, u64 page_size)
{
	enum qd_record_type type = qd_get_record_type(object);

	if (qd_has(object, pinned_rings)) {
		cost->rings = object->pinned_rings;
		cost->pinned = object->pinned_rings;
	} else if (type == QD_REC_QP) {
		add_ring_cost(cost, qd_find_queue(object, QD_RING_SQ), header_bytes, page_size);
		add_ring_cost(cost, qd_find_queue(object, QD_RING_RQ), header_bytes, page_size);
	} else {
		add_ring_cost(cost,
			      qd_find_queue(object, type == QD_REC_CQ ? QD_RING_CQ : QD_RING_SRQ),
			      header_bytes, page_size);
	}
}

static void add_mr_cost(struct qd_memory_cost *cost, const struct qd_mr *mr)
{
	cost->pinned = mr->pinned_bytes;
	cost->buffers = mr->pinned_bytes;
	if (mr->kernel && (!qd_has(mr, state) || mr->state == QD_MR_VALID))
		cost->mapped = mr->mrlen;
	cost->is_lower_bound |= qd_is(mr, type, QD_MRT_USER) && !qd_has(mr, pinned_bytes);
}

static struct qd_memory_cost *compute_costs(const struct qd_dev *dev, enum qd_record_type type)
{
	const struct qd_footprint *footprint = find_footprint(dev, type);
	const qd_record_list *table = &dev->tables[type];
	struct qd_memory_cost *costs = qd_zalloc((table->count + 1) * sizeof(*costs)),
			      *cost = costs;
	const union qd_record *record;

	qd_for_each(record, table) {
		const struct qd_object *object = &record->object;

		cost->structs = (u64)footprint->bytes + object->extra_bytes +
				(object->kernel ? 0 : footprint->user_bytes);
		cost->is_lower_bound = !qd_has(footprint, bytes);
		if (type == QD_REC_MR)
			add_mr_cost(cost, &record->mr);
		else if (type < QD_REC_MR)
			add_ring_costs(cost, object, footprint->ring_head_bytes,
				       dev->sample->header.page_size);
		cost++;
	}
	return costs;
}

/* The pages that an MR pins, in its process's address space. */
struct extent {
	u32 pid;
	u64 start;
	struct qd_memory_cost *cost;
};

typedef QD_VECTOR(struct extent) extent_vector;

static void add_extents(extent_vector *extents, const struct qd_dev *dev,
			struct qd_memory_cost *cost)
{
	u64 page_size = dev->sample->header.page_size;
	const struct qd_mr *mr;

	qd_for_each(mr, &dev->tables[QD_REC_MR]) {
		u64 address = mr->iova_chosen ? mr->user_address : mr->iova;

		if (page_size && mr->pinned_bytes && mr->pid && address)
			qd_append(extents,
				  ((struct extent){ mr->pid, address / page_size * page_size,
						    cost }));
		cost++;
	}
}

static int compare_extents(const void *left, const void *right)
{
	const struct extent *a = left, *b = right;

	return qd_compare_numbers(a->pid, b->pid)	      ?:
		       qd_compare_numbers(a->start, b->start) ?:
		       qd_compare_numbers(b->cost->pinned, a->cost->pinned);
}

/* Extents overlap: small buffers share pages, and a buffer may be registered on each adapter. */
static void count_pages_once(extent_vector *extents)
{
	struct extent extent;
	u64 covered_end = 0;
	u32 pid = 0;

	qd_sort(extents, compare_extents);
	qd_for_each(extent, extents) {
		u64 end = extent.start + extent.cost->pinned;

		if (extent.pid != pid || covered_end < extent.start)
			covered_end = extent.start;
		extent.cost->buffers = end > covered_end ? end - covered_end : 0;
		covered_end += extent.cost->buffers;
		pid = extent.pid;
	}
}

struct qd_dev_costs *qd_compute_object_costs(const struct qd_sample *sample)
{
	struct qd_dev_costs *costs = qd_zalloc((sample->devs.count + 1) * sizeof(*costs));
	extent_vector extents = {};

	for (size_t i = 0; i < sample->devs.count; i++) {
		for (unsigned int type = QD_FIRST_OBJECT; type <= QD_LAST_OBJECT; type++)
			costs[i].by_type[type] = compute_costs(sample->devs.items[i], type);
		add_extents(&extents, sample->devs.items[i], costs[i].by_type[QD_REC_MR]);
	}
	count_pages_once(&extents);
	free(extents.items);
	return costs;
}

void qd_object_costs_free(struct qd_dev_costs *costs, const struct qd_sample *sample)
{
	for (size_t i = 0; i < sample->devs.count; i++)
		for (unsigned int type = QD_FIRST_OBJECT; type <= QD_LAST_OBJECT; type++)
			free(costs[i].by_type[type]);
	free(costs);
}
