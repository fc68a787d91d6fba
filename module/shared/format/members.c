// SPDX-License-Identifier: GPL-2.0
#include "members.h"
#include "print.h"

#define MAX_DISTINCT_VALUES 32

/* words.halves[] holds little-endian values, although its type is u32. */
static u32 to_le_half(u32 value)
{
	union {
		__le32 le_value;
		u32 half;
	} converted = { cpu_to_le32(value) };

	return converted.half;
}

/*
 * A driver's struct holds several copies of its id, PSNs and keys. The values differ between
 * objects and compress badly, but the positions of the copies do not. Replace each copy with a
 * reference to the first. Returns the number of bytes used in packed->duplicates.
 */
static size_t extract_duplicates(struct qd_members *members, struct qd_packed_members *packed,
				 u32 id)
{
	size_t end = min_t(size_t, 2 * members->word_count, QD_DUPLICATE_OF_ID);
	size_t count = 0, distinct_count = 1;
	u32 *halves = members->words.halves, values[MAX_DISTINCT_VALUES];
	u8 indices[MAX_DISTINCT_VALUES];

	values[0] = id;
	indices[0] = QD_DUPLICATE_OF_ID;
	for (size_t offset = 0; offset < end; offset++) {
		size_t i = 0;

		if (!(halves[offset] & to_le_half(~0xffU)))
			continue;
		while (i < distinct_count && values[i] != halves[offset])
			i++;
		if (i < distinct_count && count < ARRAY_SIZE(packed->duplicates)) {
			packed->duplicates[count++] =
				(struct qd_duplicate_word){ offset, indices[i] };
			halves[offset] = 0;
		} else if (distinct_count < MAX_DISTINCT_VALUES) {
			values[distinct_count] = halves[offset];
			indices[distinct_count++] = offset;
		}
	}
	return count * sizeof(struct qd_duplicate_word);
}

void qd_members_pack(struct qd_members *members, struct qd_packed_members *packed,
		     struct qd_object *object)
{
	struct qd_buf words = qd_buf_wrap(packed->words, sizeof(packed->words));
	size_t len = extract_duplicates(members, packed, to_le_half(object->id));

	qd_pack_words(&words, members->words.halves, members->word_count * sizeof(__le64));
	qd_set(object, driver_words, ((struct qd_blob){ words.data, words.len }));
	if (len)
		qd_set(object, driver_repeats, ((struct qd_blob){ (u8 *)packed->duplicates, len }));
}

static struct qd_blob get_member_list(const struct qd_device *device, unsigned int type)
{
	switch (type) {
	case QD_REC_QP:
		return device->qp_members;
	case QD_REC_CQ:
		return device->cq_members;
	case QD_REC_SRQ:
		return device->srq_members;
	case QD_REC_MR:
		return device->mr_members;
	default:
		return (struct qd_blob){ 0 };
	}
}

static bool restore_duplicates(struct qd_members *members, const struct qd_object *object)
{
	const struct qd_duplicate_word *duplicate =
		(const struct qd_duplicate_word *)object->driver_repeats.data;
	size_t count = 2 * members->word_count;
	u32 *halves = members->words.halves;

	for (size_t remaining = object->driver_repeats.len / sizeof(*duplicate); remaining;
	     remaining--, duplicate++) {
		if (duplicate->to >= count ||
		    (duplicate->from >= count && duplicate->from != QD_DUPLICATE_OF_ID))
			return false;
		halves[duplicate->to] = duplicate->from == QD_DUPLICATE_OF_ID ?
						to_le_half(object->id) :
						halves[duplicate->from];
	}
	return true;
}

bool qd_members_unpack(struct qd_members *members, const struct qd_device *device,
		       unsigned int type, const struct qd_object *object)
{
	int len = qd_unpack_words(object->driver_words, members->words.halves,
				  sizeof(members->words));

	members->list = get_member_list(device, type);
	members->word_count = len < 0 ? 0 : len / sizeof(__le64);
	return len >= 0 && restore_duplicates(members, object) && members->list.len;
}

static bool is_identifier_char(char c)
{
	return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
	       c == '_';
}

size_t qd_measure_member_name(const char *name, size_t max_size)
{
	size_t len = 0;

	max_size = min_t(size_t, max_size, QD_MEMBER_MAX_NAME);
	while (len < max_size && is_identifier_char(name[len]))
		len++;
	return len < max_size && !name[len] ? len : 0;
}

/*
 * Returns the entry at *@offset and advances *@offset, or returns NULL if no valid entry is there.
 */
static const struct qd_member_entry *parse_next_entry(const struct qd_members *members,
						      size_t *offset)
{
	const struct qd_member_entry *entry;
	size_t len;

	if (*offset + sizeof(*entry) >= members->list.len)
		return NULL;
	entry = (const struct qd_member_entry *)(members->list.data + *offset);
	len = qd_measure_member_name(entry->name, members->list.len - *offset - sizeof(*entry));
	if (!len)
		return NULL;
	*offset += sizeof(*entry) + len + 1;
	return entry;
}

