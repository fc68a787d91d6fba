// SPDX-License-Identifier: GPL-2.0
/* Exports a driver's struct through its BTF, and checks which members are visible or withheld. */
#include <kselftest_harness.h>

#include "fixtures/btf/toy.h"
#include "lib/btf_files.h"
#include "shared/btf/flatten.h"

constexpr u64 KERNEL_ADDRESS = 0xffff888012345678;

FIXTURE(toy)
{
	struct qd_flat_struct flat;
	struct qd_members members;
};

FIXTURE_SETUP(toy)
{
	struct test_btf file;

	ASSERT_EQ(0, test_btf_load_fixture(&file));
	ASSERT_EQ(0, qd_flatten_struct(&file.btf, qd_btf_find_struct(&file.btf, "toy_qp"),
				       &self->flat));
	test_btf_release(&file);
	qd_copy_flat_struct(&self->flat, &(struct toy_qp){}, &self->members);
}

FIXTURE_TEARDOWN(toy)
{
}

/* Returns a member of depth 0 if @path is not in the list. */
static struct qd_member find_member(const struct qd_members *members, const char *path)
{
	struct qd_member member = {};

	while (qd_member_next(members, &member))
		if (!strcmp(member.path, path))
			return member;
	return (struct qd_member){};
}

static const struct toy_qp sample_qp = {
	.sq = { (void *)KERNEL_ADDRESS, 4000000000, 65535 },
	.state = TOY_BROKEN,
	.mode = TOY_FAST,
	.delta = -7,
	.armed = 1,
	.ref = { { { 3 } } },
	.psn = __cpu_to_be32(0x123456),
	.port = __cpu_to_be16(4791),
	.rkey = 0xbeef,
	.max_inline_data = 220,
	.memsize = 1ULL << 33,
	.byte_cnt = 1ULL << 40,
	.mapping = 0x7f000000,
	.before = 11,
	.beside = 13,
	.odd = { 2, nullptr, 0xabcde, 0x12345 },
};

TEST_F(toy, values_match_the_struct)
{
	static const struct {
		const char *path;
		enum qd_member_kind kind;
		s64 value;
	} cases[] = {
		{ "sq", QD_MEMBER_STRUCT, 0 },
		{ "sq.queue", QD_MEMBER_POINTER, 1 },
		{ "sq.head", QD_MEMBER_NUMBER, 4000000000 },
		{ "sq.tail", QD_MEMBER_NUMBER, 65535 },
		{ "state", QD_MEMBER_NUMBER, TOY_BROKEN },
		{ "mode", QD_MEMBER_NUMBER, TOY_FAST },
		{ "delta", QD_MEMBER_NUMBER, -7 },
		{ "armed", QD_MEMBER_NUMBER, 1 },
		{ "ref", QD_MEMBER_NUMBER, 3 },
		{ "psn", QD_MEMBER_NUMBER, 0x123456 },
		{ "port", QD_MEMBER_NUMBER, 4791 },
		{ "rkey", QD_MEMBER_NUMBER, 0xbeef },
		{ "max_inline_data", QD_MEMBER_NUMBER, 220 },
		{ "memsize", QD_MEMBER_NUMBER, 1LL << 33 },
		{ "byte_cnt", QD_MEMBER_NUMBER, 1LL << 40 },
		{ "mapping", QD_MEMBER_POINTER, 1 },
		{ "before", QD_MEMBER_NUMBER, 11 },
		{ "alternative.other", QD_MEMBER_NUMBER, 11 },
		{ "shared", QD_MEMBER_WITHHELD, 0 },
		{ "beside", QD_MEMBER_NUMBER, 13 },
		{ "wr_id", QD_MEMBER_WITHHELD, 0 },
		{ "odd.va", QD_MEMBER_POINTER, 0 },
		{ "odd.wide", QD_MEMBER_NUMBER, 0xabcde },
		{ "odd.straddles", QD_MEMBER_NUMBER, 0x12345 },
	};

	qd_copy_flat_struct(&self->flat, &sample_qp, &self->members);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct qd_member member = find_member(&self->members, cases[i].path);

		EXPECT_STREQ(cases[i].path, member.path);
		EXPECT_EQ(cases[i].kind, member.kind);
		EXPECT_EQ(cases[i].value, (s64)member.value);
	}
	EXPECT_EQ(QD_MEMBER_IN_UNION, find_member(&self->members, "before").flags);
	EXPECT_EQ(QD_MEMBER_HEX, find_member(&self->members, "rkey").flags);
}

