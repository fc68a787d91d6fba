// SPDX-License-Identifier: GPL-2.0
#include "deduplicate.h"

#include <search.h>

#include "build.h"

static int compare_boot_ids(const void *left, const void *right)
{
	const struct qd_sample *a = left, *b = right;

	return strcmp(a->header.boot_id, b->header.boot_id);
}

/* A supplement shares no objects, because merging it relinks its records. */
const struct qd_sample *qd_replace_latest_dump(struct qd_model *model, struct qd_sample *dump)
{
	struct qd_sample **latest_dumps, *previous;

	if (!dump->header.boot_id || dump->header.supplement)
		return nullptr;
	latest_dumps = qd_check_allocation(tsearch(dump, &model->latest_dumps, compare_boot_ids));
	previous = *latest_dumps;
	if (previous == dump)
		return nullptr;
	*latest_dumps = dump;
	qd_sort_dump(previous);
	return previous;
}

static bool are_values_equal(const struct qd_field *field, const void *a, const void *b)
{
	const struct qd_blob *left_blob = a, *right_blob = b;

	if (qd_is_integer_type(field->value_type))
		return qd_load_integer(a, field->size) == qd_load_integer(b, field->size);
	if (field->value_type->kind == QD_VALUE_STRING)
		return !strcmp(*(const qd_str *)a, *(const qd_str *)b);
	if (field->value_type->kind == QD_VALUE_BLOB)
		return left_blob->len == right_blob->len &&
		       !memcmp(left_blob->data, right_blob->data, left_blob->len);
	return !memcmp(a, b, field->size);
}

bool qd_are_fields_equal(const struct qd_schema *schema, const void *a, const void *b)
{
	const struct qd_field *field;

	if (memcmp(a, b, QD_MAX_FIELDS / 8))
		return false;
	qd_for_each_field(field, schema)
		if (qd_is_field_present(a, field->index) &&
		    !are_values_equal(field, qd_get_field_pointer(field, a),
				      qd_get_field_pointer(field, b)))
			return false;
	return true;
}

struct qd_object *qd_find_identical_object(const struct qd_dev *dev, const struct qd_schema *schema,
					   const struct qd_object *object)
{
	const void *candidate = qd_find_object(dev, schema->type, object->id);

	return candidate && qd_are_fields_equal(schema, candidate, object) ?
		       (struct qd_object *)candidate :
		       nullptr;
}
