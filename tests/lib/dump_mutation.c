// SPDX-License-Identifier: GPL-2.0
#include "dump_mutation.h"

#include "read/dump/frames.h"

static void edit_records(struct qd_blob rest, struct qd_buf *buf, test_edit_fn *edit, void *context)
{
	struct qd_blob fields;
	union qd_record record;

	for (int type; (type = qd_parse_next_record(&rest, &fields)) > 0;) {
		const struct qd_schema *schema = qd_find_schema(type);

		memset(&record, 0, sizeof(record));
		if (schema && !qd_parse_fields(fields, schema, &record) &&
		    edit(schema, &record, context))
			qd_put_record(buf, schema, &record);
	}
}

void test_edit_dump(struct qd_blob dump, FILE *out, test_edit_fn *edit, void *context)
{
	static u8 bytes[QD_FRAME_MAX];
	struct qd_frame_reader frames;
	struct qd_frame frame;
	u32 sequence = 0;

	for (qd_frame_reader_init_bytes(&frames, dump); qd_read_next_frame(&frames, &frame);) {
		struct qd_buf buf = qd_buf_wrap(bytes, sizeof(bytes));

		qd_frame_begin(&buf);
		edit_records(frame.records, &buf, edit, context);
		if (frame.type == QD_REC_HEADER)
			sequence = 0;
		if (buf.overflowed || buf.len == sizeof(struct qd_frame_header))
			continue;
		qd_frame_end(&buf, 0, frame.device, sequence++);
		fwrite(bytes, 1, buf.len, out);
	}
}

static bool is_field_selected(unsigned int seed, unsigned int type, const struct qd_field *field,
			      u32 *hash)
{
	*hash = qd_crc32((u8[]){ type, field->tag, seed }, 3) * 0x9e3779b1U >> 8;
	/* Keep the header's format field: the reader rejects a dump of an unknown format. */
	return qd_is_integer_type(field->value_type) && *hash % 5 == 0 &&
	       (type != QD_REC_HEADER || field->tag != 1);
}

/* A field gets the same value in every record, so stalled objects remain stalled. */
static bool set_extreme_values(const struct qd_schema *schema, void *record, void *seed)
{
	const struct qd_field *field;
	u32 hash;

	qd_for_each_field(field, schema) {
		u64 max = ~0ULL >> (64 - 8 * min_t(u8, field->size, 8));
		u64 values[] = { max, max, max / 2 + 1, 0 };

		if (is_field_selected(*(unsigned int *)seed, schema->type, field, &hash))
			qd_field_set(field, record, values[hash / 5 % ARRAY_SIZE(values)]);
	}
	return true;
}

void test_write_extreme_values(struct qd_blob dump, FILE *out, unsigned int seed)
{
	test_edit_dump(dump, out, set_extreme_values, &seed);
}

struct extension {
	const char *text;
	bool all;
	struct qd_arena arena;
};

static bool extend_strings(const struct qd_schema *schema, void *record, void *context)
{
	struct extension *extension = context;
	const struct qd_field *field;

	qd_for_each_field(field, schema) {
		qd_str *string;
		char *extended;

		if (field->value_type->kind != QD_VALUE_STRING ||
		    !qd_is_field_present(record, field->index) ||
		    (field->value_type->privacy == QD_PUBLIC && !extension->all))
			continue;
		string = (qd_str *)((u8 *)record + field->offset);
		extended = qd_arena_alloc(&extension->arena,
					  strlen(*string) + strlen(extension->text) + 1);
		stpcpy(stpcpy(extended, *string), extension->text);
		*string = extended;
	}
	return true;
}

void test_extend_names(struct qd_blob dump, FILE *out, const char *text, bool all)
{
	struct extension extension = { .text = text, .all = all };

	test_edit_dump(dump, out, extend_strings, &extension);
	qd_arena_free(&extension.arena);
}
