// SPDX-License-Identifier: GPL-2.0
/* Soft iWARP's work requests and completions, which are in the host's byte order. */
#include "codec.h"
#include "shared/drivers/codecs.h"

#define SQE(member) QD_MEMBER_RANGE(struct siw_sqe, member)
#define RQE(member) QD_MEMBER_RANGE(struct siw_rqe, member)
#define CQE(member) QD_MEMBER_RANGE(struct siw_cqe, member)
#define SGE(list_offset, i, member) \
	(list_offset) + (i) * sizeof(struct siw_sge) + QD_MEMBER_RANGE(struct siw_sge, member)

#define SEND_SGES offsetof(struct siw_sqe, sge)
#define RECV_SGES offsetof(struct siw_rqe, sge)

enum wqe_part {
	HAS_KEY = BIT(0),
	HAS_REMOTE = BIT(1),
	HAS_DATA = BIT(2),
	NEVER_INLINE = BIT(3),
};

#define READ_PARTS (HAS_KEY | HAS_REMOTE | HAS_DATA | NEVER_INLINE)

/* A slot keeps stale data from earlier WQEs, so the opcode determines which parts are valid. */
static const struct operation {
	bool is_valid;
	u8 wr_opcode;
	u8 wc_opcode;
	u8 parts;
} operations[] = {
	[SIW_OP_WRITE] = { true, QD_WR_RDMA_WRITE, QD_WC_RDMA_WRITE,
			   HAS_KEY | HAS_REMOTE | HAS_DATA },
	[SIW_OP_READ] = { true, QD_WR_RDMA_READ, QD_WC_RDMA_READ, READ_PARTS },
	[SIW_OP_READ_LOCAL_INV] = { true, QD_WR_RDMA_READ_WITH_INV, QD_WC_RDMA_READ, READ_PARTS },
	[SIW_OP_SEND] = { true, QD_WR_SEND, QD_WC_SEND, HAS_DATA },
	[SIW_OP_SEND_WITH_IMM] = { true, QD_WR_SEND_WITH_IMM, QD_WC_SEND, HAS_DATA },
	[SIW_OP_SEND_REMOTE_INV] = { true, QD_WR_SEND_WITH_INV, QD_WC_SEND, HAS_KEY | HAS_DATA },
	[SIW_OP_FETCH_AND_ADD] = { true, QD_WR_FETCH_AND_ADD, QD_WC_FETCH_ADD, 0 },
	[SIW_OP_COMP_AND_SWAP] = { true, QD_WR_CMP_AND_SWP, QD_WC_COMP_SWAP, 0 },
	[SIW_OP_RECEIVE] = { true, QD_WR_RECV, QD_WC_RECV, 0 },
	[SIW_OP_INVAL_STAG] = { true, QD_WR_LOCAL_INV, QD_WC_LOCAL_INV, HAS_KEY },
	[SIW_OP_REG_MR] = { true, QD_WR_REG_MR, QD_WC_REG_MR, HAS_KEY },
};

static const u8 wc_statuses[] = {
	[SIW_WC_SUCCESS] = QD_WC_SUCCESS,
	[SIW_WC_LOC_LEN_ERR] = QD_WC_LOC_LEN_ERR,
	[SIW_WC_LOC_PROT_ERR] = QD_WC_LOC_PROT_ERR,
	[SIW_WC_LOC_QP_OP_ERR] = QD_WC_LOC_QP_OP_ERR,
	[SIW_WC_WR_FLUSH_ERR] = QD_WC_WR_FLUSH_ERR,
	[SIW_WC_BAD_RESP_ERR] = QD_WC_BAD_RESP_ERR,
	[SIW_WC_LOC_ACCESS_ERR] = QD_WC_LOC_ACCESS_ERR,
	[SIW_WC_REM_ACCESS_ERR] = QD_WC_REM_ACCESS_ERR,
	[SIW_WC_REM_INV_REQ_ERR] = QD_WC_REM_INV_REQ_ERR,
	[SIW_WC_GENERAL_ERR] = QD_WC_GENERAL_ERR,
};

static struct operation get_operation(u8 opcode)
{
	return opcode < ARRAY_SIZE(operations) ? operations[opcode] : (struct operation){ 0 };
}

static void scrub_sges(const struct qd_scrub *scrub, size_t list_offset, u32 count)
{
	for (u32 i = 0; i < count; i++) {
		qd_allow_address(scrub, list_offset + i * sizeof(struct siw_sge),
				 scrub->in.ring->big_endian);
		qd_allow_bytes(scrub, SGE(list_offset, i, length));
		qd_allow_key(scrub, SGE(list_offset, i, lkey), scrub->in.ring->big_endian);
	}
}

