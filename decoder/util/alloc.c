// SPDX-License-Identifier: GPL-2.0
#include "alloc.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "message.h"

static constexpr size_t CHUNK_SIZE = 1 << 20;

void *qd_check_allocation(void *pointer)
{
	if (pointer)
		return pointer;
	qd_print_error("out of memory");
	exit(QD_EXIT_ERROR);
}

void *qd_zalloc(size_t size)
{
	return qd_check_allocation(calloc(1, size ?: 1));
}

char *qd_asprintf(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	if (vasprintf(&text, format, args) < 0)
		text = nullptr;
	va_end(args);
	return qd_check_allocation(text);
}

void *qd_grow_array(void *items, size_t *capacity, size_t count, size_t size)
{
	*capacity = max_t(size_t, count, 2 * *capacity);
	return qd_check_allocation(reallocarray(items, *capacity, size));
}

static void *add_chunk(struct qd_arena *arena, size_t size)
{
	u8 *chunk = qd_zalloc(size);

	/* An arena with full-size chunks is large: prefault with one call, not page by page. */
	if (size == CHUNK_SIZE)
		madvise(chunk - (uintptr_t)chunk % getpagesize(), size, MADV_POPULATE_WRITE);
	return qd_append(&arena->chunks, chunk);
}

void *qd_arena_alloc(struct qd_arena *arena, size_t size)
{
	size = DIV_ROUND_UP(size ?: 1, sizeof(u64)) * sizeof(u64);
	if (size > CHUNK_SIZE / 16)
		return add_chunk(arena, size);
	if (size > arena->remaining_bytes) {
		/* The chunk size doubles up to CHUNK_SIZE, so that a small arena stays small. */
		arena->remaining_bytes = CHUNK_SIZE >> (4 - min_t(size_t, arena->chunks.count, 4));
		arena->next = add_chunk(arena, arena->remaining_bytes);
	}
	arena->remaining_bytes -= size;
	arena->next += size;
	return arena->next - size;
}

void *qd_arena_copy(struct qd_arena *arena, const void *data, size_t size)
{
	return memcpy(qd_arena_alloc(arena, size), data, size);
}

void qd_arena_free(struct qd_arena *arena)
{
	void *chunk;

	qd_for_each(chunk, &arena->chunks)
		free(chunk);
	free(arena->chunks.items);
	*arena = (struct qd_arena){};
}
