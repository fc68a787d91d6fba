/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Decompresses concatenated gzip streams. libarchive's filter checks no CRC, treats a damaged
 * header as the end of the file, and discards decoded data on an error.
 */
#ifndef QD_READ_ARCHIVE_GUNZIP_H
#define QD_READ_ARCHIVE_GUNZIP_H

#include "shared/format/value_type.h"

#define QD_GZIP_MAGIC "\x1f\x8b\x08"

struct qd_gunzip {
	z_stream stream;
	bool in_stream; /* false between two streams */
	const char *error_message; /* the first error; decoding resumes at the next stream */
};

struct qd_gunzip *qd_gunzip_alloc(void);
void qd_gunzip_free(struct qd_gunzip *gunzip);

/*
 * Consumes from @in. Returns the number of bytes written to @out, which is 0 only if @in is empty.
 */
u32 qd_gunzip_decompress(struct qd_gunzip *gunzip, struct qd_blob *in, void *out, u32 size);

#endif
