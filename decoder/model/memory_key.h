/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A masked dump has an alias in place of each memory key. Within one capture, two aliases are equal
 * exactly if their keys are. An alias keeps only the key's fingerprint, the low byte of its index,
 * so that is all that can be compared with the keys of another capture, masked or not.
 */
#ifndef QD_MODEL_MEMORY_KEY_H
#define QD_MODEL_MEMORY_KEY_H

#include "shared/format/record.h"

constexpr u32 QD_KEY_FINGERPRINT_MASK = 0xff00;

/* Moves the fingerprint to the top byte, and keeps the order of the other bytes. */
static inline u32 qd_hoist_fingerprint(u32 key)
{
	return (key & QD_KEY_FINGERPRINT_MASK) << 16 | key >> 16 << 8 | (key & 0xff);
}

/* The inverse of qd_hoist_fingerprint(). */
static inline u32 qd_restore_fingerprint(u32 hoisted)
{
	return hoisted >> 8 << 16 | (hoisted >> 16 & QD_KEY_FINGERPRINT_MASK) | (hoisted & 0xff);
}

/* Whether the keys of two dumps can be compared in all their bits. */
static inline bool qd_are_keys_comparable(const struct qd_header *a, const struct qd_header *b)
{
	return a->keys_masked == b->keys_masked && a->key_mask_id == b->key_mask_id;
}

#endif
