// SPDX-License-Identifier: GPL-2.0
/* Executes send WQEs, against the receive queues of QPs on the same adapter. */
#include "model.h"

#define RETRY_TIMEOUT (2 * HZ)
#define RNR_RETRY_FOREVER 7
#define SEGMENT_SIZE MLX5_SEND_WQE_DS
#define GRH_SIZE 40
#define MAX_BURST_LENGTH 256

/* clang-format off */
static const struct operation {
	u8 opcode;
	u8 header_count;	/* segments between the control segment and the data */
	u8 receive_opcode;	/* the responder's CQE opcode, if it consumes a receive */
} operations[] = {
	{ MLX5_OPCODE_SEND,		0, MLX5_CQE_RESP_SEND },
	{ MLX5_OPCODE_SEND_IMM,		0, MLX5_CQE_RESP_SEND_IMM },
	{ MLX5_OPCODE_SEND_INVAL,	0, MLX5_CQE_RESP_SEND_INV },
	{ MLX5_OPCODE_RDMA_WRITE,	1 },
	{ MLX5_OPCODE_RDMA_WRITE_IMM,	1, MLX5_CQE_RESP_WR_IMM },
	{ MLX5_OPCODE_RDMA_READ,	1 },
	{ MLX5_OPCODE_ATOMIC_CS,	2 },
	{ MLX5_OPCODE_ATOMIC_FA,	2 },
};

/* clang-format on */

struct wqe {
	union {
		struct mlx5_wqe_ctrl_seg control;
		u8 bytes[(MLX5_WQE_CTRL_DS_MASK + 1) * SEGMENT_SIZE];
	};
	u8 opcode;
	u32 size, length;
	const struct operation *operation; /* NULL for a local operation, such as UMR */
	const struct mlx5_wqe_raddr_seg *remote;
	struct segment_list data;
	const void *payload; /* if all data is in one inline segment */
};

static bool has_rq(const struct qp *qp)
{
	return QPC(qp, rq_type) == MLX5_NON_ZERO_RQ;
}

/* In the buffer, the SQ follows the RQ. */
static const void *get_sq_block(const struct qp *qp, u32 index)
{
	u32 slot = index % BIT(QPC(qp, log_sq_size));

	return ring_get_address(&qp->queue.ring, qp_get_rq_bytes(qp) + slot * MLX5_SEND_WQE_BB);
}

/* A DC initiator may use the short form of the address vector. */
static u32 get_address_vector_size(const struct qp *qp, const struct wqe *wqe)
{
	const struct mlx5_av *address = (const void *)&wqe->bytes[SEGMENT_SIZE];

	if (QPC(qp, st) == MLX5_QP_ST_DCI && !(be32_to_cpu(address->dqp_dct) & MLX5_EXTENDED_UD_AV))
		return SEGMENT_SIZE;
	return QPC(qp, st) == MLX5_QP_ST_DCI || QPC(qp, st) == MLX5_QP_ST_UD ? sizeof(*address) : 0;
}

static void parse_segments(const struct qp *qp, struct wqe *wqe)
{
	u32 header_offset = SEGMENT_SIZE + get_address_vector_size(qp, wqe);
	u32 data_offset = header_offset + wqe->operation->header_count * SEGMENT_SIZE, offset;

	wqe->remote = (const void *)&wqe->bytes[header_offset];
	wqe->data.start = &wqe->bytes[data_offset];
	wqe->data.size = wqe->size - min(wqe->size, data_offset);
	for (offset = 0; offset < wqe->data.size;
	     offset += get_segment_size(wqe->data.start + offset)) {
		u32 count = be32_to_cpup(wqe->data.start + offset);

		wqe->length += count & ~MLX5_INLINE_SEG;
		wqe->payload =
			!offset && count & MLX5_INLINE_SEG ? wqe->data.start + sizeof(count) : NULL;
	}
}

static void fetch_wqe(const struct qp *qp, struct wqe *wqe)
{
	const struct mlx5_wqe_ctrl_seg *control = get_sq_block(qp, qp->sq_next);
	u32 i;

	wqe->opcode = be32_to_cpu(control->opmod_idx_opcode);
	wqe->size = max(be32_to_cpu(control->qpn_ds) & MLX5_WQE_CTRL_DS_MASK, 1U) * SEGMENT_SIZE;
	for (i = 0; i * MLX5_SEND_WQE_BB < wqe->size; i++)
		memcpy(&wqe->bytes[i * MLX5_SEND_WQE_BB], get_sq_block(qp, qp->sq_next + i),
		       MLX5_SEND_WQE_BB);
	for (i = 0; i < ARRAY_SIZE(operations); i++)
		if (operations[i].opcode == wqe->opcode)
			wqe->operation = &operations[i];
	if (wqe->operation)
		parse_segments(qp, wqe);
}

static void post_completion(struct qp *qp, u32 cqn, struct completion_entry *entry)
{
	entry->qp = qp;
	if (!cq_complete(cqn, entry))
		qp_raise_fatal_error(qp);
}

