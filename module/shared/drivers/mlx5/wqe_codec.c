// SPDX-License-Identifier: GPL-2.0
/*
 * mlx5's work requests. A send WQE has a control segment, a transport segment, operation segments,
 * and data segments that each hold an SGE or inline payload. The WQE does not identify its
 * transport, so ring->codec does.
 */
#include "abi.h"

#define CONTROL(member) QD_MEMBER_RANGE(struct mlx5_wqe_ctrl_seg, member)
#define AV(member) TRANSPORT_OFFSET + QD_MEMBER_RANGE(struct mlx5_wqe_datagram_seg, av.member)
#define REMOTE(offset, member) (offset) + QD_MEMBER_RANGE(struct mlx5_wqe_raddr_seg, member)
#define DATA(offset, member) (offset) + QD_MEMBER_RANGE(struct mlx5_wqe_data_seg, member)
#define ETH(offset, member) (offset) + QD_MEMBER_RANGE(struct mlx5_wqe_eth_seg, member)
#define UMR(member) TRANSPORT_OFFSET + QD_MEMBER_RANGE(struct mlx5_wqe_umr_ctrl_seg, member)
#define MKEY(member) TRANSPORT_OFFSET + sizeof(struct mlx5_wqe_umr_ctrl_seg) + MLX5_MKEY(member)
#define XRC_SRQN TRANSPORT_OFFSET, sizeof(__be32)

#define TRANSPORT_OFFSET sizeof(struct mlx5_wqe_ctrl_seg)
#define SEGMENT_COUNT_MASK 0x3f
#define INLINE_LENGTH_MASK 0x3ff
#define FENCE_SHIFT 5 /* a mode above 1 waits for earlier reads and atomics */

/* The parts that follow the transport segment. */
enum wqe_part {
	HAS_REMOTE = BIT(0),
	HAS_OPERANDS = BIT(1),
	HAS_DATA = BIT(2),
	HAS_KEY = BIT(3), /* an rkey in ctrl.imm */
};

static const struct operation {
	u8 opcode;
	u8 wr_opcode;
	u8 parts;
} operations[] = {
	{ MLX5_OPCODE_SEND, QD_WR_SEND, HAS_DATA },
	{ MLX5_OPCODE_RDMA_WRITE, QD_WR_RDMA_WRITE, HAS_REMOTE | HAS_DATA },
	{ MLX5_OPCODE_RDMA_READ, QD_WR_RDMA_READ, HAS_REMOTE | HAS_DATA },
	{ MLX5_OPCODE_SEND_IMM, QD_WR_SEND_WITH_IMM, HAS_DATA },
	{ MLX5_OPCODE_SEND_INVAL, QD_WR_SEND_WITH_INV, HAS_KEY | HAS_DATA },
	{ MLX5_OPCODE_RDMA_WRITE_IMM, QD_WR_RDMA_WRITE_WITH_IMM, HAS_REMOTE | HAS_DATA },
	{ MLX5_OPCODE_ATOMIC_CS, QD_WR_CMP_AND_SWP, HAS_REMOTE | HAS_OPERANDS | HAS_DATA },
	{ MLX5_OPCODE_ATOMIC_FA, QD_WR_FETCH_AND_ADD, HAS_REMOTE | HAS_OPERANDS | HAS_DATA },
	{ MLX5_OPCODE_ATOMIC_MASKED_CS, QD_WR_MASKED_CMP_AND_SWP, 0 },
	{ MLX5_OPCODE_ATOMIC_MASKED_FA, QD_WR_MASKED_FETCH_AND_ADD, 0 },
	{ MLX5_OPCODE_TSO, QD_WR_TSO, HAS_DATA },
	{ MLX5_OPCODE_UMR, QD_WR_UMR, HAS_KEY },
	{ MLX5_OPCODE_NOP, QD_WR_NOP, 0 },
};

