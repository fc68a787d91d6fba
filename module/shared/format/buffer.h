/* SPDX-License-Identifier: GPL-2.0 */
/* An output buffer with a sticky overflow flag, so that a writer checks only once, at the end. */
#ifndef QD_SHARED_FORMAT_BUFFER_H
#define QD_SHARED_FORMAT_BUFFER_H

#include "shared/base.h"

struct qd_buf {
	u8 *data;
	size_t size;
	size_t len;
	bool overflowed;
};

static inline struct qd_buf qd_buf_wrap(void *data, size_t size)
{
	return (struct qd_buf){ .data = data, .size = size };
}

/* Returns space for up to @len bytes, or NULL on overflow. Follow with qd_buf_commit(). */
static inline u8 *qd_buf_reserve(struct qd_buf *buf, size_t len)
{
	if (len <= buf->size - buf->len)
		return buf->data + buf->len;
	buf->overflowed = true;
	return NULL;
}

static inline void qd_buf_commit(struct qd_buf *buf, const u8 *end)
{
	buf->len = end - buf->data;
}

static inline void qd_put_bytes(struct qd_buf *buf, const void *data, size_t len)
{
	u8 *out = qd_buf_reserve(buf, len);

	if (out && len) {
		memcpy(out, data, len);
		buf->len += len;
	}
}

static inline void qd_putc(struct qd_buf *buf, char c)
{
	if (qd_buf_reserve(buf, 1))
		buf->data[buf->len++] = c;
}

static inline void qd_puts(struct qd_buf *buf, const char *string)
{
	u8 *out = buf->data + buf->len;
	const u8 *end = buf->data + buf->size;

	while (*string && out < end)
		*out++ = *string++;
	buf->overflowed |= *string != '\0';
	qd_buf_commit(buf, out);
}

#endif
