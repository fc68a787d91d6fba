// SPDX-License-Identifier: GPL-2.0
#include "model.h"

#include <search.h>

#include "memory_key.h"
#include "node.h"

const char *qd_get_host_name(const struct qd_host *host)
{
	return host->name ?: "unknown-host";
}

const char *qd_get_dev_name(const struct qd_dev *dev)
{
	return dev->info.name ?: "unknown-device";
}

bool qd_is_damaged(const struct qd_damage *damage)
{
	return damage->bytes || damage->frames || damage->records || damage->header_missing ||
	       damage->end_missing;
}

bool qd_is_sample_complete(const struct qd_sample *sample)
{
	return !qd_is_damaged(&sample->damage) && !sample->header.partial &&
	       !sample->header.supplement;
}

const struct qd_dev *qd_find_dev(const struct qd_sample *sample, const char *name)
{
	const struct qd_dev *dev;

	qd_for_each(dev, &sample->devs)
		if (name && dev->info.name && !strcmp(dev->info.name, name))
			return dev;
	return nullptr;
}

static int compare_pid_with_owner(const void *pid, const void *item)
{
	const struct qd_owner *owner = *(void *const *)item;

	return qd_compare_numbers(*(const u32 *)pid, owner->pid);
}

const struct qd_owner *qd_find_owner(const struct qd_sample *sample, u32 pid)
{
	const qd_record_list *owners = &sample->tables[QD_REC_OWNER];
	void **found;

	if (!owners->count)
		return nullptr;
	found = bsearch(&pid, owners->items, owners->count, sizeof(void *), compare_pid_with_owner);
	return found ? *found : nullptr;
}

static u32 get_object_id(const qd_record_list *table, size_t i)
{
	return ((const struct qd_object *)table->items[i])->id;
}

/* Returns the number of objects whose id is below @id. */
static size_t count_ids_below(const qd_record_list *table, u64 id)
{
	size_t index;

	qd_lower_bound(index, table->count, get_object_id(table, index) < id);
	return index;
}

const void *qd_find_object(const struct qd_dev *dev, enum qd_record_type type, u32 id)
{
	const qd_record_list *table = &dev->tables[type];
	size_t first = count_ids_below(table, id);

	return first < table->count && get_object_id(table, first) == id ? table->items[first] :
									   nullptr;
}

qd_record_list qd_find_objects(const struct qd_dev *dev, enum qd_record_type type, u32 id)
{
	const qd_record_list *table = &dev->tables[type];
	size_t first = count_ids_below(table, id);
	size_t count = count_ids_below(table, id + 1ULL) - first;

	return (qd_record_list){ .items = count ? table->items + first : nullptr, .count = count };
}

static int compare_keys(const void *a, const void *b)
{
	return qd_compare_numbers(qd_hoist_fingerprint(((const struct qd_mr_key *)a)->key),
				  qd_hoist_fingerprint(((const struct qd_mr_key *)b)->key));
}

static const struct qd_key_index *get_key_index(const struct qd_dev *dev)
{
	struct qd_key_index *index = dev->keys;
	const struct qd_mr *mr;

	if (index->built)
		return index;
	qd_for_each(mr, &dev->tables[QD_REC_MR]) {
		if (qd_has(mr, lkey))
			qd_append(&index->lkeys, ((struct qd_mr_key){ mr->lkey, mr }));
		if (qd_has(mr, rkey))
			qd_append(&index->rkeys, ((struct qd_mr_key){ mr->rkey, mr }));
	}
	qd_sort(&index->lkeys, compare_keys);
	qd_sort(&index->rkeys, compare_keys);
	index->built = true;
	return index;
}

static const struct qd_mr *find_mr_by_key(const struct qd_mr_key *keys, size_t count, u32 key)
{
	const struct qd_mr_key search_key = { .key = key }, *found;

	found = count ? bsearch(&search_key, keys, count, sizeof(*keys), compare_keys) : nullptr;
	return found ? found->mr : nullptr;
}

const struct qd_mr *qd_find_mr_by_lkey(const struct qd_dev *dev, u32 lkey)
{
	const struct qd_key_index *index = get_key_index(dev);

	return find_mr_by_key(index->lkeys.items, index->lkeys.count, lkey);
}

const struct qd_mr *qd_find_mr_by_rkey(const struct qd_dev *dev, u32 rkey)
{
	const struct qd_key_index *index = get_key_index(dev);

	return find_mr_by_key(index->rkeys.items, index->rkeys.count, rkey);
}

qd_mr_keys qd_find_rkeys_by_fingerprint(const struct qd_dev *dev, u32 rkey)
{
	const qd_mr_keys *keys = &get_key_index(dev)->rkeys;
	u32 fingerprint = rkey & QD_KEY_FINGERPRINT_MASK;
	size_t first, end;

	qd_lower_bound(first, keys->count,
		       (keys->items[first].key & QD_KEY_FINGERPRINT_MASK) < fingerprint);
	qd_lower_bound(end, keys->count,
		       (keys->items[end].key & QD_KEY_FINGERPRINT_MASK) <= fingerprint);
	return (qd_mr_keys){ .items = first < end ? keys->items + first : nullptr,
			     .count = end - first };
}

enum qd_record_type qd_get_record_type(const void *record)
{
	return qd_get_record_node(record)->type;
}

bool qd_is_attached(const void *record)
{
	return qd_get_record_node(record)->is_attached;
}

const void *qd_get_next_record(const void *record)
{
	const struct qd_record_node *next = qd_get_next_node(qd_get_record_node(record));

	return next ? next->record : nullptr;
}

const void *qd_find_attached(const void *record, enum qd_record_type type)
{
	do {
		record = qd_get_next_record(record);
	} while (record && qd_get_record_type(record) != type);
	return record;
}

const struct qd_queue *qd_find_queue(const void *object, enum qd_ring_kind kind)
{
	const struct qd_queue *queue = object ? qd_find_attached(object, QD_REC_RING) : nullptr;

	while (queue && queue->ring.kind != kind)
		queue = qd_find_attached(queue, QD_REC_RING);
	return queue;
}

struct qd_blob qd_get_live_entries(const struct qd_queue *queue)
{
	if (!queue)
		return (struct qd_blob){};
	return (struct qd_blob){ queue->entries, queue->live_len };
}

struct qd_blob qd_get_history_entries(const struct qd_queue *queue)
{
	if (!queue)
		return (struct qd_blob){};
	return (struct qd_blob){ queue->entries + queue->live_len, queue->history_len };
}

static void free_tables(qd_record_list *tables)
{
	for (size_t type = 0; type < QD_RECORD_TYPES; type++)
		free(tables[type].items);
}

static void free_dump(struct qd_sample *dump)
{
	struct qd_dev *dev;

	qd_for_each(dev, &dump->devs) {
		free_tables(dev->tables);
		free(dev->keys->lkeys.items);
		free(dev->keys->rkeys.items);
	}
	free(dump->devs.items);
	free_tables(dump->tables);
}

void qd_model_free(struct qd_model *model)
{
	struct qd_sample *dump;
	struct qd_host *host;

	qd_for_each(dump, &model->dumps)
		free_dump(dump);
	qd_for_each(host, &model->hosts)
		free(host->samples.items);
	free(model->dumps.items);
	free(model->hosts.items);
	tdestroy(model->latest_dumps, qd_free_nothing);
	tdestroy(model->strings, qd_free_nothing);
	qd_arena_free(&model->arena);
	*model = (struct qd_model){};
}