/* Returns the sum of the SGEs' lengths. */
static u32 decode_sges(const struct qd_raw_entry *raw, size_t list_offset, u32 count,
		       struct qd_entry *entry)
{
	u32 total_length = 0;

	for (u32 i = 0; i < count; i++) {
		u32 length = qd_raw_get(raw, SGE(list_offset, i, length));

		qd_entry_add_sge(entry, qd_raw_get(raw, SGE(list_offset, i, laddr)), length,
				 qd_raw_get(raw, SGE(list_offset, i, lkey)));
		total_length += length;
	}
	return total_length;
}

/*
 * Returns the number of SGEs that cannot be payload. Inline payload overlays all SGEs but the
 * first, whose address and lkey are then stale. Once the driver has cleared the flags, only a
 * length above SIW_MAX_INLINE rules out inline data.
 */
static u32 count_valid_sges(const struct qd_raw_entry *raw)
{
	u32 flags = qd_raw_get(raw, SQE(flags));
	u32 count = qd_raw_get(raw, SQE(num_sge));

	if (count > SIW_MAX_SGE || (flags & SIW_WQE_INLINE))
		return 0;
	if (get_operation(qd_raw_get(raw, SQE(opcode))).parts & NEVER_INLINE)
		return min_t(u32, count, 1);
	if (flags & (SIW_WQE_VALID | QD_SIW_HAD_SGES))
		return count;
	return count == 1 && qd_raw_get(raw, SGE(SEND_SGES, 0, length)) > SIW_MAX_INLINE;
}

static void scrub_send(const struct qd_scrub *scrub)
{
	u8 parts = get_operation(qd_raw_get(&scrub->in, SQE(opcode))).parts;

	qd_allow_wr_id(scrub, offsetof(struct siw_sqe, id));
	qd_allow_bytes(scrub, SQE(flags));
	qd_allow_bytes(scrub, SQE(opcode));
	if (parts & HAS_KEY)
		qd_allow_key(scrub, SQE(rkey), scrub->in.ring->big_endian);
	if (parts & HAS_REMOTE)
		qd_allow_address(scrub, offsetof(struct siw_sqe, raddr),
				 scrub->in.ring->big_endian);
	if (!(parts & HAS_DATA))
		return;
	qd_allow_bytes(scrub, SQE(num_sge));
	qd_allow_bytes(scrub, SGE(SEND_SGES, 0, length));
	scrub_sges(scrub, SEND_SGES, count_valid_sges(&scrub->in));
}

static u32 convert_send_flags(u32 flags)
{
	return (flags & SIW_WQE_READ_FENCE ? QD_SEND_FENCE : 0) |
	       (flags & SIW_WQE_SIGNALLED ? QD_SEND_SIGNALED : 0) |
	       (flags & SIW_WQE_SOLICITED ? QD_SEND_SOLICITED : 0) |
	       (flags & SIW_WQE_INLINE ? QD_SEND_INLINE : 0);
}

static void decode_data(const struct qd_raw_entry *raw, struct qd_entry *entry)
{
	u32 count = qd_raw_get(raw, SQE(num_sge));
	struct qd_wqe *wqe = &entry->wqe;

	if (count_valid_sges(raw) == count) {
		qd_set(wqe, num_sge, count);
		qd_set(wqe, length, decode_sges(raw, SEND_SGES, count, entry));
	} else if (count == 1 || (qd_raw_get(raw, SQE(flags)) & SIW_WQE_INLINE)) {
		qd_set(wqe, length, qd_raw_get(raw, SGE(SEND_SGES, 0, length)));
	}
}

static void decode_send(const struct qd_raw_entry *raw, struct qd_entry *entry)
{
	struct operation operation = get_operation(qd_raw_get(raw, SQE(opcode)));
	u64 remote_addr = qd_raw_get(raw, SQE(raddr));
	u32 flags = qd_raw_get(raw, SQE(flags));
	struct qd_wqe *wqe = &entry->wqe;

	qd_set(wqe, wr_id, qd_raw_get(raw, SQE(id)));
	if (operation.is_valid)
		qd_set(wqe, opcode, operation.wr_opcode);
	else
		qd_set(wqe, driver_opcode, qd_raw_get(raw, SQE(opcode)));
	if (flags & SIW_WQE_VALID)
		qd_set(wqe, flags, convert_send_flags(flags));
	if (operation.parts & HAS_DATA)
		decode_data(raw, entry);
	/* The driver's ORQ entry for a READ in progress has no rkey or remote address. */
	if ((operation.parts & NEVER_INLINE) && !qd_raw_get(raw, SQE(rkey)))
		return;
	if (operation.parts & HAS_KEY)
		qd_set(wqe, rkey, qd_raw_get(raw, SQE(rkey)));
	if ((operation.parts & HAS_REMOTE) && qd_is_address_visible(remote_addr))
		qd_set(wqe, remote_addr, remote_addr);
}

