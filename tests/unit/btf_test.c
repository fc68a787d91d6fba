// SPDX-License-Identifier: GPL-2.0
/* Compares BTF lookups with the compiler's layout, and checks them on invalid BTF. */
#include <kselftest_harness.h>

#include "fixtures/btf/toy.h"
#include "lib/btf_files.h"
#include "shared/btf/btf_type.h"

FIXTURE(toy)
{
	struct test_btf file;
	const struct qd_btf *btf;
	int qp;
};

FIXTURE_SETUP(toy)
{
	ASSERT_EQ(0, test_btf_load_fixture(&self->file));
	self->btf = &self->file.btf;
	self->qp = qd_btf_find_struct(self->btf, "toy_qp");
	ASSERT_GT(self->qp, 0);
}

FIXTURE_TEARDOWN(toy)
{
	test_btf_release(&self->file);
}

#define OFFSET_AND_SIZE(type, member) \
	offsetof(struct type, member), .size = sizeof_field(struct type, member)

TEST_F(toy, paths_resolve_to_compiler_offsets)
{
	static const struct {
		const char *path;
		u32 offset, size;
		bool pointer;
	} cases[] = {
		{ "", 0, .size = sizeof(struct toy_qp) },
		{ "sq.head", OFFSET_AND_SIZE(toy_qp, sq.head) },
		{ "sq.queue", offsetof(struct toy_qp, sq.queue), sizeof(void *), true },
		{ "sq.queue->", 0, .size = sizeof(struct toy_queue) },
		{ "sq.queue->slots", offsetof(struct toy_queue, slots), .size = 0 },
		{ "sq.queue->slots[12].opcode", OFFSET_AND_SIZE(toy_queue, slots[12].opcode) },
		{ "slots", OFFSET_AND_SIZE(toy_qp, slots) },
		{ "slots[2].opcode", OFFSET_AND_SIZE(toy_qp, slots[2].opcode) },
		{ "shared", OFFSET_AND_SIZE(toy_qp, shared) },
		{ "ref.refcount.refs.counter", OFFSET_AND_SIZE(toy_qp, ref) },
		{ "sq.gone|sq.tail|sq.head", OFFSET_AND_SIZE(toy_qp, sq.tail) },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct qd_btf_field field;

		ASSERT_EQ(0, qd_btf_find_field(self->btf, self->qp, cases[i].path, &field));
		EXPECT_EQ(cases[i].offset, field.offset);
		EXPECT_EQ(cases[i].size, field.size);
		EXPECT_EQ(cases[i].pointer, field.pointer);
		EXPECT_EQ(0, field.bits);
	}
}

TEST_F(toy, invalid_paths_are_rejected)
{
	static const char *const paths[] = {
		"s",	    "sq.heads", "sq.",	 "sq->head",	   "sq.queue.size",
		"slots[3]", "slots[1",	"sq[0]", "ibqp.context->", "slots[99999999999999]",
		"a|b",
	};
	struct qd_btf_field field;

	for (size_t i = 0; i < ARRAY_SIZE(paths); i++)
		EXPECT_EQ(-ENOENT, qd_btf_find_field(self->btf, self->qp, paths[i], &field));
	EXPECT_EQ(-EINVAL, qd_btf_find_field(self->btf, -ENOENT, "", &field));
}

static u64 load_bit_field(const struct qd_btf *btf, int root, const char *path,
			  const struct toy_qp *qp)
{
	struct qd_btf_field field;
	u64 value = 0;

	if (qd_btf_find_field(btf, root, path, &field) || field.offset + field.size > sizeof(*qp))
		return ~0ULL;
	memcpy(&value, (const u8 *)qp + field.offset, field.size);
	return value >> field.shift & (BIT_ULL(field.bits) - 1);
}

TEST_F(toy, bit_fields_load_from_inside_the_struct)
{
	struct toy_qp qp = { .mode = TOY_FAST,
			     .delta = 9,
			     .odd = { 1, nullptr, 0xabcde, 0x12345 } };

	EXPECT_EQ(TOY_FAST, load_bit_field(self->btf, self->qp, "mode", &qp));
	EXPECT_EQ(9, load_bit_field(self->btf, self->qp, "delta", &qp));
	EXPECT_EQ(0, load_bit_field(self->btf, self->qp, "armed", &qp));
	EXPECT_EQ(0xabcde, load_bit_field(self->btf, self->qp, "odd.wide", &qp));
	EXPECT_EQ(0x12345, load_bit_field(self->btf, self->qp, "odd.straddles", &qp));
}

TEST_F(toy, container_lookup_requires_a_unique_match)
{
	u32 offset;

	EXPECT_EQ(self->qp,
		  qd_btf_find_container(self->btf, "ib_qp", sizeof(struct toy_qp), &offset));
	EXPECT_EQ(-ENOENT, qd_btf_find_container(self->btf, "ib_qp", 8, &offset));
	EXPECT_EQ(-ENOENT, qd_btf_find_container(self->btf, "ib_srq", 0, &offset));
	EXPECT_EQ(-ENOTUNIQ, qd_btf_find_container(self->btf, "ib_cq", 0, &offset));
	EXPECT_EQ(qd_btf_find_struct(self->btf, "toy_other_cq"),
		  qd_btf_find_container(self->btf, "ib_cq", sizeof(struct toy_other_cq), &offset));
	EXPECT_EQ(qd_btf_find_struct(self->btf, "toy_mr"),
		  qd_btf_find_container(self->btf, "ib_mr", 0, &offset));
	EXPECT_EQ(offsetof(struct toy_mr, ibmr), offset);
}

TEST_F(toy, enumerators_keep_sign_and_width)
{
	s64 value;

	ASSERT_EQ(0, qd_btf_find_enumerator(self->btf, "TOY_BROKEN", &value));
	EXPECT_EQ(TOY_BROKEN, value);
	ASSERT_EQ(0, qd_btf_find_enumerator(self->btf, "TOY_HUGE", &value));
	EXPECT_EQ(TOY_HUGE, value);
	EXPECT_EQ(-ENOENT, qd_btf_find_enumerator(self->btf, "TOY", &value));
}

TEST_F(toy, truncated_btf_is_rejected)
{
	for (size_t len = 0; len < self->file.len; len++) {
		struct test_btf truncated;

		EXPECT_EQ(-EINVAL, test_btf_parse(&truncated, nullptr, self->file.data, len));
		test_btf_release(&truncated);
	}
}

TEST_F(toy, search_of_recursive_struct_terminates)
{
	struct btf_type *type = (struct btf_type *)qd_btf_get_type(self->btf, self->qp);
	struct btf_member *members = (struct btf_member *)(type + 1);
	struct qd_btf_field field;

	for (u32 i = 0; i < qd_btf_vlen(type); i++)
		members[i] = (struct btf_member){ .type = self->qp };
	EXPECT_EQ(-EINVAL, qd_btf_find_field(self->btf, self->qp, "state", &field));
}

TEST_HARNESS_MAIN
