// SPDX-License-Identifier: GPL-2.0
/* rxe's codecs: a scrub copies only allowed bytes, and those decode correctly. */
#include <kselftest_harness.h>
#include <rdma/ib_user_verbs.h>
#include <rdma/rdma_user_rxe.h>

#include "lib/random.h"
#include "shared/drivers/codecs.h"
#include "shared/drivers/rxe/codec.h"

constexpr int SLOT_SIZE = 512;
constexpr int ITERATIONS = 4000;
constexpr u64 POINTER_HASH = 0x1234;

#define ALLOW(member) memset(&(member), 0xff, sizeof(member))

union slot {
	struct rxe_send_wqe send;
	struct rxe_recv_wqe recv;
	struct ib_uverbs_wc wc;
	u8 bytes[SLOT_SIZE];
};

static u64 hash_pointer(u64)
{
	return POINTER_HASH;
}

static void scrub_and_decode(u8 codec, bool kernel, const union slot *in, union slot *out,
			     struct qd_entry *entry)
{
	struct qd_ring ring = { .kind = codec == QD_CODEC_RXE_CQE ? QD_RING_CQ : QD_RING_SQ,
				.kernel = kernel };

	memset(out, 0, sizeof(*out));
	qd_find_codec(codec)->scrub(
		&(struct qd_scrub){ { &ring, in->bytes, SLOT_SIZE }, out->bytes, hash_pointer });
	qd_entry_clear(entry, &ring);
	qd_find_codec(codec)->decode(&(struct qd_raw_entry){ &ring, out->bytes, SLOT_SIZE }, entry);
}

/* Returns the offset of the first copied byte that is not set in @allowed, or -1. */
static int find_first_leak(u8 codec, const union slot *in, const union slot *allowed)
{
	struct qd_entry entry;
	union slot out;

	scrub_and_decode(codec, false, in, &out, &entry);
	for (int i = 0; i < SLOT_SIZE; i++)
		if (out.bytes[i] & ~allowed->bytes[i])
			return i;
	return -1;
}

/* Half of the WQEs get SGEs whose lengths sum to dma->length. The rest may hold payload there. */
static void fill_random_dma(struct rxe_dma_info *dma, struct rxe_dma_info *allowed, bool is_inline)
{
	bool has_valid_sges = get_random_below(2);

	dma->num_sge = 1 + get_random_below(8);
	dma->length = !has_valid_sges;
	for (u32 i = 0; i < dma->num_sge; i++)
		dma->length += dma->sge[i].length = get_random_below(1 << 20);
	memset(allowed, 0xff, offsetof(struct rxe_dma_info, reserved));
	if (has_valid_sges && !is_inline)
		memset(allowed->sge, 0xff, dma->num_sge * sizeof(struct rxe_sge));
}

static void allow_operands(struct rxe_send_wr *allowed, u32 opcode, bool is_datagram)
{
	switch (opcode) {
	case QD_WR_SEND:
	case QD_WR_SEND_WITH_IMM:
		if (!is_datagram)
			break;
		ALLOW(allowed->wr.ud.remote_qpn);
		ALLOW(allowed->wr.ud.remote_qkey);
		ALLOW(allowed->wr.ud.ah_num);
		break;
	case QD_WR_CMP_AND_SWP:
	case QD_WR_FETCH_AND_ADD:
		ALLOW(allowed->wr.atomic.remote_addr);
		ALLOW(allowed->wr.atomic.rkey);
		break;
	case QD_WR_LOCAL_INV:
	case QD_WR_SEND_WITH_INV:
		ALLOW(allowed->ex.invalidate_rkey);
		break;
	case QD_WR_BIND_MW:
		ALLOW(allowed->wr.mw.rkey);
		break;
	case QD_WR_FLUSH:
		ALLOW(allowed->wr.rdma.remote_addr);
		ALLOW(allowed->wr.rdma.reserved);
		break;
	case QD_WR_RDMA_WRITE:
	case QD_WR_RDMA_WRITE_WITH_IMM:
	case QD_WR_RDMA_READ:
	case QD_WR_RDMA_READ_WITH_INV:
	case QD_WR_ATOMIC_WRITE:
		ALLOW(allowed->wr.rdma.remote_addr);
		[[fallthrough]];
	case QD_WR_REG_MR:
		ALLOW(allowed->wr.rdma.rkey);
	}
}

TEST(send_scrub_copies_only_allowed_bytes)
{
	srand48(1);
	for (int iteration = 0; iteration < ITERATIONS; iteration++) {
		union slot in, allowed = { .bytes = { 0 } };
		u32 opcode = get_random_below(QD_WR_REG_MR + 3);
		bool is_datagram = iteration & 1;

		fill_random_bytes(&in, sizeof(in));
		in.send.wr.opcode = opcode;
		fill_random_dma(&in.send.dma, &allowed.send.dma,
				in.send.wr.send_flags & QD_SEND_INLINE ||
					opcode == QD_WR_ATOMIC_WRITE);
		allow_operands(&allowed.send.wr, opcode, is_datagram);
		ALLOW(allowed.send.wr.wr_id);
		ALLOW(allowed.send.wr.opcode);
		ALLOW(allowed.send.wr.send_flags);
		ALLOW(allowed.send.status);
		ALLOW(allowed.send.state);
		ALLOW(allowed.send.first_psn);
		ALLOW(allowed.send.last_psn);
		ALLOW(allowed.send.has_rd_atomic);
		ASSERT_EQ(-1,
			  find_first_leak(is_datagram ? QD_CODEC_RXE_DATAGRAM : QD_CODEC_RXE_SEND,
					  &in, &allowed));
	}
}

