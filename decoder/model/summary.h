/* SPDX-License-Identifier: GPL-2.0 */
/* Counts each host's newest sample by device and by owner. Lists are sorted by severity. */
#ifndef QD_MODEL_SUMMARY_H
#define QD_MODEL_SUMMARY_H

#include "filter.h"
#include "queue_status.h"

struct qd_object_counts {
	const struct qd_dev *dev; /* for an owner, the first device that it uses */
	const struct qd_object *object; /* one of the owner's objects; nullptr for a device */
	size_t order; /* of first appearance, to break ties */
	size_t objects[QD_LAST_OBJECT + 1]; /* by type */
	u64 sends;
	u64 unpolled;
	bool is_lower_bound; /* applies to @sends and @unpolled */
	enum qd_queue_status status; /* the most severe of its objects */
};

struct qd_flagged_object {
	const struct qd_dev *dev;
	const struct qd_object *object;
	enum qd_queue_status status;
	u32 order;
};

struct qd_summary {
	size_t host_count;

	QD_VECTOR(struct qd_object_counts *) devs, owners;
	QD_VECTOR(struct qd_flagged_object) flagged; /* QD_QUEUE_PENDING and above */
	size_t idle[QD_LAST_OBJECT + 1]; /* by type */
	size_t unavailable[UINT8_MAX + 1]; /* by reason */

	struct qd_arena arena;
	void *owner_tree;
	struct qd_object_counts *last_owner;
};

void qd_compute_summary(struct qd_summary *summary, const struct qd_model *model,
			const struct qd_filter *filter);
void qd_summary_free(struct qd_summary *summary);

#endif