/* The offsets of a send WQE's segments. 0 means that the segment is absent. */
struct wqe_layout {
	u32 av_size;
	u32 xrc_offset;
	u32 eth_offset;
	u32 raddr_offset;
	u32 data_offset;
	u32 end;
	bool has_key;
	bool is_umr;
};

static const struct operation *find_operation(u8 opcode)
{
	for (size_t i = 0; i < ARRAY_SIZE(operations); i++)
		if (operations[i].opcode == opcode)
			return &operations[i];
	return NULL;
}

int qd_mlx5_to_wr_opcode(u8 opcode)
{
	const struct operation *operation = find_operation(opcode);

	return operation ? operation->wr_opcode : -ENOENT;
}

struct qd_mlx5_control qd_mlx5_parse_control(const struct qd_raw_entry *wqe)
{
	u32 opmod_idx_opcode = qd_raw_get_be(wqe, CONTROL(opmod_idx_opcode));
	u32 qpn_ds = qd_raw_get_be(wqe, CONTROL(qpn_ds));

	return (struct qd_mlx5_control){
		.modifier = opmod_idx_opcode >> 24,
		.counter = opmod_idx_opcode >> 8,
		.opcode = opmod_idx_opcode,
		.qpn = qpn_ds >> 8,
		.segment_count = qpn_ds & SEGMENT_COUNT_MASK,
		.block_count = DIV_ROUND_UP((qpn_ds & SEGMENT_COUNT_MASK) * QD_MLX5_SEGMENT_SIZE,
					    MLX5_SEND_WQE_BB),
		.signaled = qd_raw_get_be(wqe, CONTROL(fm_ce_se)) & MLX5_WQE_CTRL_CQ_UPDATE,
	};
}

static u32 align_to_segment(u32 bytes)
{
	return DIV_ROUND_UP(bytes, QD_MLX5_SEGMENT_SIZE) * QD_MLX5_SEGMENT_SIZE;
}

/* If bit 15 of the size is set, the field requests VLAN insertion and there is no inline header. */
static u32 get_inline_header_size(const struct qd_raw_entry *raw, u32 eth_offset)
{
	u16 size = qd_raw_get_be(raw, eth_offset + MLX5_ETH_HEADER_SIZE);

	return size & BIT(15) ? 0 : size & INLINE_LENGTH_MASK;
}

/* Returns the offset at which the transport segments end. */
static u32 parse_transport_segments(const struct qd_raw_entry *raw, struct wqe_layout *layout)
{
	u8 codec = raw->ring->codec;
	u32 offset = TRANSPORT_OFFSET;

	if (codec == QD_CODEC_MLX5_XRC) {
		layout->xrc_offset = offset;
		offset += QD_MLX5_SEGMENT_SIZE;
	}
	if (codec == QD_CODEC_MLX5_DATAGRAM || codec == QD_CODEC_MLX5_IPOIB ||
	    codec == QD_CODEC_MLX5_DC) {
		bool extended = qd_raw_get_be(raw, AV(dqp_dct)) & MLX5_EXTENDED_UD_AV;

		layout->av_size = extended ? sizeof(struct mlx5_wqe_datagram_seg) :
					     QD_MLX5_SEGMENT_SIZE;
		offset += layout->av_size;
	}
	if (codec == QD_CODEC_MLX5_IPOIB)
		offset += QD_MLX5_SEGMENT_SIZE; /* padding */
	if (codec == QD_CODEC_MLX5_IPOIB || codec == QD_CODEC_MLX5_ETHERNET) {
		layout->eth_offset = offset;
		offset += align_to_segment(MLX5_ETH_HEADER + get_inline_header_size(raw, offset));
	}
	return offset;
}

static u32 get_byte_count(const struct qd_raw_entry *raw, u32 offset)
{
	return qd_raw_get_be(raw, DATA(offset, byte_count));
}

