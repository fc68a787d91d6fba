// SPDX-License-Identifier: GPL-2.0
/* Chelsio's work requests. They are big-endian, except for the indices that the host assigns. */
#include "abi.h"

#define WR(member) QD_MEMBER_RANGE(struct qd_cxgb4_wr, member)
#define LIST(offset, member) (offset) + QD_MEMBER_RANGE(struct data_list, member)
#define SGE(offset, member) (offset) + QD_MEMBER_RANGE(struct sge, member)

enum wr_flag {
	WR_SIGNALED = 0x01,
	WR_SOLICITED = 0x04,
	WR_READ_FENCE = 0x08,
	WR_LOCAL_FENCE = 0x10,
	WR_READ_INVALIDATE = 0x20,
	WR_WITH_IMM = 0x40,
};

enum list_kind {
	LIST_INLINE = 0x81,
	LIST_SGES = 0x83
};

/* Inline payload or SGEs follow. */
struct data_list {
	u8 kind;
	u8 reserved;
	__be16 count;
	__be32 inline_length;
};

struct sge {
	__be32 lkey;
	__be32 length;
	__be64 address;
};

/* Byte offsets in a work request. */
#define SEND_OPCODE 11 /* holds an enum qd_cxgb4_opcode */
#define READ_LKEY 16
#define READ_ADDRESS 20
#define PAIRED_SEND_FLAGS 9
#define PAIRED_SEND_INDEX 10

#define PAIRED_SEND_LENGTH 16 /* bytes of payload, fixed by the hardware */

/* The byte offsets of the fields of each type of work request. 0 means that the field is absent. */
static const struct wr_format {
	u8 wr_opcode;
	u8 opcode;
	u8 length_offset;
	u8 key_offset;
	u8 remote_addr_offset;
	u8 list_offset;
} formats[] = {
	{ QD_CXGB4_WR_WRITE, QD_WR_RDMA_WRITE, 16, 20, 24, 32 },
	{ QD_CXGB4_WR_SEND, QD_WR_SEND, 16, 12, 0, 32 },
	{ QD_CXGB4_WR_READ, QD_WR_RDMA_READ, 28, 32, 36, 0 },
	{ QD_CXGB4_WR_RECV, QD_WR_RECV, 0, 0, 0, 8 },
	{ QD_CXGB4_WR_BIND_MW, QD_WR_BIND_MW, 0, 16, 0, 0 },
	{ QD_CXGB4_WR_REG_MR, QD_WR_REG_MR, 0, 12, 0, 0 },
	{ QD_CXGB4_WR_REG_MR_TPTE, QD_WR_REG_MR, 0, 12, 0, 0 },
	{ QD_CXGB4_WR_LOCAL_INV, QD_WR_LOCAL_INV, 0, 12, 0, 0 },
	{ QD_CXGB4_WR_WRITE_SEND, QD_WR_RDMA_WRITE, 16, 20, 24, 64 },
	{ QD_CXGB4_WR_SEND_OF_PAIR, QD_WR_SEND, 0, 12, 0, 32 },
};

static const struct wr_format *find_format(const struct qd_raw_entry *raw)
{
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		if (formats[i].wr_opcode == qd_raw_get(raw, WR(opcode)))
			return &formats[i];
	return NULL;
}

static u32 get_be32(const struct qd_raw_entry *raw, size_t offset)
{
	return qd_raw_get_be(raw, offset, sizeof(u32));
}

static size_t get_sge_offset(const struct wr_format *format, u32 i)
{
	return format->list_offset + sizeof(struct data_list) + i * sizeof(struct sge);
}

static u32 sum_sge_lengths(const struct qd_raw_entry *raw, const struct wr_format *format,
			   u32 count)
{
	u32 length = 0;

	for (u32 i = 0; i < count; i++)
		length += qd_raw_get_be(raw, SGE(get_sge_offset(format, i), length));
	return length;
}

static u32 get_wr_length(const struct qd_raw_entry *raw, const struct wr_format *format)
{
	return format->length_offset ? get_be32(raw, format->length_offset) : PAIRED_SEND_LENGTH;
}

