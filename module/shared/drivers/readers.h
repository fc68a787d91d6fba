/* SPDX-License-Identifier: GPL-2.0 */
/* The readers of the drivers in drivers.h. */
#ifndef QD_SHARED_DRIVERS_READERS_H
#define QD_SHARED_DRIVERS_READERS_H

#include "drivers.h"
#include "shared/snapshot/reader.h"

/* clang-format off */
#define QD_DECLARE_READER(name, NAME) extern const struct qd_driver qd_##name##_driver;
QD_DRIVERS(QD_DECLARE_READER)
/* clang-format on */

/* @driver_id is an enum rdma_driver_id. Returns NULL if that driver has no reader. */
const struct qd_driver *qd_find_reader(u32 driver_id);

#endif
