// SPDX-License-Identifier: GPL-2.0
#include "explain.h"

#include "render/labels.h"
#include "shared/format/entry.h"
#include "shared/format/print.h"

#define LABEL_FORMAT "  %-17s "

static void print_string(FILE *out, const char *label, const char *value)
{
	if (value)
		fprintf(out, LABEL_FORMAT "%s\n", label, value);
}

/* A QPN is printed in both bases: `rdma res` uses decimal, and most logs use hex. */
static void print_number(FILE *out, const struct qd_log_record *record, enum qd_log_field field)
{
	u32 value = record->fields[field];

	if (!qd_log_has_field(record, field))
		return;
	fprintf(out, LABEL_FORMAT, qd_log_field_labels[field].key);
	if (field == QD_LOG_LQPN)
		fprintf(out, "%u (0x%x)\n", value, value);
	else
		fprintf(out, qd_log_field_labels[field].is_hex ? "0x%x\n" : "%u\n", value);
}

static void print_fields(FILE *out, const char *label, const struct qd_schema *schema,
			 const void *record)
{
	char text[512];
	struct qd_buf buf = qd_buf_wrap(text, sizeof(text));

	qd_put_fields(&buf, schema, record, 0, ' ');
	fprintf(out, LABEL_FORMAT "%.*s\n", label, buf.len ? (int)buf.len - 1 : 0, text);
}

static void print_heading(FILE *out, const struct qd_log_record *record, bool show_file_name)
{
	char text[4096];
	struct qd_buf name = qd_buf_wrap(text, sizeof(text));

	if (show_file_name) {
		qd_put_escaped(&name, record->file);
		qd_puts(&name, ", ");
	}
	fprintf(out, "%.*sline %u: %s %s", (int)name.len, text, record->line, record->driver,
		record->kind);
	if (record->status || record->error)
		fprintf(out, ": %s", record->status ?: record->error);
	if (record->status && record->error)
		fprintf(out, " (%s)", record->error);
	fputc('\n', out);
}

static void print_record(FILE *out, const struct qd_log_record *record)
{
	print_string(out, "meaning", record->meaning);
	print_string(out, "vendor_meaning", record->vendor_meaning);
	print_string(out, "advice", record->advice);
	print_string(out, "queue", record->queue);
	print_string(out, "opcode", record->opcode);
	for (int i = 0; i < QD_LOG_FIELD_COUNT; i++)
		if (i != QD_LOG_DRIVER_OPCODE || !record->opcode)
			print_number(out, record, i);
	if (!record->wqe)
		return;
	print_fields(out, "wqe", &qd_wqe_schema, &record->wqe->wqe);
	for (u32 i = 0; i < record->wqe->sge_count; i++)
		print_fields(out, "sge", &qd_sge_schema, &record->wqe->sge[i]);
}

void qd_print_explain_text(FILE *out, const struct qd_log *log)
{
	const struct qd_log_record *records = log->records.items;
	size_t count = log->records.count;

	for (size_t i = 0; i < count; i++) {
		if (i)
			fputc('\n', out);
		print_heading(out, &records[i], records[0].file != records[count - 1].file);
		print_record(out, &records[i]);
	}
}
