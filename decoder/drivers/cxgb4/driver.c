// SPDX-License-Identifier: GPL-2.0
/* Chelsio iWARP adapters. */
#include "drivers/driver.h"
#include "log.h"

const struct qd_decoder_driver qd_cxgb4_decoder_driver = {
	.name = "cxgb4",
	.module = "iw_cxgb4",
	.log_keyword = "cxgb4",
	.device_prefix = "cxgb4_",
	.log_parser = &qd_cxgb4_log_parser,
};
