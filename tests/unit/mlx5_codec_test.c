// SPDX-License-Identifier: GPL-2.0
/* mlx5's codecs, on entries that rdma-core's helpers build over stale payload. */
#include <infiniband/mlx5dv.h>
#include <kselftest_harness.h>

#include "lib/entry_text.h"
#include "lib/random.h"
#include "shared/drivers/codecs.h"
#include "shared/drivers/mlx5/abi.h"

constexpr u8 PAYLOAD_BYTE = 0xa5; /* occurs in no field that a scrub may copy */
constexpr u32 PAYLOAD_WORD = 0xa5a5a5a5;
constexpr u32 QPN = 0x1234;
constexpr u64 LOCAL_ADDRESS = 0x7f0012345000;
constexpr u64 REMOTE_ADDRESS = 0x7e0055667000;

alignas(64) static u8 slot[QD_ENTRY_MAX];
alignas(64) static u8 scrubbed[QD_ENTRY_MAX];
static struct qd_entry entry;
static struct qd_ring ring;
static u8 *next_segment;

static void begin_entry(enum qd_ring_kind kind, u8 codec)
{
	ring = (struct qd_ring){ .kind = kind, .codec = codec };
	next_segment = memset(slot, PAYLOAD_BYTE, sizeof(slot));
}

static void *reserve_segment(size_t bytes)
{
	void *segment = next_segment;

	next_segment += DIV_ROUND_UP(bytes, 16) * 16;
	return segment;
}

/* Scrubs @len bytes of @slot and decodes them into @entry. Returns true if payload was copied. */
static bool entry_leaks_payload(size_t len)
{
	const struct qd_codec *codec = qd_find_codec(ring.codec);

	memset(scrubbed, 0, sizeof(scrubbed));
	codec->scrub(&(struct qd_scrub){ .in = { &ring, slot, len }, .out = scrubbed });
	qd_entry_clear(&entry, &ring);
	codec->decode(&(struct qd_raw_entry){ &ring, scrubbed, len }, &entry);
	return memchr(scrubbed, PAYLOAD_BYTE, sizeof(scrubbed));
}

static void begin_send(u8 codec)
{
	begin_entry(QD_RING_SQ, codec);
	reserve_segment(sizeof(struct mlx5_wqe_ctrl_seg));
}

static bool send_leaks_payload(u8 opcode, u8 flags, u32 imm)
{
	mlx5dv_set_ctrl_seg((void *)slot, 0xfffe, opcode, 0, QPN, flags, (next_segment - slot) / 16,
			    0, imm);
	return entry_leaks_payload(DIV_ROUND_UP(next_segment - slot, 64) * 64);
}

static void add_sge(u32 length)
{
	mlx5dv_set_data_seg(reserve_segment(16), length, 0x77, LOCAL_ADDRESS);
}

static void add_inline(u32 length)
{
	*(__be32 *)reserve_segment(4 + length) = htobe32(MLX5_INLINE_SEG | length);
}

static void add_remote(u64 address)
{
	struct mlx5_wqe_raddr_seg *remote = reserve_segment(sizeof(*remote));

	remote->raddr = htobe64(address);
	remote->rkey = htobe32(0x4321);
}

static void add_address_vector(u64 key)
{
	u8 mac[6] = {}, gid[16] = { 0xfe, 0x80, [15] = 9 };

	mlx5dv_set_dgram_seg(reserve_segment(48), key, 0x99, 1, 0, 0, 3, mac, 0, 64, 0, gid);
}

static void add_ethernet(u16 header_size)
{
	struct mlx5_wqe_eth_seg *ethernet = reserve_segment(14 + header_size);

	ethernet->cs_flags = MLX5_ETH_WQE_L3_CSUM | MLX5_ETH_WQE_L4_CSUM;
	ethernet->inline_hdr_sz = htobe16(header_size);
}

#define EXPECT_FIELD(record, field, value)                 \
	do {                                               \
		EXPECT_TRUE(qd_has(&entry.record, field)); \
		EXPECT_EQ(value, entry.record.field);      \
	} while (0)