TEST_F(toy, enum_values_are_named_if_defined)
{
	struct toy_qp qp = { .state = 4 };

	qd_copy_flat_struct(&self->flat, &sample_qp, &self->members);
	EXPECT_STREQ("TOY_BROKEN", find_member(&self->members, "state").value_name);
	EXPECT_STREQ("TOY_FAST", find_member(&self->members, "mode").value_name);
	qd_copy_flat_struct(&self->flat, &qp, &self->members);
	EXPECT_EQ(NULL, find_member(&self->members, "state").value_name);
}

TEST_F(toy, text_is_the_same_after_packing)
{
	static const char expected_prefix[] =
		"struct=toy_qp\nsq.queue=set\nsq.head=4000000000\nsq.tail=65535\n";
	char text[4096] = "";
	struct qd_buf out = qd_buf_wrap(text, sizeof(text) - 1);
	struct qd_device device = { .qp_members = self->members.list };
	struct qd_object object = { .id = 0xbeef };
	struct qd_packed_members packed;
	struct toy_qp qp = sample_qp;
	struct qd_members unpacked;

	qp.beside = qp.sq.head;
	qd_copy_flat_struct(&self->flat, &qp, &self->members);
	EXPECT_FALSE(qd_members_unpack(&unpacked, &device, QD_REC_QP, &object));
	qd_members_pack(&self->members, &packed, &object);
	EXPECT_EQ(2 * sizeof(struct qd_duplicate_word), object.driver_repeats.len);
	EXPECT_FALSE(qd_members_unpack(&unpacked, &device, QD_REC_CQ, &object));
	ASSERT_TRUE(qd_members_unpack(&unpacked, &device, QD_REC_QP, &object));
	qd_put_members(&out, &unpacked);
	EXPECT_EQ(0, strncmp(expected_prefix, text, strlen(expected_prefix)));
	EXPECT_NE(NULL, strstr(text, "\nstate=TOY_BROKEN\nmode=TOY_FAST\ndelta=-7\n"));
	EXPECT_NE(NULL, strstr(text, "\nrkey=0xbeef\n"));
	EXPECT_NE(NULL, strstr(text, "\nbefore=11 (union)\nshared=withheld\n"));
	EXPECT_NE(NULL, strstr(text, "\nbeside=4000000000 (union)\n"));
	EXPECT_NE(NULL, strstr(text, "\nodd.va=null\n"));

	packed.duplicates[0].to = 2 * unpacked.word_count;
	EXPECT_FALSE(qd_members_unpack(&unpacked, &device, QD_REC_QP, &object));
}

TEST_F(toy, infrastructure_members_are_omitted)
{
	EXPECT_EQ(0, find_member(&self->members, "ibqp").depth);
	EXPECT_EQ(0, find_member(&self->members, "link").depth);
}

static void fill_withheld_members(struct toy_qp *qp, int byte)
{
	u8 *start = (u8 *)&qp->wr_id;

	memset(start, byte, (u8 *)&qp->odd - start);
	memset(&qp->ibqp, byte, sizeof(qp->ibqp));
	memset(&qp->link, byte, sizeof(qp->link));
	memset(&qp->sq.queue, byte, sizeof(void *));
	memset(&qp->sq.tail + 1, byte, 2); /* padding */
	memset(&qp->mapping, byte, sizeof(qp->mapping));
	memset(qp->alternative.bytes, byte, sizeof(qp->alternative.bytes));
	memset(&qp->odd.tag + 1, byte, sizeof(void *));
	qp->hidden_len = KERNEL_ADDRESS + byte;
}

TEST_F(toy, withheld_members_do_not_affect_the_copy)
{
	struct qd_members other;
	struct toy_qp qp = sample_qp;

	fill_withheld_members(&qp, 0x55);
	qd_copy_flat_struct(&self->flat, &qp, &self->members);
	fill_withheld_members(&qp, 0xaa);
	qd_copy_flat_struct(&self->flat, &qp, &other);
	EXPECT_EQ(0, memcmp(&self->members.words, &other.words, other.word_count * sizeof(__le64)));
	EXPECT_EQ(QD_MEMBER_WITHHELD, find_member(&self->members, "hidden_len").kind);
}

TEST_F(toy, members_without_words_are_withheld)
{
	self->members.word_count = 0;
	EXPECT_EQ(QD_MEMBER_WITHHELD, find_member(&self->members, "sq.head").kind);
	EXPECT_EQ(QD_MEMBER_WITHHELD, find_member(&self->members, "sq.queue").kind);
}

TEST_F(toy, invalid_member_name_ends_the_list)
{
	char *name = memmem(self->flat.list, self->flat.list_len, "delta", 5);

	name[1] = '\033';
	EXPECT_NE(0, find_member(&self->members, "mode").depth);
	EXPECT_EQ(0, find_member(&self->members, "armed").depth);
}

TEST_HARNESS_MAIN
