/* SPDX-License-Identifier: GPL-2.0 */
/* Parses BTF and accesses its types. Only these functions convert an id or offset to a pointer. */
#ifndef QD_SHARED_BTF_BTF_TYPE_H
#define QD_SHARED_BTF_BTF_TYPE_H

#ifdef __KERNEL__
#include <uapi/linux/btf.h>
#else
#include <linux/btf.h>
#endif

#include "shared/base.h"

/* Limits that valid BTF does not reach. Invalid BTF may contain cycles. */
#define QD_BTF_MAX_DEPTH 16
#define QD_BTF_MAX_SIZE (1U << 28)

/* True if bit offsets count from the least significant bit of a word. */
#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
#define QD_LITTLE_ENDIAN true
#else
#define QD_LITTLE_ENDIAN false
#endif

struct qd_btf {
	const struct qd_btf
		*base; /* vmlinux's BTF if this is a module's split BTF, otherwise NULL */
	const u8 *types;
	const char *strings;
	u32 strings_len;
	const u32 *index; /* the offset of each type in @types */
	u32 first_id;
	u32 type_count;
};

struct qd_btf_member {
	const char *name; /* "" if anonymous */
	u32 type;
	u32 bit_offset;
	u32 bits; /* width of a bit field, otherwise 0 */
};

/* Returns the number of elements that qd_btf_parse() needs in @index for @len bytes of BTF. */
size_t qd_btf_get_index_len(size_t len);

/*
 * @data must be aligned to 4 bytes. @data and @index must outlive @btf. Returns 0, or -EINVAL if
 * the BTF is invalid or was built against a different @base.
 */
int qd_btf_parse(struct qd_btf *btf, const struct qd_btf *base, const void *data, size_t len,
		 u32 *index);

static inline u32 qd_btf_kind(const struct btf_type *type)
{
	return BTF_INFO_KIND(type->info);
}

static inline u32 qd_btf_vlen(const struct btf_type *type)
{
	return BTF_INFO_VLEN(type->info);
}

static inline bool qd_btf_has_members(const struct btf_type *type)
{
	return qd_btf_kind(type) == BTF_KIND_STRUCT || qd_btf_kind(type) == BTF_KIND_UNION;
}

static inline bool qd_btf_is_enum(const struct btf_type *type)
{
	return qd_btf_kind(type) == BTF_KIND_ENUM || qd_btf_kind(type) == BTF_KIND_ENUM64;
}

/* Returns true if @type is a typedef, a qualifier or a type tag. */
static inline bool qd_btf_is_alias(const struct btf_type *type)
{
	return BIT(qd_btf_kind(type)) &
	       (BIT(BTF_KIND_TYPEDEF) | BIT(BTF_KIND_VOLATILE) | BIT(BTF_KIND_CONST) |
		BIT(BTF_KIND_RESTRICT) | BIT(BTF_KIND_TYPE_TAG));
}

static inline const struct btf_array *qd_btf_get_array(const struct btf_type *type)
{
	return (const struct btf_array *)(type + 1);
}

/* Never returns NULL: void and an invalid @id give a type of kind BTF_KIND_UNKN. */
const struct btf_type *qd_btf_get_type(const struct qd_btf *btf, u32 id);

/* Like qd_btf_get_type(), but skips typedefs and qualifiers. */
const struct btf_type *qd_btf_resolve_type(const struct qd_btf *btf, u32 id);

/* Never returns NULL: an invalid @offset gives "?". */
const char *qd_btf_get_string(const struct qd_btf *btf, u32 offset);

/* Returns the size in bytes of a resolved @type, or -EINVAL if it has no size. */
int qd_btf_get_size(const struct qd_btf *btf, const struct btf_type *type);

/* Returns member @i of a struct or union. @i must be less than qd_btf_vlen(). */
struct qd_btf_member qd_btf_get_member(const struct qd_btf *btf, const struct btf_type *type,
				       u32 i);

/* Returns the name of enumerator @i and stores its *@value. @i must be less than qd_btf_vlen(). */
const char *qd_btf_get_enumerator(const struct qd_btf *btf, const struct btf_type *type, u32 i,
				  s64 *value);

#endif