TEST(write_of_many_blocks)
{
	begin_send(QD_CODEC_MLX5_SEND);
	add_remote(REMOTE_ADDRESS);
	for (int i = 0; i < 61; i++)
		add_sge(10);
	EXPECT_FALSE(send_leaks_payload(MLX5_OPCODE_RDMA_WRITE_IMM,
					MLX5_WQE_CTRL_CQ_UPDATE | MLX5_WQE_CTRL_FENCE,
					PAYLOAD_WORD));
	EXPECT_FIELD(wqe, opcode, QD_WR_RDMA_WRITE_WITH_IMM);
	EXPECT_FIELD(wqe, flags, QD_SEND_SIGNALED | QD_SEND_FENCE);
	EXPECT_FIELD(wqe, wqe_counter, 0xfffe);
	EXPECT_FIELD(wqe, length, 610);
	EXPECT_FIELD(wqe, num_sge, 61);
	EXPECT_FIELD(wqe, remote_addr, REMOTE_ADDRESS);
	EXPECT_FIELD(wqe, rkey, 0x4321);
	EXPECT_FIELD(sge[60], addr, LOCAL_ADDRESS);
	EXPECT_FIELD(sge[60], lkey, 0x77);
	EXPECT_FALSE(qd_has(&entry.wqe, wr_id));
}

TEST(inline_payload_of_every_length)
{
	for (u32 length = 1; length <= 62 * 16 - 4; length++) {
		begin_send(QD_CODEC_MLX5_SEND);
		add_inline(length);
		EXPECT_EQ((length & 0xff) == PAYLOAD_BYTE,
			  send_leaks_payload(MLX5_OPCODE_SEND_IMM, 0, PAYLOAD_WORD));
		EXPECT_FIELD(wqe, length, length);
		EXPECT_FIELD(wqe, flags, QD_SEND_INLINE);
		EXPECT_EQ(0, entry.sge_count);
	}
}

TEST(atomic_operands_and_invalidated_key)
{
	begin_send(QD_CODEC_MLX5_SEND);
	add_remote(REMOTE_ADDRESS);
	reserve_segment(sizeof(struct mlx5_wqe_atomic_seg));
	add_sge(8);
	EXPECT_FALSE(send_leaks_payload(MLX5_OPCODE_ATOMIC_CS, 0, 0));
	EXPECT_FIELD(wqe, opcode, QD_WR_CMP_AND_SWP);
	EXPECT_FIELD(wqe, length, 8);

	begin_send(QD_CODEC_MLX5_SEND);
	EXPECT_FALSE(send_leaks_payload(MLX5_OPCODE_SEND_INVAL, MLX5_WQE_CTRL_SOLICITED,
					htobe32(0x500)));
	EXPECT_FIELD(wqe, rkey, 0x500);
	EXPECT_FIELD(wqe, length, 0);
	EXPECT_FIELD(wqe, flags, QD_SEND_SOLICITED);
}

TEST(datagram_and_dc)
{
	begin_send(QD_CODEC_MLX5_DATAGRAM);
	add_address_vector(0x11112222ULL << 32);
	add_inline(100);
	EXPECT_FALSE(send_leaks_payload(MLX5_OPCODE_SEND, 0, 0));
	EXPECT_FIELD(wqe, rqpn, 0x99);
	EXPECT_FIELD(wqe, qkey, 0x11112222);
	EXPECT_FIELD(wqe, length, 100);
	EXPECT_EQ(9, entry.wqe.dgid.raw[15]);

	begin_send(QD_CODEC_MLX5_DC);
	add_address_vector(PAYLOAD_WORD * 0x100000001ULL);
	add_remote(REMOTE_ADDRESS);
	add_sge(32);
	EXPECT_FALSE(send_leaks_payload(MLX5_OPCODE_RDMA_READ, 0, 0));
	EXPECT_FIELD(wqe, remote_addr, REMOTE_ADDRESS);
	EXPECT_FALSE(qd_has(&entry.wqe, qkey));
}

TEST(xrc)
{
	begin_send(QD_CODEC_MLX5_XRC);
	*(__be32 *)reserve_segment(16) = htobe32(0x42);
	add_remote(REMOTE_ADDRESS);
	add_sge(32);
	EXPECT_FALSE(send_leaks_payload(MLX5_OPCODE_RDMA_WRITE, 0, 0));
	EXPECT_FIELD(wqe, remote_srqn, 0x42);
	EXPECT_FIELD(wqe, remote_addr, REMOTE_ADDRESS);
}

