// SPDX-License-Identifier: GPL-2.0
#include "btf.h"

/* Bounds the work of one call on any input. vmlinux has about a tenth as many members in total. */
#define MAX_STEPS (1U << 20)

/* A search of a struct's members, including those of its anonymous members. */
struct member_search {
	const struct qd_btf *btf;
	bool (*matches)(const struct member_search *search, const struct qd_btf_member *member);
	const char *name;
	size_t name_len;
	u32 step_count;
};

/* The type and offset that the parsed prefix of a path resolves to. */
struct path_cursor {
	const struct btf_type *type;
	u64 bit_offset;
	u32 bits;
};

static bool is_struct(const struct qd_btf *btf, const struct btf_type *type, const char *name)
{
	return qd_btf_kind(type) == BTF_KIND_STRUCT &&
	       !strcmp(qd_btf_get_string(btf, type->name_off), name);
}

int qd_btf_find_struct(const struct qd_btf *btf, const char *name)
{
	for (const struct qd_btf *current_btf = btf; current_btf; current_btf = current_btf->base)
		for (u32 id = current_btf->first_id;
		     id < current_btf->first_id + current_btf->type_count; id++)
			if (is_struct(current_btf, qd_btf_get_type(current_btf, id), name))
				return (int)id;
	return -ENOENT;
}

static bool has_name(const struct member_search *search, const struct qd_btf_member *member)
{
	return !strncmp(member->name, search->name, search->name_len) &&
	       !member->name[search->name_len];
}

static bool has_type(const struct member_search *search, const struct qd_btf_member *member)
{
	return is_struct(search->btf, qd_btf_resolve_type(search->btf, member->type), search->name);
}

/* Moves @cursor from a struct or union to its first matching member. */
static int find_member(struct member_search *search, struct path_cursor *cursor, int depth)
{
	if (!qd_btf_has_members(cursor->type))
		return -ENOENT;
	for (u32 i = 0; i < qd_btf_vlen(cursor->type); i++) {
		struct qd_btf_member member = qd_btf_get_member(search->btf, cursor->type, i);
		struct path_cursor member_cursor = {
			.type = qd_btf_resolve_type(search->btf, member.type),
			.bit_offset = cursor->bit_offset + member.bit_offset,
			.bits = member.bits,
		};
		int err = search->matches(search, &member) ? 0 : -ENOENT;

		if (depth == QD_BTF_MAX_DEPTH || ++search->step_count > MAX_STEPS)
			return -EINVAL;
		if (err && !member.name[0])
			err = find_member(search, &member_cursor, depth + 1);
		if (!err)
			*cursor = member_cursor;
		if (err != -ENOENT)
			return err;
	}
	return -ENOENT;
}

static bool embeds_struct(struct member_search *search, const struct btf_type *type, u32 *offset)
{
	struct path_cursor cursor = { .type = type };

	if (qd_btf_kind(type) != BTF_KIND_STRUCT || !type->name_off ||
	    find_member(search, &cursor, 0))
		return false;
	*offset = cursor.bit_offset / 8;
	return type->size <= QD_BTF_MAX_SIZE &&
	       cursor.bit_offset / 8 + cursor.type->size <= type->size;
}

int qd_btf_find_container(const struct qd_btf *btf, const char *core, u32 size, u32 *offset)
{
	struct member_search search = { .btf = btf, .matches = has_type, .name = core };
	const struct btf_type *first_match = NULL;
	int found_id = -ENOENT;

	for (u32 id = btf->first_id; id < btf->first_id + btf->type_count; id++) {
		const struct btf_type *type = qd_btf_get_type(btf, id);
		u32 core_offset;

		if ((size && type->size != size) || !embeds_struct(&search, type, &core_offset))
			continue;
		if (!first_match) {
			first_match = type;
			found_id = (int)id;
			*offset = core_offset;
		} else if (type->name_off != first_match->name_off ||
			   type->size != first_match->size || core_offset != *offset) {
			/* Identical copies, which pahole can emit, do not count as ambiguous. */
			return -ENOTUNIQ;
		}
	}
	return search.step_count > MAX_STEPS ? -EINVAL : found_id;
}

static int parse_member_name(const struct qd_btf *btf, struct path_cursor *cursor,
			     const char **path)
{
	struct member_search search = { .btf = btf, .matches = has_name, .name = *path };

	search.name_len = strcspn(*path, ".-[|");
	*path += search.name_len;
	return search.name_len ? find_member(&search, cursor, 0) : -ENOENT;
}

