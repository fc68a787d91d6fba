/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A record is a struct in which each field is present or absent. One table of X(T, tag, name, C
 * type, value type, flags) generates the struct, and the schema for its text, dump and JSON
 * encodings. Tags are part of the dump format and are never reused. The order of the table is the
 * display order.
 */
#ifndef QD_SHARED_FORMAT_FIELD_H
#define QD_SHARED_FORMAT_FIELD_H

#include "value_type.h"

#define QD_MAX_FIELDS 128 /* also the exclusive limit of a tag */
#define QD_FIELD_NAME_MAX 24

enum qd_field_flag {
	QD_FIELD_BRIEF = 1, /* included in an object's one-line summary */
	QD_FIELD_OMIT_ZERO = 2, /* omitted from text if 0 */
	QD_FIELD_DUMP_ONLY = 4, /* not displayed */
};

struct qd_field {
	char name[QD_FIELD_NAME_MAX]; /* fixed size, so that copying it needs no loop */
	const struct qd_value_type *value_type;
	u16 offset;
	u8 name_len;
	u8 size;
	u8 tag;
	u8 flags;
	u8 index; /* in the table and in the record's presence bitmap */
};

struct qd_schema {
	const char *name;
	const struct qd_field *fields;
	const u8 *index_by_tag; /* index + 1, or 0 */
	u16 size;
	u8 field_count;
	u8 type;
};

/* clang-format off */
#define QD_FIELD_MEMBER(T, tag, name, type, value_type, flags) type name;
#define QD_FIELD_INDEX_MEMBER(T, tag, name, type, value_type, flags) char name;

/* @index has size 0. The offset of a name in it is that field's bit in @present. */
#define QD_DEFINE_RECORD(name, FIELDS) \
	struct qd_##name##_index { FIELDS(QD_FIELD_INDEX_MEMBER, ) }; \
	struct qd_##name { \
		union { \
			u64 present[QD_MAX_FIELDS / 64]; \
			struct qd_##name##_index index[0]; \
		}; \
		FIELDS(QD_FIELD_MEMBER, ) \
	}
/* clang-format on */

static inline bool qd_is_field_present(const void *record, unsigned int index)
{
	return ((const u64 *)record)[index / 64] >> (index % 64) & 1;
}

static inline void qd_mark_field_present(void *record, unsigned int index)
{
	((u64 *)record)[index / 64] |= BIT_ULL(index % 64);
}

static inline void qd_mark_field_absent(void *record, unsigned int index)
{
	((u64 *)record)[index / 64] &= ~BIT_ULL(index % 64);
}

#define qd_field_index(record, field) offsetof(__typeof__((record)->index[0]), field)
#define qd_has(record, field) qd_is_field_present(record, qd_field_index(record, field))
#define qd_is(record, field, value) (qd_has(record, field) && (record)->field == (value))
#define qd_set(record, field, value) \
	((record)->field = (value), qd_mark_field_present(record, qd_field_index(record, field)))

/* Also clears the value: an absent field is always 0. */
#define qd_unset(record, field)                                \
	(memset(&(record)->field, 0, sizeof((record)->field)), \
	 qd_mark_field_absent(record, qd_field_index(record, field)))

#define qd_for_each_field(field, schema)                                                     \
	for ((field) = (schema)->fields; (field) < (schema)->fields + (schema)->field_count; \
	     (field)++)

static inline const void *qd_get_field_pointer(const struct qd_field *field, const void *record)
{
	return (const u8 *)record + field->offset;
}

/* Loads an aligned integer of 1, 2, 4 or 8 bytes. */
static inline u64 qd_load_integer(const void *from, size_t size)
{
	if (size == 4)
		return *(const u32 *)from;
	if (size == 1)
		return *(const u8 *)from;
	return size == 8 ? *(const u64 *)from : *(const u16 *)from;
}

static inline u64 qd_field_get(const struct qd_field *field, const void *record)
{
	return qd_load_integer(qd_get_field_pointer(field, record), field->size);
}

/* Sets an integer field. Returns false, and changes nothing, if @value does not fit. */
static inline bool qd_field_set(const struct qd_field *field, void *record, u64 value)
{
	unsigned int bits = field->value_type->kind == QD_VALUE_BOOL ? 1 : field->size * 8;
	void *to = (u8 *)record + field->offset;

	if (bits < 64 && value >> bits)
		return false;
	if (field->size == 4)
		*(u32 *)to = value;
	else if (field->size == 1)
		*(u8 *)to = value;
	else if (field->size == 8)
		*(u64 *)to = value;
	else
		*(u16 *)to = value;
	qd_mark_field_present(record, field->index);
	return true;
}

/* Copies each field that is present in @from to @to. */
void qd_record_merge(const struct qd_schema *schema, void *to, const void *from);

#endif