TEST(inline_headers)
{
	for (u16 header_size = 0; header_size < 150; header_size++) {
		begin_send(QD_CODEC_MLX5_ETHERNET);
		add_ethernet(header_size);
		add_sge(1000);
		EXPECT_FALSE(send_leaks_payload(MLX5_OPCODE_TSO, 0, 0));
		EXPECT_FIELD(wqe, length, 1000 + header_size);
		EXPECT_FIELD(wqe, flags, QD_SEND_IP_CSUM);
	}
	begin_send(QD_CODEC_MLX5_IPOIB);
	add_address_vector(0);
	reserve_segment(16);
	add_ethernet(4);
	add_sge(60);
	EXPECT_FALSE(send_leaks_payload(MLX5_OPCODE_SEND, 0, 0));
	EXPECT_FIELD(wqe, length, 64);
}

TEST(umr)
{
	struct mlx5_wqe_mkey_context_seg *mkey;
	struct mlx5_wqe_umr_ctrl_seg *umr;

	begin_send(QD_CODEC_MLX5_XRC);
	umr = reserve_segment(sizeof(*umr));
	mkey = reserve_segment(sizeof(*mkey));
	reserve_segment(64);
	umr->mkey_mask = htobe64(MLX5_WQE_UMR_CTRL_MKEY_MASK_FREE);
	EXPECT_FALSE(send_leaks_payload(MLX5_OPCODE_UMR, MLX5_WQE_CTRL_INITIATOR_SMALL_FENCE,
					htobe32(7)));
	EXPECT_FIELD(wqe, opcode, QD_WR_UMR);
	EXPECT_FIELD(wqe, rkey, 7);
	EXPECT_FIELD(wqe, flags, 0);
	EXPECT_FALSE(qd_has(&entry.wqe, length));

	umr->mkey_mask = htobe64(MLX5_WQE_UMR_CTRL_MKEY_MASK_LEN);
	mkey->len = htobe64(8192);
	EXPECT_FALSE(send_leaks_payload(MLX5_OPCODE_UMR, 0, 0));
	EXPECT_FIELD(wqe, length, 8192);
}

TEST(kernel_addresses)
{
	begin_send(QD_CODEC_MLX5_SEND);
	add_remote(0xffff8880a5a5a5a5);
	add_sge(8);
	EXPECT_FALSE(send_leaks_payload(MLX5_OPCODE_RDMA_READ, 0, 0));
	EXPECT_FALSE(qd_has(&entry.wqe, remote_addr));
	ring.kernel = true;
	EXPECT_FALSE(send_leaks_payload(MLX5_OPCODE_RDMA_READ, 0, 0));
	EXPECT_FALSE(qd_has(&entry.sge[0], addr));
	EXPECT_FIELD(sge[0], length, 8);
}

TEST(invalid_send_reports_only_its_header)
{
	begin_send(QD_CODEC_MLX5_SEND);
	reserve_segment(48); /* payload instead of SGEs */
	EXPECT_FALSE(send_leaks_payload(MLX5_OPCODE_SEND, 0, 0));
	EXPECT_FALSE(qd_has(&entry.wqe, length));

	EXPECT_FALSE(send_leaks_payload(MLX5_OPCODE_MMO, 0, PAYLOAD_WORD));
	EXPECT_FIELD(wqe, driver_opcode, MLX5_OPCODE_MMO);

	begin_send(QD_CODEC_MLX5_SEND);
	EXPECT_TRUE(send_leaks_payload(MLX5_OPCODE_SEND_INVAL, 0, PAYLOAD_WORD));
	EXPECT_FALSE(entry_leaks_payload(QD_MLX5_WQE_HEADER_SIZE));
	EXPECT_FIELD(wqe, opcode, QD_WR_SEND_WITH_INV);
	EXPECT_FALSE(qd_has(&entry.wqe, rkey));
	EXPECT_FALSE(qd_has(&entry.wqe, length));
}