static int parse_array_index(const struct qd_btf *btf, struct path_cursor *cursor,
			     const char **path)
{
	const struct btf_array *array = qd_btf_get_array(cursor->type);
	const char *next_char = *path + 1;
	u32 index = 0;
	int size;

	for (; *next_char >= '0' && *next_char <= '9' && index < QD_BTF_MAX_SIZE; next_char++)
		index = index * 10 + (*next_char - '0');
	if (*next_char != ']' || qd_btf_kind(cursor->type) != BTF_KIND_ARRAY)
		return -ENOENT;
	/* A flexible array has nelems 0, and accepts any index. */
	if (array->nelems && index >= array->nelems)
		return -ENOENT;
	cursor->type = qd_btf_resolve_type(btf, array->type);
	size = qd_btf_get_size(btf, cursor->type);
	if (size < 0 || (u64)index * size > QD_BTF_MAX_SIZE)
		return -EINVAL;
	cursor->bit_offset += (u64)index * size * 8;
	*path = next_char + 1;
	return 0;
}

static int parse_dereference(const struct qd_btf *btf, struct path_cursor *cursor,
			     const char **path)
{
	const struct btf_type *target;

	if ((*path)[1] != '>' || qd_btf_kind(cursor->type) != BTF_KIND_PTR)
		return -ENOENT;
	target = qd_btf_resolve_type(btf, cursor->type->type);
	if (qd_btf_kind(target) == BTF_KIND_FWD)
		target = qd_btf_get_type(
			btf, qd_btf_find_struct(btf, qd_btf_get_string(btf, target->name_off)));
	*cursor = (struct path_cursor){ .type = target };
	*path += 2;
	return qd_btf_kind(target) == BTF_KIND_UNKN ? -ENOENT : 0;
}

static int parse_path_element(const struct qd_btf *btf, struct path_cursor *cursor,
			      const char **path)
{
	if (**path == '[')
		return parse_array_index(btf, cursor, path);
	if (**path == '-')
		return parse_dereference(btf, cursor, path);
	if (**path == '.')
		++*path;
	return parse_member_name(btf, cursor, path);
}

/* Selects the narrowest load that covers the bit field, and stays inside even a packed struct. */
static int describe_bit_field(const struct path_cursor *cursor, struct qd_btf_field *field)
{
	u32 first_bit = cursor->bit_offset % 8, end_bit = first_bit + cursor->bits;

	if (end_bit > 64)
		return -EINVAL;
	for (field->size = 1; field->size * 8 < end_bit;)
		field->size *= 2;
	/* Extend the load backwards, because the struct may end right after the field. */
	while (field->offset && end_bit + 8 <= field->size * 8) {
		field->offset--;
		first_bit += 8;
		end_bit += 8;
	}
	field->bits = cursor->bits;
	field->shift = QD_LITTLE_ENDIAN ? first_bit : field->size * 8 - end_bit;
	return 0;
}

static int resolve_path(const struct qd_btf *btf, u32 root, const char *path,
			struct qd_btf_field *field)
{
	struct path_cursor cursor = { .type = qd_btf_resolve_type(btf, root) };
	int size;

	while (*path && *path != '|') {
		int err = parse_path_element(btf, &cursor, &path);

		if (err)
			return err;
	}
	size = qd_btf_get_size(btf, cursor.type);
	if (size < 0 || cursor.bit_offset / 8 > QD_BTF_MAX_SIZE)
		return -EINVAL;
	*field = (struct qd_btf_field){
		.offset = cursor.bit_offset / 8,
		.size = size,
		.pointer = qd_btf_kind(cursor.type) == BTF_KIND_PTR,
	};
	if (cursor.bits)
		return describe_bit_field(&cursor, field);
	return cursor.bit_offset % 8 ? -EINVAL : 0;
}

int qd_btf_find_field(const struct qd_btf *btf, u32 root, const char *path,
		      struct qd_btf_field *field)
{
	int err = resolve_path(btf, root, path, field);

	while (err == -ENOENT && (path = strchr(path, '|')))
		err = resolve_path(btf, root, ++path, field);
	return err;
}

static bool find_enumerator_in_type(const struct qd_btf *btf, const struct btf_type *type,
				    const char *name, s64 *value)
{
	for (u32 i = 0; qd_btf_is_enum(type) && i < qd_btf_vlen(type); i++) {
		s64 candidate;

		if (!strcmp(qd_btf_get_enumerator(btf, type, i, &candidate), name)) {
			*value = candidate;
			return true;
		}
	}
	return false;
}

int qd_btf_find_enumerator(const struct qd_btf *btf, const char *name, s64 *value)
{
	for (const struct qd_btf *current_btf = btf; current_btf; current_btf = current_btf->base)
		for (u32 id = current_btf->first_id;
		     id < current_btf->first_id + current_btf->type_count; id++)
			if (find_enumerator_in_type(current_btf, qd_btf_get_type(current_btf, id),
						    name, value))
				return 0;
	return -ENOENT;
}
