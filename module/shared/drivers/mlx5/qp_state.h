/* SPDX-License-Identifier: GPL-2.0 */
/* The state of an mlx5 QP: the driver's copy, corrected by the QP's error CQEs. */
#ifndef QD_SHARED_DRIVERS_MLX5_QP_STATE_H
#define QD_SHARED_DRIVERS_MLX5_QP_STATE_H

#include "shared/snapshot/reader.h"

void qd_mlx5_describe_qp_state(struct qd_snapshot *snapshot);
void qd_mlx5_derive_qp_state(struct qd_snapshot *snapshot);

#endif
