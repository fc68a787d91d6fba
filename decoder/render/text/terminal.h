/* SPDX-License-Identifier: GPL-2.0 */
/* Styled output, and detection of the terminal's size and color support. */
#ifndef QD_RENDER_TEXT_TERMINAL_H
#define QD_RENDER_TEXT_TERMINAL_H

#include <stdio.h>

#include "shared/base.h"

enum qd_style : u8 {
	QD_STYLE_PLAIN,
	QD_STYLE_BOLD,
	QD_STYLE_DIM,
	QD_STYLE_OK,
	QD_STYLE_WARNING,
	QD_STYLE_ERROR
};

struct qd_terminal {
	FILE *out;
	bool use_color; /* set if @out is a terminal and NO_COLOR is unset */
	unsigned int rows;
	unsigned int columns;
};

/* For a pipe or a file, returns a fixed size and no color. */
struct qd_terminal qd_detect_terminal(FILE *out);

/* The caller must escape @text and the arguments of @format. */
void qd_write_styled(const struct qd_terminal *terminal, enum qd_style style, const void *text,
		     size_t len);
[[gnu::format(printf, 3, 4)]] void qd_print_styled(const struct qd_terminal *terminal,
						   enum qd_style style, const char *format, ...);

#endif
