/* SPDX-License-Identifier: GPL-2.0 */
/* An mlx5 send queue. */
#ifndef QD_SHARED_DRIVERS_MLX5_SQ_H
#define QD_SHARED_DRIVERS_MLX5_SQ_H

#include "shared/snapshot/reader.h"

enum qd_unavailable_reason qd_mlx5_locate_sq(struct qd_snapshot *snapshot,
					     struct qd_ring_cursor *cursor);
enum qd_read_result qd_mlx5_read_send(struct qd_snapshot *snapshot, struct qd_ring_cursor *cursor,
				      struct qd_slot_range *range, struct qd_slot *slot);

#endif
