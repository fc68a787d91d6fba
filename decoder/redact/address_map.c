// SPDX-License-Identifier: GPL-2.0
#include "address_map.h"

#include <stdckdint.h>

static constexpr u64 PAGE_BYTES = 4096;
/* The usual vm.mmap_min_addr. Lower values are null pointers plus an offset, and are kept. */
static constexpr u64 MIN_MAPPED_ADDRESS = 0x10000;
/* Addresses at most this far apart belong to the same range. */
static constexpr u64 MAX_RANGE_GAP = 1ULL << 20;
/* The lowest replacement address. An MR of at least this length covers all memory: it is ignored. */
static constexpr u64 OUTPUT_BASE = 1ULL << 44;

static u64 add_saturating(u64 a, u64 b)
{
	u64 sum;

	return ckd_add(&sum, a, b) ? UINT64_MAX : sum;
}

static int compare_ranges(const void *a, const void *b)
{
	return qd_compare_numbers(((const struct qd_address_range *)a)->start,
				  ((const struct qd_address_range *)b)->start);
}

/* Extends @range to cover @other, if @other starts within MAX_RANGE_GAP of it. */
static bool try_merge_range(struct qd_address_range *range, struct qd_address_range other)
{
	if (other.start < range->start || other.start > add_saturating(range->end, MAX_RANGE_GAP))
		return false;
	range->end = max_t(u64, range->end, other.end);
	return true;
}

static void merge_ranges(struct qd_address_map *map)
{
	struct qd_address_range range;
	size_t count = 0;

	qd_sort(&map->ranges, compare_ranges);
	qd_for_each(range, &map->ranges)
		if (!count || !try_merge_range(&map->ranges.items[count - 1], range))
			map->ranges.items[count++] = range;
	map->ranges.count = map->merged_count = count;
}

static void add_range(struct qd_address_map *map, u64 start, u64 length)
{
	struct qd_address_range range = { .start = start, .end = add_saturating(start, length) };

	if (start < MIN_MAPPED_ADDRESS)
		return;
	if (map->ranges.count > 2 * map->merged_count + 1024)
		merge_ranges(map);
	qd_append(&map->ranges, range);
}

void qd_address_map_add(struct qd_address_map *map, u64 address)
{
	add_range(map, address, 0);
}

void qd_address_map_add_mr(struct qd_address_map *map, u64 iova, u64 length, u32 lkey, u32 rkey)
{
	if (!length || length >= OUTPUT_BASE)
		return;
	add_range(map, iova, length);
	if (iova >= MIN_MAPPED_ADDRESS)
		return;
	qd_append(&map->zero_based_mrs, ((struct qd_zero_based_mr){ lkey, iova + length }));
	qd_append(&map->zero_based_mrs, ((struct qd_zero_based_mr){ rkey, iova + length }));
}

/* Different hosts may use the same key, so MRs with equal keys are sorted longest first. */
static int compare_zero_based_mrs(const void *left, const void *right)
{
	const struct qd_zero_based_mr *a = left, *b = right;

	return qd_compare_numbers(a->key, b->key) ?: qd_compare_numbers(b->end, a->end);
}

void qd_address_map_finalize(struct qd_address_map *map)
{
	u64 output_end = OUTPUT_BASE;

	qd_sort(&map->zero_based_mrs, compare_zero_based_mrs);
	merge_ranges(map);
	for (size_t i = 0; i < map->ranges.count; i++) {
		struct qd_address_range *range = &map->ranges.items[i];

		range->output_start = (output_end + MAX_RANGE_GAP / 2) / PAGE_BYTES * PAGE_BYTES +
				      range->start % PAGE_BYTES;
		output_end = range->output_start + (range->end - range->start);
	}
}

static bool is_zero_based_offset(const struct qd_address_map *map, u64 address, u32 key)
{
	const struct qd_zero_based_mr *mrs = map->zero_based_mrs.items;
	size_t index;

	qd_lower_bound(index, map->zero_based_mrs.count, mrs[index].key < key);
	return key && index < map->zero_based_mrs.count && mrs[index].key == key &&
	       address <= mrs[index].end + MAX_RANGE_GAP;
}

u64 qd_address_map_translate(const struct qd_address_map *map, u64 address, u32 key)
{
	const struct qd_address_range *ranges = map->ranges.items;
	size_t index;

	if (address < MIN_MAPPED_ADDRESS || is_zero_based_offset(map, address, key))
		return address;
	qd_lower_bound(index, map->ranges.count, ranges[index].end < address);
	return ranges[index].output_start + (address - ranges[index].start);
}

void qd_address_map_free(struct qd_address_map *map)
{
	free(map->ranges.items);
	free(map->zero_based_mrs.items);
}
