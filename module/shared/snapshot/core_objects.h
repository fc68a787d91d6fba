/* SPDX-License-Identifier: GPL-2.0 */
/* What the RDMA core knows of the acquired object, on any driver. */
#ifndef QD_SHARED_SNAPSHOT_CORE_OBJECTS_H
#define QD_SHARED_SNAPSHOT_CORE_OBJECTS_H

#include "state.h"

/* Reads the members of the core's struct itself, which stay valid during destroy. */
void qd_read_core_fields(struct qd_snapshot *snapshot);

/* Reads what that struct's pointers lead to, such as the ids of a QP's CQs. */
void qd_read_core_references(struct qd_snapshot *snapshot);

/* Returns the CQ on which the ring of @kind completes, or 0 for an SRQ, whose QPs each have one. */
qd_addr_t qd_get_ring_cq(const struct qd_snapshot *snapshot, enum qd_ring_kind kind);

#endif
