/* SPDX-License-Identifier: GPL-2.0 */
/* Memory use summed by QP, owner and cgroup, with each object counted once. */
#ifndef QD_MODEL_MEMORY_H
#define QD_MODEL_MEMORY_H

#include "filter.h"
#include "object_cost.h"

/* The total of a process, a kernel user, a cgroup or the host. */
struct qd_memory_account {
	const struct qd_object *object; /* one of the owner's objects, for its name */
	const struct qd_owner *process; /* may be nullptr */
	const char *cgroup; /* may be nullptr */
	struct qd_memory_cost cost;
	u32 object_counts[QD_OBJECT_TYPE_COUNT];
};

/* A QP uses its CM id, its CQs, its SRQ, its PD and that PD's MRs. */
struct qd_connection_cost {
	const struct qd_dev *dev;
	const struct qd_qp *qp;
	const struct qd_cm_id *cm_id; /* may be nullptr */
	struct qd_memory_cost exclusive; /* the QP and what no other QP uses */
	u64 shared_bytes; /* its equal share of what several QPs use */
};

struct qd_memory_report {
	const struct qd_sample *sample;

	QD_VECTOR(struct qd_memory_account) owners, cgroups; /* by decreasing size */
	QD_VECTOR(struct qd_connection_cost) qps; /* by device and number */
	struct qd_memory_account total;
};

void qd_compute_memory_report(struct qd_memory_report *report, const struct qd_sample *sample,
			      const struct qd_filter *filter);
void qd_memory_report_free(struct qd_memory_report *report);

#endif
