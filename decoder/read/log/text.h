/* SPDX-License-Identifier: GPL-2.0 */
/* Converts a pasted log to plain ASCII text. */
#ifndef QD_READ_LOG_TEXT_H
#define QD_READ_LOG_TEXT_H

#include "shared/base.h"

/*
 * Rewrites the @len bytes of @text in place as a string of printable ASCII and newlines, with the
 * same line numbers. @text must have space for the terminating NUL.
 */
void qd_normalize_log_text(char *text, size_t len);

#endif
