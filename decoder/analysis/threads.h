/* SPDX-License-Identifier: GPL-2.0 */
/* Merges the thread records of a host's samples, and groups threads by call stack. */
#ifndef QD_ANALYSIS_THREADS_H
#define QD_ANALYSIS_THREADS_H

#include "report.h"
#include "topology.h"

/* A thread in the latest sample that has threads. */
struct qd_thread_state {
	const struct qd_host *host;
	const struct qd_thread *thread;
	u64 stalled_ns; /* time without a context switch, or spinning in a destroy */
};

/* Fills topology->threads, and the destroying_thread of each device. */
void qd_index_threads(struct qd_topology *topology);

/* Returns an array of *@count threads, sorted by tid. */
const struct qd_thread_state *qd_find_process_threads(const struct qd_topology *topology,
						      const struct qd_host *host, u32 pid,
						      size_t *count);

/* Appends one group to @threads for each distinct stack in process @pid. */
void qd_add_stack_groups(qd_stack_groups *threads, const struct qd_topology *topology,
			 const struct qd_host *host, u32 pid);

/* Whether @thread is in D state inside a uverbs or ucma destroy call. */
bool qd_is_blocked_in_destroy(const struct qd_thread *thread);

/* Whether every sample of @thread is inside one destroy call, nearly all in user mode. */
bool qd_is_spinning_in_destroy(const struct qd_thread *thread);

#endif
