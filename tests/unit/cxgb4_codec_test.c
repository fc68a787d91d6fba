// SPDX-License-Identifier: GPL-2.0
/* cxgb4's codecs, against entries built with the driver's own structs and macros. */
#include <kselftest_harness.h>

#include "lib/entry_text.h"
#include "lib/random.h"
#include "lib/verbs.h"
#include "shared/drivers/cxgb4/abi.h"

/* The kernel definitions that t4.h needs to compile. */
#define cpu_to_be16 __cpu_to_be16
#define cpu_to_be32 __cpu_to_be32
#define cpu_to_be64 __cpu_to_be64
#define dma_addr_t u64
#define ktime_t u64
#define pgprot_t u64
#define __iomem
#define ETH_ALEN 6
#define struct_group(name, ...) __struct_group(, name, , __VA_ARGS__)
#define DEFINE_DMA_UNMAP_ADDR(name) u64 name
#define DECLARE_FLEX_ARRAY __DECLARE_FLEX_ARRAY
#define pgprot_writecombine(prot) (prot)
#define test_and_clear_bit(...) 0
#define set_bit(...)
#define writel(...)
#define writeq(...)
#define wmb() /* unused */
#define rmb() /* unused */
#define pr_debug(...)
#define pr_warn(...)
#define pr_err(...)
#include <t4.h>

static const struct qd_ring sq = { .kind = QD_RING_SQ, .codec = QD_CODEC_CXGB4_WR };
static const struct qd_ring rq = { .kind = QD_RING_RQ, .codec = QD_CODEC_CXGB4_WR };
static const struct qd_ring cq = { .kind = QD_RING_CQ, .codec = QD_CODEC_CXGB4_CQE };

#define SGE_TEXT "addr=0x7f0000001000 length=16 lkey=0x300"

/* Returns a work request whose unset bytes hold the payload of an earlier request. */
static union t4_wr make_stale_wr(enum fw_wr_opcodes opcode, u8 flags)
{
	union t4_wr wr;

	for (size_t i = 0; i < ARRAY_SIZE(wr.flits); i++)
		memcpy(&wr.flits[i], PAYLOAD, sizeof(wr.flits[i]));
	init_wr_hdr(&wr, 5, opcode, flags, 4);
	return wr;
}

static void set_sges(struct fw_ri_isgl *list, int count)
{
	list->op = FW_RI_DATA_ISGL;
	list->nsge = cpu_to_be16(count);
	for (int i = 0; i < count; i++)
		list->sge[i] = (struct fw_ri_sge){ cpu_to_be32(0x300), cpu_to_be32(16),
						   cpu_to_be64(0x7f0000001000) };
}

static struct t4_cqe make_cqe(int is_send_type, int opcode, int status)
{
	return (struct t4_cqe){
		.header = cpu_to_be32(CQE_QPID_V(1026) | CQE_TYPE_V(is_send_type) |
				      CQE_OPCODE_V(opcode) | CQE_STATUS_V(status)),
		.len = cpu_to_be32(92),
	};
}

TEST(constants_match_driver_headers)
{
	struct t4_cqe cqe = { .bits_type_ts = cpu_to_be64(CQE_GENBIT_V(1ULL)) };

	/* clang-format off */
#define EXPECT_STATUS(number, NAME, WC, description) EXPECT_EQ(number, T4_ERR_##NAME);
#define EXPECT_OPCODE(number, NAME) EXPECT_EQ(number, FW_RI_##NAME);
	QD_CXGB4_STATUSES(EXPECT_STATUS)
	QD_CXGB4_OPCODES(EXPECT_OPCODE)
	EXPECT_EQ(QD_CXGB4_SLOT_SIZE, T4_EQ_ENTRY_SIZE);
	/* clang-format on */
	EXPECT_EQ(QD_CXGB4_MAX_SEND_SLOTS, T4_SQ_NUM_SLOTS);
	EXPECT_EQ(QD_CXGB4_MAX_RECV_SLOTS, T4_RQ_NUM_SLOTS);
	EXPECT_EQ(QD_CXGB4_GENERATION_BIT, *(u8 *)&cqe.bits_type_ts);
}

