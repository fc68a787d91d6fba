// SPDX-License-Identifier: GPL-2.0
/* A QP's context and its states. */
#include "model.h"

#define FIRST_QPN 0x100

#define CREATE_QP_UMEM_OFFSET 0x100
#define CREATE_QP_UMEM_ID 0x108
#define QPC_DOORBELL_UMEM_ID 0xe4

#define COPY_FIELD(qp, from, field) QPC_SET(qp, field, MLX5_GET(qpc, from, field))

DEFINE_XARRAY(qps);

static struct qp *allocate_qp(struct command *cmd)
{
	static u32 qpn = FIRST_QPN;

	return queue_create(&qps, sizeof(struct qp), qpn++, cmd);
}

u32 qp_get_rq_bytes(const struct qp *qp)
{
	if (QPC(qp, rq_type) != MLX5_NON_ZERO_RQ)
		return 0;
	return MLX5_SEND_WQE_DS << (QPC(qp, log_rq_size) + QPC(qp, log_rq_stride));
}

static void map_qp(struct qp *qp, const struct command *cmd)
{
	u32 sq_bytes = QPC(qp, no_sq) ? 0 : MLX5_SEND_WQE_BB << QPC(qp, log_sq_size);
	struct umem_range buffer = { be32_to_cpup(cmd->in + CREATE_QP_UMEM_ID),
				     be64_to_cpup(cmd->in + CREATE_QP_UMEM_OFFSET),
				     qp_get_rq_bytes(qp) + sq_bytes };
	u64 doorbell = MLX5_GET64(qpc, qp->context, dbr_addr);

	if (MLX5_GET(create_qp_in, cmd->in, wq_umem_valid)) {
		ring_map_umems(&qp->queue.ring, buffer,
			       be32_to_cpup((void *)qp->context + QPC_DOORBELL_UMEM_ID), doorbell);
		return;
	}
	ring_map(&qp->queue.ring, cmd, MLX5_ADDR_OF(create_qp_in, cmd->in, pas),
		 QPC(qp, log_page_size), QPC(qp, page_offset));
	qp->queue.ring.doorbell = phys_to_virt(doorbell);
}

u8 qp_create(struct command *cmd)
{
	struct qp *qp = allocate_qp(cmd);

	if (!qp)
		return MLX5_CMD_STAT_NO_RES_ERR;
	memcpy(qp->context, MLX5_ADDR_OF(create_qp_in, cmd->in, qpc), sizeof(qp->context));
	map_qp(qp, cmd);
	return MLX5_CMD_STAT_OK;
}

/* A DC target is modelled as a QP in RTR that has an SRQ and no ring. */
u8 dct_create(struct command *cmd)
{
	const void *context = MLX5_ADDR_OF(create_dct_in, cmd->in, dct_context_entry);
	struct qp *target = allocate_qp(cmd);

	if (!target)
		return MLX5_CMD_STAT_NO_RES_ERR;
	target->state = MLX5_QP_STATE_RTR;
	QPC_SET(target, st, MLX5_QP_ST_DCT);
	QPC_SET(target, user_index, MLX5_GET(dctc, context, user_index));
	QPC_SET(target, cqn_rcv, MLX5_GET(dctc, context, cqn));
	QPC_SET(target, rq_type, MLX5_SRQ_RQ);
	QPC_SET(target, srqn_rmpn_xrqn, MLX5_GET(dctc, context, srqn_xrqn));
	return MLX5_CMD_STAT_OK;
}

/* The driver waits for this event before it destroys the target. */
u8 dct_drain(struct command *cmd)
{
	eq_broadcast(MLX5_EVENT_TYPE_DCT_DRAINED,
		     &(union ev_data){ .dct.dctn = cpu_to_be32(cmd->id) });
	return MLX5_CMD_STAT_OK;
}

static void raise_event(const struct qp *qp, u8 type)
{
	union ev_data data = { .qp_srq.qp_srq_n = cpu_to_be32(qp->queue.id) };

	eq_broadcast(type, &data);
}

void qp_set_error_state(struct qp *qp)
{
	if (qp->state != MLX5_QP_STATE_ERR && QPC(qp, rq_type) == MLX5_SRQ_RQ)
		raise_event(qp, MLX5_EVENT_TYPE_SRQ_LAST_WQE);
	qp->state = MLX5_QP_STATE_ERR;
}

