/* SPDX-License-Identifier: GPL-2.0 */
/* The records of the host and of its devices, from what the kernel has cached. */
#ifndef QD_LIVE_HOST_H
#define QD_LIVE_HOST_H

#include "devices.h"
#include "shared/format/wire.h"

typedef void qd_put_fn(struct qd_buf *buf, const struct qd_schema *schema, const void *record);

void qd_host_init(void);
void qd_describe_host(struct qd_header *header);

/* Calls @put with the record of the device, and then with those of each port and its GIDs. */
void qd_describe_device(const struct qd_live_device *dev, qd_put_fn *put, struct qd_buf *buf);

#endif
