// SPDX-License-Identifier: GPL-2.0
#include "reset_mark.h"

#include "cq.h"
#include "shared/snapshot/core_objects.h"
#include "shared/snapshot/source.h"

/* All zero if the CQ held no polled CQE. */
struct cq_mark {
	u64 fingerprint; /* of the slot before @position */
	u32 position;
	u32 position_mask; /* the bits of @position that are known */
};

static struct cq_mark *get_cq_mark(struct qd_reset_mark *mark, enum qd_ring_kind kind)
{
	static_assert(2 * sizeof(struct cq_mark) <= sizeof(mark->driver_state),
		      "driver_state is too small");
	return (struct cq_mark *)mark->driver_state + (kind == QD_RING_RQ);
}

/* The consumer suffices, because libmlx5 removed the unpolled CQEs at the reset or the destroy. */
static bool mark_cq(const struct qd_snapshot *snapshot, enum qd_ring_kind ring_kind,
		    struct qd_reset_mark *mark)
{
	const struct qd_rdma_device *device = &snapshot->device;
	qd_addr_t address = qd_get_ring_cq(snapshot, ring_kind);
	enum qd_mlx5_position_kind kind;
	struct qd_mlx5_ring cq;
	u32 position;

	if (!address)
		return true;
	if (qd_mlx5_open_cq(device, address, &cq))
		return false;
	kind = qd_mlx5_find_cq_position(&cq, qd_mlx5_cq_may_overrun(device, address, &cq),
					&position);
	if (!qd_mlx5_is_cq_slot_unused(&cq, position - 1))
		*get_cq_mark(mark, ring_kind) = (struct cq_mark){
			.fingerprint = qd_mlx5_read_cqe_fingerprint(&cq, position - 1),
			.position = position,
			.position_mask = kind == QD_MLX5_CONSUMER_POSITION ? QD_MLX5_CQ_INDEX_MASK :
									     2 * cq.slot_count - 1,
		};
	return kind != QD_MLX5_NO_POSITION && qd_mlx5_revalidate_cq(device, address, &cq);
}

/* A kernel user's polled CQEs are never used. */
bool qd_mlx5_make_reset_mark(struct qd_snapshot *snapshot, struct qd_reset_mark *mark)
{
	return !snapshot->object.kernel && mark_cq(snapshot, QD_RING_SQ, mark) &&
	       mark_cq(snapshot, QD_RING_RQ, mark);
}

/*
 * Positions repeat, so a position before the mark counts only while the mark's own slot is intact.
 * Otherwise the ring has no older CQE, and only a cached CQE that has left the ring can be one.
 */
enum qd_mlx5_cqe_origin qd_mlx5_find_cqe_origin(const struct qd_snapshot *snapshot,
						enum qd_ring_kind kind, struct qd_mlx5_ring *cq,
						u32 position, u32 producer)
{
	struct qd_reset_mark mark;
	const struct cq_mark *start = get_cq_mark(&mark, kind);

	if (!snapshot->source->read_reset_mark ||
	    !snapshot->source->read_reset_mark(snapshot, &mark))
		return QD_MLX5_ORIGIN_UNKNOWN;
	if (!start->position_mask ||
	    ((start->position - 1 - position) & start->position_mask) >= cq->slot_count)
		return QD_MLX5_SINCE_RESET;
	if (qd_mlx5_read_cqe_fingerprint(cq, start->position - 1) == start->fingerprint)
		return QD_MLX5_BEFORE_RESET;
	return producer - position <= cq->slot_count ? QD_MLX5_SINCE_RESET : QD_MLX5_ORIGIN_UNKNOWN;
}
