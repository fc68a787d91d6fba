// SPDX-License-Identifier: GPL-2.0
#include "layer.h"

#include <archive_entry.h>
#include <sys/resource.h>
#include <unistd.h>

#include "gunzip.h"
#include "util/alloc.h"

static constexpr u32 TAR_BLOCK_SIZE = 512;
static constexpr char TRUNCATED_MESSAGE[] = "it is cut short or damaged";

/* libarchive's own detection would stack filters, and the bytes between them would not count. */
static const struct {
	const char *magic;
	int code;
} filters[] = {
	{ QD_GZIP_MAGIC, ARCHIVE_FILTER_GZIP },
	{ "\3757zXZ", ARCHIVE_FILTER_XZ },
	{ "BZh", ARCHIVE_FILTER_BZIP2 },
	{ "\x28\xb5\x2f\xfd", ARCHIVE_FILTER_ZSTD },
	{ "\x50\x2a\x4d\x18", ARCHIVE_FILTER_ZSTD }, /* pzstd */
	{ "\x04\x22\x4d\x18", ARCHIVE_FILTER_LZ4 },
	{ "\x02\x21\x4c\x18", ARCHIVE_FILTER_LZ4 }, /* lz4 -l */
};

static bool report_limit_exceeded(struct qd_layer *layer, const char *problem, int limit,
				  const char *unit)
{
	qd_print_error("%s: %s more than the limit of %d %s", layer->name, problem, limit, unit);
	qd_print_hint("Extract it, and pass the dumps as arguments.");
	layer->traversal->status = QD_INPUT_FAILED;
	return false;
}

bool qd_layer_check_size_limit(struct qd_layer *layer, u64 extra_bytes)
{
	if (layer->traversal->status == QD_INPUT_FAILED)
		return false;
	return extra_bytes <= QD_UNPACKED_MAX - layer->traversal->unpacked_bytes ||
	       report_limit_exceeded(layer, "unpacks to", QD_UNPACKED_MAX >> 30, "GiB");
}

u64 qd_get_peak_rss(void)
{
	struct rusage usage;

	getrusage(RUSAGE_SELF, &usage);
	return (u64)usage.ru_maxrss << 10;
}

/* A decompression bomb has many bytes, or few that each take much memory once decoded. */
static bool account_bytes(struct qd_layer *layer, u64 len)
{
	struct qd_traversal *traversal = layer->traversal;
	u64 expanded_bytes = max_t(u64, traversal->delivered_bytes,
				   qd_get_peak_rss() - traversal->initial_peak_rss);

	if (!qd_layer_check_size_limit(layer, len))
		return false;
	traversal->unpacked_bytes += len;
	return expanded_bytes <=
		       QD_EXPANSION_BASE_BYTES + QD_EXPANSION_RATIO_MAX * traversal->file_bytes ||
	       report_limit_exceeded(layer, "grows to", QD_EXPANSION_RATIO_MAX, "times its size");
}

static void report_damage(struct qd_layer *layer, const char *problem, const char *reason)
{
	if (layer->error_reported || (layer->read_past_eof && layer->input_failed) ||
	    layer->traversal->status == QD_INPUT_FAILED)
		return;
	qd_print_error("%s: %s: %s", layer->name, problem, reason);
	layer->error_reported = true;
	layer->traversal->status = QD_INPUT_DAMAGED;
}

static ssize_t report_read_error(struct qd_layer *layer, const char *reason)
{
	report_damage(layer, "cannot be read to its end", reason);
	return -1;
}

/* For a truncated file, libarchive may report only "No progress is possible". */
static void report_archive_status(struct qd_layer *layer, int status)
{
	const char *reason = layer->read_past_eof ? nullptr : archive_error_string(layer->archive);

	if (status == ARCHIVE_WARN || status == ARCHIVE_RETRY)
		report_damage(layer, "damaged", reason ?: TRUNCATED_MESSAGE);
	else if (status < ARCHIVE_OK)
		report_read_error(layer, reason ?: TRUNCATED_MESSAGE);
}

static ssize_t read_file(struct qd_layer *layer, void *buffer, size_t size)
{
	ssize_t len = TEMP_FAILURE_RETRY(read(layer->traversal->fd, buffer, size));

	if (len < 0)
		return report_read_error(layer, strerror(errno));
	layer->traversal->file_bytes += len;
	return len;
}

