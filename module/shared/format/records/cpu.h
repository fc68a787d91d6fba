/* SPDX-License-Identifier: GPL-2.0 */
/* CPU usage of the owners' threads, and CPU topology. The decoder writes these in a supplement. */
#ifndef QD_SHARED_FORMAT_RECORDS_CPU_H
#define QD_SHARED_FORMAT_RECORDS_CPU_H

/* clang-format off */

/* A set of CPUs. Lists use the kernel's format: "0-3,8". */
#define QD_CPUS_FIELDS(X, T) \
	X(T, 1, cpus,		qd_str,	text,		0) \
	X(T, 2, numa_nodes,	qd_str,	text,		0) \
	X(T, 3, numa_node,	u32,	dec,		0) /* if there is exactly one */ \
	X(T, 4, l3_caches,	qd_str,	text,		0)

#define QD_NUMA_NODE_FIELDS(X, T) \
	QD_CPUS_FIELDS(X, T) \
	X(T, 8, bytes,		u64,	dec,		0)

/* One record per cache, not per core. */
#define QD_L3_CACHE_FIELDS(X, T) \
	QD_CPUS_FIELDS(X, T) \
	X(T, 8, bytes,		u64,	dec,		0)

#define QD_IRQ_FIELDS(X, T) \
	QD_CPUS_FIELDS(X, T) \
	X(T, 8, device,		qd_str,	device,		0) \
	X(T, 9, irq,		u32,	dec,		0)

/* A thread's usage over one interval. The CPU set is its affinity. */
#define QD_THREAD_USAGE_FIELDS(X, T) \
	QD_CPUS_FIELDS(X, T) \
	X(T, 8, pid,		u32,	dec,		0) \
	X(T, 9, tid,		u32,	dec,		0) \
	X(T, 10, comm,		qd_str,	name,		0) \
	X(T, 11, task_state,	u8,	task_state,	0) /* at the interval's end */ \
	X(T, 12, interval_ns,	u64,	dec,		0) \
	X(T, 13, user_ns,	u64,	dec,		0) /* resolution: a clock tick */ \
	X(T, 14, kernel_ns,	u64,	dec,		0) \
	X(T, 15, sleeps,	u64,	dec,		0) \
	X(T, 16, preemptions,	u64,	dec,		0) \
	X(T, 17, last_cpu,	u32,	dec,		0) \
	X(T, 18, last_numa_node, u32,	dec,		0) \
	X(T, 19, last_l3_cache,	u32,	dec,		0)

/* An unscaled perf counter. These follow the thread_usage record of their thread. */
#define QD_PERF_COUNT_FIELDS(X, T) \
	X(T, 1, tid,		u32,	dec,		0) \
	X(T, 2, counter,	u8,	counter,	0) \
	X(T, 3, status,		u8,	count_status,	0) \
	X(T, 4, value,		u64,	dec,		0) \
	X(T, 5, enabled_ns,	u64,	dec,		0) \
	X(T, 6, running_ns,	u64,	dec,		0)
/* clang-format on */

#endif
