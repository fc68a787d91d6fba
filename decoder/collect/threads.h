/* SPDX-License-Identifier: GPL-2.0 */
/* Collects the state and call stacks of the owners' threads, as THREAD records. */
#ifndef QD_COLLECT_THREADS_H
#define QD_COLLECT_THREADS_H

#include "supplement.h"

/*
 * Both add a record to @supplement for each thread of the owners in @dump, and return 0 or
 * -ETIMEDOUT. Only user stacks need the process's mmap_lock, and so can block on it. The
 * environment does too, so the owners' ranks and jobs are collected with them.
 */
int qd_collect_threads(struct qd_supplement *supplement, struct qd_blob dump);
int qd_collect_user_stacks(struct qd_supplement *supplement, struct qd_blob dump);

#endif