static u32 skip_data_segment(const struct qd_raw_entry *raw, u32 offset)
{
	u32 count = get_byte_count(raw, offset);

	if (!(count & MLX5_INLINE_SEG))
		return offset + sizeof(struct mlx5_wqe_data_seg);
	count &= ~MLX5_INLINE_SEG;
	return offset + align_to_segment(sizeof(__be32) + min_t(u32, count, QD_ENTRY_MAX));
}

static bool parse_operation_segments(const struct qd_raw_entry *raw, u8 parts,
				     struct wqe_layout *layout)
{
	u32 offset = parse_transport_segments(raw, layout);

	if (parts & HAS_REMOTE) {
		layout->raddr_offset = offset;
		offset += sizeof(struct mlx5_wqe_raddr_seg);
	}
	if (parts & HAS_OPERANDS)
		offset += sizeof(struct mlx5_wqe_atomic_seg);
	layout->data_offset = offset;
	while (offset < layout->end)
		offset = skip_data_segment(raw, offset);
	return offset == layout->end;
}

/*
 * Returns an empty layout unless the WQE is complete, has a known format, and its segments add up
 * to its declared size. An opcode modifier selects another format, such as a multi-packet WQE.
 */
static struct wqe_layout parse_layout(const struct qd_raw_entry *raw)
{
	struct qd_mlx5_control control = qd_mlx5_parse_control(raw);
	const struct operation *operation = find_operation(control.opcode);
	struct wqe_layout layout = { .end = control.segment_count * QD_MLX5_SEGMENT_SIZE };

	if (!operation || control.modifier || !layout.end || layout.end > raw->len)
		return (struct wqe_layout){ 0 };
	if ((operation->parts & HAS_DATA) &&
	    !parse_operation_segments(raw, operation->parts, &layout))
		return (struct wqe_layout){ 0 };
	layout.has_key = operation->parts & HAS_KEY;
	layout.is_umr = control.opcode == MLX5_OPCODE_UMR && layout.end >= 2 * MLX5_SEND_WQE_BB;
	return layout;
}

static void scrub_sge(const struct qd_scrub *scrub, u32 offset)
{
	qd_allow_bytes(scrub, DATA(offset, byte_count));
	qd_allow_key(scrub, DATA(offset, lkey), true);
	qd_allow_address(scrub, offset + offsetof(struct mlx5_wqe_data_seg, addr), true);
}

/* Returns the SGE's length. In a receive WQE, bit 31 of byte_count requests start padding. */
static u32 decode_sge(const struct qd_raw_entry *raw, u32 offset, struct qd_entry *entry)
{
	u32 length = get_byte_count(raw, offset) & ~MLX5_INLINE_SEG;

	qd_entry_add_sge(entry, qd_raw_get_be(raw, DATA(offset, addr)), length,
			 qd_raw_get_be(raw, DATA(offset, lkey)));
	return length;
}

static void set_length(struct qd_wqe *wqe, u64 length)
{
	if (length == (u32)length)
		qd_set(wqe, length, length);
}

/* The DC access key (a secret) and inline headers (payload) are not copied. */
static void scrub_transport(const struct qd_scrub *scrub, const struct wqe_layout *layout)
{
	if (layout->xrc_offset)
		qd_allow_bytes(scrub, XRC_SRQN);
	if (layout->av_size)
		qd_allow_bytes(scrub, AV(dqp_dct));
	if (layout->av_size && scrub->in.ring->codec != QD_CODEC_MLX5_DC)
		qd_allow_bytes(scrub, AV(key.qkey.qkey));
	if (layout->av_size > QD_MLX5_SEGMENT_SIZE)
		qd_allow_bytes(scrub, AV(rgid));
	if (layout->eth_offset) {
		qd_allow_bytes(scrub, ETH(layout->eth_offset, cs_flags));
		qd_allow_bytes(scrub, layout->eth_offset + MLX5_ETH_HEADER_SIZE);
	}
}

