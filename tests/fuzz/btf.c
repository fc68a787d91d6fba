// SPDX-License-Identifier: GPL-2.0
// Fuzzes BTF lookup, struct flattening, and the parser of a dump's member list.
// fuzz: tests/fixtures/btf/seed -max_len=8192
#include <assert.h>
#include <stdlib.h>

#include "lib/btf_files.h"
#include "shared/btf/flatten.h"

static const char *const field_paths[] = {
	"", "sq.queue->slots[12].opcode", "sq.queue->", "shared", "odd.straddles", "x|slots[2].id",
};

/* Returns the number of bytes of the member list that were parsed. */
static size_t read_members(const struct qd_members *members)
{
	struct qd_member member = {};
	char text[1024];
	struct qd_buf buf = qd_buf_wrap(text, sizeof(text));
	size_t end = 0;

	qd_put_members(&buf, members);
	while (qd_member_next(members, &member)) {
		assert(strlen(member.path) < sizeof(member.path));
		end = member.next;
	}
	return end;
}

static void copy_object(const struct qd_flat_struct *flat)
{
	struct qd_members members;
	void *object = malloc(flat->size);

	assert(object);
	memset(object, 0xff, flat->size);
	qd_copy_flat_struct(flat, object, &members);
	assert(read_members(&members) == flat->list_len);
	free(object);
}

static void query_struct(const struct qd_btf *btf, int root)
{
	static struct qd_flat_struct flat;
	struct qd_btf_field field;

	for (size_t i = 0; i < ARRAY_SIZE(field_paths); i++)
		if (!qd_btf_find_field(btf, root, field_paths[i], &field) && field.bits)
			assert(field.size <= 8 && field.shift + field.bits <= field.size * 8);
	if (!qd_flatten_struct(btf, root, &flat))
		copy_object(&flat);
}

static void query_btf(const struct qd_btf *btf)
{
	u32 offset;
	s64 value;

	query_struct(btf, qd_btf_find_struct(btf, "toy_qp"));
	query_struct(btf, qd_btf_find_container(btf, "ib_mr", 0, &offset));
	query_struct(btf, qd_btf_find_container(btf, "ib_cq", 8, &offset));
	qd_btf_find_enumerator(btf, "TOY_HUGE", &value);
}

static void read_record(const uint8_t *data, size_t size)
{
	struct qd_device device = { .qp_members = { data, size } };
	struct qd_object object = {
		.driver_words = { data + size / 2, size - size / 2 },
		.driver_repeats = { data + size / 4, size % 8 / 2 },
	};
	struct qd_members members;

	if (qd_members_unpack(&members, &device, QD_REC_QP, &object))
		read_members(&members);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct qd_members members = { { data, size }, 3, { { 1, 0x8000, ~0ULL } } };
	struct test_btf base, module;

	read_members(&members);
	read_record(data, size);
	if (!test_btf_parse(&base, nullptr, data, size)) {
		query_btf(&base.btf);
		if (!test_btf_parse(&module, &base.btf, data, size))
			query_btf(&module.btf);
		test_btf_release(&module);
	}
	test_btf_release(&base);
	return 0;
}