TEST(receives_end_at_the_terminator)
{
	for (int is_srq = 0; is_srq < 2; is_srq++) {
		begin_entry(is_srq ? QD_RING_SRQ : QD_RING_RQ, QD_CODEC_MLX5_RECV);
		reserve_segment(is_srq * sizeof(struct mlx5_wqe_srq_next_seg));
		add_sge(100);
		add_sge(28);
		mlx5dv_set_data_seg(reserve_segment(16), 0, MLX5_INVALID_LKEY, 0);
		EXPECT_FALSE(entry_leaks_payload(128));
		EXPECT_FIELD(wqe, opcode, QD_WR_RECV);
		EXPECT_FIELD(wqe, length, 128);
		EXPECT_FIELD(wqe, num_sge, 2);
	}
}

static struct mlx5_cqe64 *begin_cqe(size_t size, u8 type, u8 format, u8 opcode)
{
	struct mlx5_cqe64 *cqe = (void *)(slot + size - sizeof(*cqe));

	begin_entry(QD_RING_CQ, QD_CODEC_MLX5_CQE);
	cqe->op_own = type << 4 | format;
	cqe->sop_drop_qpn = htobe32((u32)opcode << 24 | QPN);
	cqe->wqe_counter = htobe16(0xffff);
	cqe->byte_cnt = htobe32(20);
	return cqe;
}

TEST(scattered_payload)
{
	begin_cqe(64, MLX5_CQE_RESP_SEND_IMM, MLX5_INLINE_SCATTER_32, 0);
	EXPECT_FALSE(entry_leaks_payload(64));
	EXPECT_FIELD(cqe, opcode, QD_WC_RECV);
	EXPECT_FIELD(cqe, flags, QD_WC_WITH_IMM);
	EXPECT_FIELD(cqe, length, 20);
	EXPECT_FALSE(qd_has(&entry.cqe, src_qp));

	begin_cqe(128, MLX5_CQE_REQ, MLX5_INLINE_SCATTER_64, MLX5_OPCODE_RDMA_READ);
	EXPECT_FALSE(entry_leaks_payload(128));
	EXPECT_FIELD(cqe, lqpn, QPN);
	EXPECT_FIELD(cqe, opcode, QD_WC_RDMA_READ);
	EXPECT_FIELD(cqe, queue, QD_RING_SQ);
	EXPECT_FIELD(cqe, length, 20);

	begin_cqe(64, MLX5_CQE_INVALID, 0, 0);
	EXPECT_FALSE(entry_leaks_payload(64));
	EXPECT_FALSE(qd_has(&entry.cqe, status));
}

TEST(received_datagram)
{
	begin_cqe(64, MLX5_CQE_RESP_SEND, 0, 0)->flags_rqpn = htobe32(1 << 28 | 0x55);
	EXPECT_FALSE(entry_leaks_payload(64));
	EXPECT_FIELD(cqe, src_qp, 0x55);
	EXPECT_FIELD(cqe, flags, QD_WC_GRH);
}

TEST(errors)
{
	struct mlx5_err_cqe *cqe = (void *)begin_cqe(128, MLX5_CQE_REQ_ERR, 0, MLX5_OPCODE_UMR);

	cqe->syndrome = MLX5_CQE_SYNDROME_REMOTE_ACCESS_ERR;
	cqe->vendor_err_synd = 0x88;
	cqe->rsvd1[16] = 0x93;
	EXPECT_FALSE(entry_leaks_payload(128));
	EXPECT_FIELD(cqe, status, IBV_WC_REM_ACCESS_ERR);
	EXPECT_FIELD(cqe, syndrome, 0x13);
	EXPECT_FIELD(cqe, vendor_syndrome, 0x88);
	EXPECT_FIELD(cqe, hw_syndrome, 0x93);
	EXPECT_FIELD(cqe, wr_opcode, QD_WR_UMR);
	EXPECT_FALSE(qd_has(&entry.cqe, length));

	cqe->op_own = MLX5_CQE_RESP_ERR << 4;
	cqe->syndrome = 0xfe;
	EXPECT_FALSE(entry_leaks_payload(128));
	EXPECT_FIELD(cqe, status, IBV_WC_GENERAL_ERR);
	EXPECT_FALSE(qd_has(&entry.cqe, wr_opcode));
}

