/* SPDX-License-Identifier: GPL-2.0 */
/* Redacts a bundle's text members. A line is kept only if a pattern matches all of it. */
#ifndef QD_REDACT_TEXT_H
#define QD_REDACT_TEXT_H

#include <stdio.h>

#include "redactor.h"
#include "text_formats.h"

/* Returns the number of dropped lines, or -1 if a required line matches no pattern. */
long qd_redact_text(struct qd_redactor *redactor, const struct qd_text_format *format,
		    struct qd_blob text, FILE *out);

#endif
