// SPDX-License-Identifier: GPL-2.0
#include "terminal.h"

#include <stdarg.h>
#include <stdlib.h>
#include <sys/ioctl.h>

static constexpr unsigned int DEFAULT_ROWS = 40;
static constexpr unsigned int DEFAULT_COLUMNS = 100;

static const char *const sgr_sequences[] = {
	[QD_STYLE_PLAIN] = "\033[0m",	 [QD_STYLE_BOLD] = "\033[1m",
	[QD_STYLE_DIM] = "\033[2m",	 [QD_STYLE_OK] = "\033[32m",
	[QD_STYLE_WARNING] = "\033[33m", [QD_STYLE_ERROR] = "\033[1;31m",
};

struct qd_terminal qd_detect_terminal(FILE *out)
{
	struct qd_terminal terminal = { .out = out,
					.rows = DEFAULT_ROWS,
					.columns = DEFAULT_COLUMNS };
	const char *no_color = getenv("NO_COLOR") ?: "";
	struct winsize size;

	if (ioctl(fileno(out), TIOCGWINSZ, &size))
		return terminal;
	terminal.use_color = !*no_color && strcmp(getenv("TERM") ?: "dumb", "dumb");
	terminal.rows = size.ws_row ?: 24;
	terminal.columns = size.ws_col ?: 80;
	return terminal;
}

static void change_style(const struct qd_terminal *terminal, enum qd_style from, enum qd_style to)
{
	if (terminal->use_color && from != to)
		fputs(sgr_sequences[to], terminal->out);
}

void qd_write_styled(const struct qd_terminal *terminal, enum qd_style style, const void *text,
		     size_t len)
{
	change_style(terminal, QD_STYLE_PLAIN, style);
	/* putc_unlocked() is inlined, so it is faster than fwrite() for short cells. */
	for (const char *c = text; len--; c++)
		putc_unlocked(*c, terminal->out);
	change_style(terminal, style, QD_STYLE_PLAIN);
}

void qd_print_styled(const struct qd_terminal *terminal, enum qd_style style, const char *format,
		     ...)
{
	va_list args;

	change_style(terminal, QD_STYLE_PLAIN, style);
	va_start(args, format);
	vfprintf(terminal->out, format, args);
	va_end(args);
	change_style(terminal, style, QD_STYLE_PLAIN);
}
