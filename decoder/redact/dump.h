/* SPDX-License-Identifier: GPL-2.0 */
/* Redacts a dump: replaces its private fields, and drops the drivers' raw bytes. */
#ifndef QD_REDACT_DUMP_H
#define QD_REDACT_DUMP_H

#include <stdio.h>

#include "redactor.h"

/* @out is nullptr in the first pass. */
void qd_redact_dump(struct qd_redactor *redactor, struct qd_blob dump, FILE *out,
		    struct qd_drop_stats *dropped);

/* Prints one line for each category in @dropped that is not empty. Each starts with @prefix. */
void qd_print_drop_stats(FILE *out, const char *prefix, const struct qd_drop_stats *dropped);

#endif
