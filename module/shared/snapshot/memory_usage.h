/* SPDX-License-Identifier: GPL-2.0 */
/* The memory that the acquired object uses beyond what every object of its type uses. */
#ifndef QD_SHARED_SNAPSHOT_MEMORY_USAGE_H
#define QD_SHARED_SNAPSHOT_MEMORY_USAGE_H

#include "state.h"

/* Adds a kernel allocation of @size to the object's extra_bytes. */
void qd_add_allocation(struct qd_snapshot *snapshot, u64 size);

/* Below, @umem_field is the driver's struct ib_umem pointer. */

/* Adds a ring of a user's QP, CQ or SRQ to its pinned_rings. */
void qd_add_pinned_ring(struct qd_snapshot *snapshot, unsigned int umem_field);

/* Sets the pinned_bytes, numa_node, iova_chosen and user_address of a user's MR. */
void qd_describe_mr_memory(struct qd_snapshot *snapshot, unsigned int umem_field);

#endif