TEST(page_fault_is_not_a_completion)
{
	struct mlx5_err_cqe *cqe = (void *)begin_cqe(64, MLX5_CQE_RESP_ERR, 0, 0);

	cqe->syndrome = MLX5_CQE_SYNDROME_REMOTE_ABORTED_ERR;
	cqe->vendor_err_synd = MLX5_CQE_VENDOR_SYNDROME_ODP_PFAULT;
	cqe->rsvd1[16] = 0; /* hw_syndrome */
	EXPECT_FALSE(entry_leaks_payload(64));
	EXPECT_FIELD(cqe, page_fault, true);
	EXPECT_FALSE(qd_has(&entry.cqe, status));

	cqe->op_own = MLX5_CQE_REQ_ERR << 4;
	EXPECT_FALSE(entry_leaks_payload(64));
	EXPECT_FIELD(cqe, status, IBV_WC_REM_ABORT_ERR);

	cqe->op_own = MLX5_CQE_RESP_ERR << 4;
	cqe->vendor_err_synd++;
	EXPECT_FALSE(entry_leaks_payload(64));
	EXPECT_FIELD(cqe, status, IBV_WC_REM_ABORT_ERR);
}

TEST(compressed)
{
	begin_cqe(64, MLX5_CQE_RESP_SEND, 3 << 2, 0)->flags_rqpn = 0;
	EXPECT_FALSE(entry_leaks_payload(64));
	EXPECT_FIELD(cqe, compressed, true);
	EXPECT_FALSE(qd_has(&entry.cqe, length));

	*(struct qd_mlx5_mini_cqe *)(slot + 64) =
		(struct qd_mlx5_mini_cqe){ htobe32(3), htobe32(1500) };
	EXPECT_FALSE(entry_leaks_payload(72));
	EXPECT_FIELD(cqe, length, 1500);
	EXPECT_FIELD(cqe, wqe_counter, 2);
}

static struct allow_list list;

static void begin_random_entry(enum qd_ring_kind kind, u8 codec, size_t len)
{
	begin_entry(kind, codec);
	list = fill_random_entry(slot, len);
}

static void add_random_address_vector(void)
{
	struct mlx5_wqe_av *av = reserve_segment(16);

	ALLOW(&list, av->dqp_dct);
	if (ring.codec != QD_CODEC_MLX5_DC)
		ALLOW(&list, av->key.qkey.qkey);
	if (be32toh(av->dqp_dct) & MLX5_EXTENDED_UD_AV) {
		reserve_segment(32);
		ALLOW(&list, av->rgid);
	}
}

static void add_random_transport(void)
{
	struct mlx5_wqe_eth_seg *ethernet;

	if (ring.codec == QD_CODEC_MLX5_XRC) {
		__be32 *srqn = reserve_segment(16);

		ALLOW(&list, *srqn);
	} else if (ring.codec != QD_CODEC_MLX5_SEND && ring.codec != QD_CODEC_MLX5_ETHERNET) {
		add_random_address_vector();
	}
	if (ring.codec != QD_CODEC_MLX5_IPOIB && ring.codec != QD_CODEC_MLX5_ETHERNET)
		return;
	reserve_segment(ring.codec == QD_CODEC_MLX5_IPOIB ? 16 : 0);
	ethernet = (void *)next_segment;
	add_ethernet(get_random_below(100));
	ALLOW(&list, ethernet->cs_flags);
	ALLOW(&list, ethernet->inline_hdr_sz);
}

static void add_random_data(void)
{
	for (u32 remaining = get_random_below(4); remaining; remaining--) {
		struct mlx5_wqe_data_seg *data = (void *)next_segment;

		ALLOW(&list, data->byte_count);
		if (get_random_below(2)) {
			add_inline(get_random_below(100));
		} else {
			add_sge(get_random_below(1 << 20));
			ALLOW(&list, *data);
		}
	}
}

static void add_random_body(u8 opcode)
{
	bool atomic = opcode == MLX5_OPCODE_ATOMIC_CS || opcode == MLX5_OPCODE_ATOMIC_FA;
	bool remote = atomic || opcode == MLX5_OPCODE_RDMA_READ ||
		      opcode == MLX5_OPCODE_RDMA_WRITE || opcode == MLX5_OPCODE_RDMA_WRITE_IMM;
	struct mlx5_wqe_raddr_seg *target;

	add_random_transport();
	if (remote) {
		target = reserve_segment(sizeof(*target));
		ALLOW(&list, target->raddr);
		ALLOW(&list, target->rkey);
	}
	reserve_segment(atomic ? sizeof(struct mlx5_wqe_atomic_seg) : 0);
	add_random_data();
}

