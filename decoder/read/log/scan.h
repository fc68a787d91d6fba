/* SPDX-License-Identifier: GPL-2.0 */
/* One pass over a log's text, which runs every driver's log parser. */
#ifndef QD_READ_LOG_SCAN_H
#define QD_READ_LOG_SCAN_H

#include "drivers/log_parser.h"

/* @text is the result of qd_normalize_log_text(). */
void qd_scan_log(struct qd_log_scanner *scanner, const char *text);

#endif
