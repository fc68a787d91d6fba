// SPDX-License-Identifier: GPL-2.0
#include "flatten.h"
#include "member_filter.h"

#define MAX_STEPS 16384
#define MAX_ENUMERATORS 128

struct flatten_state {
	const struct qd_btf *btf;
	struct qd_flat_struct *flat;
	u32 step_count;
};

/* A member, whose bit_offset is relative to the root struct. */
struct member_node {
	struct qd_btf_member member;
	const struct btf_type *type;
	u32 bits;
	u8 depth; /* in the list, which has no level for anonymous structs and counters */
	u8 nesting; /* in BTF */
	u16 path_len;
	bool in_union;
};

static int add_entry(struct qd_flat_struct *flat, const struct qd_member_entry *entry,
		     const char *name)
{
	size_t len = qd_measure_member_name(name, QD_MEMBER_MAX_NAME) + 1;

	if (len == 1)
		return -EINVAL;
	if (flat->list_len + sizeof(*entry) + len > sizeof(flat->list))
		return -E2BIG;
	memcpy(flat->list + flat->list_len, entry, sizeof(*entry));
	memcpy(flat->list + flat->list_len + sizeof(*entry), name, len);
	flat->list_len += sizeof(*entry) + len;
	return 0;
}

static int add_node(struct qd_flat_struct *flat, const struct member_node *node,
		    struct qd_member_entry *entry)
{
	if (node->depth > QD_MEMBER_MAX_DEPTH || node->path_len >= QD_MEMBER_MAX_PATH)
		return -E2BIG;
	entry->depth = node->depth;
	entry->flags |= node->in_union ? QD_MEMBER_IN_UNION : 0;
	return add_entry(flat, entry, node->member.name);
}

static int add_name(struct qd_flat_struct *flat, const struct member_node *node,
		    enum qd_member_kind kind)
{
	struct qd_member_entry entry = { .kind = kind };

	return node->member.name[0] ? add_node(flat, node, &entry) : 0;
}

/* Returns the index of @word. Words that have the same offset and no limit are merged. */
static int add_word(struct qd_flat_struct *flat, const struct qd_flat_word *word)
{
	for (u32 i = 0; word->limit == ~0ULL && i < flat->word_count; i++) {
		if (flat->words[i].offset == word->offset && flat->words[i].limit == ~0ULL) {
			flat->words[i].mask |= word->mask;
			return (int)i;
		}
	}
	if (flat->word_count == ARRAY_SIZE(flat->words))
		return -E2BIG;
	flat->words[flat->word_count] = *word;
	return (int)flat->word_count++;
}

/* Selects eight bytes of the struct that contain @node. Returns the shift of @node in them. */
static int select_word(const struct qd_flat_struct *flat, const struct member_node *node,
		       struct qd_flat_word *word)
{
	u32 bit_offset = node->member.bit_offset, first_bit, shift;

	word->offset = bit_offset % 64 + node->bits <= 64 ? bit_offset / 64 * 8 : bit_offset / 8;
	word->offset = min_t(u32, word->offset, flat->size - 8);
	first_bit = bit_offset - word->offset * 8;
	if (!node->bits || first_bit + node->bits > 64)
		return -EINVAL;
	shift = QD_LITTLE_ENDIAN ? first_bit : 64 - first_bit - node->bits;
	word->mask = ~0ULL >> (64 - node->bits) << shift;
	return (int)shift;
}

static int add_value(struct qd_flat_struct *flat, const struct member_node *node,
		     struct qd_member_entry *entry, u64 limit)
{
	struct qd_flat_word word = { .limit = limit };
	int shift = select_word(flat, node, &word);
	int index = shift < 0 ? shift : add_word(flat, &word);

	if (index < 0)
		return index;
	entry->number = cpu_to_le32(index);
	entry->shift = limit == 1 ? 0 : shift;
	entry->bits = limit == 1 ? 1 : node->bits;
	return add_node(flat, node, entry);
}

static int add_enumerators(struct flatten_state *state, const struct btf_type *type)
{
	u32 count = min_t(u32, qd_btf_vlen(type), MAX_ENUMERATORS);
	int err = 0;

	for (u32 i = 0; !err && i < count; i++) {
		struct qd_member_entry entry = { .kind = QD_MEMBER_ENUMERATOR };
		s64 value;
		const char *name = qd_btf_get_enumerator(state->btf, type, i, &value);

		entry.number = cpu_to_le32((u32)value);
		if (qd_measure_member_name(name, QD_MEMBER_MAX_NAME))
			err = add_entry(state->flat, &entry, name);
	}
	return err;
}

static int add_number(struct flatten_state *state, const struct member_node *node)
{
	struct qd_member_entry entry = {
		.kind = QD_MEMBER_NUMBER,
		.flags = qd_get_number_flags(state->btf, &node->member),
	};
	int err = add_value(state->flat, node, &entry,
			    node->bits == 64 ? QD_MEMBER_WIDE_LIMIT : ~0ULL);

	if (err || !qd_btf_is_enum(node->type) || node->bits > 32)
		return err;
	return add_enumerators(state, node->type);
}

static u32 get_end_offset(const struct qd_flat_struct *flat, const struct member_node *node)
{
	/* A flexible array overlaps everything after it. */
	if (!node->bits && qd_btf_kind(node->type) == BTF_KIND_ARRAY)
		return flat->size;
	return DIV_ROUND_UP(node->member.bit_offset + node->bits, 8);
}

