/* SPDX-License-Identifier: GPL-2.0 */
/* GID types. The module cannot read one without a reference that device removal waits for. */
#ifndef QD_COLLECT_GID_TYPES_H
#define QD_COLLECT_GID_TYPES_H

#include "adapter_plan.h"

/* For a child: emits the type of each GID of @device. Returns 0 or a negative errno. */
int qd_emit_gid_types(const struct qd_planned_device *device, u16 device_number);

#endif
