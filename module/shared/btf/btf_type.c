// SPDX-License-Identifier: GPL-2.0
#include "btf_type.h"

/* Newer kernels extend struct btf_header with optional members. */
#define MIN_HEADER_SIZE (offsetof(struct btf_header, str_len) + sizeof(u32))

/* The size of the data after a struct btf_type: a fixed part, then vlen entries. */
static const struct {
	u8 fixed;
	u8 entry;
} trailer_sizes[BTF_KIND_ENUM64 + 1] = {
	[BTF_KIND_INT] = { .fixed = sizeof(u32) },
	[BTF_KIND_ARRAY] = { .fixed = sizeof(struct btf_array) },
	[BTF_KIND_STRUCT] = { .entry = sizeof(struct btf_member) },
	[BTF_KIND_UNION] = { .entry = sizeof(struct btf_member) },
	[BTF_KIND_ENUM] = { .entry = sizeof(struct btf_enum) },
	[BTF_KIND_FUNC_PROTO] = { .entry = sizeof(struct btf_param) },
	[BTF_KIND_VAR] = { .fixed = sizeof(struct btf_var) },
	[BTF_KIND_DATASEC] = { .entry = sizeof(struct btf_var_secinfo) },
	[BTF_KIND_DECL_TAG] = { .fixed = sizeof(struct btf_decl_tag) },
	[BTF_KIND_ENUM64] = { .entry = sizeof(struct btf_enum64) },
};

static const struct btf_type invalid_type;
static const char invalid_string[] = "?";

size_t qd_btf_get_index_len(size_t len)
{
	return len / sizeof(struct btf_type) + 1;
}

static bool is_header_valid(const struct btf_header *header, size_t len)
{
	if (len < MIN_HEADER_SIZE || len > QD_BTF_MAX_SIZE)
		return false;
	if (header->magic != BTF_MAGIC || header->version != BTF_VERSION)
		return false;
	if (header->hdr_len < MIN_HEADER_SIZE || (header->hdr_len | header->type_off) % 4)
		return false;
	return (u64)header->hdr_len + header->type_off + header->type_len <= len &&
	       (u64)header->hdr_len + header->str_off + header->str_len <= len;
}

static int index_types(struct qd_btf *btf, u32 len, u32 *index)
{
	u32 offset = 0, count = 0;

	while (offset + sizeof(struct btf_type) <= len) {
		const struct btf_type *type = (const struct btf_type *)(btf->types + offset);
		u32 kind = qd_btf_kind(type);

		if (kind == BTF_KIND_UNKN || kind >= ARRAY_SIZE(trailer_sizes))
			return -EINVAL;
		index[count++] = offset;
		offset += sizeof(*type) + trailer_sizes[kind].fixed +
			  (size_t)trailer_sizes[kind].entry * qd_btf_vlen(type);
	}
	btf->index = index;
	btf->type_count = count;
	return offset == len ? 0 : -EINVAL;
}

/*
 * Split BTF does not identify its base. With the wrong base its string offsets are shifted, so
 * check that each name_off points to the start of a string.
 */
static bool matches_base(const struct qd_btf *btf)
{
	for (u32 i = 0; i < btf->type_count; i++)
		if (qd_btf_get_string(btf, qd_btf_get_type(btf, btf->first_id + i)->name_off) ==
		    invalid_string)
			return false;
	return true;
}

int qd_btf_parse(struct qd_btf *btf, const struct qd_btf *base, const void *data, size_t len,
		 u32 *index)
{
	const struct btf_header *header = data;

	if (!is_header_valid(header, len) || (base && base->base))
		return -EINVAL;
	*btf = (struct qd_btf){
		.base = base,
		.types = (const u8 *)data + header->hdr_len + header->type_off,
		.strings = (const char *)data + header->hdr_len + header->str_off,
		.strings_len = header->str_len,
		.first_id = base ? base->first_id + base->type_count : 1,
	};
	if (btf->strings_len && btf->strings[btf->strings_len - 1])
		return -EINVAL;
	if (index_types(btf, header->type_len, index) || (base && !matches_base(btf)))
		return -EINVAL;
	return 0;
}