static void mark_withheld(struct qd_flat_struct *flat, const struct member_node *node)
{
	for (u32 offset = node->member.bit_offset / 8; offset < get_end_offset(flat, node);
	     offset++)
		flat->withheld_bytes[offset / 8] |= BIT(offset % 8);
}

static bool overlaps_withheld(const struct qd_flat_struct *flat, const struct member_node *node)
{
	for (u32 offset = node->member.bit_offset / 8; offset < get_end_offset(flat, node);
	     offset++)
		if (flat->withheld_bytes[offset / 8] & BIT(offset % 8))
			return true;
	return false;
}

static int add_struct(struct flatten_state *state, const struct member_node *node);

static int add_member(struct flatten_state *state, const struct member_node *node)
{
	enum qd_member_visibility visibility = qd_get_member_visibility(state->btf, &node->member);
	struct qd_member_entry pointer_entry = { .kind = QD_MEMBER_POINTER };

	if (visibility == QD_VISIBILITY_VALUE && qd_btf_has_members(node->type))
		return add_struct(state, node);
	if (visibility != QD_VISIBILITY_VALUE && node->in_union)
		mark_withheld(state->flat, node);
	if (visibility == QD_VISIBILITY_NONE || !node->member.name[0])
		return 0;
	if (visibility == QD_VISIBILITY_SET_OR_NULL)
		return add_value(state->flat, node, &pointer_entry, 1);
	if (visibility == QD_VISIBILITY_NAME_ONLY ||
	    (node->in_union && overlaps_withheld(state->flat, node)))
		return add_name(state->flat, node, QD_MEMBER_WITHHELD);
	return add_number(state, node);
}

static bool adds_path_level(const struct flatten_state *state, const struct member_node *node)
{
	return node->member.name[0] &&
	       !(node->nesting && qd_is_counter_type(state->btf, node->type));
}

/* Fills @node for member @i of @parent. Fails unless the member lies entirely inside @parent. */
static int init_child_node(struct flatten_state *state, const struct member_node *parent, u32 i,
			   struct member_node *node)
{
	int size;

	*node = *parent;
	node->member = qd_btf_get_member(state->btf, parent->type, i);
	node->type = qd_btf_resolve_type(state->btf, node->member.type);
	size = qd_btf_get_size(state->btf, node->type);
	if (size < 0 || ++state->step_count > MAX_STEPS || ++node->nesting > QD_BTF_MAX_DEPTH)
		return -EINVAL;
	node->bits = node->member.bits ?: (u32)size * 8;
	if (node->bits > (u32)size * 8 || (u64)node->member.bit_offset + node->bits > parent->bits)
		return -EINVAL;

	node->member.bit_offset += parent->member.bit_offset;
	node->in_union |= qd_btf_kind(parent->type) == BTF_KIND_UNION;
	node->depth += adds_path_level(state, parent);
	if (parent->nesting && qd_is_counter_type(state->btf, parent->type))
		node->member.name = parent->member.name;
	else
		node->path_len += qd_measure_member_name(node->member.name, QD_MEMBER_MAX_NAME) + 1;
	return 0;
}

static int add_struct(struct flatten_state *state, const struct member_node *node)
{
	int err = adds_path_level(state, node) ? add_name(state->flat, node, QD_MEMBER_STRUCT) : 0;

	for (u32 i = 0; !err && i < qd_btf_vlen(node->type); i++) {
		struct member_node child;

		err = init_child_node(state, node, i, &child) ?: add_member(state, &child);
	}
	return err;
}

static int add_root(const struct qd_btf *btf, const struct btf_type *type,
		    struct qd_flat_struct *flat)
{
	struct flatten_state state = { .btf = btf, .flat = flat };
	struct member_node root = {
		.member.name = qd_btf_get_string(btf, type->name_off),
		.type = type,
		.bits = type->size * 8,
	};

	flat->word_count = 0;
	flat->list_len = 0;
	return root.member.name[0] ? add_struct(&state, &root) : -EINVAL;
}

int qd_flatten_struct(const struct qd_btf *btf, u32 id, struct qd_flat_struct *flat)
{
	const struct btf_type *type = qd_btf_get_type(btf, id);

	if (qd_btf_kind(type) != BTF_KIND_STRUCT || type->size < 8)
		return -EINVAL;
	if (type->size > QD_FLAT_MAX_SIZE)
		return -E2BIG;
	flat->size = type->size;
	memset(flat->withheld_bytes, 0, sizeof(flat->withheld_bytes));
	/* Two passes: a later member of a union can withhold bytes that an earlier one overlaps. */
	return add_root(btf, type, flat) ?: add_root(btf, type, flat);
}

void qd_copy_flat_struct(const struct qd_flat_struct *flat, const void *object,
			 struct qd_members *members)
{
	const struct qd_flat_word *word = flat->words, *end = word + flat->word_count;
	__le64 *words = members->words.full;

	members->list = (struct qd_blob){ flat->list, flat->list_len };
	members->word_count = flat->word_count;
	for (; word < end; word++) {
		u64 bytes;

		__builtin_memcpy(&bytes, (const u8 *)object + word->offset, sizeof(bytes));
		*words++ = cpu_to_le64(min_t(u64, bytes & word->mask, word->limit));
	}
}
