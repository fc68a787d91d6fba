// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "driver_structs.h"
#include "shared/snapshot/object_types.h"

static int plan_copy(struct qd_driver_struct *driver_struct, const struct qd_btf *btf, u32 id)
{
	struct qd_flat_struct *flat = kvmalloc(sizeof(*flat), GFP_KERNEL | __GFP_NOWARN);
	int err = flat ? qd_flatten_struct(btf, id, flat) : -ENOMEM;

	if (err)
		kvfree(flat);
	else
		driver_struct->flat = flat;
	return err;
}

static void resolve_struct(struct qd_driver_struct *driver_struct, const struct qd_btf *btf,
			   const struct qd_struct_sizes *sizes, enum qd_core_struct core)
{
	int id = qd_find_driver_struct(btf, sizes, core, &driver_struct->core_offset);
	u32 offset;

	/* Without a registered size, only the QP's size shows that the BTF is this driver's. */
	if (sizes->of[core].driver == QD_SIZE_NOT_REGISTERED &&
	    qd_find_driver_struct(btf, sizes, QD_CORE_QP, &offset) == -ENOENT)
		id = -ENOENT;
	driver_struct->core_name = qd_get_core_struct_name(core);
	driver_struct->err = id < 0 ? id : plan_copy(driver_struct, btf, id);
}

void qd_resolve_driver_structs(struct qd_driver_structs *structs, const struct qd_btf *btf,
			       const struct qd_struct_sizes *sizes)
{
	for (size_t type = 0; type < ARRAY_SIZE(structs->of); type++)
		if (qd_object_types[type].has_driver_struct)
			resolve_struct(&structs->of[type], btf, sizes,
				       qd_object_types[type].core_struct);
}

void qd_free_driver_structs(struct qd_driver_structs *structs)
{
	for (size_t type = 0; type < ARRAY_SIZE(structs->of); type++)
		kvfree(structs->of[type].flat);
}