TEST(send)
{
	union t4_wr wr =
		make_stale_wr(FW_RI_SEND_WR, FW_RI_COMPLETION_FLAG | FW_RI_READ_FENCE_FLAG);

	wr.send.sendop_pkd = cpu_to_be32(FW_RI_SEND_WR_SENDOP_V(FW_RI_SEND_WITH_SE_INV));
	wr.send.stag_inv = cpu_to_be32(0x500);
	wr.send.plen = cpu_to_be32(32);
	set_sges(wr.send.u.isgl_src, 2);
	EXPECT_ENTRY(
		sq, wr,
		"opcode=SEND_WITH_INV flags=FENCE|SIGNALED length=32 rkey=0x500 wqe_counter=5 num_sge=2 " SGE_TEXT
		" " SGE_TEXT);

	/* The driver writes the inline payload before it sets the list's opcode. */
	memcpy(wr.send.u.immd_src->data, PAYLOAD PAYLOAD, 16);
	EXPECT_ENTRY(
		sq, wr,
		"opcode=SEND_WITH_INV flags=FENCE|SIGNALED length=32 rkey=0x500 wqe_counter=5");
	wr.send.u.immd_src->op = FW_RI_DATA_IMMD;
	EXPECT_ENTRY(
		sq, wr,
		"opcode=SEND_WITH_INV flags=FENCE|SIGNALED|INLINE length=32 rkey=0x500 wqe_counter=5");
}

TEST(write_with_immediate)
{
	union t4_wr wr = make_stale_wr(FW_RI_RDMA_WRITE_WR, FW_RI_RDMA_WRITE_WITH_IMMEDIATE);

	wr.write.plen = cpu_to_be32(16);
	wr.write.stag_sink = cpu_to_be32(0x500);
	wr.write.to_sink = cpu_to_be64(KERNEL_POINTER);
	set_sges(wr.write.u.isgl_src, 1);
	EXPECT_ENTRY(
		sq, wr,
		"opcode=RDMA_WRITE_WITH_IMM flags=none length=16 rkey=0x500 wqe_counter=5 num_sge=1 " SGE_TEXT);
}

TEST(combined_write_and_send)
{
	union t4_wr wr = make_stale_wr(FW_RI_RDMA_WRITE_CMPL_WR, 0);

	wr.write_cmpl.flags_send = FW_RI_COMPLETION_FLAG;
	wr.write_cmpl.wrid_send = 6;
	wr.write_cmpl.stag_inv = 0;
	wr.write_cmpl.plen = cpu_to_be32(16);
	wr.write_cmpl.stag_sink = cpu_to_be32(0x500);
	wr.write_cmpl.to_sink = cpu_to_be64(0x2000);
	wr.write_cmpl.u_cmpl.immd_src.op = FW_RI_DATA_IMMD;
	set_sges(wr.write_cmpl.u.isgl_src, 1);
	EXPECT_ENTRY(
		sq, wr,
		"opcode=RDMA_WRITE flags=none length=16 remote_addr=0x2000 rkey=0x500 wqe_counter=5 num_sge=1 " SGE_TEXT);
	wr.write_cmpl.opcode = QD_CXGB4_WR_SEND_OF_PAIR;
	EXPECT_ENTRY(sq, wr, "opcode=SEND flags=SIGNALED|INLINE length=16 wqe_counter=6");
}

TEST(read_with_invalidate)
{
	union t4_wr wr = make_stale_wr(FW_RI_RDMA_READ_WR, FW_RI_RDMA_READ_INVALIDATE);

	wr.read.plen = cpu_to_be32(16);
	wr.read.stag_sink = cpu_to_be32(0x300);
	wr.read.to_sink_hi = cpu_to_be32(0x7f00);
	wr.read.to_sink_lo = cpu_to_be32(0x1000);
	wr.read.stag_src = cpu_to_be32(0x500);
	wr.read.to_src_hi = cpu_to_be32(1);
	wr.read.to_src_lo = cpu_to_be32(2);
	EXPECT_ENTRY(
		sq, wr,
		"opcode=RDMA_READ_WITH_INV length=16 remote_addr=0x100000002 rkey=0x500 wqe_counter=5 num_sge=1 " SGE_TEXT);
}

