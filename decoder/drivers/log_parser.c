// SPDX-License-Identifier: GPL-2.0
#include "log_parser.h"

#include "shared/format/value_type.h"
#include "util/pattern.h"

struct qd_log_record *qd_add_log_record(struct qd_log_scanner *scanner, const char *driver,
					const char *kind)
{
	struct qd_log_record record = {
		.file = scanner->file,
		.line = scanner->line,
		.driver = driver,
		.kind = kind,
	};

	qd_append(&scanner->log->records, record);
	return &scanner->log->records.items[scanner->log->records.count - 1];
}

struct qd_log_record *qd_get_last_log_record(const struct qd_log_scanner *scanner)
{
	size_t count = scanner->log->records.count;

	return count > scanner->first_record_index ? &scanner->log->records.items[count - 1] :
						     nullptr;
}

void qd_count_truncated_records(struct qd_log_scanner *scanner, u32 line, u32 count)
{
	if (count && (!scanner->truncated_count || line < scanner->first_truncated_line))
		scanner->first_truncated_line = line;
	scanner->truncated_count += count;
}

void qd_parse_log_field(const char **text, const char *pattern, struct qd_log_record *record,
			enum qd_log_field field)
{
	u32 value;

	if (qd_consume_pattern(text, pattern, &value))
		qd_log_set_field(record, field, value);
}

void qd_set_log_queue(struct qd_log_record *record, enum qd_ring_kind kind)
{
	record->queue = qd_get_value_name(&qd_value_type_ring_kind, kind);
}
