/* SPDX-License-Identifier: GPL-2.0 */
/* Renders the output of why and show as bundle members, for readers without rdma-qdump. */
#ifndef QD_CMD_REPORTS_H
#define QD_CMD_REPORTS_H

#include "shared/format/value_type.h"

typedef void qd_report_fn(const char *name, struct qd_blob text, void *context);

/*
 * Reads the dumps in @fd and passes each report to @callback. Returns a one-line summary of the
 * verdict, which the caller frees, or nullptr if @fd has no dump.
 */
char *qd_write_reports(int fd, qd_report_fn *callback, void *context);

#endif
