/* SPDX-License-Identifier: GPL-2.0 */
/* The objects that one QP uses. The cost of finding them is bounded, whatever the object count. */
#ifndef QD_FS_RELATED_OBJECTS_H
#define QD_FS_RELATED_OBJECTS_H

#include "live/snapshots.h"

#define QD_MAX_RELATED_OBJECTS 64

/*
 * A queue without duplicates. For an MR, @id is its lkey: qd_snapshot_next_related() looks it up.
 */
struct qd_related_objects {
	struct {
		enum qd_record_type type;
		u32 id;
	} objects[QD_MAX_RELATED_OBJECTS];
	unsigned int count;
	unsigned int next_index;
};

void qd_add_related_object(struct qd_related_objects *related, enum qd_record_type type, u32 id);

/* Adds the CQs, SRQ and PD of the QP in @snapshot. Does nothing for another type of object. */
void qd_add_referenced_objects(struct qd_related_objects *related,
			       const struct qd_snapshot *snapshot);

/* Adds the MRs that the SGEs in @chunk refer to. */
void qd_add_referenced_mrs(struct qd_related_objects *related, struct qd_snapshot *snapshot,
			   const struct qd_ring_chunk *chunk);

/* Copies the next queued object that still exists. Returns the result of qd_take_snapshot(). */
int qd_snapshot_next_related(struct qd_related_objects *related, struct qd_snapshot *snapshot);

#endif
