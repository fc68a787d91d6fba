/* SPDX-License-Identifier: GPL-2.0 */
/* Parses the error lines of the mlx5 kernel drivers, libmlx5 and DPDK. */
#ifndef QD_DRIVERS_MLX5_LOG_H
#define QD_DRIVERS_MLX5_LOG_H

#include "drivers/log_parser.h"

extern const struct qd_log_parser qd_mlx5_log_parser;

#endif
