// SPDX-License-Identifier: GPL-2.0
/*
 * Decodes mlx5's raw QP query. The reply is a resource dump: a sequence of segments, one of which
 * holds the output of the QUERY_QP command. The layouts follow the kernel's mlx5_ifc.h, which is
 * not exported to user space.
 */
#include "raw_qp.h"

#include "model/qp.h"

/* @start counts from the most significant bit of the first byte. */
struct bit_field {
	u16 start;
	u8 width;
};

/* clang-format off */
#define BITS(start, width) ((struct bit_field){ start, width })

#define SEGMENT_WORDS		BITS(0x00, 16)
#define SEGMENT_TYPE		BITS(0x10, 16)
#define COMMAND_CALLED		BITS(0x20, 16)
#define RESOURCE_INDEX		BITS(0x40, 32)
#define RESOURCE_STATUS		BITS(0x80, 8)

#define QPC_STATE		BITS(0x000, 4)
#define QPC_MTU			BITS(0x040, 3)
#define QPC_REMOTE_QPN		BITS(0x0a8, 24)
#define QPC_PKEY_INDEX		BITS(0x0d0, 16)
#define QPC_RLID		BITS(0x0f0, 16)
#define QPC_ACK_TIMEOUT		BITS(0x100, 5)
#define QPC_SRC_ADDR_INDEX	BITS(0x108, 8)
#define QPC_HOP_LIMIT		BITS(0x118, 8)
#define QPC_TCLASS		BITS(0x124, 8)
#define QPC_FLOW_LABEL		BITS(0x12c, 20)
#define QPC_RGID_BYTE		(0x140 / 8)
#define QPC_SL			BITS(0x1e4, 4)
#define QPC_RMAC		BITS(0x1f0, 48)
#define QPC_LOG_SRA_MAX		BITS(0x388, 3)
#define QPC_RETRY_COUNT		BITS(0x38d, 3)
#define QPC_RNR_RETRY		BITS(0x390, 3)
#define QPC_NEXT_SEND_PSN	BITS(0x3c8, 24)
#define QPC_LAST_ACKED_PSN	BITS(0x448, 24)
#define QPC_LOG_RRA_MAX		BITS(0x488, 3)
#define QPC_REMOTE_READ		BITS(0x490, 1)
#define QPC_REMOTE_WRITE	BITS(0x491, 1)
#define QPC_REMOTE_ATOMIC	BITS(0x492, 1)
#define QPC_MIN_RNR_NAK		BITS(0x4a3, 5)
#define QPC_NEXT_RCV_PSN	BITS(0x4a8, 24)
#define QPC_Q_KEY		BITS(0x540, 32)
#define QPC_RMSN		BITS(0x588, 24)
#define QPC_HW_SQ_COUNTER	BITS(0x5a0, 16)
#define QPC_HW_RQ_COUNTER	BITS(0x5c0, 32)
/* clang-format on */

constexpr u32 COMMAND_SEGMENT = 0xfffa;
constexpr size_t COMMAND_BYTES = 20;
constexpr size_t QPC_OFFSET = 40; /* in its segment */
constexpr size_t QPC_BYTES = 232;
constexpr u32 STATE_DRAINING = 7;
constexpr u32 PSN_MASK = 0xffffff;

static const u8 states[] = { QD_QPS_RESET, QD_QPS_INIT, QD_QPS_RTR, QD_QPS_RTS,
			     QD_QPS_SQE,   QD_QPS_SQD,	QD_QPS_ERR, QD_QPS_SQD };

static u64 get_bits(const u8 *data, struct bit_field field)
{
	unsigned int end = field.start + field.width;
	u64 value = 0;

	for (unsigned int byte = field.start / 8; byte < DIV_ROUND_UP(end, 8); byte++)
		value = value << 8 | data[byte];
	return value >> (-end % 8) & (BIT_ULL(field.width) - 1);
}

/*
 * The resource segment's type depends on the firmware. The command segment before it gives the
 * type.
 */
static const u8 *find_context(struct qd_blob raw, u32 qpn)
{
	u64 resource_type = UINT64_MAX;

	for (size_t offset = 0, size; raw.len - offset >= sizeof(u32); offset += size) {
		const u8 *segment = raw.data + offset;
		u64 type = get_bits(segment, SEGMENT_TYPE);

		size = get_bits(segment, SEGMENT_WORDS) * sizeof(u32);
		if (!size || size > raw.len - offset)
			break;
		if (type == COMMAND_SEGMENT && size >= COMMAND_BYTES)
			resource_type = get_bits(segment, COMMAND_CALLED);
		else if (type == resource_type && size >= QPC_OFFSET + QPC_BYTES &&
			 get_bits(segment, RESOURCE_INDEX) == qpn &&
			 !get_bits(segment, RESOURCE_STATUS))
			return segment + QPC_OFFSET;
	}
	return nullptr;
}

