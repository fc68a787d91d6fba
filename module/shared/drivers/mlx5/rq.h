/* SPDX-License-Identifier: GPL-2.0 */
/* mlx5 receive queues. An RQ is a ring; an SRQ is a linked list whose doorbell counts posts. */
#ifndef QD_SHARED_DRIVERS_MLX5_RQ_H
#define QD_SHARED_DRIVERS_MLX5_RQ_H

#include "shared/snapshot/reader.h"

enum qd_unavailable_reason qd_mlx5_locate_rq(struct qd_snapshot *snapshot,
					     struct qd_ring_cursor *cursor);
enum qd_read_result qd_mlx5_read_receive(struct qd_snapshot *snapshot,
					 struct qd_ring_cursor *cursor, struct qd_slot_range *range,
					 struct qd_slot *slot);

enum qd_unavailable_reason qd_mlx5_locate_srq(struct qd_snapshot *snapshot,
					      struct qd_ring_cursor *cursor);
enum qd_read_result qd_mlx5_read_srq_receive(struct qd_snapshot *snapshot,
					     struct qd_ring_cursor *cursor,
					     struct qd_slot_range *range, struct qd_slot *slot);

#endif
