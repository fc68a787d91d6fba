/* SPDX-License-Identifier: GPL-2.0 */
/* Allocation, vectors and arenas. Allocation failure exits the program, so callers do not check. */
#ifndef QD_UTIL_ALLOC_H
#define QD_UTIL_ALLOC_H

#include <stdlib.h>

#include "shared/base.h"

/* Returns @pointer, or exits with "out of memory" if it is nullptr. */
void *qd_check_allocation(void *pointer);
[[nodiscard]] void *qd_zalloc(size_t size);
[[nodiscard, gnu::format(printf, 1, 2)]] char *qd_asprintf(const char *format, ...);

/* A dynamic array. Initialize it to zero, and release it with free(items). */
#define QD_VECTOR(type)          \
	struct {                 \
		type *items;     \
		size_t count;    \
		size_t capacity; \
	}

[[nodiscard]] void *qd_grow_array(void *items, size_t *capacity, size_t count, size_t size);

/* Ensures capacity for @extra_count more items. */
#define qd_reserve(vector, extra_count)                                                       \
	((vector)->count + (extra_count) <= (vector)->capacity ?                              \
		 (void)0 :                                                                    \
		 (void)((vector)->items = qd_grow_array((vector)->items, &(vector)->capacity, \
							(vector)->count + (extra_count),      \
							sizeof(*(vector)->items))))

#define qd_append(vector, item) (qd_reserve(vector, 1), (vector)->items[(vector)->count++] = (item))

/* Sets @item to a copy of each element in turn. */
#define qd_for_each(item, vector)                                                                \
	for (size_t item##_index_ = 0;                                                           \
	     item##_index_ < (vector)->count && ((item) = (vector)->items[item##_index_], true); \
	     item##_index_++)

#define qd_sort(vector, compare)                                                              \
	((vector)->count ?                                                                    \
		 qsort((vector)->items, (vector)->count, sizeof(*(vector)->items), compare) : \
		 (void)0)

/*
 * Binary search: sets @index to the first value below @count for which @is_before, an expression in
 * @index, is false, or to @count.
 */
#define qd_lower_bound(index, count, is_before)                      \
	do {                                                         \
		size_t low_ = 0, high_ = (count);                    \
		while ((index) = (low_ + high_) / 2, low_ < high_) { \
			if (is_before)                               \
				low_ = (index) + 1;                  \
			else                                         \
				high_ = (index);                     \
		}                                                    \
	} while (0)

/* Three-way comparison: -1, 0 or 1. */
#define qd_compare_numbers(a, b) (((a) > (b)) - ((a) < (b)))

/* Small allocations that never move and are freed together. Initialize to zero. */
struct qd_arena {
	QD_VECTOR(void *) chunks;
	u8 *next;
	size_t remaining_bytes;
};

void *qd_arena_alloc(struct qd_arena *arena, size_t size); /* zeroed, aligned for a u64 */
void *qd_arena_copy(struct qd_arena *arena, const void *data, size_t size);
void qd_arena_free(struct qd_arena *arena);

/* The tdestroy() callback for a tree whose keys are in an arena. */
static inline void qd_free_nothing(void *)
{
}

#endif
