/* SPDX-License-Identifier: GPL-2.0 */
/* Decodes mlx5's error syndromes. */
#ifndef QD_DRIVERS_MLX5_SYNDROME_H
#define QD_DRIVERS_MLX5_SYNDROME_H

#include "model/log.h"

/* Each sets the strings of @record from its syndrome fields. */
void qd_mlx5_decode_qp_syndrome(struct qd_log_record *record);
void qd_mlx5_decode_cq_syndrome(struct qd_log_record *record);

#endif
