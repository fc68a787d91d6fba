// SPDX-License-Identifier: GPL-2.0
/* mlx5's completions. A 128-byte CQE is 64 bytes of payload or padding, then a 64-byte CQE. */
#include "abi.h"

#define CQE(member) QD_MEMBER_RANGE(struct mlx5_cqe64, member)
#define ERROR(member) QD_MEMBER_RANGE(struct mlx5_err_cqe, member)
#define MINI(member) sizeof(struct mlx5_cqe64) + QD_MEMBER_RANGE(struct qd_mlx5_mini_cqe, member)

/* Reserved in struct mlx5_err_cqe; struct mlx5_ifc_cqe_error_syndrome_bits defines it. */
#define HW_SYNDROME (offsetof(struct mlx5_err_cqe, vendor_err_synd) - 2), 1

#define GRH_MASK (3 << 28)

enum qd_wc_status qd_mlx5_to_wc_status(u8 syndrome)
{
	static const u8 wc_statuses[] = {
		[MLX5_CQE_SYNDROME_LOCAL_LENGTH_ERR] = QD_WC_LOC_LEN_ERR,
		[MLX5_CQE_SYNDROME_LOCAL_QP_OP_ERR] = QD_WC_LOC_QP_OP_ERR,
		[MLX5_CQE_SYNDROME_LOCAL_PROT_ERR] = QD_WC_LOC_PROT_ERR,
		[MLX5_CQE_SYNDROME_WR_FLUSH_ERR] = QD_WC_WR_FLUSH_ERR,
		[MLX5_CQE_SYNDROME_MW_BIND_ERR] = QD_WC_MW_BIND_ERR,
		[MLX5_CQE_SYNDROME_BAD_RESP_ERR] = QD_WC_BAD_RESP_ERR,
		[MLX5_CQE_SYNDROME_LOCAL_ACCESS_ERR] = QD_WC_LOC_ACCESS_ERR,
		[MLX5_CQE_SYNDROME_REMOTE_INVAL_REQ_ERR] = QD_WC_REM_INV_REQ_ERR,
		[MLX5_CQE_SYNDROME_REMOTE_ACCESS_ERR] = QD_WC_REM_ACCESS_ERR,
		[MLX5_CQE_SYNDROME_REMOTE_OP_ERR] = QD_WC_REM_OP_ERR,
		[MLX5_CQE_SYNDROME_TRANSPORT_RETRY_EXC_ERR] = QD_WC_RETRY_EXC_ERR,
		[MLX5_CQE_SYNDROME_RNR_RETRY_EXC_ERR] = QD_WC_RNR_RETRY_EXC_ERR,
		[MLX5_CQE_SYNDROME_REMOTE_ABORTED_ERR] = QD_WC_REM_ABORT_ERR,
	};

	if (syndrome >= ARRAY_SIZE(wc_statuses) || !wc_statuses[syndrome])
		return QD_WC_GENERAL_ERR;
	return wc_statuses[syndrome];
}

int qd_mlx5_get_cqe_queue(u8 op_own)
{
	u8 type = qd_mlx5_get_cqe_type(op_own);

	if (type == MLX5_CQE_REQ || type == MLX5_CQE_REQ_ERR)
		return QD_RING_SQ;
	return type <= MLX5_CQE_RESP_SEND_INV || type == MLX5_CQE_RESP_ERR ? QD_RING_RQ : -ENOENT;
}

static bool is_error_cqe(u8 op_own)
{
	return qd_mlx5_get_cqe_type(op_own) == MLX5_CQE_REQ_ERR ||
	       qd_mlx5_get_cqe_type(op_own) == MLX5_CQE_RESP_ERR;
}

static bool has_source_qpn(u8 op_own)
{
	return qd_mlx5_get_cqe_queue(op_own) == QD_RING_RQ && !is_error_cqe(op_own) &&
	       qd_mlx5_get_cqe_format(op_own) != QD_MLX5_CQE_SCATTER_32;
}

static struct qd_raw_entry get_cqe64(const struct qd_raw_entry *raw)
{
	u32 offset = raw->len >= 2 * sizeof(struct mlx5_cqe64) ? sizeof(struct mlx5_cqe64) : 0;