TEST(key_operations_report_only_the_key)
{
	union t4_wr reg = make_stale_wr(FW_RI_FR_NSMR_WR, 0),
		    tpte = make_stale_wr(FW_RI_FR_NSMR_TPTE_WR, 0);
	union t4_wr bind = make_stale_wr(FW_RI_BIND_MW_WR, 0),
		    inv = make_stale_wr(FW_RI_INV_LSTAG_WR, 0);

	reg.fr.stag = cpu_to_be32(1);
	tpte.fr_tpte.stag = cpu_to_be32(2);
	bind.bind.stag_mw = cpu_to_be32(3);
	inv.inv.stag_inv = cpu_to_be32(4);
	EXPECT_ENTRY(sq, reg, "opcode=REG_MR flags=none rkey=0x1 wqe_counter=5");
	EXPECT_ENTRY(sq, tpte, "opcode=REG_MR flags=none rkey=0x2 wqe_counter=5");
	EXPECT_ENTRY(sq, bind, "opcode=BIND_MW flags=none rkey=0x3 wqe_counter=5");
	EXPECT_ENTRY(sq, inv, "opcode=LOCAL_INV flags=none rkey=0x4 wqe_counter=5");
}

TEST(receive)
{
	union t4_recv_wr wr = { .recv = { .opcode = FW_RI_RECV_WR, .wrid = 3, .len16 = 3 } };

	set_sges(&wr.recv.isgl, 2);
	EXPECT_ENTRY(rq, wr,
		     "opcode=RECV length=32 wqe_counter=3 num_sge=2 " SGE_TEXT " " SGE_TEXT);
}

TEST(unknown_request_is_fully_scrubbed)
{
	union t4_wr wr = make_stale_wr(FW_RI_INIT_WR, 0);

	EXPECT_ENTRY(sq, wr, "");
}

TEST(completions)
{
	struct t4_cqe send = make_cqe(1, FW_RI_FAST_REGISTER, T4_ERR_STAG);
	struct t4_cqe immediate = make_cqe(0, FW_RI_WRITE_IMMEDIATE, 0);
	struct t4_cqe invalidate = make_cqe(0, FW_RI_SEND_WITH_INV, 0);
	struct t4_cqe response = make_cqe(0, FW_RI_READ_RESP, 0);
	struct t4_cqe terminate = make_cqe(0, FW_RI_TERMINATE, 0);

	CQE_WRID_SQ_IDX(&send) = 9;
	memcpy(&CQE_IMM_DATA(&immediate), PAYLOAD, 4);
	invalidate.u.rcqe.stag = cpu_to_be32(0x500);
	EXPECT_ENTRY(
		cq, send,
		"lqpn=1026 status=LOC_ACCESS_ERR opcode=REG_MR queue=sq wqe_counter=9 syndrome=0x1");
	EXPECT_ENTRY(
		cq, immediate,
		"lqpn=1026 status=SUCCESS opcode=RECV_RDMA_WITH_IMM flags=WITH_IMM length=92 queue=rq");
	EXPECT_ENTRY(
		cq, invalidate,
		"lqpn=1026 status=SUCCESS opcode=RECV flags=WITH_INV length=92 rkey=0x500 queue=rq");
	EXPECT_ENTRY(cq, response, "lqpn=1026 status=SUCCESS opcode=RDMA_READ queue=sq");
	EXPECT_ENTRY(cq, terminate, "lqpn=1026");
}

TEST(drain_completion_hides_its_pointer)
{
	struct t4_cqe cqe = make_cqe(1, FW_RI_RDMA_WRITE, T4_ERR_SWFLUSH);
	struct qd_ring kernel_cq = cq;

	kernel_cq.kernel = true;
	cqe.header |= cpu_to_be32(CQE_DRAIN_V(1));
	CQE_DRAIN_COOKIE(&cqe) = KERNEL_POINTER;
	EXPECT_ENTRY(
		kernel_cq, cqe,
		"wr_id=0x4a54 lqpn=1026 status=WR_FLUSH_ERR opcode=RDMA_WRITE queue=sq syndrome=0xc");
}

/* Half of the lists get SGEs whose lengths sum to *@plen. The rest may hold payload there. */
static void fill_random_list(struct allow_list *list, struct fw_ri_isgl *isgl, __be32 *plen)
{
	int count = 1 + get_random_below(4);

	ALLOW(list, isgl->op);
	if (plen)
		ALLOW(list, *plen);
	if (get_random_below(2)) {
		isgl->op = plen && get_random_below(2) ? FW_RI_DATA_ISGL : FW_RI_DATA_IMMD;
		isgl->nsge = cpu_to_be16(count);
		return;
	}
	set_sges(isgl, count);
	if (plen)
		*plen = cpu_to_be32(16 * count);
	ALLOW(list, isgl->nsge);
	while (count--)
		ALLOW(list, isgl->sge[count]);
}