static void decode_transport(const struct qd_raw_entry *raw, const struct wqe_layout *layout,
			     struct qd_wqe *wqe)
{
	const size_t gid_offset =
		TRANSPORT_OFFSET + offsetof(struct mlx5_wqe_datagram_seg, av.rgid);
	static const struct qd_gid zero_gid;

	if (layout->xrc_offset)
		qd_set(wqe, remote_srqn, qd_raw_get_be(raw, XRC_SRQN) & QD_MLX5_QPN_MASK);
	if (layout->av_size)
		qd_set(wqe, rqpn, qd_raw_get_be(raw, AV(dqp_dct)) & QD_MLX5_QPN_MASK);
	if (layout->av_size && raw->ring->codec != QD_CODEC_MLX5_DC)
		qd_set(wqe, qkey, qd_raw_get_be(raw, AV(key.qkey.qkey)));
	if (layout->av_size > QD_MLX5_SEGMENT_SIZE &&
	    memcmp(raw->bytes + gid_offset, &zero_gid, sizeof(zero_gid)) != 0)
		qd_set(wqe, dgid, *(const struct qd_gid *)(raw->bytes + gid_offset));
	if (layout->eth_offset &&
	    (qd_raw_get_be(raw, ETH(layout->eth_offset, cs_flags)) & MLX5_ETH_WQE_L4_CSUM))
		wqe->flags |= QD_SEND_IP_CSUM;
}

static void scrub_data(const struct qd_scrub *scrub, const struct wqe_layout *layout)
{
	for (u32 offset = layout->data_offset; offset < layout->end;
	     offset = skip_data_segment(&scrub->in, offset)) {
		if (get_byte_count(&scrub->in, offset) & MLX5_INLINE_SEG)
			qd_allow_bytes(scrub, DATA(offset, byte_count));
		else
			scrub_sge(scrub, offset);
	}
}

static void decode_data(const struct qd_raw_entry *raw, const struct wqe_layout *layout,
			struct qd_entry *entry)
{
	u64 length = layout->eth_offset ? get_inline_header_size(raw, layout->eth_offset) : 0;

	for (u32 offset = layout->data_offset; offset < layout->end;
	     offset = skip_data_segment(raw, offset)) {
		if (get_byte_count(raw, offset) & MLX5_INLINE_SEG) {
			length += get_byte_count(raw, offset) & INLINE_LENGTH_MASK;
			entry->wqe.flags |= QD_SEND_INLINE;
		} else {
			length += decode_sge(raw, offset, entry);
		}
	}
	set_length(&entry->wqe, length);
	if (entry->sge_count || !length)
		qd_set(&entry->wqe, num_sge, entry->sge_count);
}

/* A UMR sets only the mkey fields in mkey_mask. The other fields are undefined. */
static bool umr_sets_length(const struct qd_raw_entry *raw, const struct wqe_layout *layout)
{
	return layout->is_umr && (qd_raw_get_be(raw, UMR(mkey_mask)) & MLX5_UMR_SETS_LENGTH);
}

/* Immediate data and atomic operands are payload, and are not copied. */
static void scrub_send(const struct qd_scrub *scrub)
{
	struct wqe_layout layout = parse_layout(&scrub->in);

	qd_allow_bytes(scrub, CONTROL(opmod_idx_opcode));
	qd_allow_bytes(scrub, CONTROL(fm_ce_se));
	/*
	 * For an invalid layout, omit the size, so that the zeroed body is not decoded as segments.
	 */
	if (layout.end)
		qd_allow_bytes(scrub, CONTROL(qpn_ds));
	if (layout.has_key)
		qd_allow_key(scrub, CONTROL(imm), true);
	if (layout.is_umr)
		qd_allow_bytes(scrub, UMR(mkey_mask));
	if (umr_sets_length(&scrub->in, &layout))
		qd_allow_bytes(scrub, MKEY(len));
	scrub_transport(scrub, &layout);
	if (layout.raddr_offset) {
		qd_allow_address(scrub, layout.raddr_offset, true);
		qd_allow_key(scrub, REMOTE(layout.raddr_offset, rkey), true);
	}
	if (layout.data_offset)
		scrub_data(scrub, &layout);
}

