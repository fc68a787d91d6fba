/* SPDX-License-Identifier: GPL-2.0 */
/* The memory that every object of a type uses, which a dump records once for each device. */
#ifndef QD_LIVE_FOOTPRINT_H
#define QD_LIVE_FOOTPRINT_H

#include "devices.h"
#include "shared/format/wire.h"

/* Puts a footprint record for each type of object. */
void qd_put_footprints(struct qd_buf *buf, const struct qd_live_device *dev);

#endif
