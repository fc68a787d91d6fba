/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Writes a .tar.gz that holds one directory. Each member ends a gzip stream, so the members already
 * added stay readable if writing is interrupted.
 */
#ifndef QD_UTIL_BUNDLE_H
#define QD_UTIL_BUNDLE_H

#include <sys/types.h>

#include "shared/format/value_type.h"

struct qd_bundle {
	struct archive *tar;
	gzFile gzip;
	const char *directory;
	off_t committed_size; /* written, up to the end of the last complete member */
	int memfd; /* a copy of the output, since @output_fd may be a pipe */
	int output_fd;
	int error; /* the first error; nothing is written after it */
};

/* Each returns 0 or a negative errno. @output_fd is never closed. */
int qd_bundle_open(struct qd_bundle *bundle, int output_fd, const char *directory);
int qd_bundle_add(struct qd_bundle *bundle, const char *name, struct qd_blob contents);
int qd_bundle_close(struct qd_bundle *bundle);

/* Returns a descriptor for reading the members so far, valid until the next qd_bundle_add(). */
int qd_bundle_rewind(const struct qd_bundle *bundle);

#endif
