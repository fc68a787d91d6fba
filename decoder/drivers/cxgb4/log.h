/* SPDX-License-Identifier: GPL-2.0 */
/* Parses cxgb4's asynchronous event (AE) log lines. */
#ifndef QD_DRIVERS_CXGB4_LOG_H
#define QD_DRIVERS_CXGB4_LOG_H

#include "drivers/log_parser.h"

extern const struct qd_log_parser qd_cxgb4_log_parser;

#endif
