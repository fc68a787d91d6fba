/* SPDX-License-Identifier: GPL-2.0 */
/* Snapshots of the running kernel's objects, with restrack as their source. */
#ifndef QD_LIVE_SNAPSHOTS_H
#define QD_LIVE_SNAPSHOTS_H

#include <rdma/ib_verbs.h>

#include "shared/snapshot/snapshot.h"

/*
 * Copies the first object of snapshot->type on snapshot->device_key whose id is from @first_id to
 * @last_id. Returns 0, -ENOENT or -ENODEV.
 */
int qd_take_snapshot(struct qd_snapshot *snapshot, u32 first_id, u32 last_id);

/* Copies the next chunk of a ring that has more. Returns it, or NULL when all rings are done. */
const struct qd_ring_chunk *qd_continue_snapshot(struct qd_snapshot *snapshot);

/*
 * qd_snapshot_read_qp_state() for a probe, which has preemption disabled and whose caller pins @qp.
 */
enum qd_unavailable_reason qd_snapshot_probed_qp(struct qd_snapshot *snapshot,
						 const struct ib_qp *qp);

#endif
