/* SPDX-License-Identifier: GPL-2.0 */
/* Decodes mlx5's reply to netlink's raw QP query. */
#ifndef QD_DRIVERS_MLX5_RAW_QP_H
#define QD_DRIVERS_MLX5_RAW_QP_H

#include "drivers/driver.h"

qd_raw_qp_decoder qd_decode_mlx5_qp;

#endif