static void decode_global_route(const u8 *qpc, struct qd_qp *qp)
{
	struct qd_gid gid;

	memcpy(&gid, qpc + QPC_RGID_BYTE, sizeof(gid));
	if (!memcmp(&gid, &(struct qd_gid){ 0 }, sizeof(gid)))
		return;
	qd_set(qp, dgid, gid);
	qd_set(qp, sgid_index, get_bits(qpc, QPC_SRC_ADDR_INDEX));
	qd_set(qp, hop_limit, get_bits(qpc, QPC_HOP_LIMIT));
	qd_set(qp, traffic_class, get_bits(qpc, QPC_TCLASS));
	qd_set(qp, flow_label, get_bits(qpc, QPC_FLOW_LABEL));
}

static void decode_path(const u8 *qpc, struct qd_qp *qp)
{
	qd_set(qp, rqpn, get_bits(qpc, QPC_REMOTE_QPN));
	qd_set(qp, path_mtu, 128 << get_bits(qpc, QPC_MTU));
	qd_set(qp, pkey_index, get_bits(qpc, QPC_PKEY_INDEX));
	if (get_bits(qpc, QPC_RMAC)) {
		qd_set(qp, dmac, get_bits(qpc, QPC_RMAC));
	} else {
		qd_set(qp, dlid, get_bits(qpc, QPC_RLID));
		qd_set(qp, sl, get_bits(qpc, QPC_SL));
	}
	decode_global_route(qpc, qp);
}

static void decode_responder(const u8 *qpc, struct qd_qp *qp)
{
	qd_set(qp, rq_psn, get_bits(qpc, QPC_NEXT_RCV_PSN));
	qd_set(qp, access,
	       (get_bits(qpc, QPC_REMOTE_READ) ? QD_ACCESS_REMOTE_READ : 0) |
		       (get_bits(qpc, QPC_REMOTE_WRITE) ? QD_ACCESS_REMOTE_WRITE : 0) |
		       (get_bits(qpc, QPC_REMOTE_ATOMIC) ? QD_ACCESS_REMOTE_ATOMIC : 0));
	if (qp->type == QD_QPT_UC)
		return;
	qd_set(qp, msn, get_bits(qpc, QPC_RMSN));
	qd_set(qp, min_rnr_timer, get_bits(qpc, QPC_MIN_RNR_NAK));
	qd_set(qp, max_dest_rd_atomic, 1 << get_bits(qpc, QPC_LOG_RRA_MAX));
}

/* The adapter keeps only the current PSNs, not the initial ones. */
static void decode_requester(const u8 *qpc, struct qd_qp *qp)
{
	qd_set(qp, sq_psn, get_bits(qpc, QPC_NEXT_SEND_PSN));
	if (qp->type == QD_QPT_UC)
		return;
	qd_set(qp, unacked_psn, (get_bits(qpc, QPC_LAST_ACKED_PSN) + 1) & PSN_MASK);
	qd_set(qp, timeout, get_bits(qpc, QPC_ACK_TIMEOUT));
	qd_set(qp, retry_cnt, get_bits(qpc, QPC_RETRY_COUNT));
	qd_set(qp, rnr_retry, get_bits(qpc, QPC_RNR_RETRY));
	qd_set(qp, max_rd_atomic, 1 << get_bits(qpc, QPC_LOG_SRA_MAX));
}

static bool has_peer(const u8 *qpc, const struct qd_qp *qp)
{
	return qd_is_connected_qp(qp) && qp->state >= QD_QPS_RTR && get_bits(qpc, QPC_REMOTE_QPN);
}

int qd_decode_mlx5_qp(struct qd_blob raw, struct qd_qp *qp)
{
	const u8 *qpc = find_context(raw, qp->lqpn);

	if (!qpc || get_bits(qpc, QPC_STATE) >= ARRAY_SIZE(states))
		return -EBADMSG;
	qd_set(qp, state, states[get_bits(qpc, QPC_STATE)]);
	qd_set(qp, state_source, QD_SOURCE_ADAPTER);
	qd_set(qp, sq_draining, get_bits(qpc, QPC_STATE) == STATE_DRAINING);
	qd_set(qp, hw_sq_counter, get_bits(qpc, QPC_HW_SQ_COUNTER));
	qd_set(qp, hw_rq_counter, get_bits(qpc, QPC_HW_RQ_COUNTER));
	if (qp->type == QD_QPT_UD && qp->state != QD_QPS_RESET)
		qd_set(qp, qkey, get_bits(qpc, QPC_Q_KEY));
	if (!has_peer(qpc, qp))
		return 0;
	decode_path(qpc, qp);
	decode_responder(qpc, qp);
	if (qp->state != QD_QPS_RTR)
		decode_requester(qpc, qp);
	return 0;
}
