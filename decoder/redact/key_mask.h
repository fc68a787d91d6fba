/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Replaces the memory keys in the dumps of one capture with aliases: see model/memory_key.h. An
 * alias is a serial number, since any hash of 32 bits could be inverted by trying every key.
 */
#ifndef QD_REDACT_KEY_MASK_H
#define QD_REDACT_KEY_MASK_H

#include <stdio.h>

#include "shared/format/codec.h"
#include "shared/snapshot/map.h"
#include "util/alloc.h"

struct qd_key_mask {
	struct qd_key_mapper mapper;
	u32 id;
	u32 alias_count;
	struct qd_map aliases;
	struct qd_arena arena;
};

void qd_key_mask_init(struct qd_key_mask *mask);
void qd_key_mask_free(struct qd_key_mask *mask);

/* Drops what this release cannot parse, because it may contain a key. */
void qd_mask_dump_keys(struct qd_key_mask *mask, struct qd_blob dump, FILE *out);

#endif
