// SPDX-License-Identifier: GPL-2.0
#include "file_type.h"

#include "read/dump/frames.h"
#include "util/message.h"

static constexpr size_t SYNC_LEN = sizeof(QD_FRAME_SYNC) - 1;

/* @literal may contain NUL bytes. */
#define starts_within(head, max_offset, literal) \
	contains_bytes(head, max_offset, literal, sizeof(literal) - 1)
#define starts_with(head, literal) starts_within(head, 0, literal)

/* Whether @bytes occurs in @head at an offset of at most @max_offset. */
static bool contains_bytes(struct qd_blob head, size_t max_offset, const char *bytes, size_t len)
{
	return memmem(head.data, min_t(size_t, head.len, max_offset + len), bytes, len);
}

bool qd_is_dump(const struct qd_input_file *file)
{
	size_t len = min_t(size_t, file->head.len, SYNC_LEN);
	struct qd_frame_reader reader;
	struct qd_frame frame;

	if (len && !memcmp(file->head.data, QD_FRAME_SYNC, len))
		return true;
	qd_frame_reader_init_bytes(&reader, file->head);
	return qd_read_next_frame(&reader, &frame);
}

/* An intact dump has a few LF bytes in every thousand, and almost none of them follows a CR. */
static bool has_only_crlf(struct qd_blob head)
{
	size_t count = 0;

	for (size_t i = 1; i < head.len; i++) {
		if (head.data[i] != '\n')
			continue;
		if (head.data[i - 1] != '\r')
			return false;
		count++;
	}
	return count;
}

bool qd_report_text_conversion(const struct qd_input_file *file)
{
	struct qd_blob head = file->head;

	if (starts_with(head, "\xff\xfe") && starts_within(head, 8, "Q\0D\0F\0")) {
		qd_print_error("%s: a dump that PowerShell's '>' turned into UTF-16 text",
			       file->name);
		qd_print_hint("That cannot be undone. Save it on the host, and copy it with scp.");
		return true;
	}
	if (starts_with(head, QD_FRAME_SYNC) ? has_only_crlf(head) :
					       starts_within(head, 6, "QDF\1\0\0\0")) {
		qd_print_error("%s: a dump that was copied as text, which changed its bytes",
			       file->name);
		qd_print_hint("Copy it again with scp or in binary mode, and not through ssh -t.");
		return true;
	}
	return false;
}

/* Every text file in debugfs starts with a field name and '='. */
static bool is_debugfs_text(struct qd_blob head)
{
	const u8 *equals = memchr(head.data, '=', min_t(size_t, head.len, 64));
	const struct qd_field *field;

	for (unsigned int type = 0; equals && type <= UINT8_MAX; type++) {
		const struct qd_schema *schema = qd_find_schema(type);

		if (!schema)
			continue;
		qd_for_each_field(field, schema)
			if (strlen(field->name) == (size_t)(equals - head.data) &&
			    !memcmp(field->name, head.data, equals - head.data))
				return true;
	}
	return false;
}

static void report_not_a_dump(const struct qd_input_file *file)
{
	if (!file->head.len) {
		qd_print_error("%s: is empty", file->name);
		qd_print_hint(
			"The copy failed, or the tool relied on st_size, which is 0 for debugfs files.");
	} else if (starts_with(file->head, "7z\xbc\xaf") || starts_with(file->head, "Rar!")) {
		qd_print_error("%s: is a 7z or RAR archive, which cannot be read", file->name);
		qd_print_hint("Extract it, and pass the directory.");
		return;
	} else if (is_debugfs_text(file->head)) {
		qd_print_error("%s: is a text file from the debugfs tree, not a dump", file->name);
		qd_print_hint(
			"It can be read as it is. Only the files called 'dump' need decoding.");
	} else {
		qd_print_error("%s: is neither a dump nor a bundle", file->name);
	}
	qd_print_hint("Save one with: sudo cat /sys/kernel/debug/rdma_qdump/dump > hang.qdump");
}

enum qd_input_status qd_skip_file(const struct qd_input_file *file)
{
	if (qd_report_text_conversion(file))
		return QD_INPUT_DAMAGED;
	if (!file->is_argument)
		return QD_INPUT_OK;
	report_not_a_dump(file);
	return QD_INPUT_DAMAGED;
}

enum qd_input_status qd_report_no_dump_found(const char *name, enum qd_input_status status)
{
	if (status != QD_INPUT_OK)
		return status;
	qd_print_error("%s: holds no dump", name);
	qd_print_hint("Make a bundle with: sudo rdma-qdump capture");
	return QD_INPUT_DAMAGED;
}
