/* SPDX-License-Identifier: GPL-2.0 */
/* Where a snapshot gets its objects from. The module's source is the RDMA core's restrack. */
#ifndef QD_SHARED_SNAPSHOT_SOURCE_H
#define QD_SHARED_SNAPSHOT_SOURCE_H

#include "state.h"

/* Every call concerns snapshot->device. None may sleep. */
struct qd_object_source {
	/*
	 * Finds the first object of snapshot->type whose id is from snapshot->id to @last_id, and
	 * sets snapshot->id and @object. Returns false if there is none. Unless object->address is
	 * 0, the object's struct is pinned until release(); what its pointers lead to is not.
	 */
	bool (*acquire)(struct qd_snapshot *snapshot, u32 last_id, struct qd_object_ref *object);
	void (*release)(const struct qd_object_ref *object);

	/*
	 * Returns QD_AVAILABLE if the driver has not begun to free what snapshot->object points to,
	 * so that all reads since acquire() are valid. Otherwise returns the reason to report.
	 */
	enum qd_unavailable_reason (*validate)(const struct qd_snapshot *snapshot);

	/* Whether @address, which may have been freed, is the object of this @type and @id. */
	bool (*contains)(const struct qd_snapshot *snapshot, enum qd_record_type type, u32 id,
			 qd_addr_t address);

	/* Optional: adds to snapshot->record what only this source knows. */
	void (*describe_object)(struct qd_snapshot *snapshot);

	/* Optional: copies the mark of the acquired QP. Returns false if it has none. */
	bool (*read_reset_mark)(const struct qd_snapshot *snapshot, struct qd_reset_mark *mark);

	/* Optional: adds the owner. It is called for an object that failed validate() too. */
	void (*describe_owner)(struct qd_snapshot *snapshot);
};

#endif