static bool extend_path(struct qd_member *member)
{
	size_t offset, len = strlen(member->name);

	if (!member->depth)
		return true;
	offset = member->path_len[member->depth - 1];
	if (offset + len + 2 > sizeof(member->path))
		return false;
	if (offset)
		member->path[offset++] = '.';
	memcpy(member->path + offset, member->name, len + 1);
	member->path_len[member->depth] = offset + len;
	return true;
}

static bool read_value(const struct qd_members *members, const struct qd_member_entry *entry,
		       u64 *value)
{
	u32 word = le32_to_cpu(entry->number);
	unsigned int unused_bits = 64 - entry->bits;
	u64 left_aligned;

	if (word >= members->word_count || !entry->bits || entry->shift + entry->bits > 64)
		return false;
	left_aligned = le64_to_cpu(members->words.full[word]) >> entry->shift << unused_bits;
	if (!unused_bits && left_aligned >= QD_MEMBER_WIDE_LIMIT)
		return false;
	if (entry->flags & QD_MEMBER_SWAPPED)
		left_aligned = __builtin_bswap64(left_aligned) << unused_bits;
	*value = entry->flags & QD_MEMBER_SIGNED ? (u64)((s64)left_aligned >> unused_bits) :
						   left_aligned >> unused_bits;
	return true;
}

static void parse_enumerators(const struct qd_members *members, struct qd_member *member)
{
	const struct qd_member_entry *entry;
	size_t offset = member->next;

	member->value_name = NULL;
	while ((entry = parse_next_entry(members, &offset)) &&
	       entry->kind == QD_MEMBER_ENUMERATOR) {
		if (!member->value_name && member->kind == QD_MEMBER_NUMBER &&
		    le32_to_cpu(entry->number) == (u32)member->value)
			member->value_name = entry->name;
		member->next = offset;
	}
}

static enum qd_member_kind read_member(const struct qd_members *members,
				       const struct qd_member_entry *entry, u64 *value)
{
	*value = 0;
	if (entry->kind == QD_MEMBER_STRUCT)
		return QD_MEMBER_STRUCT;
	if ((entry->kind == QD_MEMBER_NUMBER || entry->kind == QD_MEMBER_POINTER) &&
	    read_value(members, entry, value))
		return entry->kind;
	return QD_MEMBER_WITHHELD;
}

bool qd_member_next(const struct qd_members *members, struct qd_member *member)
{
	bool first = !member->next;
	const struct qd_member_entry *entry = parse_next_entry(members, &member->next);

	if (!entry || entry->depth > member->max_depth || entry->depth > QD_MEMBER_MAX_DEPTH ||
	    (first ? entry->kind != QD_MEMBER_STRUCT : !entry->depth))
		return false;
	member->kind = read_member(members, entry, &member->value);
	member->flags = entry->flags;
	member->depth = entry->depth;
	member->max_depth = entry->depth + (member->kind == QD_MEMBER_STRUCT);
	member->name = entry->name;
	parse_enumerators(members, member);
	return extend_path(member);
}

const char *qd_get_member_symbol(const struct qd_member *member)
{
	if (member->kind == QD_MEMBER_POINTER)
		return member->value ? "set" : "null";
	return member->kind == QD_MEMBER_NUMBER ? member->value_name : "withheld";
}

const struct qd_value_type *qd_get_member_value_type(const struct qd_member *member)
{
	if (member->flags & QD_MEMBER_SIGNED && (s64)member->value < 0)
		return &qd_value_type_delta;
	return member->flags & QD_MEMBER_HEX ? &qd_value_type_hex : &qd_value_type_dec;
}

static void put_member(struct qd_buf *buf, const struct qd_member *member)
{
	qd_puts(buf, member->path);
	qd_putc(buf, '=');
	if (qd_get_member_symbol(member))
		qd_puts(buf, qd_get_member_symbol(member));
	else
		qd_put_integer(buf, qd_get_member_value_type(member), member->value);
	if (member->flags & QD_MEMBER_IN_UNION && member->kind != QD_MEMBER_WITHHELD)
		qd_puts(buf, " (union)");
	qd_putc(buf, '\n');
}

void qd_put_members(struct qd_buf *buf, const struct qd_members *members)
{
	struct qd_member member = { 0 };

	while (qd_member_next(members, &member)) {
		if (!member.depth) {
			qd_puts(buf, "struct=");
			qd_puts(buf, member.name);
			qd_putc(buf, '\n');
		} else if (member.kind != QD_MEMBER_STRUCT) {
			put_member(buf, &member);
		}
	}
}

void qd_put_members_unavailable(struct qd_buf *buf, const struct qd_object *object)
{
	bool is_lifetime_reason = object->unavailable == QD_IN_DESTROY ||
				  object->unavailable == QD_DESTROY_PROBE_MISSING;

	qd_puts(buf, "unavailable=");
	qd_put_integer(buf, &qd_value_type_reason,
		       is_lifetime_reason ? object->unavailable : QD_NO_LAYOUT);
	qd_putc(buf, '\n');
}
