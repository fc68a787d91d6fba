// SPDX-License-Identifier: GPL-2.0
/* Shared receive queues, which firmware calls RMPs: WQEs in a linked list, or cyclic. */
#include "model.h"

#define FIRST_SRQN 0x80

#define WQ_DOORBELL_UMEM_ID 0x28
#define WQ_UMEM_ID 0x2c
#define WQ_UMEM_OFFSET 0x30

struct srq {
	struct queue queue;
	u32 context[MLX5_ST_SZ_DW(rmpc)];
	u32 log_size, log_stride;
	u16 head, consumed_count;
	bool is_cyclic;
};

DEFINE_XARRAY(srqs);

static void map_srq(struct srq *srq, const struct command *cmd, void *wq)
{
	struct umem_range buffer = { be32_to_cpup(wq + WQ_UMEM_ID),
				     be64_to_cpup(wq + WQ_UMEM_OFFSET),
				     BIT_ULL(srq->log_size + srq->log_stride) };
	u64 doorbell = MLX5_GET64(wq, wq, dbr_addr);

	if (MLX5_GET(wq, wq, wq_umem_valid)) {
		ring_map_umems(&srq->queue.ring, buffer, be32_to_cpup(wq + WQ_DOORBELL_UMEM_ID),
			       doorbell);
		return;
	}
	ring_map(&srq->queue.ring, cmd, MLX5_ADDR_OF(wq, wq, pas), MLX5_GET(wq, wq, log_wq_pg_sz),
		 MLX5_GET(wq, wq, page_offset));
	srq->queue.ring.doorbell = phys_to_virt(doorbell);
}

u8 srq_create(struct command *cmd)
{
	void *context = MLX5_ADDR_OF(create_rmp_in, cmd->in, ctx);
	void *wq = MLX5_ADDR_OF(rmpc, context, wq);
	static u32 srqn = FIRST_SRQN;
	struct srq *srq = queue_create(&srqs, sizeof(*srq), srqn++, cmd);

	if (!srq)
		return MLX5_CMD_STAT_NO_RES_ERR;
	memcpy(srq->context, context, sizeof(srq->context));
	srq->log_size = MLX5_GET(wq, wq, log_wq_sz);
	srq->log_stride = MLX5_GET(wq, wq, log_wq_stride);
	srq->is_cyclic = MLX5_GET(wq, wq, wq_type) == MLX5_WQ_TYPE_CYCLIC;
	map_srq(srq, cmd, wq);
	return MLX5_CMD_STAT_OK;
}

u8 srq_query(struct command *cmd)
{
	struct srq *srq = xa_load(&srqs, cmd->id);

	if (!srq)
		return MLX5_CMD_STAT_BAD_RES_ERR;
	memcpy(MLX5_ADDR_OF(query_rmp_out, cmd->out, rmp_context), srq->context,
	       sizeof(srq->context));
	return MLX5_CMD_STAT_OK;
}

/* Returns the index of the WQE, or -1 if none is posted. */
int srq_consume_wqe(u32 srqn)
{
	struct srq *srq = xa_load(&srqs, srqn);
	struct mlx5_wqe_srq_next_seg *link;
	int index;

	if (!srq || !srq->queue.ring.pages ||
	    srq->consumed_count == (u16)ring_read_doorbell(&srq->queue.ring, 0))
		return -1;
	index = srq->head;
	link = ring_get_address(&srq->queue.ring, index << srq->log_stride);
	srq->head = (srq->is_cyclic ? index + 1 : be16_to_cpu(link->next_wqe_index)) %
		    BIT(srq->log_size);
	srq->consumed_count++;
	return index;
}

/* @index is from srq_consume_wqe(). */
struct segment_list srq_get_segments(u32 srqn, u32 index)
{
	const struct srq *srq = xa_load(&srqs, srqn);
	const struct mlx5_wqe_srq_next_seg *link =
		ring_get_address(&srq->queue.ring, index << srq->log_stride);

	return (struct segment_list){ link + 1, BIT(srq->log_stride) - sizeof(*link) };
}
