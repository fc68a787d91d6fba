// SPDX-License-Identifier: GPL-2.0
#include "input.h"

#include <archive_entry.h>
#include <fcntl.h>
#include <fts.h>
#include <sys/stat.h>
#include <unistd.h>

#include "layer.h"

static ssize_t read_head_or_rest(struct qd_input_file *file, void *buffer, size_t size)
{
	size_t len = min_t(size_t, size, file->head.len - file->head_offset);

	if (!len)
		return qd_layer_read(file->layer, buffer, size);
	memcpy(buffer, file->head.data + file->head_offset, len);
	file->head_offset += len;
	return len;
}

ssize_t qd_file_read(struct qd_input_file *file, void *buffer, size_t size)
{
	qd_byte_vector *copy = file->copy;
	ssize_t len;

	if (copy && copy->count > file->copy_max_size)
		return 0;
	len = read_head_or_rest(file, buffer, size);
	if (copy && len > 0) {
		qd_reserve(copy, len);
		memcpy(copy->items + copy->count, buffer, len);
		copy->count += len;
	}
	return len;
}

void qd_file_copy_to(struct qd_input_file *file, qd_byte_vector *copy, size_t max_size)
{
	file->copy = copy;
	file->copy_max_size = max_size;
}

bool qd_file_read_all(struct qd_input_file *file, qd_byte_vector *copy, size_t max_size)
{
	u8 block[QD_READ_SIZE];

	qd_file_copy_to(file, copy, max_size);
	while (qd_file_read(file, block, sizeof(block)) > 0)
		;
	return copy->count <= max_size;
}

static u32 read_head(struct qd_layer *layer, u8 *head)
{
	ssize_t len = 1;
	u32 total = 0;

	for (; len > 0 && total < QD_HEAD_SIZE; total += max_t(ssize_t, len, 0))
		len = qd_layer_read(layer, head + total, QD_HEAD_SIZE - total);
	return total;
}

static void visit_contents(struct qd_layer *layer)
{
	struct qd_traversal *traversal = layer->traversal;
	u8 *head = qd_check_allocation(malloc(QD_HEAD_SIZE));
	struct qd_input_file file = {
		.name = layer->name,
		.member = layer->member,
		.is_argument = traversal->is_argument && !layer->member,
		.head = { head, read_head(layer, head) },
		.layer = layer,
	};

	if (traversal->status != QD_INPUT_FAILED && (file.head.len || !layer->input_failed)) {
		enum qd_input_status status =
			traversal->visitor->visit(&file, traversal->visitor->context);

		traversal->status = qd_max_severity(traversal->status, status);
	}
	free(head);
}

static void visit_layer(struct qd_layer *layer);

static void visit_inner_layer(struct qd_layer *outer, const char *name, const char *member)
{
	visit_layer(&(struct qd_layer){ .traversal = outer->traversal,
					.outer = outer,
					.name = name,
					.member = member,
					.depth = outer->depth + 1 });
}

static void visit_member(struct qd_layer *outer, struct archive_entry *entry)
{
	const char *member = archive_entry_pathname(entry) ?: "?";
	char *name = qd_asprintf("%s/%s", outer->name, member);

	visit_inner_layer(outer, name, member);
	free(name);
}

/* A member counts in full even if it is skipped, since skipping decompresses it too. */
static void visit_members(struct qd_layer *layer)
{
	struct qd_traversal *traversal = layer->traversal;
	struct archive_entry *entry;

	while (traversal->status != QD_INPUT_FAILED && (entry = qd_layer_next_member(layer))) {
		u64 size = max_t(s64, archive_entry_size(entry), QD_BLOCK_SIZE);
		u64 previous_total = traversal->unpacked_bytes;

		if (!qd_layer_check_size_limit(layer, size))
			return;
		if (archive_entry_filetype(entry) == AE_IFREG && !archive_entry_hardlink(entry))
			visit_member(layer, entry);
		qd_layer_skip_member(layer, entry);
		traversal->unpacked_bytes =
			max_t(u64, traversal->unpacked_bytes, previous_total + size);
	}
}

static void visit_layer(struct qd_layer *layer)
{
	enum qd_container_type type = qd_layer_open(layer);

	if (type == QD_CONTAINER_ARCHIVE)
		visit_members(layer);
	else if (type == QD_CONTAINER_COMPRESSED)
		visit_inner_layer(layer, layer->name, layer->member);
	else
		visit_contents(layer);
	qd_layer_close(layer);
}

static enum qd_input_status visit_file(struct qd_traversal traversal, const char *name)
{
	traversal.initial_peak_rss = qd_get_peak_rss();
	visit_layer(&(struct qd_layer){ .traversal = &traversal, .name = name });
	return traversal.status;
}

enum qd_input_status qd_visit_fd(int fd, const char *name, const struct qd_file_visitor *visitor)
{
	return visit_file((struct qd_traversal){ visitor, fd, .is_argument = true,
						 .allow_missing_trailer = true },
			  name);
}

static enum qd_input_status report_open_error(const FTSENT *entry, int error)
{
	qd_print_error("%s: %s", entry->fts_path, strerror(error));
	return entry->fts_level == FTS_ROOTLEVEL ? QD_INPUT_FAILED : QD_INPUT_DAMAGED;
}

/* A pipe or a device is read only if it is an argument. */
static enum qd_input_status visit_fts_entry(const FTSENT *entry,
					    const struct qd_file_visitor *visitor)
{
	bool is_argument = entry->fts_level == FTS_ROOTLEVEL;
	enum qd_input_status status;
	int fd;

	if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR || entry->fts_info == FTS_NS)
		return report_open_error(entry, entry->fts_errno);
	if (entry->fts_info != FTS_F && (!is_argument || S_ISDIR(entry->fts_statp->st_mode)))
		return QD_INPUT_OK;
	fd = open(entry->fts_accpath, O_RDONLY | O_CLOEXEC | O_NOCTTY);
	if (fd < 0)
		return report_open_error(entry, errno);
	status = visit_file((struct qd_traversal){ visitor, fd, .is_argument = is_argument },
			    entry->fts_path);
	close(fd);
	return status;
}

static int compare_names(const FTSENT **a, const FTSENT **b)
{
	return strverscmp((*a)->fts_name, (*b)->fts_name);
}

enum qd_input_status qd_visit_path(const char *path, const struct qd_file_visitor *visitor)
{
	char *const roots[2] = { (char *)path, nullptr };
	enum qd_input_status status = QD_INPUT_OK;
	const FTSENT *entry;
	FTS *tree;

	if (!strcmp(path, "-"))
		return visit_file((struct qd_traversal){ visitor, STDIN_FILENO,
							 .is_argument = true },
				  "standard input");
	tree = fts_open(roots, FTS_LOGICAL, compare_names);
	if (!tree) {
		qd_print_error("'%s': %s", path, strerror(errno));
		return QD_INPUT_FAILED;
	}
	while (status != QD_INPUT_FAILED && (entry = fts_read(tree)))
		status = qd_max_severity(status, visit_fts_entry(entry, visitor));
	fts_close(tree);
	return status;
}