/*
 * A send's SGEs overlay inline payload, which is written before the list header. Accept them only
 * if the sum of their lengths equals the work request's length.
 */
static u32 count_valid_sges(const struct qd_raw_entry *raw, const struct wr_format *format)
{
	u32 count = qd_raw_get_be(raw, LIST(format->list_offset, count));

	if (qd_raw_get(raw, LIST(format->list_offset, kind)) != LIST_SGES ||
	    get_sge_offset(format, count) > raw->len)
		return 0;
	if (format->opcode == QD_WR_RECV)
		return raw->ring->kind == QD_RING_SQ ? 0 : count;
	return sum_sge_lengths(raw, format, count) == get_wr_length(raw, format) ? count : 0;
}

static void scrub_list(const struct qd_scrub *scrub, const struct wr_format *format)
{
	u8 kind = qd_raw_get(&scrub->in, LIST(format->list_offset, kind));
	u32 count = count_valid_sges(&scrub->in, format);

	if (kind == LIST_INLINE || kind == LIST_SGES)
		qd_allow_bytes(scrub, LIST(format->list_offset, kind));
	if (count)
		qd_allow_bytes(scrub, LIST(format->list_offset, count));
	for (u32 i = 0; i < count; i++) {
		size_t sge = get_sge_offset(format, i);

		qd_allow_key(scrub, SGE(sge, lkey), true);
		qd_allow_bytes(scrub, SGE(sge, length));
		qd_allow_address(scrub, sge + offsetof(struct sge, address), true);
	}
}

/* Does not copy immediate data (payload) or a registration's page list (DMA addresses). */
static void scrub_wr(const struct qd_scrub *scrub)
{
	const struct wr_format *format = find_format(&scrub->in);

	if (!format)
		return;
	qd_allow_bytes(scrub, 0, sizeof(struct qd_cxgb4_wr));
	if (format->length_offset)
		qd_allow_bytes(scrub, format->length_offset, sizeof(u32));
	if (format->key_offset)
		qd_allow_key(scrub, format->key_offset, sizeof(u32), true);
	if (format->remote_addr_offset)
		qd_allow_address(scrub, format->remote_addr_offset, true);
	if (format->list_offset)
		scrub_list(scrub, format);

	if (format->wr_opcode == QD_CXGB4_WR_SEND) {
		qd_allow_bytes(scrub, SEND_OPCODE, sizeof(u8));
	} else if (format->wr_opcode == QD_CXGB4_WR_READ) {
		qd_allow_key(scrub, READ_LKEY, sizeof(u32), true);
		qd_allow_address(scrub, READ_ADDRESS, true);
	} else if (format->wr_opcode == QD_CXGB4_WR_SEND_OF_PAIR) {
		qd_allow_bytes(scrub, PAIRED_SEND_FLAGS, sizeof(u8));
		qd_allow_bytes(scrub, PAIRED_SEND_INDEX, sizeof(u16));
	}
}

static u32 get_wr_opcode(const struct qd_raw_entry *raw, const struct wr_format *format)
{
	u8 flags = qd_raw_get(raw, WR(flags));

	switch (format->wr_opcode) {
	case QD_CXGB4_WR_WRITE:
		return flags & WR_WITH_IMM ? QD_WR_RDMA_WRITE_WITH_IMM : QD_WR_RDMA_WRITE;
	case QD_CXGB4_WR_READ:
		return flags & WR_READ_INVALIDATE ? QD_WR_RDMA_READ_WITH_INV : QD_WR_RDMA_READ;
	case QD_CXGB4_WR_SEND:
		return qd_cxgb4_is_send_with_inv(qd_raw_get(raw, SEND_OPCODE, 1)) ?
			       QD_WR_SEND_WITH_INV :
			       QD_WR_SEND;
	case QD_CXGB4_WR_SEND_OF_PAIR:
		return get_be32(raw, format->key_offset) ? QD_WR_SEND_WITH_INV : QD_WR_SEND;
	default:
		return format->opcode;
	}
}

