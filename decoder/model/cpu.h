/* SPDX-License-Identifier: GPL-2.0 */
/* The CPU usage of the owners' threads over an interval, and the NUMA placement of resources. */
#ifndef QD_MODEL_CPU_H
#define QD_MODEL_CPU_H

#include "filter.h"

constexpr size_t QD_COUNTER_COUNT = QD_COUNT_KERNEL_MISSES + 1;

struct qd_counter_estimate {
	enum qd_count_status status;
	u64 value; /* valid if @status is QD_COUNT_STATUS_COUNTED */
	unsigned int percent; /* of the run time counted; below 100, @value is scaled */
};

/* Scales a multiplexed counter. @count may be nullptr. */
struct qd_counter_estimate qd_estimate_counter(const struct qd_perf_count *count);

enum qd_scheduling_pattern {
	QD_SCHED_SLEEPING, /* did not run */
	QD_SCHED_INTERMITTENT, /* ran and slept */
	QD_SCHED_SPINNING, /* never or rarely slept */
};

struct qd_thread_cost {
	const struct qd_thread_usage *usage;
	struct qd_counter_estimate counts[QD_COUNTER_COUNT];
	u64 cpu_ns;
	enum qd_scheduling_pattern pattern;
};

enum qd_scheduling_pattern qd_get_scheduling_pattern(const struct qd_thread_usage *usage,
						     u64 cpu_ns);

enum qd_resource_type {
	QD_RESOURCE_IRQ,
	QD_RESOURCE_THREAD,
	QD_RESOURCE_RING,
	QD_RESOURCE_MR
};

/* The number of one owner's resources of one type on one NUMA node. */
struct qd_numa_placement {
	const struct qd_dev *dev;
	const struct qd_object *owner; /* one of its objects; nullptr for interrupts */
	enum qd_resource_type resource;
	struct qd_optional_u32 node;
	u64 count;
	/* Set if @node is not the adapter's node or, if that is unknown, the threads' node. */
	struct qd_optional_u32 preferred_node;
};

struct qd_cpu_report {
	QD_VECTOR(struct qd_thread_cost) costs; /* by decreasing cpu_ns */
	QD_VECTOR(struct qd_numa_placement) placements; /* by device and owner */
	u64 l3_bytes; /* total of the machine; 0 if unknown */
};

void qd_compute_cpu_report(struct qd_cpu_report *report, const struct qd_sample *sample,
			   const struct qd_filter *filter);
void qd_cpu_report_free(struct qd_cpu_report *report);

#endif
