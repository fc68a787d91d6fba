/* SPDX-License-Identifier: GPL-2.0 */
/* Runs an external program as a collector. */
#ifndef QD_COLLECT_PROGRAM_H
#define QD_COLLECT_PROGRAM_H

#include "child.h"

/*
 * The argument is an argv array. Standard error is merged into the output, and the result is the
 * negated exit status instead of an errno.
 */
qd_collector qd_run_program;

/* Returns an error message for @result: the last line of @output, if any. The caller frees it. */
char *qd_format_program_error(const char *program, struct qd_bytes output, int result);

#endif
