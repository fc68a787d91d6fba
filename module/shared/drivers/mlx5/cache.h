/* SPDX-License-Identifier: GPL-2.0 */
/* What the mlx5 reader keeps in snapshot->driver_cache. */
#ifndef QD_SHARED_DRIVERS_MLX5_CACHE_H
#define QD_SHARED_DRIVERS_MLX5_CACHE_H

#include "ring.h"
#include "shared/snapshot/map.h"

/* The newest CQE of one work queue, within the part of a CQ that has been scanned. */
struct qd_mlx5_cqe_summary {
	struct qd_map_node node;
	u32 position;
	u32 result_position; /* of the newest CQE that is not a flush, if @has_result */
	u16 counter;
	u8 opcode;
	bool failed;
	bool has_result;
	bool result_failed;
};

/* The scanned part of one CQ. */
struct qd_mlx5_cq_index {
	struct qd_map_node node;
	struct qd_map summaries; /* by QP number and kind of ring */
	struct {
		qd_addr_t cq; /* 0 until the index is valid */
		u32 cq_id;
		struct qd_mlx5_ring ring;
		u32 capacity; /* for more summaries */
		u32 start, end; /* the positions that have been scanned */
		u32 min_position; /* the oldest that is worth scanning */
		u32 newest_invalid_position; /* that held no CQE */
		u32 limit; /* how many slots to scan in each direction */
		u64 last_fingerprint; /* of the slot before @end, if @may_overrun */
		bool may_overrun;
		bool has_invalid;
		bool covers_all_cqes; /* the CQ had none before @min_position */
		bool incomplete; /* a summary could not be stored */
	} scan;
};

struct qd_mlx5_cache {
	struct qd_driver_cache head;
	struct qd_map shared_cqs; /* struct qd_mlx5_cq_index, by the CQ's id */
	/* The latest CQs that are not in @shared_cqs. */
	struct qd_mlx5_cq_index last_send_cq, last_recv_cq;
	u8 *srq_free_slots; /* a bit for each slot of the kernel SRQ that is being read */
};

/* Creates the cache on first use. Returns NULL without memory. */
struct qd_mlx5_cache *qd_mlx5_get_cache(struct qd_snapshot *snapshot);

void qd_mlx5_clear_index(struct qd_mlx5_cq_index *index);

#endif
