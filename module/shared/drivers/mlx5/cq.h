/* SPDX-License-Identifier: GPL-2.0 */
/* An mlx5 CQ. The adapter does not publish its index, but inverts the owner bit at each wrap. */
#ifndef QD_SHARED_DRIVERS_MLX5_CQ_H
#define QD_SHARED_DRIVERS_MLX5_CQ_H

#include "ring.h"

struct qd_mlx5_cqe {
	u32 slot_count; /* that it stands for; 0 unless the adapter wrote it at this position */
	u32 qpn;
	u16 counter;
	u8 opcode;
	u8 op_own;
	u8 syndrome; /* of an error CQE */
	bool page_fault;
};

enum qd_mlx5_position_kind {
	QD_MLX5_CONSUMER_POSITION, /* in 24 bits */
	QD_MLX5_PRODUCER_POSITION, /* modulo twice the slot count; the consumer is unknown */
	QD_MLX5_NO_POSITION,
};

struct qd_mlx5_cqe qd_mlx5_peek_cqe(struct qd_mlx5_ring *cq, u32 position);
bool qd_mlx5_is_cq_slot_unused(struct qd_mlx5_ring *cq, u32 position);

/* Returns a value that changes when the slot is overwritten. It is not derived from payload. */
u64 qd_mlx5_read_cqe_fingerprint(struct qd_mlx5_ring *cq, u32 position);

/* Sets *@position to the end of the CQEs that may have been polled. */
enum qd_mlx5_position_kind qd_mlx5_find_cq_position(struct qd_mlx5_ring *cq, bool may_overrun,
						    u32 *position);

/* Returns false if compression makes the count unknown. */
bool qd_mlx5_count_unpolled(struct qd_mlx5_ring *cq, u32 consumer, u32 *count);

bool qd_mlx5_cq_never_wrapped(struct qd_mlx5_ring *cq, u32 producer);

/* Whether the adapter may overwrite CQEs that were not polled. */
bool qd_mlx5_cq_may_overrun(const struct qd_rdma_device *device, qd_addr_t cq,
			    const struct qd_mlx5_ring *ring);

void qd_mlx5_describe_cq(struct qd_snapshot *snapshot);
enum qd_unavailable_reason qd_mlx5_locate_cq(struct qd_snapshot *snapshot,
					     struct qd_ring_cursor *cursor);
enum qd_read_result qd_mlx5_read_cqe(struct qd_snapshot *snapshot, struct qd_ring_cursor *cursor,
				     struct qd_slot_range *range, struct qd_slot *slot);

#endif