	return (struct qd_raw_entry){ raw->ring, raw->bytes + offset, raw->len - offset };
}

static void scrub_completion(const struct qd_scrub *scrub, u8 op_own)
{
	qd_allow_bytes(scrub, CQE(sop_drop_qpn));
	qd_allow_bytes(scrub, CQE(wqe_counter));
	if (is_error_cqe(op_own)) {
		qd_allow_bytes(scrub, ERROR(syndrome));
		qd_allow_bytes(scrub, ERROR(vendor_err_synd));
		qd_allow_bytes(scrub, HW_SYNDROME);
	} else {
		qd_allow_bytes(scrub, CQE(byte_cnt));
	}
	if (has_source_qpn(op_own))
		qd_allow_bytes(scrub, CQE(flags_rqpn));
	if (qd_mlx5_get_cqe_type(op_own) == MLX5_CQE_RESP_SEND_INV)
		qd_allow_key(scrub, MLX5_CQE_INVALIDATED, true);
	if (qd_mlx5_get_cqe_format(op_own) == QD_MLX5_CQE_COMPRESSED) {
		qd_allow_bytes(scrub, MINI(index));
		qd_allow_bytes(scrub, MINI(byte_cnt));
	}
}

static void scrub_cqe(const struct qd_scrub *slot)
{
	struct qd_scrub scrub = { .in = get_cqe64(&slot->in), .key_mapper = slot->key_mapper };
	u8 op_own = qd_raw_get_be(&scrub.in, CQE(op_own));

	scrub.out = slot->out + (scrub.in.bytes - slot->in.bytes);
	qd_allow_bytes(&scrub, CQE(op_own));
	if (qd_mlx5_get_cqe_queue(op_own) >= 0)
		scrub_completion(&scrub, op_own);
}