static void allow_data(struct allow_list *list, union t4_wr *wr)
{
	if (wr->send.opcode == FW_RI_SEND_WR) {
		ALLOW(list, wr->send.sendop_pkd);
		ALLOW(list, wr->send.stag_inv);
		fill_random_list(list, wr->send.u.isgl_src, &wr->send.plen);
	} else if (wr->send.opcode == FW_RI_RDMA_WRITE_WR) {
		ALLOW(list, wr->write.stag_sink);
		ALLOW(list, wr->write.to_sink);
		fill_random_list(list, wr->write.u.isgl_src, &wr->write.plen);
	} else if (wr->send.opcode == FW_RI_RDMA_WRITE_CMPL_WR) {
		ALLOW(list, wr->write_cmpl.stag_sink);
		ALLOW(list, wr->write_cmpl.to_sink);
		fill_random_list(list, wr->write_cmpl.u.isgl_src, &wr->write_cmpl.plen);
	} else if (wr->send.opcode == QD_CXGB4_WR_SEND_OF_PAIR) {
		ALLOW(list, wr->write_cmpl.flags_send);
		ALLOW(list, wr->write_cmpl.wrid_send);
		ALLOW(list, wr->write_cmpl.stag_inv);
		ALLOW(list, wr->write_cmpl.u_cmpl.immd_src.op);
	}
}

static void allow_keys(struct allow_list *list, union t4_wr *wr)
{
	if (wr->send.opcode == FW_RI_RDMA_READ_WR) {
		ALLOW(list, wr->read.stag_sink);
		ALLOW(list, wr->read.to_sink_hi);
		ALLOW(list, wr->read.to_sink_lo);
		ALLOW(list, wr->read.plen);
		ALLOW(list, wr->read.stag_src);
		ALLOW(list, wr->read.to_src_hi);
		ALLOW(list, wr->read.to_src_lo);
	} else if (wr->send.opcode == FW_RI_FR_NSMR_WR) {
		ALLOW(list, wr->fr.stag);
	} else if (wr->send.opcode == FW_RI_FR_NSMR_TPTE_WR) {
		ALLOW(list, wr->fr_tpte.stag);
	} else if (wr->send.opcode == FW_RI_BIND_MW_WR) {
		ALLOW(list, wr->bind.stag_mw);
	} else if (wr->send.opcode == FW_RI_INV_LSTAG_WR) {
		ALLOW(list, wr->inv.stag_inv);
	}
}

TEST(send_scrub_copies_only_allowed_bytes)
{
	for (int iteration = 0; iteration < 10 * SCRUB_ITERATIONS; iteration++) {
		union t4_wr wr;
		struct allow_list list = fill_random_entry(&wr, sizeof(wr));

		wr.send.opcode = iteration;
		ALLOW(&list, wr.flits[0]);
		if (wr.send.opcode == FW_RI_RECV_WR)
			ALLOW(&list, ((union t4_recv_wr *)&wr)->recv.isgl.op);
		allow_data(&list, &wr);
		allow_keys(&list, &wr);
		ASSERT_EQ(-1, find_first_leak(&sq, &list));
	}
}

TEST(recv_scrub_copies_only_allowed_bytes)
{
	for (int iteration = 0; iteration < SCRUB_ITERATIONS; iteration++) {
		union t4_recv_wr wr;
		struct allow_list list = fill_random_entry(&wr, sizeof(wr));

		wr.recv.opcode = FW_RI_RECV_WR;
		ALLOW(&list, wr.flits[0]);
		fill_random_list(&list, &wr.recv.isgl, nullptr);
		ASSERT_EQ(-1, find_first_leak(&rq, &list));
	}
}

TEST(cqe_scrub_copies_only_allowed_bytes)
{
	for (int iteration = 0; iteration < SCRUB_ITERATIONS; iteration++) {
		struct t4_cqe cqe;
		struct allow_list list = fill_random_entry(&cqe, sizeof(cqe));

		ALLOW(&list, cqe.header);
		ALLOW(&list, cqe.len);
		ALLOW(&list, cqe.u.gen);
		ALLOW(&list, cqe.bits_type_ts);
		ASSERT_EQ(-1, find_first_leak(&cq, &list));
	}
}

TEST_HARNESS_MAIN
