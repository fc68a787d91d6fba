// SPDX-License-Identifier: GPL-2.0
#include "log.h"

#include "read/archive/file_type.h"
#include "scan.h"
#include "text.h"
#include "util/message.h"

static constexpr int MAX_LOG_BYTES = 1 << 30;

enum qd_input_status qd_read_log(struct qd_log *log, const char *name, char *text, size_t len)
{
	struct qd_log_scanner scanner = {
		.log = log,
		.file = qd_arena_copy(&log->arena, name, strlen(name) + 1),
		.line = 1,
		.first_record_index = log->records.count,
	};

	qd_normalize_log_text(text, len);
	qd_scan_log(&scanner, text);
	if (!scanner.truncated_count)
		return QD_INPUT_OK;
	qd_print_error("%s: %u record%s cut short or garbled, from line %u", name,
		       scanner.truncated_count, scanner.truncated_count == 1 ? " is" : "s are",
		       scanner.first_truncated_line);
	qd_print_hint("Paste every row of each hex dump: the last row holds the error code.");
	return QD_INPUT_DAMAGED;
}

static enum qd_input_status read_log_file(struct qd_input_file *file, void *log)
{
	enum qd_input_status status = QD_INPUT_FAILED;
	qd_byte_vector text = {};

	if (qd_is_dump(file)) {
		if (!file->is_argument)
			return QD_INPUT_OK;
		qd_print_error("%s: this is a dump, not a log", file->name);
		qd_print_hint("Give it to rdma-qdump why, or to rdma-qdump show.");
		return QD_INPUT_FAILED;
	}
	if (qd_file_read_all(file, &text, MAX_LOG_BYTES)) {
		qd_reserve(&text, 1);
		status = qd_read_log(log, file->name, (char *)text.items, text.count);
	} else {
		qd_print_error("%s: larger than %d MiB; pass only the part around the error",
			       file->name, MAX_LOG_BYTES >> 20);
	}
	free(text.items);
	return status;
}

enum qd_input_status qd_read_log_path(struct qd_log *log, const char *path)
{
	return qd_visit_path(path, &(struct qd_file_visitor){ read_log_file, log });
}