/* A zero-length send always has an inline list, even without IBV_SEND_INLINE. */
static u32 convert_send_flags(const struct qd_raw_entry *raw, const struct wr_format *format,
			      u8 flags)
{
	bool is_inline = format->list_offset &&
			 qd_raw_get(raw, LIST(format->list_offset, kind)) == LIST_INLINE &&
			 get_wr_length(raw, format);

	return (flags & (WR_READ_FENCE | WR_LOCAL_FENCE) ? QD_SEND_FENCE : 0) |
	       (flags & WR_SIGNALED ? QD_SEND_SIGNALED : 0) |
	       (flags & WR_SOLICITED ? QD_SEND_SOLICITED : 0) | (is_inline ? QD_SEND_INLINE : 0);
}

static void decode_list(const struct qd_raw_entry *raw, const struct wr_format *format,
			struct qd_entry *entry)
{
	u32 count = count_valid_sges(raw, format);
	struct qd_wqe *wqe = &entry->wqe;

	for (u32 i = 0; i < count; i++) {
		size_t sge = get_sge_offset(format, i);

		qd_entry_add_sge(entry, qd_raw_get_be(raw, SGE(sge, address)),
				 qd_raw_get_be(raw, SGE(sge, length)),
				 qd_raw_get_be(raw, SGE(sge, lkey)));
	}
	qd_set(wqe, length,
	       format->opcode == QD_WR_RECV ? sum_sge_lengths(raw, format, count) :
					      get_wr_length(raw, format));
	if (count || !wqe->length)
		qd_set(wqe, num_sge, count);
}

/*
 * A zero-length READ has dummy keys. Whether a READ is signaled is not in the ring: only the
 * poster's software queue records it.
 */
static void decode_read(const struct qd_raw_entry *raw, const struct wr_format *format,
			struct qd_entry *entry)
{
	struct qd_wqe *wqe = &entry->wqe;

	qd_set(wqe, length, get_wr_length(raw, format));
	if (!wqe->length) {
		qd_unset(wqe, rkey);
		qd_unset(wqe, remote_addr);
		return;
	}
	qd_set(wqe, num_sge, 1);
	qd_entry_add_sge(entry, qd_raw_get_be(raw, READ_ADDRESS, sizeof(u64)), wqe->length,
			 get_be32(raw, READ_LKEY));
}

static void decode_wr(const struct qd_raw_entry *raw, struct qd_entry *entry)
{
	const struct wr_format *format = find_format(raw);
	struct qd_wqe *wqe = &entry->wqe;
	u64 remote_addr;
	bool is_paired_send;

	if (!format)
		return;
	is_paired_send = format->wr_opcode == QD_CXGB4_WR_SEND_OF_PAIR;
	remote_addr = qd_raw_get_be(raw, format->remote_addr_offset, sizeof(u64));
	qd_set(wqe, opcode, get_wr_opcode(raw, format));
	qd_set(wqe, wqe_counter,
	       is_paired_send ? qd_raw_get(raw, PAIRED_SEND_INDEX, sizeof(u16)) :
				qd_raw_get(raw, WR(index)));
	if (format->key_offset && wqe->opcode != QD_WR_SEND)
		qd_set(wqe, rkey, get_be32(raw, format->key_offset));
	if (format->remote_addr_offset && qd_is_address_visible(remote_addr))
		qd_set(wqe, remote_addr, remote_addr);
	if (format->list_offset)
		decode_list(raw, format, entry);
	if (format->opcode == QD_WR_RDMA_READ)
		decode_read(raw, format, entry);
	else if (format->opcode != QD_WR_RECV)
		qd_set(wqe, flags,
		       convert_send_flags(raw, format,
					  is_paired_send ?
						  qd_raw_get(raw, PAIRED_SEND_FLAGS, sizeof(u8)) :
						  qd_raw_get(raw, WR(flags))));
}

const struct qd_codec qd_cxgb4_wr_codec = { .scrub = scrub_wr, .decode = decode_wr };
