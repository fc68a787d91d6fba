// SPDX-License-Identifier: GPL-2.0
#include "build.h"

#include <search.h>

#include "node.h"

static int compare_strings(const void *a, const void *b)
{
	return strcmp(a, b);
}

static const char *intern_string(struct qd_model *model, const char *string)
{
	const char **found;

	/* Consecutive objects usually have the same owner, and so the same comm. */
	if (model->last_string && !strcmp(model->last_string, string))
		return model->last_string;
	found = qd_check_allocation(tsearch(string, &model->strings, compare_strings));
	if (*found == string)
		*found = qd_arena_copy(&model->arena, string, strlen(string) + 1);
	model->last_string = *found;
	return *found;
}

static void copy_field(struct qd_model *model, enum qd_value_kind kind, void *value)
{
	struct qd_blob *blob = value;
	qd_str *string = value;

	if (kind == QD_VALUE_STRING)
		*string = intern_string(model, *string);
	else if (kind == QD_VALUE_BLOB)
		blob->data = qd_arena_copy(&model->arena, blob->data, blob->len);
}

void qd_drop_skipped_fields(const struct qd_model *model, const struct qd_schema *schema,
			    void *record)
{
	if (!model->skip_driver_structs || !qd_is_object_type(schema->type))
		return;
	qd_unset((struct qd_object *)record, driver_words);
	qd_unset((struct qd_object *)record, driver_repeats);
}

void qd_copy_field_data(struct qd_model *model, const struct qd_schema *schema, void *record)
{
	const struct qd_field *field;

	qd_for_each_field(field, schema)
		if (!qd_is_integer_type(field->value_type) &&
		    qd_is_field_present(record, field->index))
			copy_field(model, field->value_type->kind, (u8 *)record + field->offset);
}

void *qd_alloc_record(struct qd_model *model, enum qd_record_type type, size_t size)
{
	struct qd_record_node *node = qd_arena_alloc(&model->arena, sizeof(*node) + size);

	node->type = type;
	return node->record;
}

void *qd_copy_record(struct qd_model *model, const struct qd_schema *schema, const void *record)
{
	return memcpy(qd_alloc_record(model, schema->type, schema->size), record, schema->size);
}

struct qd_sample *qd_add_dump(struct qd_model *model, const char *source)
{
	struct qd_sample *dump = qd_arena_alloc(&model->arena, sizeof(*dump));

	dump->source = qd_arena_copy(&model->arena, source, strlen(source) + 1);
	return qd_append(&model->dumps, dump);
}

struct qd_dev *qd_add_dev(struct qd_model *model, struct qd_sample *sample)
{
	struct qd_dev *dev = qd_arena_alloc(&model->arena, sizeof(*dev));

	dev->sample = sample;
	dev->keys = qd_arena_alloc(&model->arena, sizeof(*dev->keys));
	return qd_append(&sample->devs, dev);
}

static int compare_objects(const void *left, const void *right)
{
	const union qd_record *a = *(void *const *)left, *b = *(void *const *)right;

	if (a->object.id == b->object.id && qd_get_record_type(a) == QD_REC_QP)
		return qd_compare_numbers(a->qp.port, b->qp.port);
	return qd_compare_numbers(a->object.id, b->object.id);
}

static int compare_owners(const void *left, const void *right)
{
	const struct qd_owner *a = *(void *const *)left, *b = *(void *const *)right;

	return qd_compare_numbers(a->pid, b->pid);
}

static int compare_events(const void *left, const void *right)
{
	const struct qd_event *a = *(void *const *)left, *b = *(void *const *)right;

	return qd_compare_numbers(a->seq, b->seq);
}

static void sort_objects(qd_record_list *table)
{
	for (size_t i = 1; i < table->count; i++) {
		if (compare_objects(&table->items[i - 1], &table->items[i]) > 0) {
			qd_sort(table, compare_objects);
			return;
		}
	}
}

/* Merges the records of one pid. */
static void sort_owners(qd_record_list *table)
{
	struct qd_owner *owner, *previous = nullptr;
	size_t count = 0;

	qd_sort(table, compare_owners);
	qd_for_each(owner, table) {
		if (previous && previous->pid == owner->pid) {
			qd_record_merge(&qd_owner_schema, previous, owner);
			continue;
		}
		previous = owner;
		table->items[count++] = owner;
	}
	table->count = count;
}

void qd_sort_tables(qd_record_list *tables)
{
	for (unsigned int type = QD_FIRST_OBJECT; type <= QD_LAST_OBJECT; type++)
		sort_objects(&tables[type]);
	sort_owners(&tables[QD_REC_OWNER]);
	qd_sort(&tables[QD_REC_EVENT], compare_events);
}

void qd_sort_dump(struct qd_sample *dump)
{
	struct qd_dev *dev;

	qd_sort_tables(dump->tables);
	qd_for_each(dev, &dump->devs)
		qd_sort_tables(dev->tables);
}
