/* SPDX-License-Identifier: GPL-2.0 */
/* Summarizes the unpolled completions of a CQ. */
#ifndef QD_ANALYSIS_BACKLOG_H
#define QD_ANALYSIS_BACKLOG_H

#include "topology.h"

/*
 * Excludes flush errors and the completions of destroyed QPs. It is empty unless the CQ's count is
 * exact: a program that never writes the consumer index may have polled every entry.
 */
struct qd_backlog {
	u32 count;
	u32 receive_count;
	u32 error_count;
	struct qd_entry_ref oldest;
	struct qd_qp_endpoint *endpoint; /* the QP of @oldest */
	u32 endpoint_count; /* completions of @endpoint */
};

struct qd_backlog qd_compute_backlog(const struct qd_device_history *device,
				     const struct qd_cq *cq);

/* A QP with an unpolled receive completion in @cq and no receive left, or nullptr. */
struct qd_qp_endpoint *qd_find_exhausted_receiver(const struct qd_device_history *device,
						  const struct qd_cq *cq);

#endif
