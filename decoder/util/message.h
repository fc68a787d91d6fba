/* SPDX-License-Identifier: GPL-2.0 */
/* Messages on standard error, and exit statuses. */
#ifndef QD_UTIL_MESSAGE_H
#define QD_UTIL_MESSAGE_H

#include "shared/format/buffer.h"

enum qd_exit {
	QD_EXIT_OK,
	QD_EXIT_FOUND, /* the why command has a finding */
	QD_EXIT_ERROR,
	QD_EXIT_DAMAGED, /* the input was damaged or truncated; the rest was decoded */
};

/* Copies spaces and printable UTF-8, and writes any other byte as \xNN. */
void qd_put_printable(struct qd_buf *buf, const char *text);

/* Each prints one line, with unprintable characters escaped. A hint follows an error. */
[[gnu::format(printf, 1, 2)]] void qd_print_error(const char *format, ...);
[[gnu::format(printf, 1, 2)]] void qd_print_hint(const char *format, ...);

/* Returns "s" unless @count is 1. */
static inline const char *qd_get_plural_suffix(u64 count)
{
	return count == 1 ? "" : "s";
}

#endif
