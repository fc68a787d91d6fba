/* SPDX-License-Identifier: GPL-2.0 */
/* Distinguishes stalled from busy objects by comparing a host's samples. */
#ifndef QD_ANALYSIS_PROGRESS_H
#define QD_ANALYSIS_PROGRESS_H

#include "model/filter.h"
#include "topology.h"

/* With only one sample, an object is neither moving nor stalled. */
struct qd_progress {
	u64 stalled_ns;
	const void *previous; /* the same object @stalled_ns away, if it is stalled */
	bool moving; /* also set for a new object */
};

/* Compares two samples of one object. */
typedef bool qd_unchanged_fn(const struct qd_dev *dev, const void *current,
			     const struct qd_dev *previous_dev, const void *previous);

qd_unchanged_fn qd_is_send_unchanged; /* a QP has the same pending send */
qd_unchanged_fn qd_is_traffic_unchanged; /* a QP has not sent, received or posted anything */
qd_unchanged_fn qd_is_cq_unchanged; /* a CQ has the same oldest completion */

/* If @object is nullptr, compares the device record. */
struct qd_progress qd_compute_progress(const struct qd_device_history *device, const void *object,
				       qd_unchanged_fn *is_unchanged);

struct qd_traffic {
	struct qd_optional_u32 sent, received; /* packets, if the PSNs are known */
	bool moved;
};

/* The traffic of @qp since @previous_dev, an earlier sample of its device or nullptr. */
struct qd_traffic qd_compute_traffic(const struct qd_dev *previous_dev, const struct qd_qp *qp);

#endif
