/* SPDX-License-Identifier: GPL-2.0 */
/* Field tables: members of kernel structs, named in a table and located in BTF. */
#ifndef QD_SHARED_BTF_FIELD_SPEC_H
#define QD_SHARED_BTF_FIELD_SPEC_H

#include "btf.h"

/*
 * @root names a struct. In a driver's table, a root of enum qd_core_struct stands for the driver's
 * struct that embeds it, and offsets are relative to the embedded core struct. After a "->" in
 * @path, they are relative to what that pointer points to.
 */
struct qd_field_spec {
	const char *root;
	const char *path; /* as for qd_btf_find_field() */
	u16 size; /* in bytes, or one of the three below */
	bool optional;
};

#define QD_ANY_SIZE 0
#define QD_INTEGER 0xffff /* of up to 8 bytes, or a bit field */
#define QD_POINTER 0xfffe

/*
 * For a member whose type is not ABI. The module checks that BTF agrees with the headers that it
 * was built against. User space takes every layout from BTF, so nothing can disagree.
 */
#ifdef __KERNEL__
#define QD_KERNEL_SIZEOF(type) sizeof(type)
#else
#define QD_KERNEL_SIZEOF(type) QD_ANY_SIZE
#endif

/* Expand a table of F(INDEX, root, path, size[, optional]) to an enum and to an array. */
#define QD_FIELD_INDEX(index, ...) index,
#define QD_FIELD_SPEC(index, root_name, ...) [index] = { .root = root_name, __VA_ARGS__ },

/* An enumerator whose value a reader relies on. */
struct qd_constant {
	const char *name;
	s64 value;
};

struct qd_field_table {
	const struct qd_field_spec *specs;
	const struct qd_constant *constants; /* NULL, or ends with a NULL name */
	unsigned int count;
};

struct qd_field_location {
	s32 offset;
	u32 size;
	u8 shift; /* of a bit field */
	u8 bits; /* of a bit field, else 0 */
	s16 err;
};

/* The RDMA core's structs that a driver embeds in its own. */
enum qd_core_struct {
	QD_CORE_DEVICE,
	QD_CORE_QP,
	QD_CORE_CQ,
	QD_CORE_SRQ,
	QD_CORE_AH,
	QD_CORE_MR,
	QD_CORE_STRUCT_COUNT
};

/* Drivers register no size for their device and MR structs. */
#define QD_SIZE_NOT_REGISTERED 0xffffffff

/* What the running kernel says of each struct. BTF that disagrees belongs to another build. */
struct qd_struct_sizes {
	struct {
		u32 core; /* of the core's struct */
		u32 driver; /* from struct ib_device_ops: 0 if the driver has no such object */
	} of[QD_CORE_STRUCT_COUNT];
};

const char *qd_get_core_struct_name(enum qd_core_struct core);

/* Returns the BTF id of the driver's struct that embeds @core at *@offset, or a negative errno. */
int qd_find_driver_struct(const struct qd_btf *btf, const struct qd_struct_sizes *sizes,
			  enum qd_core_struct core, u32 *offset);

/*
 * Fills table->count @fields. @sizes is NULL unless the table is a driver's. Returns NULL, or the
 * name of the first required field or constant that does not match.
 */
const char *qd_locate_fields(const struct qd_field_table *table, const struct qd_btf *btf,
			     const struct qd_struct_sizes *sizes, struct qd_field_location *fields);

#endif