static void fill_input(struct qd_layer *layer, u32 min_len)
{
	layer->input = (struct qd_blob){ layer->block, 0 };
	while (layer->input.len < min_len && !layer->input_eof) {
		size_t size = QD_BLOCK_SIZE - layer->input.len;
		u8 *end = layer->block + layer->input.len;
		ssize_t len = layer->outer ? qd_layer_read(layer->outer, end, size) :
					     read_file(layer, end, size);

		layer->input_failed = len < 0 || !account_bytes(layer, len);
		layer->input_eof = layer->input_failed || !len;
		if (!layer->input_eof)
			layer->input.len += len;
	}
}

static bool ensure_input(struct qd_layer *layer)
{
	if (!layer->input.len)
		fill_input(layer, 1);
	layer->read_past_eof = !layer->input.len;
	return layer->input.len;
}

/* Reports an input error as EOF, so that a filter flushes the data that it has buffered. */
static la_ssize_t read_callback(struct archive *, void *context, const void **block)
{
	struct qd_layer *layer = context;
	u32 len = ensure_input(layer) ? layer->input.len : 0;

	*block = layer->input.data;
	layer->input.len = 0;
	return len;
}

static ssize_t read_plain(struct qd_layer *layer, void *buffer, size_t size)
{
	if (!ensure_input(layer))
		return layer->input_failed ? -1 : 0;
	size = min_t(size_t, size, layer->input.len);
	memcpy(buffer, layer->input.data, size);
	layer->input.data += size;
	layer->input.len -= size;
	layer->traversal->delivered_bytes += size;
	return (ssize_t)size;
}

static ssize_t read_gzip(struct qd_layer *layer, void *buffer, size_t size)
{
	struct qd_gunzip *gunzip = layer->gunzip;
	u32 len;

	do {
		len = qd_gunzip_decompress(gunzip, &layer->input, buffer, size);
		if (gunzip->error_message)
			report_damage(layer, "damaged", gunzip->error_message);
	} while (!len && ensure_input(layer));
	if (!len && (gunzip->in_stream || gunzip->error_message || layer->input_failed))
		return report_read_error(layer, TRUNCATED_MESSAGE);
	return len;
}

/* A zip member with a wrong CRC returns its last block together with a warning. */
static void read_next_block(struct qd_layer *layer)
{
	struct qd_member_cursor *cursor = &layer->cursor;

	cursor->status = archive_read_data_block(layer->archive, &cursor->data, &cursor->len,
						 &cursor->data_offset);
	if (cursor->status < ARCHIVE_WARN)
		*cursor = (struct qd_member_cursor){ .status = cursor->status };
	report_archive_status(layer, cursor->status);
}

/* archive_read_data() would drop the bytes before an error, and a trailing hole. */
static ssize_t read_member(struct qd_layer *layer, void *buffer, size_t size)
{
	struct qd_member_cursor *cursor = &layer->cursor;

	while (!cursor->len && cursor->position >= cursor->data_offset) {
		if (cursor->status == ARCHIVE_EOF)
			return layer->read_past_eof && layer->input_failed ? -1 : 0;
		if (cursor->status != ARCHIVE_OK)
			return -1;
		read_next_block(layer);
	}
	if (cursor->position < cursor->data_offset) {
		size = min_t(u64, size, cursor->data_offset - cursor->position);
		memset(buffer, 0, size);
	} else {
		size = min_t(size_t, size, cursor->len);
		memcpy(buffer, cursor->data, size);
		cursor->data += size;
		cursor->len -= size;
	}
	cursor->position += (la_int64_t)size;
	return (ssize_t)size;
}

ssize_t qd_layer_read(struct qd_layer *layer, void *buffer, size_t size)
{
	if (layer->gunzip)
		return read_gzip(layer, buffer, size);
	return layer->archive ? read_member(layer, buffer, size) : read_plain(layer, buffer, size);
}