const struct btf_type *qd_btf_get_type(const struct qd_btf *btf, u32 id)
{
	if (id < btf->first_id && btf->base)
		btf = btf->base;
	if (id - btf->first_id >= btf->type_count)
		return &invalid_type;
	return (const struct btf_type *)(btf->types + btf->index[id - btf->first_id]);
}

const struct btf_type *qd_btf_resolve_type(const struct qd_btf *btf, u32 id)
{
	for (int depth = 0; depth < QD_BTF_MAX_DEPTH; depth++) {
		const struct btf_type *type = qd_btf_get_type(btf, id);

		if (!qd_btf_is_alias(type))
			return type;
		id = type->type;
	}
	return &invalid_type;
}

const char *qd_btf_get_string(const struct qd_btf *btf, u32 offset)
{
	if (btf->base && offset < btf->base->strings_len)
		btf = btf->base;
	else if (btf->base)
		offset -= btf->base->strings_len;
	if (offset >= btf->strings_len || (offset && btf->strings[offset - 1]))
		return invalid_string;
	return btf->strings + offset;
}

static int get_element_size(const struct btf_type *type)
{
	switch (qd_btf_kind(type)) {
	case BTF_KIND_PTR:
		return sizeof(void *);
	case BTF_KIND_INT:
	case BTF_KIND_STRUCT:
	case BTF_KIND_UNION:
	case BTF_KIND_ENUM:
	case BTF_KIND_ENUM64:
	case BTF_KIND_FLOAT:
		return type->size <= QD_BTF_MAX_SIZE ? (int)type->size : -EINVAL;
	default:
		return -EINVAL;
	}
}

int qd_btf_get_size(const struct qd_btf *btf, const struct btf_type *type)
{
	u64 count = 1;
	int size;

	for (int depth = 0; qd_btf_kind(type) == BTF_KIND_ARRAY; depth++) {
		count *= qd_btf_get_array(type)->nelems;
		if (depth == QD_BTF_MAX_DEPTH || count > QD_BTF_MAX_SIZE)
			return -EINVAL;
		type = qd_btf_resolve_type(btf, qd_btf_get_array(type)->type);
	}
	size = get_element_size(type);
	return size < 0 || count * size > QD_BTF_MAX_SIZE ? -EINVAL : (int)(count * size);
}

struct qd_btf_member qd_btf_get_member(const struct qd_btf *btf, const struct btf_type *type, u32 i)
{
	const struct btf_member *member = (const struct btf_member *)(type + 1) + i;
	bool has_bit_fields = BTF_INFO_KFLAG(type->info);

	return (struct qd_btf_member){
		.name = qd_btf_get_string(btf, member->name_off),
		.type = member->type,
		.bit_offset = has_bit_fields ? BTF_MEMBER_BIT_OFFSET(member->offset) :
					       member->offset,
		.bits = has_bit_fields ? BTF_MEMBER_BITFIELD_SIZE(member->offset) : 0,
	};
}

const char *qd_btf_get_enumerator(const struct qd_btf *btf, const struct btf_type *type, u32 i,
				  s64 *value)
{
	const struct btf_enum64 *enum64 = (const struct btf_enum64 *)(type + 1);
	const struct btf_enum *enum32 = (const struct btf_enum *)(type + 1);

	if (qd_btf_kind(type) == BTF_KIND_ENUM64) {
		*value = (s64)((u64)enum64[i].val_hi32 << 32 | enum64[i].val_lo32);
		return qd_btf_get_string(btf, enum64[i].name_off);
	}
	*value = BTF_INFO_KFLAG(type->info) ? (s64)enum32[i].val : (s64)(u32)enum32[i].val;
	return qd_btf_get_string(btf, enum32[i].name_off);
}
