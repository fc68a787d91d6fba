/* SPDX-License-Identifier: GPL-2.0 */
/* A driver's private QP, CQ, SRQ and MR structs, for any driver that has BTF. */
#ifndef QD_SHARED_SNAPSHOT_DRIVER_STRUCT_H
#define QD_SHARED_SNAPSHOT_DRIVER_STRUCT_H

#include "shared/btf/flatten.h"
#include "shared/target.h"

struct qd_driver_struct {
	const char *core_name; /* of the struct that it embeds; NULL if it was not looked up */
	struct qd_flat_struct *flat; /* NULL if it is unknown */
	int err; /* why @flat is NULL */
	u32 core_offset;
};

/* Below, a NULL @structs means that none is known. */
struct qd_driver_structs {
	struct qd_driver_struct of[QD_LAST_OBJECT + 1]; /* by enum qd_record_type */
};

/* Sets the member lists of @device, which point into @structs. */
void qd_describe_driver_structs(const struct qd_driver_structs *structs, struct qd_device *device);

/* Returns 0 if the struct is unknown. */
size_t qd_get_driver_struct_size(const struct qd_driver_structs *structs, enum qd_record_type type);

/* @object is the core struct of the acquired object. Returns false if the struct is unknown. */
bool qd_copy_driver_struct(const struct qd_driver_structs *structs, enum qd_record_type type,
			   qd_addr_t object, struct qd_members *members);

#endif