/* libarchive accepts a tar that ends after any member, where a bundle's gzip streams end too. */
static bool is_tar_trailer_missing(struct qd_layer *layer)
{
	struct archive *archive = layer->archive;

	return (archive_format(archive) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR &&
	       archive_filter_bytes(archive, 0) == archive_read_header_position(archive) &&
	       !layer->traversal->allow_missing_trailer;
}

struct archive_entry *qd_layer_next_member(struct qd_layer *layer)
{
	struct archive_entry *entry;
	int status;

	if (layer->cursor.status == ARCHIVE_FATAL)
		return nullptr;
	do {
		status = archive_read_next_header(layer->archive, &entry);
		if (status == ARCHIVE_WARN)
			status = ARCHIVE_OK; /* such as a name's encoding */
		report_archive_status(layer, status);
	} while (status == ARCHIVE_RETRY);
	if (status == ARCHIVE_EOF && is_tar_trailer_missing(layer))
		report_read_error(layer, TRUNCATED_MESSAGE);
	layer->cursor = (struct qd_member_cursor){ .status = status };
	return status == ARCHIVE_OK ? entry : nullptr;
}

/* A zip that was written to a pipe stores a member's size after its data. */
void qd_layer_skip_member(struct qd_layer *layer, struct archive_entry *entry)
{
	u8 block[QD_READ_SIZE];
	ssize_t len;

	if (!archive_entry_size_is_set(entry))
		while ((len = read_member(layer, block, sizeof(block))) > 0 &&
		       account_bytes(layer, len))
			;
	if (layer->cursor.status == ARCHIVE_FATAL || layer->traversal->status == QD_INPUT_FAILED)
		return;
	layer->cursor.status = archive_read_data_skip(layer->archive);
	report_archive_status(layer, layer->cursor.status);
}

static int detect_filter(struct qd_blob head)
{
	for (size_t i = 0; i < ARRAY_SIZE(filters); i++)
		if (head.len >= strlen(filters[i].magic) &&
		    !memcmp(head.data, filters[i].magic, strlen(filters[i].magic)))
			return filters[i].code;
	return ARCHIVE_FILTER_NONE;
}

static struct archive *create_reader(int filter)
{
	struct archive *archive = qd_check_allocation(archive_read_new());

	if (filter != ARCHIVE_FILTER_NONE) {
		archive_read_append_filter(archive, filter);
		archive_read_support_format_empty(archive);
		archive_read_support_format_raw(archive);
		return archive;
	}
	archive_read_support_format_tar(archive);
	archive_read_support_format_zip_streamable(archive);
	archive_read_set_format_option(archive, "tar", "read_concatenated_archives", "1");
	return archive;
}

/* libarchive takes leading zeros for an empty tar, but a log rotated in place has them too. */
static bool is_archive(struct qd_blob head)
{
	struct archive *probe = create_reader(ARCHIVE_FILTER_NONE);
	bool recognized = head.len && head.data[0] &&
			  !archive_read_open_memory(probe, head.data, head.len);

	archive_read_free(probe);
	return recognized;
}

/* A filter that fails on its first block looks like an empty file, except for its error string. */
static void open_reader(struct qd_layer *layer, int filter)
{
	layer->archive = create_reader(filter);
	if (archive_read_open(layer->archive, layer, nullptr, read_callback, nullptr) !=
		    ARCHIVE_OK ||
	    (filter != ARCHIVE_FILTER_NONE && archive_error_string(layer->archive)))
		layer->cursor.status = ARCHIVE_FATAL;
	report_archive_status(layer, layer->cursor.status);
	if (filter != ARCHIVE_FILTER_NONE)
		qd_layer_next_member(layer);
}

enum qd_container_type qd_layer_open(struct qd_layer *layer)
{
	int filter;

	layer->block = qd_check_allocation(malloc(QD_BLOCK_SIZE));
	if (layer->depth > QD_NESTING_MAX) {
		report_limit_exceeded(layer, "is compressed or archived", QD_NESTING_MAX, "times");
		return QD_CONTAINER_NONE;
	}
	fill_input(layer, TAR_BLOCK_SIZE);
	filter = detect_filter(layer->input);
	if (filter == ARCHIVE_FILTER_GZIP)
		layer->gunzip = qd_gunzip_alloc();
	else if (filter != ARCHIVE_FILTER_NONE || is_archive(layer->input))
		open_reader(layer, filter);
	else
		return QD_CONTAINER_NONE;
	return filter == ARCHIVE_FILTER_NONE ? QD_CONTAINER_ARCHIVE : QD_CONTAINER_COMPRESSED;
}

void qd_layer_close(struct qd_layer *layer)
{
	archive_read_free(layer->archive);
	qd_gunzip_free(layer->gunzip);
	free(layer->block);
}