/* For an error that no CQE can report. */
void qp_raise_fatal_error(struct qp *qp)
{
	if (qp->state != MLX5_QP_STATE_ERR)
		raise_event(qp, MLX5_EVENT_TYPE_WQ_CATAS_ERROR);
	qp_set_error_state(qp);
}

static void modify_to_init(struct qp *qp, const void *from)
{
	COPY_FIELD(qp, from, primary_address_path.vhca_port_num);
	COPY_FIELD(qp, from, q_key);
	qp->state = MLX5_QP_STATE_INIT;
}

static void modify_to_rtr(struct qp *qp, const void *from)
{
	u32 port = QPC(qp, primary_address_path.vhca_port_num);

	memcpy(MLX5_ADDR_OF(qpc, qp->context, primary_address_path),
	       MLX5_ADDR_OF(qpc, from, primary_address_path), MLX5_ST_SZ_BYTES(ads));
	QPC_SET(qp, primary_address_path.vhca_port_num, port);
	COPY_FIELD(qp, from, mtu);
	COPY_FIELD(qp, from, remote_qpn);
	COPY_FIELD(qp, from, next_rcv_psn);
	COPY_FIELD(qp, from, min_rnr_nak);
	COPY_FIELD(qp, from, log_rra_max);
	COPY_FIELD(qp, from, rre);
	COPY_FIELD(qp, from, rwe);
	COPY_FIELD(qp, from, rae);
	qp->state = MLX5_QP_STATE_RTR;
}

static void modify_to_rts(struct qp *qp, const void *from)
{
	COPY_FIELD(qp, from, primary_address_path.ack_timeout);
	COPY_FIELD(qp, from, next_send_psn);
	COPY_FIELD(qp, from, retry_count);
	COPY_FIELD(qp, from, rnr_retry);
	COPY_FIELD(qp, from, log_sra_max);
	qp->state = MLX5_QP_STATE_RTS;
}

static void modify_to_reset(struct qp *qp)
{
	QPC_SET(qp, remote_qpn, 0);
	qp->sq_next = 0;
	qp->rq_next = 0;
	qp->retry_until = 0;
	qp->state = MLX5_QP_STATE_RST;
}

u8 qp_modify(struct command *cmd)
{
	const void *context = MLX5_ADDR_OF(rst2init_qp_in, cmd->in, qpc);
	struct qp *qp = xa_load(&qps, cmd->id);

	if (!qp)
		return MLX5_CMD_STAT_BAD_RES_ERR;
	switch (MLX5_GET(rst2init_qp_in, cmd->in, opcode)) {
	case MLX5_CMD_OP_RST2INIT_QP:
		modify_to_init(qp, context);
		break;
	case MLX5_CMD_OP_INIT2RTR_QP:
		modify_to_rtr(qp, context);
		break;
	case MLX5_CMD_OP_RTR2RTS_QP:
		modify_to_rts(qp, context);
		break;
	case MLX5_CMD_OP_2ERR_QP:
		qp_set_error_state(qp);
		break;
	default:
		modify_to_reset(qp);
	}
	return MLX5_CMD_STAT_OK;
}

u8 qp_query(struct command *cmd)
{
	struct qp *qp = xa_load(&qps, cmd->id);

	if (!qp)
		return MLX5_CMD_STAT_BAD_RES_ERR;
	QPC_SET(qp, state, qp->state);
	QPC_SET(qp, last_acked_psn, QPC(qp, next_send_psn) - 1);
	QPC_SET(qp, hw_sq_wqebb_counter, qp->sq_next);
	QPC_SET(qp, hw_rq_counter, qp->rq_next);
	if (qp->queue.ring.pages) {
		QPC_SET(qp, sw_sq_wqebb_counter, ring_read_doorbell(&qp->queue.ring, MLX5_SND_DBR));
		QPC_SET(qp, sw_rq_counter, ring_read_doorbell(&qp->queue.ring, MLX5_RCV_DBR));
	}
	memcpy(MLX5_ADDR_OF(query_qp_out, cmd->out, qpc), qp->context, sizeof(qp->context));
	return MLX5_CMD_STAT_OK;
}
