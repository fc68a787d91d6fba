/* SPDX-License-Identifier: GPL-2.0 */
/* A device's objects, by their ids in the RDMA core's resource tracker. */
#ifndef QD_LIVE_RESTRACK_H
#define QD_LIVE_RESTRACK_H

#include "layout.h"
#include "shared/snapshot/object_types.h"

extern struct qd_module_layout qd_restrack_layout;

/* False if this kernel's restrack differs from what the module was built for: no object is found. */
bool qd_restrack_is_supported(const struct ib_device *ib);

/*
 * Finds the first object of @type with an id from *@id to @last_id, even one in destroy. Unless
 * @res is NULL, it gets a reference for rdma_restrack_put(), or NULL if the destroy is too far on.
 */
bool qd_restrack_find(const struct ib_device *ib, enum qd_record_type type, u32 *id, u32 last_id,
		      struct rdma_restrack_entry **res);

/* Whether @object, which may have been freed, is the object of this @type and @id. */
bool qd_restrack_contains(const struct ib_device *ib, enum qd_record_type type, u32 id,
			  const void *object);

/* Returns the core's struct around @res. That of a CM id is private, so there it returns @res. */
const void *qd_restrack_to_object(const struct rdma_restrack_entry *res, enum qd_record_type type);

#endif