/* Returns the counter for the CQE, or -1 if no receive is posted. */
static int consume_receive(struct qp *qp)
{
	if (QPC(qp, rq_type) == MLX5_SRQ_RQ)
		return srq_consume_wqe(QPC(qp, srqn_rmpn_xrqn));
	if (!has_rq(qp) || qp->rq_next == (u16)ring_read_doorbell(&qp->queue.ring, MLX5_RCV_DBR))
		return -1;
	return qp->rq_next++;
}

static struct segment_list get_receive_segments(const struct qp *qp, u32 counter)
{
	u32 stride = SEGMENT_SIZE << QPC(qp, log_rq_stride);
	u32 slot = counter % BIT(QPC(qp, log_rq_size));

	if (QPC(qp, rq_type) == MLX5_SRQ_RQ)
		return srq_get_segments(QPC(qp, srqn_rmpn_xrqn), counter);
	return (struct segment_list){ ring_get_address(&qp->queue.ring, slot * stride), stride };
}

/* @counter is that of the receive that a send consumed. Atomics copy nothing. */
static void copy_payload(const struct wqe *wqe, const struct qp *peer, u32 counter)
{
	u32 grh_size = QPC(peer, st) == MLX5_QP_ST_UD ? GRH_SIZE : 0;
	u32 rkey = be32_to_cpu(wqe->remote->rkey);
	u64 address = be64_to_cpu(wqe->remote->raddr);
	void *buffer;

	if (!controls.payload || !wqe->length || wqe->operation->header_count > 1)
		return;
	buffer = kvzalloc((size_t)grh_size + wqe->length, GFP_KERNEL | __GFP_NOWARN);
	if (!buffer)
		return;
	if (wqe->opcode == MLX5_OPCODE_RDMA_READ) {
		mkey_copy(rkey, address, buffer, wqe->length, FROM_HOST);
		copy_segments(wqe->data, buffer, wqe->length, TO_HOST);
	} else if (wqe->operation->header_count) {
		copy_segments(wqe->data, buffer, wqe->length, FROM_HOST);
		mkey_copy(rkey, address, buffer, wqe->length, TO_HOST);
	} else {
		copy_segments(wqe->data, buffer + grh_size, wqe->length, FROM_HOST);
		copy_segments(get_receive_segments(peer, counter), buffer, grh_size + wqe->length,
			      TO_HOST);
	}
	kvfree(buffer);
}

/* Returns false if @wqe needs a receive, and @peer has none. */
static bool deliver_message(const struct qp *qp, const struct wqe *wqe, struct qp *peer)
{
	bool datagram = QPC(qp, st) == MLX5_QP_ST_UD;
	struct completion_entry entry = {
		.opcode = wqe->operation->receive_opcode,
		.length = wqe->length + (datagram ? GRH_SIZE : 0),
		.source_qpn = qp->queue.id,
		.immediate = wqe->control.imm,
		.solicited = wqe->control.fm_ce_se & MLX5_WQE_CTRL_SOLICITED,
		.payload = datagram || wqe->operation->header_count ? NULL : wqe->payload,
	};
	int counter = entry.opcode ? consume_receive(peer) : 0;

	if (counter < 0)
		return false;
	copy_payload(wqe, peer, counter);
	entry.wqe_counter = counter;
	if (entry.opcode)
		post_completion(peer, QPC(peer, cqn_rcv), &entry);
	return true;
}

static struct qp *find_ready_qp(u32 qpn)
{
	struct qp *qp = xa_load(&qps, qpn);

	if (!qp || (!qp->queue.ring.pages && QPC(qp, st) != MLX5_QP_ST_DCT))
		return NULL;
	return qp->state == MLX5_QP_STATE_RTR || qp->state == MLX5_QP_STATE_RTS ? qp : NULL;
}

/* Returns 0, or the syndrome to report if the retries are exhausted. */
static u8 send_reliably(struct qp *qp, const struct wqe *wqe)
{
	u32 packets = max(DIV_ROUND_UP(wqe->length, 128U << QPC(qp, mtu)), 1U);
	struct qp *peer = find_ready_qp(QPC(qp, remote_qpn));
	u32 psn = QPC(qp, next_send_psn);

	if (!peer || QPC(qp, primary_address_path.rlid) != controls.lid ||
	    QPC(peer, remote_qpn) != qp->queue.id || QPC(peer, next_rcv_psn) != psn)
		return MLX5_CQE_SYNDROME_TRANSPORT_RETRY_EXC_ERR;
	if (!deliver_message(qp, wqe, peer))
		return MLX5_CQE_SYNDROME_RNR_RETRY_EXC_ERR;
	QPC_SET(qp, next_send_psn, psn + packets);
	QPC_SET(peer, next_rcv_psn, psn + packets);
	return 0;
}

static void send_unreliably(const struct qp *qp, const struct wqe *wqe, u32 qpn)
{
	struct qp *peer = find_ready_qp(qpn & ID_MASK);

	if (peer)
		deliver_message(qp, wqe, peer);
}

