// SPDX-License-Identifier: GPL-2.0
/* Soft RoCE's work requests and completions, which are in the host's byte order. */
#include <rdma/ib_user_verbs.h>
#include <rdma/rdma_user_rxe.h>

#include "codec.h"
#include "shared/drivers/codecs.h"

#define SEND(member) QD_MEMBER_RANGE(struct rxe_send_wqe, member)
#define RECV(member) QD_MEMBER_RANGE(struct rxe_recv_wqe, member)
#define CQE(member) QD_MEMBER_RANGE(struct ib_uverbs_wc, member)
#define DMA(dma_offset, member) (dma_offset) + QD_MEMBER_RANGE(struct rxe_dma_info, member)
#define SGE(sge, member) (sge) + QD_MEMBER_RANGE(struct rxe_sge, member)

#define SEND_DMA offsetof(struct rxe_send_wqe, dma)
#define RECV_DMA offsetof(struct rxe_recv_wqe, dma)

/*
 * The uapi header defines wr.reg only for the kernel, and wr.flush only since Linux 6.2. Their keys
 * are at the offsets of these members.
 */
#define REG_KEY offsetof(struct rxe_send_wqe, wr.wr.rdma.rkey)
#define FLUSH_RKEY offsetof(struct rxe_send_wqe, wr.wr.rdma.reserved)

#define WR_OFFSET(member) offsetof(struct rxe_send_wqe, wr.member)
#define REMOTE_ADDR offsetof(struct rxe_send_wqe, wr.wr.rdma.remote_addr)

/* The unions of a WQE keep stale data, so the opcode determines which members are valid. */
static const struct operation {
	u8 rkey_offset; /* 0 if there is no rkey */
	bool has_remote_addr;
	bool has_length;
	bool has_sges;
} operations[] = {
	[QD_WR_RDMA_WRITE] = { WR_OFFSET(wr.rdma.rkey), true, true, true },
	[QD_WR_RDMA_WRITE_WITH_IMM] = { WR_OFFSET(wr.rdma.rkey), true, true, true },
	[QD_WR_SEND] = { 0, false, true, true },
	[QD_WR_SEND_WITH_IMM] = { 0, false, true, true },
	[QD_WR_RDMA_READ] = { WR_OFFSET(wr.rdma.rkey), true, true, true },
	[QD_WR_CMP_AND_SWP] = { WR_OFFSET(wr.atomic.rkey), true, true, true },
	[QD_WR_FETCH_AND_ADD] = { WR_OFFSET(wr.atomic.rkey), true, true, true },
	[QD_WR_LOCAL_INV] = { WR_OFFSET(ex.invalidate_rkey), false, false, false },
	[QD_WR_BIND_MW] = { WR_OFFSET(wr.mw.rkey), false, false, false },
	[QD_WR_SEND_WITH_INV] = { WR_OFFSET(ex.invalidate_rkey), false, true, true },
	[QD_WR_RDMA_READ_WITH_INV] = { WR_OFFSET(wr.rdma.rkey), true, true, true },
	[QD_WR_FLUSH] = { FLUSH_RKEY, true, true, false },
	[QD_WR_ATOMIC_WRITE] = { WR_OFFSET(wr.rdma.rkey), true, true, false },
	[QD_WR_REG_MR] = { REG_KEY, false, false, false },
};

static struct operation get_operation(const struct qd_raw_entry *raw)
{
	u32 opcode = qd_raw_get(raw, SEND(wr.opcode));
	struct operation operation = { 0 };

	if (opcode < ARRAY_SIZE(operations))
		operation = operations[opcode];
	if (qd_raw_get(raw, SEND(wr.send_flags)) & QD_SEND_INLINE)
		operation.has_sges = false;
	return operation;
}

static size_t get_sge_offset(size_t dma_offset, u32 i)
{
	return dma_offset + sizeof(struct rxe_dma_info) + i * sizeof(struct rxe_sge);
}

/*
 * SGEs overlay inline payload, which remains while a slot is partly rewritten. Accept them only if
 * the sum of their lengths equals dma.length.
 */
static u32 count_valid_sges(const struct qd_raw_entry *raw, size_t dma_offset)
{
	u32 count = qd_raw_get(raw, DMA(dma_offset, num_sge));
	u64 length = 0;

	if (count > QD_SGE_MAX || get_sge_offset(dma_offset, count) > raw->len)
		return 0;
	for (u32 i = 0; i < count; i++)
		length += qd_raw_get(raw, SGE(get_sge_offset(dma_offset, i), length));
	return length == qd_raw_get(raw, DMA(dma_offset, length)) ? count : 0;
}

static void scrub_sges(const struct qd_scrub *scrub, size_t dma_offset)
{
	u32 count = count_valid_sges(&scrub->in, dma_offset);

	for (u32 i = 0; i < count; i++) {
		size_t sge = get_sge_offset(dma_offset, i);

		qd_allow_address(scrub, sge + offsetof(struct rxe_sge, addr),
				 scrub->in.ring->big_endian);
		qd_allow_bytes(scrub, SGE(sge, length));
		qd_allow_key(scrub, SGE(sge, lkey), scrub->in.ring->big_endian);
	}
	if (count)
		qd_allow_bytes(scrub, DMA(dma_offset, num_sge));
}

