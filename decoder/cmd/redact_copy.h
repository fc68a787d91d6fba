/* SPDX-License-Identifier: GPL-2.0 */
/* Writes the redacted copy of one bundle or dump. */
#ifndef QD_CMD_REDACT_COPY_H
#define QD_CMD_REDACT_COPY_H

#include "redact/inputs.h"
#include "redact/redactor.h"

#define QD_DROPPED_PREFIX "dropped "

/* The first pass, which collects the private values. Call it before qd_write_redacted_copy(). */
void qd_scan_redact_inputs(struct qd_redactor *redactor, const struct qd_redact_inputs *inputs);

/*
 * Writes the copy to @fd and closes it. @name is a bundle's top-level directory. *@dropped_report
 * receives lines, free of private data, that list what was dropped; the caller frees it. Returns 0
 * or a negative errno.
 */
[[nodiscard]] int qd_write_redacted_copy(struct qd_redactor *redactor,
					 const struct qd_redact_input *input, int fd,
					 const char *name, char **dropped_report);

#endif
