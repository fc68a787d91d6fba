/* SPDX-License-Identifier: GPL-2.0 */
/* Runs one ring entry through its codec, and checks what the scrub copies. */
#ifndef TESTS_LIB_ENTRY_TEXT_H
#define TESTS_LIB_ENTRY_TEXT_H

#include "shared/format/codec.h"

constexpr int SCRUB_ITERATIONS = 4000;
constexpr u64 KERNEL_POINTER = 0xffff888012345678;

/*
 * Scrubs and decodes an entry as the module does. Returns its fields and SGEs as text that is valid
 * until the next call, or "leak" if the scrub copied part of PAYLOAD or KERNEL_POINTER.
 */
const char *format_scrubbed_entry(const struct qd_ring *ring, const void *bytes, size_t len);

#define EXPECT_ENTRY(ring, entry, text) \
	EXPECT_STREQ(text, format_scrubbed_entry(&(ring), &(entry), sizeof(entry)))

/* The bytes of an entry that a scrub may copy. */
struct allow_list {
	const void *entry;
	size_t len;
	bool allowed[QD_ENTRY_MAX];
};

/* Fills @entry with random bytes, and returns an empty allow-list for it. */
struct allow_list fill_random_entry(void *entry, size_t len);

#define ALLOW(list, member)                                                                 \
	memset((list)->allowed + ((const u8 *)&(member) - (const u8 *)(list)->entry), true, \
	       sizeof(member))

/* Returns the offset of the first copied byte that is not in @list, or -1. */
int find_first_leak(const struct qd_ring *ring, const struct allow_list *list);

#endif
