// SPDX-License-Identifier: GPL-2.0
#include "readers.h"

/* clang-format off */
#define READER(name, NAME) &qd_##name##_driver,
static const struct qd_driver *const readers[] = { QD_DRIVERS(READER) };
/* clang-format on */

const struct qd_driver *qd_find_reader(u32 driver_id)
{
	for (size_t i = 0; i < ARRAY_SIZE(readers); i++)
		if (readers[i]->id == driver_id)
			return readers[i];
	return NULL;
}
