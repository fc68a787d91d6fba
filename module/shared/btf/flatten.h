/* SPDX-License-Identifier: GPL-2.0 */
/* Converts a driver's struct type to a list of words to copy, which is used without the BTF. */
#ifndef QD_SHARED_BTF_FLATTEN_H
#define QD_SHARED_BTF_FLATTEN_H

#include "btf.h"
#include "shared/format/members.h"

#define QD_FLAT_MAX_SIZE 16384

/* The eight bytes at @offset are exported as min(bytes & mask, limit). */
struct qd_flat_word {
	u64 mask;
	u64 limit;
	u32 offset;
};

struct qd_flat_struct {
	u32 size;
	u32 word_count;
	u32 list_len;
	struct qd_flat_word words[QD_MEMBER_MAX_WORDS];
	u8 list[QD_MEMBER_MAX_LIST];
	u8 withheld_bytes[QD_FLAT_MAX_SIZE /
			  8]; /* bitmap of bytes that no union member may export */
};

/* Fills @flat for struct @id. Returns 0, -E2BIG, or -EINVAL for invalid BTF. */
int qd_flatten_struct(const struct qd_btf *btf, u32 id, struct qd_flat_struct *flat);

/*
 * Copies the visible members of the flat->size bytes at @object. members->list then points into
 * @flat.
 */
void qd_copy_flat_struct(const struct qd_flat_struct *flat, const void *object,
			 struct qd_members *members);

#endif