static void decode_control(const struct qd_raw_entry *raw, struct qd_wqe *wqe)
{
	struct qd_mlx5_control control = qd_mlx5_parse_control(raw);
	u8 flags = qd_raw_get_be(raw, CONTROL(fm_ce_se));
	int opcode = qd_mlx5_to_wr_opcode(control.opcode);

	if (opcode < 0)
		qd_set(wqe, driver_opcode, control.opcode);
	else
		qd_set(wqe, opcode, opcode);
	qd_set(wqe, wqe_counter, control.counter);
	qd_set(wqe, flags,
	       (control.signaled ? QD_SEND_SIGNALED : 0) |
		       (flags & MLX5_WQE_CTRL_SOLICITED ? QD_SEND_SOLICITED : 0) |
		       (flags >> FENCE_SHIFT > 1 ? QD_SEND_FENCE : 0));
}

static void decode_remote(const struct qd_raw_entry *raw, u32 offset, struct qd_wqe *wqe)
{
	u64 address = qd_raw_get_be(raw, REMOTE(offset, raddr));

	if (qd_is_address_visible(address))
		qd_set(wqe, remote_addr, address);
	qd_set(wqe, rkey, qd_raw_get_be(raw, REMOTE(offset, rkey)));
}

static void decode_send(const struct qd_raw_entry *raw, struct qd_entry *entry)
{
	struct wqe_layout layout = parse_layout(raw);
	struct qd_wqe *wqe = &entry->wqe;

	if (raw->len < QD_MLX5_WQE_HEADER_SIZE)
		return;
	decode_control(raw, wqe);
	if (layout.has_key)
		qd_set(wqe, rkey, qd_raw_get_be(raw, CONTROL(imm)));
	if (umr_sets_length(raw, &layout))
		set_length(wqe, qd_raw_get_be(raw, MKEY(len)));
	decode_transport(raw, &layout, wqe);
	if (layout.raddr_offset)
		decode_remote(raw, layout.raddr_offset, wqe);
	if (layout.data_offset)
		decode_data(raw, &layout, entry);
}

/* An SRQ's WQE starts with the index of the next WQE. */
static u32 get_first_sge_offset(const struct qd_raw_entry *raw)
{
	return raw->ring->kind == QD_RING_SRQ ? sizeof(struct mlx5_wqe_srq_next_seg) : 0;
}

/* An empty SGE terminates a list that is shorter than its slot. Stale SGEs may follow it. */
static bool is_valid_sge(const struct qd_raw_entry *raw, u32 offset)
{
	return qd_raw_contains(raw, offset, sizeof(struct mlx5_wqe_data_seg)) &&
	       (get_byte_count(raw, offset) || qd_raw_get_be(raw, DATA(offset, addr)));
}

static void scrub_recv(const struct qd_scrub *scrub)
{
	for (u32 offset = get_first_sge_offset(&scrub->in); is_valid_sge(&scrub->in, offset);
	     offset += QD_MLX5_SEGMENT_SIZE)
		scrub_sge(scrub, offset);
}

static void decode_recv(const struct qd_raw_entry *raw, struct qd_entry *entry)
{
	u64 length = 0;

	for (u32 offset = get_first_sge_offset(raw); is_valid_sge(raw, offset);
	     offset += QD_MLX5_SEGMENT_SIZE)
		length += decode_sge(raw, offset, entry);
	qd_set(&entry->wqe, opcode, QD_WR_RECV);
	qd_set(&entry->wqe, num_sge, entry->sge_count);
	set_length(&entry->wqe, length);
}

const struct qd_codec qd_mlx5_send_codec = { .scrub = scrub_send, .decode = decode_send };
const struct qd_codec qd_mlx5_recv_codec = { .scrub = scrub_recv, .decode = decode_recv };
