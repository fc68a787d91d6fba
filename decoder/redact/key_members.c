// SPDX-License-Identifier: GPL-2.0
#include "key_members.h"

#include <fnmatch.h>

/* A narrower member, such as a P_Key or a key's tag, cannot hold a key's index. */
static constexpr u8 MIN_KEY_BITS = 24;

/* Patterns for a member's name. */
static constexpr char KEY_NAMES[] = "@(*key*|*stag?(_*|[0-9]))";
static constexpr char QKEY_NAMES[] = "*q?(_)key";
static constexpr char KEY_INDEX_NAMES[] = "?(*_)@(index|idx|id|?tid)"; /* in an MR */

static struct qd_member_entry *get_entry(const struct qd_member *member)
{
	return (struct qd_member_entry *)(member->name - offsetof(struct qd_member_entry, name));
}

static bool is_match(const char *pattern, const char *name)
{
	return !fnmatch(pattern, name, FNM_EXTMATCH | FNM_CASEFOLD);
}

static bool is_key(const struct qd_member_entry *entry, enum qd_record_type type)
{
	if (entry->kind != QD_MEMBER_NUMBER || entry->bits < MIN_KEY_BITS)
		return false;
	return (is_match(KEY_NAMES, entry->name) && !is_match(QKEY_NAMES, entry->name)) ||
	       (type == QD_REC_MR && is_match(KEY_INDEX_NAMES, entry->name));
}

/* Returns the bits that @entry has in its word, or 0 if it has no valid value. */
static u64 get_value_bits(const struct qd_member_entry *entry)
{
	if ((entry->kind != QD_MEMBER_NUMBER && entry->kind != QD_MEMBER_POINTER) || !entry->bits ||
	    entry->shift + entry->bits > 64 || le32_to_cpu(entry->number) >= QD_MEMBER_MAX_WORDS)
		return 0;
	return ~0ULL >> (64 - entry->bits) << entry->shift;
}

/* Sets the bits of the keys in @key_bits. Returns whether one of them is in a union. */
static bool find_key_bits(const struct qd_members *members, enum qd_record_type type, u64 *key_bits)
{
	bool in_union = false;

	for (struct qd_member member = {}; qd_member_next(members, &member);) {
		const struct qd_member_entry *entry = get_entry(&member);

		if (!get_value_bits(entry) || !is_key(entry, type))
			continue;
		key_bits[le32_to_cpu(entry->number)] |= get_value_bits(entry);
		in_union |= entry->flags & QD_MEMBER_IN_UNION;
	}
	return in_union;
}

/*
 * Also withholds the members that overlap a key in a union. A 64-bit number has a word of its own,
 * so whether it does is unknown.
 */
static struct qd_blob filter_list(struct qd_struct_filter *filter, enum qd_record_type type,
				  struct qd_blob list)
{
	struct qd_members members = { .list = { filter->list,
						min_t(size_t, list.len, sizeof(filter->list)) } };
	u64 key_bits[QD_MEMBER_MAX_WORDS] = {};
	bool has_key_in_union;

	memcpy(filter->list, list.data, members.list.len);
	memset(filter->kept_bits, 0, sizeof(filter->kept_bits));
	has_key_in_union = find_key_bits(&members, type, key_bits);
	for (struct qd_member member = {}; qd_member_next(&members, &member);) {
		struct qd_member_entry *entry = get_entry(&member);
		u32 word = le32_to_cpu(entry->number);
		u64 bits = get_value_bits(entry);

		if (!bits)
			continue;
		if (bits & key_bits[word] ||
		    (has_key_in_union && entry->bits == 64 && entry->flags & QD_MEMBER_IN_UNION))
			entry->kind = QD_MEMBER_WITHHELD;
		else
			filter->kept_bits[word] |= bits;
	}
	return members.list;
}

void qd_withhold_key_members(struct qd_key_members *state, struct qd_device *device)
{
	state->device = (struct qd_device){};
#define FILTER_LIST(field, type)                                                                 \
	(device->field.len ?                                                                     \
		 qd_set(&state->device, field,                                                   \
			filter_list(&state->structs[(type) - QD_REC_QP], type, device->field)) : \
		 (void)0)
	FILTER_LIST(qp_members, QD_REC_QP);
	FILTER_LIST(cq_members, QD_REC_CQ);
	FILTER_LIST(srq_members, QD_REC_SRQ);
	FILTER_LIST(mr_members, QD_REC_MR);
	qd_record_merge(&qd_device_schema, device, &state->device);
}

/* A key of 16 bits or fewer may equal a length or a count by chance. */
static bool contains_key(const struct qd_members *members, u32 key)
{
	for (size_t i = 0; key > UINT16_MAX && i < 2 * members->word_count; i++)
		if (members->words.halves[i] == key ||
		    members->words.halves[i] == __builtin_bswap32(key))
			return true;
	return false;
}

void qd_clear_key_members(struct qd_key_members *state, enum qd_record_type type,
			  struct qd_object *object, const struct qd_mr *keys)
{
	struct qd_members members;

	if (!object->driver_words.len || !qd_members_unpack(&members, &state->device, type, object))
		return;
	for (size_t i = 0; i < members.word_count; i++)
		members.words.full[i] &= cpu_to_le64(state->structs[type - QD_REC_QP].kept_bits[i]);
	if (!contains_key(&members, keys->lkey) && !contains_key(&members, keys->rkey))
		qd_members_pack(&members, &state->packed, object);
}
