// SPDX-License-Identifier: GPL-2.0
/* Soft iWARP. */
#include "drivers/driver.h"

const struct qd_decoder_driver qd_siw_decoder_driver = {
	.name = "siw",
	.module = "siw",
	.log_keyword = "siw",
	.device_prefix = "siw",
};
