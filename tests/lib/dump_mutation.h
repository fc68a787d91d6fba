/* SPDX-License-Identifier: GPL-2.0 */
/* Writes copies of a dump with valid frames, but with field values that no module produces. */
#ifndef QD_LIB_DUMP_MUTATION_H
#define QD_LIB_DUMP_MUTATION_H

#include <stdio.h>

#include "shared/format/frame.h"

/* Modifies @record, or returns false to omit it. */
typedef bool test_edit_fn(const struct qd_schema *schema, void *record, void *context);

void test_edit_dump(struct qd_blob dump, FILE *out, test_edit_fn *edit, void *context);

/* Sets some integer fields to 0 or to very large values. @seed selects the fields. */
void test_write_extreme_values(struct qd_blob dump, FILE *out, unsigned int seed);

/* Appends @text to every host, device and process name, or to every string if @all is set. */
void test_extend_names(struct qd_blob dump, FILE *out, const char *text, bool all);

/* Provided by libFuzzer. */
size_t LLVMFuzzerMutate(u8 *data, size_t size, size_t max_size);

/*
 * For LLVMFuzzerCustomMutator(). Changing a random byte usually invalidates the record, so most
 * mutations change one field instead.
 */
size_t test_mutate_dump(u8 *data, size_t size, size_t max_size, unsigned int seed);

#endif