TEST(recv_scrub_copies_only_allowed_bytes)
{
	srand48(2);
	for (int iteration = 0; iteration < ITERATIONS; iteration++) {
		union slot in, allowed = { .bytes = { 0 } };

		fill_random_bytes(&in, sizeof(in));
		fill_random_dma(&in.recv.dma, &allowed.recv.dma, false);
		ALLOW(allowed.recv.wr_id);
		ASSERT_EQ(-1, find_first_leak(QD_CODEC_RXE_RECV, &in, &allowed));
	}
}

TEST(cqe_scrub_omits_immediate_data)
{
	srand48(3);
	for (int iteration = 0; iteration < ITERATIONS; iteration++) {
		union slot in, allowed = { .bytes = { 0 } };

		fill_random_bytes(&in, sizeof(in));
		ALLOW(allowed.wc);
		if (in.wc.wc_flags & QD_WC_WITH_IMM || !(in.wc.wc_flags & QD_WC_WITH_INV))
			allowed.wc.ex.imm_data = 0;
		ASSERT_EQ(-1, find_first_leak(QD_CODEC_RXE_CQE, &in, &allowed));
	}
}

static void init_write(union slot *slot, u64 address)
{
	memset(slot, 0, sizeof(*slot));
	slot->send.wr.wr_id = address;
	slot->send.wr.opcode = QD_WR_RDMA_WRITE;
	slot->send.wr.wr.rdma.remote_addr = address + 1;
	slot->send.wr.wr.rdma.rkey = 0x321;
	slot->send.dma = (struct rxe_dma_info){ .length = 70, .num_sge = 2 };
	slot->send.dma.sge[0] = (struct rxe_sge){ address + 2, 64, 0x100 };
	slot->send.dma.sge[1] = (struct rxe_sge){ address + 3, 6, 0x200 };
}

TEST(user_write_decodes)
{
	struct qd_entry entry;
	union slot in, out;

	init_write(&in, 0x7f0000001000);
	scrub_and_decode(QD_CODEC_RXE_SEND, false, &in, &out, &entry);
	EXPECT_TRUE(qd_is(&entry.wqe, wr_id, 0x7f0000001000));
	EXPECT_TRUE(qd_is(&entry.wqe, opcode, QD_WR_RDMA_WRITE));
	EXPECT_TRUE(qd_is(&entry.wqe, remote_addr, 0x7f0000001001));
	EXPECT_TRUE(qd_is(&entry.wqe, rkey, 0x321));
	EXPECT_TRUE(qd_is(&entry.wqe, length, 70));
	ASSERT_EQ(2, entry.sge_count);
	EXPECT_TRUE(qd_is(&entry.sge[1], addr, 0x7f0000001003));
	EXPECT_TRUE(qd_is(&entry.sge[1], lkey, 0x200));
}

TEST(only_transmitted_send_has_psns)
{
	struct qd_entry entry;
	union slot in, out;

	init_write(&in, 0x7f0000001000);
	in.send.state = QD_WQE_PENDING;
	in.send.status = QD_WC_RETRY_EXC_ERR;
	scrub_and_decode(QD_CODEC_RXE_SEND, false, &in, &out, &entry);
	EXPECT_TRUE(qd_is(&entry.wqe, first_psn, 0));
	EXPECT_TRUE(qd_is(&entry.wqe, last_psn, 0));

	in.send.state = QD_WQE_ERROR;
	in.send.status = QD_WC_LOC_PROT_ERR;
	scrub_and_decode(QD_CODEC_RXE_SEND, false, &in, &out, &entry);
	EXPECT_TRUE(qd_is(&entry.wqe, status, QD_WC_LOC_PROT_ERR));
	EXPECT_FALSE(qd_has(&entry.wqe, first_psn));
	EXPECT_FALSE(qd_has(&entry.wqe, last_psn));
}

TEST(outstanding_send_has_no_status)
{
	struct qd_ring ring = { .kind = QD_RING_SQ };
	struct qd_entry entry;
	union slot in;

	init_write(&in, 0x7f0000001000);
	in.send.state = QD_WQE_PENDING;
	in.send.status = QD_WC_SUCCESS;
	qd_entry_clear(&entry, &ring);
	qd_set(&entry.wqe, live, true);
	qd_find_codec(QD_CODEC_RXE_SEND)
		->decode(&(struct qd_raw_entry){ &ring, in.bytes, SLOT_SIZE }, &entry);
	EXPECT_FALSE(qd_has(&entry.wqe, status));
}

TEST(kernel_user_addresses_are_hidden)
{
	struct qd_entry entry;
	union slot in, out;

	init_write(&in, 0xffff888012345600);
	scrub_and_decode(QD_CODEC_RXE_SEND, true, &in, &out, &entry);
	EXPECT_EQ(NULL, memmem(&out, sizeof(out), "\x56\x34\x12", 3));
	EXPECT_TRUE(qd_is(&entry.wqe, wr_id, POINTER_HASH));
	EXPECT_FALSE(qd_has(&entry.wqe, remote_addr));
	ASSERT_EQ(2, entry.sge_count);
	EXPECT_FALSE(qd_has(&entry.sge[0], addr));
}

TEST_HARNESS_MAIN
