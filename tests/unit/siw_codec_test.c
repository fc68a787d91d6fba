// SPDX-License-Identifier: GPL-2.0
/* siw's codecs: the allow-lists, and partly rewritten or corrupt slots that guests cannot stage. */
#include <kselftest_harness.h>

#include "lib/entry_text.h"
#include "lib/random.h"
#include "lib/verbs.h"
#include "shared/drivers/siw/codec.h"

static const struct qd_ring sq = { .kind = QD_RING_SQ, .codec = QD_CODEC_SIW_SEND };
static const struct qd_ring rq = { .kind = QD_RING_RQ, .codec = QD_CODEC_SIW_RECV };
static const struct qd_ring cq = { .kind = QD_RING_CQ, .codec = QD_CODEC_SIW_CQE };

static struct siw_sqe make_inline_send(u16 flags, u8 num_sge, u32 first_length)
{
	struct siw_sqe sqe = { .id = 7, .opcode = SIW_OP_SEND, .flags = flags, .num_sge = num_sge };

	sqe.sge[0] = (struct siw_sge){ 0x1000, first_length, 0x100 };
	for (size_t i = 0; i < SIW_MAX_INLINE; i += strlen(PAYLOAD))
		memcpy((char *)&sqe.sge[1] + i, PAYLOAD, strlen(PAYLOAD));
	return sqe;
}

TEST(inline_send_has_a_length_and_no_sges)
{
	struct siw_sqe sqe = make_inline_send(SIW_WQE_VALID | SIW_WQE_INLINE, 3, 80);

	EXPECT_ENTRY(sq, sqe, "wr_id=0x7 opcode=SEND flags=INLINE length=80");
}

TEST(consumed_slot_may_have_been_inline)
{
	struct siw_sqe multi_sge = make_inline_send(0, 3, 80),
		       single_sge = make_inline_send(0, 1, 80);

	EXPECT_ENTRY(sq, multi_sge, "wr_id=0x7 opcode=SEND");
	EXPECT_ENTRY(sq, single_sge, "wr_id=0x7 opcode=SEND length=80");
}

/* The library copies the payload before it sets the length, and may fail between the two. */
TEST(partly_rewritten_slot_leaks_no_payload)
{
	struct siw_sqe multi_sge = make_inline_send(0, 3, 4096),
		       single_sge = make_inline_send(0, 1, 4096);

	EXPECT_ENTRY(sq, multi_sge, "wr_id=0x7 opcode=SEND");
	EXPECT_ENTRY(
		sq, single_sge,
		"wr_id=0x7 opcode=SEND length=4096 num_sge=1 addr=0x1000 length=4096 lkey=0x100");
}

TEST(consumed_slot_leaks_no_payload_for_any_opcode_or_count)
{
	for (unsigned int i = 0; i <= 0xffff; i++) {
		struct siw_sqe sqe = make_inline_send(0, i & 0xff, 4096);

		sqe.opcode = i >> 8;
		ASSERT_STRNE("leak", format_scrubbed_entry(&sq, &sqe, sizeof(sqe)));
	}
}

TEST(kernel_user_pointers_are_hidden)
{
	struct siw_sqe sqe = { KERNEL_POINTER, SIW_WQE_VALID, 1, SIW_OP_REG_MR, 0x200 };
	struct siw_cqe cqe = { KERNEL_POINTER, 0, SIW_OP_RECEIVE, .bytes = 16,
			       .inval_stag = 0x200 };
	struct qd_ring kernel_sq = sq, kernel_cq = cq;

	kernel_sq.kernel = true;
	kernel_cq.kernel = true;
	sqe.base_mr = KERNEL_POINTER;
	cqe.qp_id = KERNEL_POINTER;
	EXPECT_ENTRY(kernel_sq, sqe, "wr_id=0x4a54 opcode=REG_MR flags=none rkey=0x200");
	EXPECT_ENTRY(
		kernel_cq, cqe,
		"wr_id=0x4a54 status=SUCCESS opcode=RECV flags=WITH_INV length=16 rkey=0x200 queue=rq");
}

TEST(corrupt_entries_report_raw_values)
{
	struct siw_rqe rqe = { .id = 1, .num_sge = 200 };
	struct siw_cqe cqe = { .id = 2, .opcode = 99, .status = 77, .qp_id = 3 };
	struct siw_sqe sqe = { .id = 3, .opcode = 99 };

	EXPECT_ENTRY(rq, rqe, "wr_id=0x1 opcode=RECV num_sge=200");
	EXPECT_ENTRY(cq, cqe, "wr_id=0x2 lqpn=3 syndrome=0x4d");
	EXPECT_ENTRY(sq, sqe, "wr_id=0x3 driver_opcode=0x63");
}

TEST(send_scrub_copies_only_allowed_bytes)
{
	for (int iteration = 0; iteration < SCRUB_ITERATIONS; iteration++) {
		struct siw_sqe sqe;
		struct allow_list list = fill_random_entry(&sqe, sizeof(sqe));
		bool has_sges = sqe.flags & (SIW_WQE_VALID | QD_SIW_HAD_SGES) &&
				!(sqe.flags & SIW_WQE_INLINE);

		sqe.opcode = get_random_below(SIW_NUM_OPCODES + 1);
		sqe.num_sge = get_random_below(SIW_MAX_SGE + 2);
		ALLOW(&list, sqe.id);
		ALLOW(&list, sqe.flags);
		ALLOW(&list, sqe.num_sge);
		ALLOW(&list, sqe.opcode);
		ALLOW(&list, sqe.rkey);
		ALLOW(&list, sqe.sge[0]);
		if (sqe.opcode <= SIW_OP_READ_LOCAL_INV)
			ALLOW(&list, sqe.raddr);
		for (int i = 1; has_sges && i < sqe.num_sge && sqe.num_sge <= SIW_MAX_SGE; i++)
			ALLOW(&list, sqe.sge[i]);
		ASSERT_EQ(-1, find_first_leak(&sq, &list));
	}
}

TEST(recv_scrub_copies_only_allowed_bytes)
{
	for (int iteration = 0; iteration < SCRUB_ITERATIONS; iteration++) {
		struct siw_rqe rqe;
		struct allow_list list = fill_random_entry(&rqe, sizeof(rqe));

		rqe.num_sge = get_random_below(SIW_MAX_SGE + 2);
		ALLOW(&list, rqe.id);
		ALLOW(&list, rqe.flags);
		ALLOW(&list, rqe.num_sge);
		for (int i = 0; i < rqe.num_sge && rqe.num_sge <= SIW_MAX_SGE; i++)
			ALLOW(&list, rqe.sge[i]);
		ASSERT_EQ(-1, find_first_leak(&rq, &list));
	}
}

TEST(cqe_scrub_copies_only_allowed_bytes)
{
	for (int iteration = 0; iteration < SCRUB_ITERATIONS; iteration++) {
		struct siw_cqe cqe;
		struct allow_list list = fill_random_entry(&cqe, sizeof(cqe));

		cqe.qp_id = get_random_u64();
		ALLOW(&list, cqe.id);
		ALLOW(&list, cqe.flags);
		ALLOW(&list, cqe.opcode);
		ALLOW(&list, cqe.status);
		ALLOW(&list, cqe.bytes);
		if (cqe.qp_id < 1 << 24)
			ALLOW(&list, cqe.qp_id);
		ASSERT_EQ(-1, find_first_leak(&cq, &list));
	}
}

TEST_HARNESS_MAIN