static u8 send_to_dc_target(const struct qp *qp, const struct wqe *wqe, u32 dctn)
{
	struct qp *target = find_ready_qp(dctn & ID_MASK);

	if (!target || QPC(target, st) != MLX5_QP_ST_DCT)
		return MLX5_CQE_SYNDROME_TRANSPORT_RETRY_EXC_ERR;
	return deliver_message(qp, wqe, target) ? 0 : MLX5_CQE_SYNDROME_RNR_RETRY_EXC_ERR;
}

static u8 transmit_wqe(struct qp *qp, const struct wqe *wqe)
{
	const struct mlx5_av *address = (const void *)&wqe->bytes[SEGMENT_SIZE];

	if (!wqe->operation)
		return 0;
	if (QPC(qp, st) == MLX5_QP_ST_RC)
		return send_reliably(qp, wqe);
	if (QPC(qp, st) == MLX5_QP_ST_DCI)
		return send_to_dc_target(qp, wqe, be32_to_cpu(address->dqp_dct));
	if (QPC(qp, st) == MLX5_QP_ST_UC)
		send_unreliably(qp, wqe, QPC(qp, remote_qpn));
	else if (QPC(qp, st) == MLX5_QP_ST_UD)
		send_unreliably(qp, wqe, be32_to_cpu(address->dqp_dct));
	return 0;
}

static bool will_retry(struct qp *qp, u8 syndrome)
{
	bool not_ready = syndrome == MLX5_CQE_SYNDROME_RNR_RETRY_EXC_ERR;

	if (not_ready ? QPC(qp, rnr_retry) == RNR_RETRY_FOREVER :
			!QPC(qp, primary_address_path.ack_timeout))
		return true;
	if (!qp->retry_until)
		qp->retry_until = jiffies + RETRY_TIMEOUT;
	return time_before(jiffies, qp->retry_until);
}

static bool is_stalled(const struct qp *qp)
{
	return (controls.stall && QPC(qp, st) != MLX5_QP_ST_REG_UMR) ||
	       controls.stall_qpn == qp->queue.id;
}

/* Returns false if the WQE has to wait. Otherwise @entry has the syndrome, if it failed. */
static bool execute_wqe(struct qp *qp, const struct wqe *wqe, struct completion_entry *entry)
{
	if (qp->state == MLX5_QP_STATE_ERR) {
		entry->syndrome = MLX5_CQE_SYNDROME_WR_FLUSH_ERR;
		return true;
	}
	if (controls.fail_qpn == qp->queue.id) {
		entry->syndrome = controls.syndrome;
		entry->vendor_syndrome = controls.vendor_syndrome;
		return true;
	}
	if (is_stalled(qp))
		return false;
	entry->syndrome = transmit_wqe(qp, wqe);
	return !entry->syndrome || !will_retry(qp, entry->syndrome);
}

static noinline bool process_send(struct qp *qp)
{
	struct completion_entry entry = { .wqe_counter = qp->sq_next };
	static struct wqe wqe;

	memset(&wqe, 0, sizeof(wqe));
	fetch_wqe(qp, &wqe);
	if (!execute_wqe(qp, &wqe, &entry))
		return false;
	qp->retry_until = 0;
	qp->sq_next += DIV_ROUND_UP(wqe.size, MLX5_SEND_WQE_BB);
	entry.opcode = entry.syndrome ? MLX5_CQE_REQ_ERR : MLX5_CQE_REQ;
	entry.wqe_opcode = wqe.opcode;
	entry.length = wqe.length;
	if (entry.syndrome)
		qp_set_error_state(qp);
	if (entry.syndrome || wqe.control.fm_ce_se & MLX5_WQE_CTRL_CQ_UPDATE)
		post_completion(qp, QPC(qp, cqn_snd), &entry);
	return true;
}

static bool flush_receive(struct qp *qp)
{
	struct completion_entry entry = {
		.opcode = MLX5_CQE_RESP_ERR,
		.syndrome = MLX5_CQE_SYNDROME_WR_FLUSH_ERR,
		.wqe_counter = qp->rq_next,
	};

	if (!has_rq(qp) || consume_receive(qp) < 0)
		return false;
	post_completion(qp, QPC(qp, cqn_rcv), &entry);
	return true;
}

static bool process_next_wqe(struct qp *qp)
{
	if (qp->state < MLX5_QP_STATE_RTS || !qp->queue.ring.pages)
		return false;
	if (qp->sq_next != (u16)ring_read_doorbell(&qp->queue.ring, MLX5_SND_DBR) &&
	    !QPC(qp, no_sq))
		return process_send(qp);
	return qp->state == MLX5_QP_STATE_ERR && flush_receive(qp);
}

/* Returns true if it processed a WQE. */
bool qps_process_work(void)
{
	struct qp *qp = xa_load(&qps, controls.fatal_qpn);
	bool worked = false;
	unsigned long qpn;
	int steps;

	if (qp)
		qp_raise_fatal_error(qp);
	xa_for_each(&qps, qpn, qp)
		for (steps = 0; steps < MAX_BURST_LENGTH && process_next_wqe(qp); steps++)
			worked = true;
	cqs_publish();
	return worked;
}
