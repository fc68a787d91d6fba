/* SPDX-License-Identifier: GPL-2.0 */
/* The memory that each object of a sample uses. */
#ifndef QD_MODEL_OBJECT_COST_H
#define QD_MODEL_OBJECT_COST_H

#include "model.h"

/* @structs, @rings and @buffers do not overlap, and sum to the total. */
struct qd_memory_cost {
	u64 structs;
	u64 rings;
	u64 buffers; /* pages that MRs pin, each page counted once */
	u64 pinned; /* rings and buffers as VmPin counts them: once for each MR */
	u64 mapped; /* memory under a kernel user's MRs, which RDMA does not own */
	bool is_lower_bound; /* some size is unknown */
};

static inline u64 qd_get_total_bytes(const struct qd_memory_cost *cost)
{
	return cost->structs + cost->rings + cost->buffers;
}

/* For each object type, the costs of a device's objects in the order of its table. */
struct qd_dev_costs {
	struct qd_memory_cost *by_type[QD_LAST_OBJECT + 1];
};

/* Returns an array with one element for each device of @sample. */
struct qd_dev_costs *qd_compute_object_costs(const struct qd_sample *sample);
void qd_object_costs_free(struct qd_dev_costs *costs, const struct qd_sample *sample);

#endif
