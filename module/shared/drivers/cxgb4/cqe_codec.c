// SPDX-License-Identifier: GPL-2.0
/* Chelsio's completions, of 32 or 64 bytes. All decoded fields are in the first 16 bytes. */
#include "abi.h"

#define CQE(member) QD_MEMBER_RANGE(struct cqe, member)

struct cqe {
	__be32 header;
	__be32 length;
	union {
		struct {
			__be32 key;
			u16 unused;
			u16 index; /* of a send; a receive's MSN overlays both u16s */
		};
		u64 wr_id; /* in a drain CQE, for work posted after the flush */
	};
};

#define QPN(header) ((header) >> 12)
#define IS_DRAIN(header) ((header) & BIT(10))
#define STATUS(header) (((header) >> 5) & 0x1f)
#define IS_SEND_TYPE(header) ((header) & BIT(4))
#define OPCODE(header) ((header) & 0xf)

#define TIMESTAMP_SIZE 8 /* the last bytes, with the generation and overflow bits */

u32 qd_cxgb4_to_wc_status(u32 status)
{
	switch (status) {
		/* clang-format off */
#define STATUS_CASE(number, NAME, WC, description) case (number): return QD_WC_##WC;
	QD_CXGB4_STATUSES(STATUS_CASE) /* NOLINT(bugprone-branch-clone): a table */
		/* clang-format on */
	default:
		return QD_WC_FATAL_ERR;
	}
}

/* Immediate data is payload. It follows struct cqe, and is not copied. */
static void scrub_cqe(const struct qd_scrub *scrub)
{
	qd_allow_bytes(scrub, CQE(header));
	qd_allow_bytes(scrub, CQE(length));
	if (IS_DRAIN(qd_raw_get_be(&scrub->in, CQE(header)))) {
		qd_allow_wr_id(scrub, offsetof(struct cqe, wr_id));
	} else {
		qd_allow_bytes(scrub, CQE(wr_id));
		qd_allow_key(scrub, CQE(key), true);
	}
	if (scrub->in.len >= 2 * sizeof(struct cqe))
		qd_allow_bytes(scrub, scrub->in.len - TIMESTAMP_SIZE, TIMESTAMP_SIZE);
}

static void decode_send_completion(const struct qd_raw_entry *raw, u32 header, struct qd_cqe *cqe)
{
	static const u8 opcodes[] = {
		[QD_CXGB4_RDMA_WRITE] = QD_WC_RDMA_WRITE,
		[QD_CXGB4_READ_REQ] = QD_WC_RDMA_READ,
		[QD_CXGB4_SEND] = QD_WC_SEND,
		[QD_CXGB4_SEND_WITH_INV] = QD_WC_SEND,
		[QD_CXGB4_SEND_WITH_SE] = QD_WC_SEND,
		[QD_CXGB4_SEND_WITH_SE_INV] = QD_WC_SEND,
		[QD_CXGB4_WRITE_IMMEDIATE] = QD_WC_RDMA_WRITE,
		[QD_CXGB4_BIND_MW] = QD_WC_BIND_MW,
		[QD_CXGB4_FAST_REGISTER] = QD_WC_REG_MR,
		[QD_CXGB4_LOCAL_INV] = QD_WC_LOCAL_INV,
	};

	/* A READ_RESP of send type answers the peer's READ, and completes no local work request. */
	if (OPCODE(header) >= ARRAY_SIZE(opcodes) || OPCODE(header) == QD_CXGB4_READ_RESP)
		return;
	qd_set(cqe, queue, QD_RING_SQ);
	qd_set(cqe, opcode, opcodes[OPCODE(header)]);
	if (!IS_DRAIN(header))
		qd_set(cqe, wqe_counter, qd_raw_get(raw, CQE(index)));
	if (OPCODE(header) == QD_CXGB4_READ_REQ && !STATUS(header))
		qd_set(cqe, length, qd_raw_get_be(raw, CQE(length)));
}

static void decode_recv_completion(const struct qd_raw_entry *raw, u32 header, struct qd_cqe *cqe)
{
	u32 opcode = OPCODE(header);

	if (opcode == QD_CXGB4_READ_RESP) {
		/*
		 * Completes the oldest READ. The driver reports that READ's length, not the CQE's.
		 */
		qd_set(cqe, queue, QD_RING_SQ);
		qd_set(cqe, opcode, QD_WC_RDMA_READ);
		return;
	}
	if (opcode == QD_CXGB4_WRITE_IMMEDIATE) {
		qd_set(cqe, opcode, QD_WC_RECV_RDMA_WITH_IMM);
		qd_set(cqe, flags, QD_WC_WITH_IMM);
	} else if (opcode >= QD_CXGB4_SEND && opcode <= QD_CXGB4_SEND_WITH_SE_INV) {
		qd_set(cqe, opcode, QD_WC_RECV);
		qd_set(cqe, flags, qd_cxgb4_is_send_with_inv(opcode) ? QD_WC_WITH_INV : 0);
	} else {
		return;
	}
	qd_set(cqe, queue, QD_RING_RQ);
	if (STATUS(header))
		return;
	qd_set(cqe, length, qd_raw_get_be(raw, CQE(length)));
	if (qd_cxgb4_is_send_with_inv(opcode) && !IS_DRAIN(header))
		qd_set(cqe, rkey, qd_raw_get_be(raw, CQE(key)));
}

static void decode_cqe(const struct qd_raw_entry *raw, struct qd_entry *entry)
{
	u32 header = qd_raw_get_be(raw, CQE(header));
	struct qd_cqe *cqe = &entry->cqe;

	qd_set(cqe, lqpn, QPN(header));
	if (STATUS(header))
		qd_set(cqe, syndrome, STATUS(header));
	/* A TERMINATE from the peer completes no work request, and poll does not return it. */
	if (OPCODE(header) == QD_CXGB4_TERMINATE)
		return;
	qd_set(cqe, status, qd_cxgb4_to_wc_status(STATUS(header)));
	if (IS_DRAIN(header))
		qd_set(cqe, wr_id, qd_raw_get(raw, CQE(wr_id)));
	if (IS_SEND_TYPE(header))
		decode_send_completion(raw, header, cqe);
	else
		decode_recv_completion(raw, header, cqe);
}

const struct qd_codec qd_cxgb4_cqe_codec = {
	.is_completion = true,
	.scrub = scrub_cqe,
	.decode = decode_cqe,
};
