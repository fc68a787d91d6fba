/* SPDX-License-Identifier: GPL-2.0 */
/* Looks up types, fields and enumerators by name in untrusted BTF. Does not allocate memory. */
#ifndef QD_SHARED_BTF_BTF_H
#define QD_SHARED_BTF_BTF_H

#include "btf_type.h"

struct qd_btf_field {
	u32 offset; /* in bytes, from the target of the path's last "->", or from the root */
	u32 size; /* bytes to load; for a bit field, the 1, 2, 4 or 8 that contain it */
	u8 shift; /* of a bit field in the loaded value */
	u8 bits; /* width of a bit field, otherwise 0 */
	bool pointer;
};

/* Returns the id of struct @name, or -ENOENT. Searches the module's types before vmlinux's. */
int qd_btf_find_struct(const struct qd_btf *btf, const char *name);

/*
 * Returns the id of the driver's struct that embeds struct @core (such as "ib_qp"), and stores the
 * offset of @core in *@offset. Unless @size is 0, the struct must have @size bytes. Returns -ENOENT
 * if no struct matches, and -ENOTUNIQ if several do.
 */
int qd_btf_find_container(const struct qd_btf *btf, const char *core, u32 size, u32 *offset);

/*
 * Resolves @path from type @root, for example "sq.queue->buf" or "wqe[0].id". The members of
 * anonymous structs and unions are found as in C. "" names @root and "queue->" the pointer's
 * target, which gives their sizes. "a.b|a.c" selects the first alternative that exists.
 * Returns 0, -ENOENT, or -EINVAL for invalid BTF.
 */
int qd_btf_find_field(const struct qd_btf *btf, u32 root, const char *path,
		      struct qd_btf_field *field);

/* Stores the value of enumerator @name in *@value. Returns 0 or -ENOENT. */
int qd_btf_find_enumerator(const struct qd_btf *btf, const char *name, s64 *value);

#endif
