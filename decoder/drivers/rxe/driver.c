// SPDX-License-Identifier: GPL-2.0
/* Soft RoCE. */
#include "drivers/driver.h"

const struct qd_decoder_driver qd_rxe_decoder_driver = {
	.name = "rxe",
	.module = "rdma_rxe",
	.log_keyword = "rxe",
	.device_prefix = "rxe",
};
