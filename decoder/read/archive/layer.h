/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One level of compression or archiving, or the contents inside the innermost level. Each layer
 * decodes exactly one level, so that every intermediate byte counts against the limits.
 */
#ifndef QD_READ_ARCHIVE_LAYER_H
#define QD_READ_ARCHIVE_LAYER_H

#include <archive.h>

#include "read/input_status.h"
#include "shared/format/value_type.h"
#include "size_limits.h"

constexpr size_t QD_BLOCK_SIZE = 64 << 10;

/* The state of reading one file on disk and everything unpacked from it. */
struct qd_traversal {
	const struct qd_file_visitor *visitor;
	int fd;
	bool is_argument;
	bool allow_missing_trailer; /* the file is still being written */
	u64 file_bytes; /* read so far */
	u64 unpacked_bytes; /* of all layers, whether read or skipped */
	u64 delivered_bytes; /* to the visitor */
	u64 initial_peak_rss;
	enum qd_input_status status;
};

enum qd_container_type {
	QD_CONTAINER_NONE,
	QD_CONTAINER_COMPRESSED,
	QD_CONTAINER_ARCHIVE
};

/* The read position in an archive member. From @position to @data_offset is a sparse hole. */
struct qd_member_cursor {
	const void *data;
	size_t len;
	la_int64_t position, data_offset;
	int status;
};

struct qd_layer {
	struct qd_traversal *traversal;
	struct qd_layer *outer; /* the source of its input; nullptr for the file itself */
	const char *name;
	const char *member;
	unsigned int depth;

	struct archive *archive;
	struct qd_member_cursor cursor;
	struct qd_gunzip *gunzip;
	u8 *block;
	struct qd_blob input; /* the unread part of @block */
	bool input_eof; /* @outer has no more data */
	bool input_failed; /* @outer reported an error, so this layer's are secondary */
	bool read_past_eof; /* a read was attempted after @input_eof */
	bool error_reported;
};

u64 qd_get_peak_rss(void);

/* Fails the traversal and returns false if @extra_bytes would exceed QD_UNPACKED_MAX. */
bool qd_layer_check_size_limit(struct qd_layer *layer, u64 extra_bytes);

/* Set the members up to @depth first. Errors are printed, and recorded in traversal->status. */
enum qd_container_type qd_layer_open(struct qd_layer *layer);
void qd_layer_close(struct qd_layer *layer);

/* Reads decoded bytes, from the current member of an archive. Returns their number, 0 or -1. */
ssize_t qd_layer_read(struct qd_layer *layer, void *buffer, size_t size);

/* Returns the next member, valid until the next call, or nullptr. */
struct archive_entry *qd_layer_next_member(struct qd_layer *layer);

/* Skips the rest of the current member. */
void qd_layer_skip_member(struct qd_layer *layer, struct archive_entry *entry);

#endif
