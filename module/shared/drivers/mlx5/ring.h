/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Locates and reads the memory of an mlx5 ring. A user ring is pinned application memory, and the
 * kernel's indices for it stay 0. Doorbell records show what was posted and what was polled, and only
 * CQEs show what is complete.
 */
#ifndef QD_SHARED_DRIVERS_MLX5_RING_H
#define QD_SHARED_DRIVERS_MLX5_RING_H

#include "shared/snapshot/reader.h"
#include "shared/snapshot/umem.h"

#define QD_MLX5_CQ_INDEX_MASK GENMASK(23, 0)

/* A ring and its doorbell record, of an application or of a kernel user. */
struct qd_mlx5_ring {
	bool kernel;
	u32 slot_count; /* a power of two */
	u32 stride;
	u32 offset; /* in its buffer */
	qd_addr_t buffer; /* a struct ib_umem, or a kernel user's array of struct mlx5_buf_list */
	qd_addr_t doorbell; /* a __be32: how many entries were posted or, for a CQ, polled */
	const struct qd_field_location *fields;
	struct qd_umem umem;
};

/* What a work queue's newest CQE shows about the state of its QP. */
struct qd_mlx5_evidence {
	bool failed : 1; /* it is an error CQE */
	bool flushed : 1; /* with the flush syndrome */
	bool has_cause : 1; /* the queue's newest CQE that is not a flush is an error */
	bool unpolled : 1;
	bool since_reset : 1; /* it is known to be from after the QP's last reset */
	bool stale : 1; /* it is known to be from before that */
};

/* What cursor->driver_state holds. */
struct qd_mlx5_cursor {
	struct qd_mlx5_ring ring;
	u32 doorbell; /* its value when the ring was located */
	u32 title_position, session_length; /* CQ: the compression session that is being read */
	u16 written_position; /* SQ: the end of the written WQEs, which may be past the doorbell */
	bool failed; /* SQ: its newest completion is an error */
	struct qd_mlx5_evidence evidence; /* SQ and RQ */
};

static inline struct qd_mlx5_cursor *qd_mlx5_get_cursor(struct qd_ring_cursor *cursor)
{
	static_assert(sizeof(struct qd_mlx5_cursor) <= sizeof(cursor->driver_state),
		      "driver_state is too small");
	return (struct qd_mlx5_cursor *)cursor->driver_state;
}

enum qd_unavailable_reason qd_mlx5_open_wq(const struct qd_snapshot *snapshot,
					   enum qd_ring_kind kind, struct qd_mlx5_ring *ring);
enum qd_unavailable_reason qd_mlx5_open_srq(const struct qd_snapshot *snapshot,
					    struct qd_mlx5_ring *ring);

/* For these two, the struct ib_cq at @cq need not be pinned. The second detects a resize. */
enum qd_unavailable_reason qd_mlx5_open_cq(const struct qd_rdma_device *device, qd_addr_t cq,
					   struct qd_mlx5_ring *ring);
bool qd_mlx5_revalidate_cq(const struct qd_rdma_device *device, qd_addr_t cq,
			   const struct qd_mlx5_ring *ring);

/* Reads within one slot. @position counts slots, and is reduced modulo the ring's size. */
bool qd_mlx5_read_slot(struct qd_mlx5_ring *ring, u32 position, u32 offset, void *buffer, u32 size);

/* Returns 0 if the record cannot be read. */
u32 qd_mlx5_read_doorbell(const struct qd_mlx5_ring *ring);

int qd_mlx5_get_ring_node(struct qd_ring_cursor *cursor);

/* @size is how many entries the ring can hold. */
void qd_mlx5_set_ring_geometry(struct qd_ring_cursor *cursor, u8 codec, u32 size);

/* Sets a kernel user's wr_id from the array at @wr_ids. An application's is in libmlx5's heap. */
void qd_mlx5_set_wr_id(const struct qd_ring_cursor *cursor, qd_addr_t wr_ids, struct qd_slot *slot);

#endif