static void scrub_progress(const struct qd_scrub *scrub, size_t dma_offset)
{
	qd_allow_bytes(scrub, DMA(dma_offset, length));
	qd_allow_bytes(scrub, DMA(dma_offset, resid));
	qd_allow_bytes(scrub, DMA(dma_offset, cur_sge));
	qd_allow_bytes(scrub, DMA(dma_offset, sge_offset));
}

static void decode_dma(const struct qd_raw_entry *raw, size_t dma_offset, struct qd_entry *entry)
{
	u32 count = count_valid_sges(raw, dma_offset);

	qd_set(&entry->wqe, length, qd_raw_get(raw, DMA(dma_offset, length)));
	qd_set(&entry->wqe, bytes_left, qd_raw_get(raw, DMA(dma_offset, resid)));
	if (count || !entry->wqe.length)
		qd_set(&entry->wqe, num_sge, count);
	for (u32 i = 0; i < count; i++) {
		size_t sge = get_sge_offset(dma_offset, i);

		qd_entry_add_sge(entry, qd_raw_get(raw, SGE(sge, addr)),
				 qd_raw_get(raw, SGE(sge, length)),
				 qd_raw_get(raw, SGE(sge, lkey)));
	}
}

/* Immediate data and atomic operands are payload, and are not copied. */
static void scrub_send(const struct qd_scrub *scrub)
{
	struct operation operation = get_operation(&scrub->in);

	qd_allow_wr_id(scrub, offsetof(struct rxe_send_wqe, wr.wr_id));
	qd_allow_bytes(scrub, SEND(wr.opcode));
	qd_allow_bytes(scrub, SEND(wr.send_flags));
	qd_allow_bytes(scrub, SEND(status));
	qd_allow_bytes(scrub, SEND(state));
	qd_allow_bytes(scrub, SEND(first_psn));
	qd_allow_bytes(scrub, SEND(last_psn));
	qd_allow_bytes(scrub, SEND(has_rd_atomic));
	if (operation.rkey_offset)
		qd_allow_key(scrub, operation.rkey_offset, sizeof(u32), scrub->in.ring->big_endian);
	if (operation.has_remote_addr)
		qd_allow_address(scrub, REMOTE_ADDR, scrub->in.ring->big_endian);
	if (operation.has_length)
		scrub_progress(scrub, SEND_DMA);
	if (operation.has_sges)
		scrub_sges(scrub, SEND_DMA);
}

/*
 * Until the driver processes a WQE, status and PSNs may be left from the slot's previous WQE. The
 * PSNs are set only when a packet is transmitted, which QD_WQE_ERROR rules out.
 */
static void decode_progress(const struct qd_raw_entry *raw, struct qd_wqe *wqe, bool is_transmitted)
{
	u32 status = qd_raw_get(raw, SEND(status));

	qd_set(wqe, state, qd_raw_get(raw, SEND(state)));
	if (wqe->state == QD_WQE_POSTED && wqe->live)
		return;
	/* For an outstanding send, status 0 does not mean success. */
	if (status || !wqe->live)
		qd_set(wqe, status, status);
	if (wqe->state == QD_WQE_POSTED || wqe->state == QD_WQE_ERROR || !is_transmitted)
		return;
	qd_set(wqe, first_psn, qd_raw_get(raw, SEND(first_psn)));
	qd_set(wqe, last_psn, qd_raw_get(raw, SEND(last_psn)));
}

static void decode_send(const struct qd_raw_entry *raw, struct qd_entry *entry)
{
	u64 remote_addr = qd_raw_get(raw, REMOTE_ADDR, sizeof(u64));
	struct operation operation = get_operation(raw);
	struct qd_wqe *wqe = &entry->wqe;

	qd_set(wqe, wr_id, qd_raw_get(raw, SEND(wr.wr_id)));
	qd_set(wqe, opcode, qd_raw_get(raw, SEND(wr.opcode)));
	qd_set(wqe, flags, qd_raw_get(raw, SEND(wr.send_flags)));
	if (operation.rkey_offset)
		qd_set(wqe, rkey, qd_raw_get(raw, operation.rkey_offset, sizeof(u32)));
	if (operation.has_remote_addr && qd_is_address_visible(remote_addr))
		qd_set(wqe, remote_addr, remote_addr);
	if (operation.has_length)
		decode_dma(raw, SEND_DMA, entry);
	decode_progress(raw, wqe, operation.has_length);
}

static bool is_datagram_send(const struct qd_raw_entry *raw)
{
	u32 opcode = qd_raw_get(raw, SEND(wr.opcode));

	return opcode == QD_WR_SEND || opcode == QD_WR_SEND_WITH_IMM;
}

