/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Maps user addresses to replacement addresses. Addresses in the same MR or near each other form a
 * range, which is shifted by a whole number of pages. Ranges keep their order, but the gaps
 * between them shrink to a fixed size, so the original addresses cannot be derived.
 */
#ifndef QD_REDACT_ADDRESS_MAP_H
#define QD_REDACT_ADDRESS_MAP_H

#include "util/alloc.h"

struct qd_address_range {
	u64 start, end;
	u64 output_start;
};

/* A zero-based MR. Its addresses are offsets, which reveal nothing about the process. */
struct qd_zero_based_mr {
	u32 key;
	u64 end;
};

/* Zero-initialize it, add every address, finalize it, and then translate. */
struct qd_address_map {
	QD_VECTOR(struct qd_address_range) ranges;
	QD_VECTOR(struct qd_zero_based_mr) zero_based_mrs;
	size_t merged_count; /* @ranges.count after the last merge */
};

void qd_address_map_add(struct qd_address_map *map, u64 address);
void qd_address_map_add_mr(struct qd_address_map *map, u64 iova, u64 length, u32 lkey, u32 rkey);
void qd_address_map_finalize(struct qd_address_map *map);

/* @address must have been added. @key is the lkey or rkey that it is used with, or 0. */
u64 qd_address_map_translate(const struct qd_address_map *map, u64 address, u32 key);
void qd_address_map_free(struct qd_address_map *map);

#endif
