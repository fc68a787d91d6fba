// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>

#include "btf_files.h"

int test_btf_parse(struct test_btf *out, const struct qd_btf *base, const void *data, size_t len)
{
	out->data = malloc(len);
	out->len = len;
	out->index = calloc(qd_btf_get_index_len(len), sizeof(*out->index));
	if (!out->data || !out->index)
		abort();
	memcpy(out->data, data, len);
	return qd_btf_parse(&out->btf, base, out->data, len, out->index);
}

/*
 * Uses the kernel's dialect. In C23, <stddef.h> defines nullptr_t, whose DWARF type
 * (DW_TAG_unspecified_type) pahole 1.24 cannot encode.
 */
int test_btf_load_fixture(struct test_btf *out)
{
	static char data[65536];
	FILE *pipe = popen("cd \"$(mktemp -d)\" && trap 'rm -r \"$PWD\"' EXIT &&"
			   "gcc -std=gnu11 -g -fno-eliminate-unused-debug-types -c -o toy.o"
			   " -x c \"$OLDPWD/tests/fixtures/btf/toy.h\" &&"
			   "pahole --btf_encode_detached toy.btf toy.o && cat toy.btf",
			   "r");
	size_t len = fread(data, 1, sizeof(data), pipe);

	return pclose(pipe) ? -EIO : test_btf_parse(out, nullptr, data, len);
}

void test_btf_release(struct test_btf *btf)
{
	free(btf->data);
	free(btf->index);
}
