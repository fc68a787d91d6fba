/* SPDX-License-Identifier: GPL-2.0 */
/* Writes the metrics file of the watch command, for node_exporter. */
#ifndef QD_CMD_WATCH_METRICS_H
#define QD_CMD_WATCH_METRICS_H

#include "render/watch.h"

/* Replaces @path atomically. Returns nullptr, or an error message that the caller frees. */
[[nodiscard]] char *qd_write_metrics(const char *path, const struct qd_watch_report *report);

#endif
