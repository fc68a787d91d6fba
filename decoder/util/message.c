// SPDX-License-Identifier: GPL-2.0
#include "message.h"

#include <stdarg.h>
#include <stdio.h>
#include <wchar.h>
#include <wctype.h>

static constexpr size_t LINE_SIZE = 2048;

/* Bidirectional controls and zero-width characters, which iswprint() accepts. */
static bool is_invisible(wchar_t wide)
{
	return wide == 0x61c || (wide >= 0x200b && wide <= 0x200f) ||
	       (wide >= 0x202a && wide <= 0x202e) || (wide >= 0x2060 && wide <= 0x206f);
}

/* @text may be a file name from an untrusted archive. */
void qd_put_printable(struct qd_buf *buf, const char *text)
{
	for (size_t remaining = strlen(text), len; remaining; text += len, remaining -= len) {
		char escaped[sizeof("\\xff")];
		mbstate_t state = {};
		wchar_t wide;

		len = mbrtowc(&wide, text, remaining, &state);
		if (len <= remaining && iswprint(wide) && !is_invisible(wide)) {
			qd_put_bytes(buf, text, len);
			continue;
		}
		len = 1;
		snprintf(escaped, sizeof(escaped), "\\x%02x", (u8)*text);
		qd_puts(buf, escaped);
	}
}

[[gnu::format(printf, 2, 0)]] static void print_line(const char *prefix, const char *format,
						     va_list args)
{
	char text[LINE_SIZE], line[4 * LINE_SIZE];
	struct qd_buf buf = qd_buf_wrap(line, sizeof(line));

	vsnprintf(text, sizeof(text), format, args);
	qd_put_printable(&buf, text);
	fflush(stdout);
	fprintf(stderr, "%s%.*s\n", prefix, (int)buf.len, line);
}

void qd_print_error(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_line("rdma-qdump: ", format, args);
	va_end(args);
}

void qd_print_hint(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_line("  ", format, args);
	va_end(args);
}
