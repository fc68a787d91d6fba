/* SPDX-License-Identifier: GPL-2.0 */
/* Collects each owner's rank and job, as OWNER records. Nothing else of its environment is kept. */
#ifndef QD_COLLECT_JOBS_H
#define QD_COLLECT_JOBS_H

#include "procfs.h"

/* For a collector in a child. @tids are the threads of @process, or empty if /proc lacks it. */
void qd_emit_job(const struct qd_process *process, const qd_tids *tids);

/* Returns 0 or a negative errno, such as -ETIMEDOUT. */
int qd_collect_jobs(struct qd_supplement *supplement, const qd_processes *processes);

#endif
