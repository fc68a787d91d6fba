/* SPDX-License-Identifier: GPL-2.0 */
/* Takes a snapshot: acquires an object, copies it, and releases it. */
#ifndef QD_SHARED_SNAPSHOT_SNAPSHOT_H
#define QD_SHARED_SNAPSHOT_SNAPSHOT_H

#include "source.h"

/* Comes before any call below. @device must stay valid until that call returns. */
void qd_snapshot_attach(struct qd_snapshot *snapshot, const struct qd_object_source *source,
			const struct qd_rdma_device *device);

/* Copies the first object of snapshot->type with an id from @first_id to @last_id, or -ENOENT. */
int qd_snapshot_read_object(struct qd_snapshot *snapshot, u32 first_id, u32 last_id);

/* Returns the first chunk whose ring has more entries to read, or NULL. It needs no device. */
struct qd_ring_chunk *qd_snapshot_find_unfinished_chunk(struct qd_snapshot *snapshot);

/* Acquires the object again, and replaces @chunk by the next one of its ring. */
void qd_snapshot_continue_chunk(struct qd_snapshot *snapshot, struct qd_ring_chunk *chunk);

/* Ends the ring of @chunk instead, because the device is gone. */
void qd_snapshot_abort_chunk(struct qd_snapshot *snapshot, struct qd_ring_chunk *chunk);

/*
 * For a QP that the caller pins itself, and has put in snapshot->object. The first reads only its
 * state. If that succeeds, the second adds the indices of its rings, and the third its whole record
 * and the first chunk of its SQ.
 */
enum qd_unavailable_reason qd_snapshot_read_qp_state(struct qd_snapshot *snapshot);
void qd_snapshot_read_indices(struct qd_snapshot *snapshot);
void qd_snapshot_read_sends(struct qd_snapshot *snapshot);

void qd_snapshot_free_cache(struct qd_snapshot *snapshot);

#endif
