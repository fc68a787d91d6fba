// SPDX-License-Identifier: GPL-2.0
/* A fuzzer's mutator for one field of a dump. Only fuzzers link it: it needs LLVMFuzzerMutate(). */
#include "dump_mutation.h"

#include "dump_writer.h"
#include "random.h"
#include "util/memstream.h"

static constexpr size_t RECORD_MAX = 0xffff;

struct mutation {
	const struct qd_schema *schema;
	const struct qd_field *field; /* nullptr to remove whole records */
	u32 period; /* one in this many records is mutated */
	bool remove_field;
	u8 bytes[RECORD_MAX + 1];
};

/* One in eight results is a run of one character, to exceed any line buffer. */
static qd_str mutate_string(char *copy, qd_str string)
{
	size_t len = strlen(strcpy(copy, string ?: "name"));

	if (get_random_below(8)) {
		len = LLVMFuzzerMutate((u8 *)copy, len, min_t(size_t, len + 64, RECORD_MAX));
	} else {
		len = get_random_below(5000);
		memset(copy, get_random_below(2) ? 'x' : '\e', len);
	}
	copy[len] = 0;
	return copy;
}

static struct qd_blob mutate_blob(u8 *copy, struct qd_blob blob)
{
	if (blob.len)
		memcpy(copy, blob.data, blob.len);
	return (struct qd_blob){ copy, LLVMFuzzerMutate(copy, blob.len, RECORD_MAX) };
}

static void mutate_integer(const struct qd_field *field, void *record)
{
	u64 max_value = ~0ULL >> (64 - 8 * field->size), old_value = qd_field_get(field, record);
	u64 values[] = { 0,
			 get_random_below(32),
			 get_random_u64(),
			 old_value + 1,
			 old_value - 1,
			 max_value / 2 + 1,
			 max_value };

	qd_field_set(field, record, values[get_random_below(ARRAY_SIZE(values))] & max_value);
}

static bool mutate_record(const struct qd_schema *schema, void *record, void *context)
{
	struct mutation *mutation = context;
	const struct qd_field *field = mutation->field;
	void *value;

	if (schema != mutation->schema || get_random_below(mutation->period))
		return true;
	if (!field)
		return false;
	value = (u8 *)record + field->offset;
	qd_mark_field_present(record, field->index);
	if (mutation->remove_field)
		qd_mark_field_absent(record, field->index);
	else if (qd_is_integer_type(field->value_type))
		mutate_integer(field, record);
	else if (field->value_type->kind == QD_VALUE_STRING)
		*(qd_str *)value = mutate_string((char *)mutation->bytes, *(qd_str *)value);
	else if (field->value_type->kind == QD_VALUE_BLOB)
		*(struct qd_blob *)value = mutate_blob(mutation->bytes, *(struct qd_blob *)value);
	else
		LLVMFuzzerMutate(value, field->size, field->size);
	return true;
}

/* Selects a field uniformly among those of all schemas. */
static void choose_mutation(struct mutation *mutation)
{
	u32 index;

	do {
		mutation->schema = qd_find_schema(get_random_below(64));
		index = get_random_below(QD_MAX_FIELDS);
	} while (!mutation->schema || index >= mutation->schema->field_count);
	mutation->field = get_random_below(8) ? &mutation->schema->fields[index] : nullptr;
	mutation->period = 1 << 2 * get_random_below(3);
	mutation->remove_field = !get_random_below(8);
}

size_t test_mutate_dump(u8 *data, size_t size, size_t max_size, unsigned int seed)
{
	static struct mutation mutation;
	struct qd_memstream copy;

	srand48(seed);
	if (!get_random_below(4))
		return LLVMFuzzerMutate(data, size, max_size);
	choose_mutation(&mutation);
	test_recompute_crcs(data, size);
	test_edit_dump((struct qd_blob){ data, size }, qd_memstream_open(&copy), mutate_record,
		       &mutation);
	qd_memstream_close(&copy);
	size = min_t(size_t, copy.len, max_size);
	memcpy(data, copy.text, size);
	free(copy.text);
	return size;
}
