/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the adapter errors in a log file. */
#ifndef QD_READ_LOG_LOG_H
#define QD_READ_LOG_LOG_H

#include "model/log.h"
#include "read/archive/input.h"

/* Each appends to @log, and reports truncated records on standard error. */
enum qd_input_status qd_read_log_path(struct qd_log *log, const char *path);

/* @text is modified, and must have space for @len + 1 bytes. */
enum qd_input_status qd_read_log(struct qd_log *log, const char *name, char *text, size_t len);

#endif
