/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Polled CQEs stay in a CQ when their QP is reset, and when a new QP gets its number. A mark holds
 * the position of a QP's CQs when the QP left RESET, which separates those from its own.
 */
#ifndef QD_SHARED_DRIVERS_MLX5_RESET_MARK_H
#define QD_SHARED_DRIVERS_MLX5_RESET_MARK_H

#include "ring.h"

enum qd_mlx5_cqe_origin {
	QD_MLX5_ORIGIN_UNKNOWN,
	QD_MLX5_BEFORE_RESET,
	QD_MLX5_SINCE_RESET,
};

bool qd_mlx5_make_reset_mark(struct qd_snapshot *snapshot, struct qd_reset_mark *mark);

/* For the CQE at @position in the CQ of the acquired QP's ring @kind. That CQ ends at @producer. */
enum qd_mlx5_cqe_origin qd_mlx5_find_cqe_origin(const struct qd_snapshot *snapshot,
						enum qd_ring_kind kind, struct qd_mlx5_ring *cq,
						u32 position, u32 producer);

#endif
