/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The exported form of a driver's private struct: one member list for all objects of a type on a
 * device, and for each object the 64-bit words that hold the members' values.
 */
#ifndef QD_SHARED_FORMAT_MEMBERS_H
#define QD_SHARED_FORMAT_MEMBERS_H

#include "wire.h"

#define QD_MEMBER_MAX_DEPTH 12
#define QD_MEMBER_MAX_NAME 64
#define QD_MEMBER_MAX_PATH 256
#define QD_MEMBER_MAX_WORDS 256
#define QD_MEMBER_MAX_LIST 15360 /* bytes; four lists fit in one record */

/* Above any plausible count. A 64-bit member is clamped to this, and then shown as withheld. */
#define QD_MEMBER_WIDE_LIMIT BIT_ULL(48)

/* Part of the dump format. An unknown kind is treated as QD_MEMBER_WITHHELD. */
enum qd_member_kind {
	QD_MEMBER_WITHHELD = 0, /* could be payload or an address */
	QD_MEMBER_STRUCT = 1, /* its members follow, one level deeper */
	QD_MEMBER_NUMBER = 2,
	QD_MEMBER_POINTER = 3, /* 1 if set */
	QD_MEMBER_ENUMERATOR = 4, /* names one value of the preceding number */
};

enum qd_member_flag {
	QD_MEMBER_SIGNED = 1 << 0,
	QD_MEMBER_SWAPPED = 1 << 1, /* not in the host's byte order */
	QD_MEMBER_HEX = 1 << 2,
	QD_MEMBER_IN_UNION = 1 << 3, /* valid only if it is the union's active member */
};

/* An element of the member list. The first is the struct itself, and only it has depth 0. */
struct qd_member_entry {
	u8 kind;
	u8 flags;
	u8 depth;
	u8 shift;
	u8 bits;
	__le32 number; /* the index of the member's word, or an enumerator's value */
	char name[];
} __packed;

union qd_member_words {
	__le64 full[QD_MEMBER_MAX_WORDS];
	u32 halves[2 * QD_MEMBER_MAX_WORDS]; /* for qd_pack_words() */
};

/* The members of one object. @list and @words are untrusted. */
struct qd_members {
	struct qd_blob list;
	size_t word_count;
	union qd_member_words words;
};

/* An iterator. Zero it, then call qd_member_next() for each member. */
struct qd_member {
	enum qd_member_kind kind;
	unsigned int flags;
	unsigned int depth;
	const char *name; /* a C identifier */
	char path[QD_MEMBER_MAX_PATH]; /* "sq.max_wr" */
	u64 value;
	const char *value_name; /* of an enumerator, or NULL */

	size_t next;
	unsigned int max_depth;
	u16 path_len[QD_MEMBER_MAX_DEPTH + 1];
};

/* words.halves[@to] equals words.halves[@from], or the object's id for QD_DUPLICATE_OF_ID. */
#define QD_DUPLICATE_OF_ID 255
struct qd_duplicate_word {
	u8 to;
	u8 from;
};

/* The storage for an object's driver_repeats and driver_words fields. */
struct qd_packed_members {
	struct qd_duplicate_word duplicates[32];
	u8 words[QD_PACKED_MAX(sizeof(union qd_member_words))];
};

/* Sets the driver_* fields of @object, whose id must be set. Overwrites members->words. */
void qd_members_pack(struct qd_members *members, struct qd_packed_members *packed,
		     struct qd_object *object);

/* @type is the record type of @object. Returns false if the dump lacks its driver struct. */
bool qd_members_unpack(struct qd_members *members, const struct qd_device *device,
		       unsigned int type, const struct qd_object *object);

/* Returns false at the end of the list, or at an invalid entry. */
bool qd_member_next(const struct qd_members *members, struct qd_member *member);

/* Returns an enumerator's name, "set", "null" or "withheld", or NULL for a plain number. */
const char *qd_get_member_symbol(const struct qd_member *member);

/* Returns the type with which to print a plain number. */
const struct qd_value_type *qd_get_member_value_type(const struct qd_member *member);

/* Writes a line "path=value" for each member. */
void qd_put_members(struct qd_buf *buf, const struct qd_members *members);

/* Writes the "unavailable=" line that replaces the members if qd_members_unpack() fails. */
void qd_put_members_unavailable(struct qd_buf *buf, const struct qd_object *object);

/*
 * Returns the length of @name, or 0 if it is too long or is not a C identifier. Reads at most
 * @max_size bytes.
 */
size_t qd_measure_member_name(const char *name, size_t max_size);

#endif
