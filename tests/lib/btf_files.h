/* SPDX-License-Identifier: GPL-2.0 */
/* Loads BTF into a buffer of its exact size, so that ASan detects any read beyond it. */
#ifndef TESTS_LIB_BTF_FILES_H
#define TESTS_LIB_BTF_FILES_H

#include "shared/btf/btf.h"

struct test_btf {
	struct qd_btf btf;
	void *data;
	size_t len;
	u32 *index;
};

/* Parses a copy of @data. Call test_btf_release() on @out even after an error. */
[[nodiscard]] int test_btf_parse(struct test_btf *out, const struct qd_btf *base, const void *data,
				 size_t len);

/* Compiles tests/fixtures/btf/toy.h, encodes its BTF with pahole, and parses that. */
[[nodiscard]] int test_btf_load_fixture(struct test_btf *out);

void test_btf_release(struct test_btf *btf);

#endif
