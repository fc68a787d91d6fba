// SPDX-License-Identifier: GPL-2.0
#include "driver.h"

/* clang-format off */
#define DRIVER_WITH_READER(name, NAME) &qd_##name##_decoder_driver,
#define DRIVER_WITHOUT_READER(name_, module_, log_keyword_, device_prefix_) \
	&(const struct qd_decoder_driver){ \
		.name = (name_), \
		.module = (module_), \
		.log_keyword = (log_keyword_), \
		.device_prefix = (device_prefix_), \
	}

/* A log_keyword ends in '_' where the bare name also starts unrelated words, such as "manager". */
const struct qd_decoder_driver *const qd_decoder_drivers[] = {
	QD_DRIVERS(DRIVER_WITH_READER)
	DRIVER_WITHOUT_READER("bnxt_re", "bnxt_re",        "bnxt_re", "bnxt_re"),
	DRIVER_WITHOUT_READER("efa",     "efa",            "efa_",    "efa_"),
	DRIVER_WITHOUT_READER("erdma",   "erdma",          "erdma",   "erdma_"),
	DRIVER_WITHOUT_READER("hfi1",    "hfi1",           "hfi1",    "hfi1_"),
	DRIVER_WITHOUT_READER("hns",     "hns_roce_hw_v2", "hns_",    "hns_"),
	DRIVER_WITHOUT_READER("irdma",   "irdma",          "irdma",   "irdma"),
	DRIVER_WITHOUT_READER("mana",    "mana_ib",        "mana_",   "mana_"),
	DRIVER_WITHOUT_READER("mlx4",    "mlx4_ib",        "mlx4",    "mlx4_(bond_)?"),
	DRIVER_WITHOUT_READER("qedr",    "qedr",           "qedr",    "qedr"),
	nullptr,
};
/* clang-format on */

const struct qd_decoder_driver *qd_find_decoder_driver(const char *name)
{
	const struct qd_decoder_driver *driver;

	if (!name)
		return nullptr;
	qd_for_each_driver(driver)
		if (!strncmp(name, driver->name, strlen(driver->name)) ||
		    !strcmp(name, driver->module))
			return driver;
	return nullptr;
}
