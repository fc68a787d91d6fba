// SPDX-License-Identifier: GPL-2.0
#include "dump.h"

#include "util/message.h"

static constexpr size_t MAX_SGE_RECORD_BYTES = 64;

struct redaction {
	struct qd_redactor *redactor;
	struct qd_drop_stats *dropped;
};

static void put_record(void *context, struct qd_buf *out, const struct qd_schema *schema,
		       void *record)
{
	const struct redaction *redaction = context;

	qd_redact_record(redaction->redactor, schema, record, redaction->dropped);
	if (schema == &qd_header_schema)
		qd_set((struct qd_header *)record, redaction_id, redaction->redactor->run_id);
	qd_put_record(out, schema, record);
}

/* Replaces the entry's raw bytes with the fields that are decoded from them. */
static bool put_entry(void *context, struct qd_buf *out, const struct qd_ring *ring,
		      struct qd_blob encoded)
{
	const struct redaction *redaction = context;
	u8 bytes[QD_SGE_MAX * MAX_SGE_RECORD_BYTES];
	struct qd_buf sges = qd_buf_wrap(bytes, sizeof(bytes));
	struct qd_entry entry;

	if (qd_parse_next_entry(&encoded, ring, &entry) <= 0)
		return false;
	for (u32 i = 0; i < entry.sge_count; i++)
		put_record(context, &sges, &qd_sge_schema, &entry.sge[i]);
	if (entry.schema == &qd_wqe_schema)
		qd_unset(&entry.wqe, sge_records);
	qd_redact_record(redaction->redactor, entry.schema, &entry.head, redaction->dropped);
	if (sges.len && entry.schema == &qd_wqe_schema)
		qd_set(&entry.wqe, sge_records, ((struct qd_blob){ bytes, sges.len }));
	qd_put_record(out, entry.schema, &entry.head);
	return true;
}

void qd_redact_dump(struct qd_redactor *redactor, struct qd_blob dump, FILE *out,
		    struct qd_drop_stats *dropped)
{
	static const struct qd_rewrite_ops ops = { put_record, put_entry };

	qd_rewrite_dump(&ops, &(struct redaction){ redactor, dropped }, dump, out, dropped);
}

static void print_count(FILE *out, const char *prefix, u64 count, const char *noun,
			const char *reason)
{
	if (count)
		fprintf(out, "%s%llu %s%s %s\n", prefix, count, noun, qd_get_plural_suffix(count),
			reason);
}

static void print_dropped_fields(FILE *out, const char *prefix, const struct qd_drop_stats *dropped)
{
	const struct qd_field *field;
	bool has_printed = false;

	for (unsigned int type = 0; type < QD_RECORD_TYPES; type++) {
		const struct qd_schema *schema = qd_find_schema(type);

		if (!schema)
			continue;
		qd_for_each_field(field, schema) {
			if (!qd_is_field_present(dropped->fields[type], field->index))
				continue;
			fprintf(out, "%s%s%s.%s", has_printed ? "" : prefix,
				has_printed ? ", " : "raw driver bytes: ", schema->name,
				field->name);
			has_printed = true;
		}
	}
	fputs(has_printed ? "\n" : "", out);
}

void qd_print_drop_stats(FILE *out, const char *prefix, const struct qd_drop_stats *dropped)
{
	print_dropped_fields(out, prefix, dropped);
	print_count(out, prefix, dropped->unknown_fields, "field", "unknown to this release");
	print_count(out, prefix, dropped->unknown_records, "record", "unknown to this release");
	print_count(out, prefix, dropped->bad_records, "record", "that could not be parsed");
	print_count(out, prefix, dropped->bad_bytes, "byte", "that could not be decoded");
	print_count(out, prefix, dropped->oversized_frames, "frame",
		    "over the size limit after redaction");
}
