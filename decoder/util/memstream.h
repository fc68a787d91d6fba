/* SPDX-License-Identifier: GPL-2.0 */
/* A stdio stream that writes to memory. */
#ifndef QD_UTIL_MEMSTREAM_H
#define QD_UTIL_MEMSTREAM_H

#include <stdio.h>

#include "alloc.h"
#include "shared/format/value_type.h"

/* Must not move while open. After closing, @text is NUL-terminated and the caller frees it. */
struct qd_memstream {
	FILE *out;
	char *text;
	size_t len;
};

static inline FILE *qd_memstream_open(struct qd_memstream *stream)
{
	stream->out = qd_check_allocation(open_memstream(&stream->text, &stream->len));
	return stream->out;
}

/* Checks ferror(): a write that failed to allocate does not make later calls fail. */
static inline struct qd_blob qd_memstream_close(struct qd_memstream *stream)
{
	if (ferror(stream->out) || fclose(stream->out))
		qd_check_allocation(nullptr);
	return (struct qd_blob){ qd_check_allocation(stream->text), stream->len };
}

#endif