static void scrub_datagram(const struct qd_scrub *scrub)
{
	scrub_send(scrub);
	if (!is_datagram_send(&scrub->in))
		return;
	qd_allow_bytes(scrub, SEND(wr.wr.ud.remote_qpn));
	qd_allow_bytes(scrub, SEND(wr.wr.ud.remote_qkey));
	qd_allow_bytes(scrub, SEND(wr.wr.ud.ah_num));
}

static void decode_datagram(const struct qd_raw_entry *raw, struct qd_entry *entry)
{
	decode_send(raw, entry);
	if (!is_datagram_send(raw))
		return;
	qd_set(&entry->wqe, rqpn, qd_raw_get(raw, SEND(wr.wr.ud.remote_qpn)));
	qd_set(&entry->wqe, qkey, qd_raw_get(raw, SEND(wr.wr.ud.remote_qkey)));
}

static void scrub_recv(const struct qd_scrub *scrub)
{
	qd_allow_wr_id(scrub, offsetof(struct rxe_recv_wqe, wr_id));
	scrub_progress(scrub, RECV_DMA);
	scrub_sges(scrub, RECV_DMA);
}

static void decode_recv(const struct qd_raw_entry *raw, struct qd_entry *entry)
{
	qd_set(&entry->wqe, wr_id, qd_raw_get(raw, RECV(wr_id)));
	qd_set(&entry->wqe, opcode, QD_WR_RECV);
	decode_dma(raw, RECV_DMA, entry);
	/* The driver may update a copy of the WQE, so an unchanged dma.resid is not reliable. */
	if (entry->wqe.bytes_left == entry->wqe.length)
		qd_unset(&entry->wqe, bytes_left);
}

/* The reader converts a kernel user's struct ib_wc to struct ib_uverbs_wc. */
static void scrub_cqe(const struct qd_scrub *scrub)
{
	qd_allow_wr_id(scrub, offsetof(struct ib_uverbs_wc, wr_id));
	qd_allow_bytes(scrub, CQE(status));
	qd_allow_bytes(scrub, CQE(opcode));
	qd_allow_bytes(scrub, CQE(vendor_err));
	qd_allow_bytes(scrub, CQE(byte_len));
	qd_allow_bytes(scrub, CQE(qp_num));
	qd_allow_bytes(scrub, CQE(src_qp));
	qd_allow_bytes(scrub, CQE(wc_flags));
	qd_allow_bytes(scrub, CQE(port_num));
	if ((qd_raw_get(&scrub->in, CQE(wc_flags)) & (QD_WC_WITH_INV | QD_WC_WITH_IMM)) ==
	    QD_WC_WITH_INV)
		qd_allow_key(scrub, CQE(ex.invalidate_rkey), scrub->in.ring->big_endian);
}

static void decode_cqe(const struct qd_raw_entry *raw, struct qd_entry *entry)
{
	u32 lqpn = qd_raw_get(raw, CQE(qp_num));
	struct qd_cqe *cqe = &entry->cqe;

	qd_set(cqe, wr_id, qd_raw_get(raw, CQE(wr_id)));
	qd_set(cqe, status, qd_raw_get(raw, CQE(status)));
	if (lqpn)
		qd_set(cqe, lqpn, lqpn);
	/* The other members are undefined in a failed completion. */
	if (cqe->status != QD_WC_SUCCESS)
		return;
	qd_set(cqe, opcode, qd_raw_get(raw, CQE(opcode)));
	qd_set(cqe, queue, cqe->opcode & QD_WC_RECV ? QD_RING_RQ : QD_RING_SQ);
	qd_set(cqe, flags, qd_raw_get(raw, CQE(wc_flags)));
	qd_set(cqe, length, qd_raw_get(raw, CQE(byte_len)));
	if (qd_raw_get(raw, CQE(src_qp)))
		qd_set(cqe, src_qp, qd_raw_get(raw, CQE(src_qp)));
	if (cqe->flags & QD_WC_WITH_INV)
		qd_set(cqe, rkey, qd_raw_get(raw, CQE(ex.invalidate_rkey)));
}

static const struct qd_codec send_codec = { .scrub = scrub_send, .decode = decode_send };
static const struct qd_codec recv_codec = { .scrub = scrub_recv, .decode = decode_recv };

static const struct qd_codec datagram_codec = {
	.scrub = scrub_datagram,
	.decode = decode_datagram,
};

static const struct qd_codec cqe_codec = {
	.is_completion = true,
	.scrub = scrub_cqe,
	.decode = decode_cqe,
};

const struct qd_codec_table qd_rxe_codecs = {
	.by_id = {
		[QD_CODEC_RXE_SEND] = &send_codec,
		[QD_CODEC_RXE_DATAGRAM] = &datagram_codec,
		[QD_CODEC_RXE_RECV] = &recv_codec,
		[QD_CODEC_RXE_CQE] = &cqe_codec,
	},
};
