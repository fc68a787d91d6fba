/* SPDX-License-Identifier: GPL-2.0 */
/* Finds a driver's private structs in its BTF, and plans how to copy them. */
#ifndef QD_LIVE_DRIVER_STRUCTS_H
#define QD_LIVE_DRIVER_STRUCTS_H

#include "shared/btf/field_spec.h"
#include "shared/snapshot/driver_struct.h"

void qd_resolve_driver_structs(struct qd_driver_structs *structs, const struct qd_btf *btf,
			       const struct qd_struct_sizes *sizes);
void qd_free_driver_structs(struct qd_driver_structs *structs);

#endif
