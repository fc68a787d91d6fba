/* SPDX-License-Identifier: GPL-2.0 */
/* Finds a work queue's newest CQE, as far as its CQ still holds it. */
#ifndef QD_SHARED_DRIVERS_MLX5_CQE_INDEX_H
#define QD_SHARED_DRIVERS_MLX5_CQE_INDEX_H

#include "ring.h"

struct qd_mlx5_newest_cqe {
	enum {
		QD_MLX5_NEWEST_UNKNOWN,
		QD_MLX5_NEWEST_NONE, /* none since the reset; for a kernel user, no unpolled one */
		QD_MLX5_NEWEST_FOUND,
	} status;
	bool may_be_stale; /* a newer CQE may have been overwritten */
	struct qd_mlx5_evidence evidence; /* also of a CQE that is ignored as stale */
	u8 opcode;
	u16 counter;
};

/* @kind is the SQ or the RQ of the acquired QP. */
struct qd_mlx5_newest_cqe qd_mlx5_find_newest_cqe(struct qd_snapshot *snapshot,
						  enum qd_ring_kind kind);

/* Updates @cqe, which was found, and turned out to be from before the QP's last reset. */
void qd_mlx5_ignore_stale_cqe(struct qd_mlx5_newest_cqe *cqe);

#endif