static void scrub_recv(const struct qd_scrub *scrub)
{
	u32 count = qd_raw_get(&scrub->in, RQE(num_sge));

	qd_allow_wr_id(scrub, offsetof(struct siw_rqe, id));
	qd_allow_bytes(scrub, RQE(flags));
	qd_allow_bytes(scrub, RQE(num_sge));
	if (count <= SIW_MAX_SGE)
		scrub_sges(scrub, RECV_SGES, count);
}

static void decode_recv(const struct qd_raw_entry *raw, struct qd_entry *entry)
{
	u32 count = qd_raw_get(raw, RQE(num_sge));
	struct qd_wqe *wqe = &entry->wqe;

	qd_set(wqe, wr_id, qd_raw_get(raw, RQE(id)));
	qd_set(wqe, opcode, QD_WR_RECV);
	qd_set(wqe, num_sge, count);
	if (count <= SIW_MAX_SGE)
		qd_set(wqe, length, decode_sges(raw, RECV_SGES, count, entry));
}

/* In a kernel user's CQE, qp_id is a pointer, unless the reader replaced it with the QPN. */
static void scrub_cqe(const struct qd_scrub *scrub)
{
	qd_allow_wr_id(scrub, offsetof(struct siw_cqe, id));
	qd_allow_bytes(scrub, CQE(flags));
	qd_allow_bytes(scrub, CQE(opcode));
	qd_allow_bytes(scrub, CQE(status));
	qd_allow_bytes(scrub, CQE(bytes));
	if (qd_raw_get(&scrub->in, CQE(qp_id)) < BIT(24))
		qd_allow_bytes(scrub, CQE(qp_id));
	if (scrub->in.ring->kernel)
		qd_allow_key(scrub, CQE(inval_stag), scrub->in.ring->big_endian);
}

static void decode_cqe(const struct qd_raw_entry *raw, struct qd_entry *entry)
{
	struct operation operation = get_operation(qd_raw_get(raw, CQE(opcode)));
	u32 invalidated_rkey = qd_raw_get(raw, CQE(inval_stag));
	u32 status = qd_raw_get(raw, CQE(status));
	u32 lqpn = qd_raw_get(raw, CQE(qp_id));
	struct qd_cqe *cqe = &entry->cqe;

	qd_set(cqe, wr_id, qd_raw_get(raw, CQE(id)));
	if (lqpn)
		qd_set(cqe, lqpn, lqpn);
	if (operation.is_valid) {
		qd_set(cqe, opcode, operation.wc_opcode);
		qd_set(cqe, queue, operation.wc_opcode == QD_WC_RECV ? QD_RING_RQ : QD_RING_SQ);
	}
	if (status < ARRAY_SIZE(wc_statuses))
		qd_set(cqe, status, wc_statuses[status]);
	else
		qd_set(cqe, syndrome, status);
	if (status != SIW_WC_SUCCESS)
		return;
	/* For other opcodes, the driver leaves the length of an earlier WQE in @bytes. */
	if ((operation.parts & HAS_DATA) || operation.wc_opcode == QD_WC_RECV)
		qd_set(cqe, length, qd_raw_get(raw, CQE(bytes)));
	qd_set(cqe, flags, invalidated_rkey ? QD_WC_WITH_INV : 0);
	if (invalidated_rkey)
		qd_set(cqe, rkey, invalidated_rkey);
}

static const struct qd_codec send_codec = { .scrub = scrub_send, .decode = decode_send };
static const struct qd_codec recv_codec = { .scrub = scrub_recv, .decode = decode_recv };

static const struct qd_codec cqe_codec = {
	.is_completion = true,
	.scrub = scrub_cqe,
	.decode = decode_cqe,
};

const struct qd_codec_table qd_siw_codecs = {
	.by_id = {
		[QD_CODEC_SIW_SEND] = &send_codec,
		[QD_CODEC_SIW_RECV] = &recv_codec,
		[QD_CODEC_SIW_CQE] = &cqe_codec,
	},
};
