// SPDX-License-Identifier: GPL-2.0
/* NVIDIA ConnectX adapters. */
#include "drivers/driver.h"
#include "log.h"
#include "raw_qp.h"

const struct qd_decoder_driver qd_mlx5_decoder_driver = {
	.name = "mlx5",
	.module = "mlx5_ib",
	.log_keyword = "mlx5",
	.device_prefix = "mlx5_(bond_)?",
	.log_parser = &qd_mlx5_log_parser,
	.decode_raw_qp = qd_decode_mlx5_qp,
};
