/* SPDX-License-Identifier: GPL-2.0 */
/* Reads input files: plain, compressed, in nested archives, or in directories. */
#ifndef QD_READ_ARCHIVE_INPUT_H
#define QD_READ_ARCHIVE_INPUT_H

#include <sys/types.h>

#include "read/input_status.h"
#include "shared/format/frame.h"
#include "size_limits.h"
#include "util/alloc.h"

constexpr size_t QD_HEAD_SIZE = QD_FRAME_MAX;

typedef QD_VECTOR(u8) qd_byte_vector;

/* The uncompressed contents of one file. */
struct qd_input_file {
	const char *name; /* such as "hang.zip/hang.tar.gz/1.qdump" */
	const char *member; /* its path in the innermost archive, or nullptr */
	bool is_argument; /* not found in a directory or an archive */
	struct qd_blob head; /* the first QD_HEAD_SIZE bytes; qd_file_read() returns them too */

	struct qd_layer *layer;
	size_t head_offset;
	qd_byte_vector *copy;
	size_t copy_max_size;
};

/* Returns the number of bytes read, 0 at the end, or -1 after printing an error. */
ssize_t qd_file_read(struct qd_input_file *file, void *buffer, size_t size);

/* Appends all further reads to @copy. Reads return 0 once @copy is longer than @max_size. */
void qd_file_copy_to(struct qd_input_file *file, qd_byte_vector *copy, size_t max_size);

/* Reads the rest of @file into @copy. Returns false if that exceeds @max_size. */
bool qd_file_read_all(struct qd_input_file *file, qd_byte_vector *copy, size_t max_size);

/* @visit need not read the file. If it returns QD_INPUT_FAILED, the traversal stops. */
struct qd_file_visitor {
	enum qd_input_status (*visit)(struct qd_input_file *file, void *context);
	void *context;
};

/* Visits every file under @path, without extracting to disk. "-" is standard input. */
enum qd_input_status qd_visit_path(const char *path, const struct qd_file_visitor *visitor);

/* For a file that this program writes, such as a bundle that has no tar trailer yet. */
enum qd_input_status qd_visit_fd(int fd, const char *name, const struct qd_file_visitor *visitor);

#endif