static void add_random_umr(void)
{
	struct mlx5_wqe_umr_ctrl_seg *umr = reserve_segment(sizeof(*umr));
	struct mlx5_wqe_mkey_context_seg *mkey = reserve_segment(sizeof(*mkey));

	reserve_segment(get_random_below(256));
	ALLOW(&list, umr->mkey_mask);
	if (be64toh(umr->mkey_mask) & MLX5_WQE_UMR_CTRL_MKEY_MASK_LEN)
		ALLOW(&list, mkey->len);
}

TEST(send_scrub_copies_only_allowed_bytes)
{
	for (int iteration = 0; iteration < 5 * SCRUB_ITERATIONS; iteration++) {
		struct mlx5_wqe_ctrl_seg *control;
		u8 opcode = get_random_below(MLX5_OPCODE_MMO + 1);

		begin_random_entry(QD_RING_SQ, QD_CODEC_MLX5_SEND + iteration % 6, sizeof(slot));
		control = reserve_segment(sizeof(*control));
		if (opcode == MLX5_OPCODE_UMR)
			add_random_umr();
		else
			add_random_body(opcode);
		mlx5dv_set_ctrl_seg(control, iteration, opcode, 0, QPN, control->fm_ce_se,
				    (next_segment - slot) / 16, control->signature, control->imm);
		ALLOW(&list, control->opmod_idx_opcode);
		ALLOW(&list, control->qpn_ds);
		ALLOW(&list, control->fm_ce_se);
		if (opcode == MLX5_OPCODE_UMR || opcode == MLX5_OPCODE_SEND_INVAL)
			ALLOW(&list, control->imm);
		ASSERT_EQ(-1, find_first_leak(&ring, &list));
	}
}

TEST(recv_scrub_copies_only_allowed_bytes)
{
	for (int iteration = 0; iteration < SCRUB_ITERATIONS; iteration++) {
		begin_random_entry(iteration % 2 ? QD_RING_SRQ : QD_RING_RQ, QD_CODEC_MLX5_RECV,
				   256);
		reserve_segment(iteration % 2 * sizeof(struct mlx5_wqe_srq_next_seg));
		for (u32 remaining = get_random_below(15); remaining; remaining--) {
			struct mlx5_wqe_data_seg *data = reserve_segment(sizeof(*data));

			ALLOW(&list, *data);
		}
		mlx5dv_set_data_seg(reserve_segment(16), 0, MLX5_INVALID_LKEY, 0);
		ASSERT_EQ(-1, find_first_leak(&ring, &list));
	}
}

/* Scattered payload occupies the first 32 bytes, or the first half of a 128-byte CQE. */
TEST(cqe_scrub_copies_only_allowed_bytes)
{
	for (int iteration = 0; iteration < SCRUB_ITERATIONS; iteration++) {
		struct mlx5_cqe64 *cqe = (void *)(slot + iteration % 2 * 64);
		struct mlx5_err_cqe *error = (void *)cqe;
		u8 type;

		begin_random_entry(QD_RING_CQ, QD_CODEC_MLX5_CQE, 64 + iteration % 2 * 64);
		type = mlx5dv_get_cqe_opcode(cqe);
		ALLOW(&list, cqe->op_own);
		ALLOW(&list, cqe->sop_drop_qpn);
		ALLOW(&list, cqe->wqe_counter);
		ALLOW(&list, cqe->byte_cnt);
		if (mlx5dv_get_cqe_format(cqe) != MLX5_INLINE_SCATTER_32 >> 2)
			ALLOW(&list, cqe->flags_rqpn);
		if (type == MLX5_CQE_RESP_SEND_INV)
			ALLOW(&list, cqe->imm_inval_pkey);
		if (type == MLX5_CQE_REQ_ERR || type == MLX5_CQE_RESP_ERR) {
			ALLOW(&list, error->rsvd1[16]);
			ALLOW(&list, error->vendor_err_synd);
			ALLOW(&list, error->syndrome);
		}
		ASSERT_EQ(-1, find_first_leak(&ring, &list));
	}
}

TEST_HARNESS_MAIN
