// SPDX-License-Identifier: GPL-2.0
#include "capabilities.h"

#define DRIVER_ENTRY(name, NAME) { #name, &qd_##name##_capabilities },
static const struct {
	const char *name;
	const struct qd_capabilities *capabilities;
} drivers[] = { QD_DRIVERS(DRIVER_ENTRY) };

/*
 * For a device that no known reader described: its QP fields come from netlink, where rxe and irdma
 * report the initial rq_psn, or from a module that is newer than this decoder.
 */
static const struct qd_capabilities default_capabilities = {
	.rnr_wait = QD_SUPPORT_PER_QP,
	.current_rq_psn = QD_SUPPORT_PER_QP,
};

const struct qd_capabilities *qd_get_capabilities(const struct qd_device *device)
{
	if (!device->driver || device->unavailable)
		return &default_capabilities;
	for (size_t i = 0; i < ARRAY_SIZE(drivers); i++)
		if (!strcmp(device->driver, drivers[i].name))
			return drivers[i].capabilities;
	return &default_capabilities;
}
