// SPDX-License-Identifier: GPL-2.0
#include "driver_struct.h"

static const struct qd_flat_struct *get_flat(const struct qd_driver_structs *structs,
					     enum qd_record_type type)
{
	return structs ? structs->of[type].flat : NULL;
}

size_t qd_get_driver_struct_size(const struct qd_driver_structs *structs, enum qd_record_type type)
{
	const struct qd_flat_struct *flat = get_flat(structs, type);

	return flat ? flat->size : 0;
}

static struct qd_blob get_member_list(const struct qd_driver_structs *structs,
				      enum qd_record_type type)
{
	const struct qd_flat_struct *flat = get_flat(structs, type);

	return flat ? (struct qd_blob){ flat->list, flat->list_len } : (struct qd_blob){};
}

void qd_describe_driver_structs(const struct qd_driver_structs *structs, struct qd_device *device)
{
	qd_set(device, qp_members, get_member_list(structs, QD_REC_QP));
	qd_set(device, cq_members, get_member_list(structs, QD_REC_CQ));
	qd_set(device, srq_members, get_member_list(structs, QD_REC_SRQ));
	qd_set(device, mr_members, get_member_list(structs, QD_REC_MR));
}

/* The driver's struct embeds the core's, so it is pinned too. No pointer is followed. */
bool qd_copy_driver_struct(const struct qd_driver_structs *structs, enum qd_record_type type,
			   qd_addr_t object, struct qd_members *members)
{
	const struct qd_flat_struct *flat = get_flat(structs, type);

	if (!flat)
		return false;
	qd_copy_flat_struct(flat, qd_target_map(object - structs->of[type].core_offset, flat->size),
			    members);
	return true;
}
