// SPDX-License-Identifier: GPL-2.0
#include "explain.h"

#include "render/labels.h"
#include "shared/format/entry.h"
#include "writer.h"

static void write_wqe(struct qd_json_writer *json, const struct qd_entry *entry)
{
	if (!entry) {
		qd_json_write_null(json, "wqe");
		return;
	}
	qd_json_begin_object(json, "wqe");
	qd_json_write_fields(json, &qd_wqe_schema, &entry->wqe);
	qd_json_begin_array(json, "sges");
	for (u32 i = 0; i < entry->sge_count; i++)
		qd_json_write_record(json, nullptr, &qd_sge_schema, &entry->sge[i]);
	qd_json_end_array(json);
	qd_json_end_object(json);
}

static void write_record(struct qd_json_writer *json, const struct qd_log_record *record)
{
	qd_json_begin_object(json, nullptr);
	qd_json_write_string(json, "driver", record->driver);
	qd_json_write_string(json, "kind", record->kind);
	for (int i = 0; i < QD_LOG_FIELD_COUNT; i++)
		qd_json_write_optional(json, qd_log_field_labels[i].key,
				       qd_log_has_field(record, i), record->fields[i]);
	qd_json_write_string(json, "status", record->status);
	qd_json_write_string(json, "error", record->error);
	qd_json_write_string(json, "opcode", record->opcode);
	qd_json_write_string(json, "queue", record->queue);
	qd_json_write_string(json, "meaning", record->meaning);
	qd_json_write_string(json, "vendor_meaning", record->vendor_meaning);
	qd_json_write_string(json, "advice", record->advice);
	write_wqe(json, record->wqe);
	qd_json_write_string(json, "file", record->file);
	qd_json_write_number(json, "line", record->line);
	qd_json_end_object(json);
}

void qd_print_explain_json(FILE *out, const struct qd_log *log)
{
	struct qd_json_writer json;

	qd_json_begin_document(&json, out);
	qd_json_begin_object(&json, nullptr);
	qd_json_begin_array(&json, "records");
	for (size_t i = 0; i < log->records.count; i++)
		write_record(&json, &log->records.items[i]);
	qd_json_end_array(&json);
	qd_json_end_object(&json);
	qd_json_end_document(&json);
}