/* UMR and NOP keep their wr_opcode: only the poster's private state has their verbs opcode. */
static void decode_send_completion(struct qd_cqe *cqe)
{
	static const struct {
		u8 wr_opcode, opcode, flags;
	} opcodes[] = {
		{ QD_WR_SEND, QD_WC_SEND, 0 },
		{ QD_WR_SEND_WITH_IMM, QD_WC_SEND, QD_WC_WITH_IMM },
		{ QD_WR_SEND_WITH_INV, QD_WC_SEND, 0 },
		{ QD_WR_RDMA_WRITE, QD_WC_RDMA_WRITE, 0 },
		{ QD_WR_RDMA_WRITE_WITH_IMM, QD_WC_RDMA_WRITE, QD_WC_WITH_IMM },
		{ QD_WR_RDMA_READ, QD_WC_RDMA_READ, 0 },
		{ QD_WR_CMP_AND_SWP, QD_WC_COMP_SWAP, 0 },
		{ QD_WR_FETCH_AND_ADD, QD_WC_FETCH_ADD, 0 },
		{ QD_WR_TSO, QD_WC_TSO, 0 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(opcodes); i++) {
		if (qd_is(cqe, wr_opcode, opcodes[i].wr_opcode)) {
			qd_set(cqe, opcode, opcodes[i].opcode);
			qd_set(cqe, flags, opcodes[i].flags);
			qd_unset(cqe, wr_opcode);
		}
	}
}

static void decode_recv_completion(const struct qd_raw_entry *raw, u8 op_own, struct qd_cqe *cqe)
{
	u32 flags_rqpn = has_source_qpn(op_own) ? qd_raw_get_be(raw, CQE(flags_rqpn)) : 0;
	u8 type = qd_mlx5_get_cqe_type(op_own);

	qd_set(cqe, opcode, type == MLX5_CQE_RESP_WR_IMM ? QD_WC_RECV_RDMA_WITH_IMM : QD_WC_RECV);
	qd_set(cqe, flags, flags_rqpn & GRH_MASK ? QD_WC_GRH : 0);
	if (flags_rqpn & QD_MLX5_QPN_MASK)
		qd_set(cqe, src_qp, flags_rqpn & QD_MLX5_QPN_MASK);
	if (type == MLX5_CQE_RESP_WR_IMM || type == MLX5_CQE_RESP_SEND_IMM)
		cqe->flags |= QD_WC_WITH_IMM;
	if (type == MLX5_CQE_RESP_SEND_INV) {
		cqe->flags |= QD_WC_WITH_INV;
		qd_set(cqe, rkey, qd_raw_get_be(raw, MLX5_CQE_INVALIDATED));
	}
}

/* In the title, wqe_counter is that of the first receive, and byte_cnt is the run's length. */
static void decode_compressed(const struct qd_raw_entry *raw, struct qd_cqe *cqe)
{
	qd_set(cqe, compressed, true);
	qd_unset(cqe, length);
	if (cqe->queue != QD_RING_RQ) {
		qd_unset(cqe, wqe_counter);
	} else if (qd_raw_contains(raw, MINI(byte_cnt))) {
		qd_set(cqe, length, qd_raw_get_be(raw, MINI(byte_cnt)));
		cqe->wqe_counter = (u16)(cqe->wqe_counter + qd_raw_get_be(raw, MINI(index)));
	}
}

static void decode_success(const struct qd_raw_entry *raw, u8 op_own, struct qd_cqe *cqe)
{
	qd_set(cqe, status, QD_WC_SUCCESS);
	if (cqe->queue == QD_RING_SQ)
		decode_send_completion(cqe);
	else
		decode_recv_completion(raw, op_own, cqe);
	if (cqe->queue == QD_RING_RQ || qd_is(cqe, opcode, QD_WC_RDMA_READ))
		qd_set(cqe, length, qd_raw_get_be(raw, CQE(byte_cnt)));
	if (qd_mlx5_get_cqe_format(op_own) == QD_MLX5_CQE_COMPRESSED)
		decode_compressed(raw, cqe);
}

static void decode_error(const struct qd_raw_entry *raw, u8 op_own, struct qd_cqe *cqe)
{
	qd_set(cqe, syndrome, qd_raw_get_be(raw, ERROR(syndrome)));
	qd_set(cqe, vendor_syndrome, qd_raw_get_be(raw, ERROR(vendor_err_synd)));
	qd_set(cqe, hw_syndrome, qd_raw_get_be(raw, HW_SYNDROME));
	if (qd_mlx5_is_page_fault(op_own, cqe->syndrome, cqe->vendor_syndrome))
		qd_set(cqe, page_fault, true);
	else
		qd_set(cqe, status, qd_mlx5_to_wc_status(cqe->syndrome));
}

static void decode_wr_opcode(u8 opcode, struct qd_cqe *cqe)
{
	int wr_opcode = qd_mlx5_to_wr_opcode(opcode);

	/* A flush CQE may have opcode 0, which must not be reported as MLX5_OPCODE_NOP. */
	if (wr_opcode < 0)
		qd_set(cqe, driver_opcode, opcode);
	else if (opcode != MLX5_OPCODE_NOP)
		qd_set(cqe, wr_opcode, wr_opcode);
}

static void decode_cqe(const struct qd_raw_entry *slot, struct qd_entry *entry)
{
	struct qd_raw_entry raw = get_cqe64(slot);
	u32 opcode_qpn = qd_raw_get_be(&raw, CQE(sop_drop_qpn));
	u8 op_own = qd_raw_get_be(&raw, CQE(op_own));
	int queue = qd_mlx5_get_cqe_queue(op_own);
	struct qd_cqe *cqe = &entry->cqe;

	if (!qd_raw_contains(&raw, CQE(op_own)))
		return;
	if (queue < 0) {
		qd_set(cqe, driver_opcode, qd_mlx5_get_cqe_type(op_own));
		return;
	}
	qd_set(cqe, lqpn, opcode_qpn & QD_MLX5_QPN_MASK);
	qd_set(cqe, queue, queue);
	qd_set(cqe, wqe_counter, qd_raw_get_be(&raw, CQE(wqe_counter)));
	if (queue == QD_RING_SQ)
		decode_wr_opcode(opcode_qpn >> 24, cqe);
	if (is_error_cqe(op_own))
		decode_error(&raw, op_own, cqe);
	else
		decode_success(&raw, op_own, cqe);
}

const struct qd_codec qd_mlx5_cqe_codec = {
	.is_completion = true,
	.scrub = scrub_cqe,
	.decode = decode_cqe,
};
