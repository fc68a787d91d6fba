// SPDX-License-Identifier: GPL-2.0
#include "rq.h"

#include <rdma/mlx5-abi.h>

#include "cache.h"
#include "cqe_index.h"
#include "fields.h"

#define NEXT_SEGMENT_SIZE sizeof(struct mlx5_wqe_srq_next_seg)

/* Whether the data segment at @offset of a slot was never written. */
static bool is_slot_unused(struct qd_mlx5_ring *ring, u32 position, u32 offset)
{
	struct mlx5_wqe_data_seg segment;

	return qd_mlx5_read_slot(ring, position, offset, &segment, sizeof(segment)) &&
	       qd_is_zeroed(&segment, sizeof(segment));
}

static u32 get_signature_size(const struct qd_snapshot *snapshot)
{
	return qd_load_object(snapshot, QP_USER_FLAGS) & MLX5_QP_FLAG_SIGNATURE ?
		       QD_MLX5_SEGMENT_SIZE :
		       0;
}

static void set_indices(struct qd_ring *ring, enum qd_count_accuracy accuracy, u16 posted,
			u32 outstanding)
{
	qd_set(ring, producer, posted);
	qd_set(ring, window,
	       accuracy == QD_ACCURACY_UPPER_BOUND && !outstanding ? QD_ACCURACY_EXACT : accuracy);
	if (accuracy == QD_ACCURACY_UNKNOWN)
		return;
	qd_set(ring, consumer, (u16)(posted - outstanding));
	qd_set(ring, outstanding, outstanding);
}

/*
 * Every receive produces a CQE. Advances *@start to the first receive after @cqe. A CQE that would
 * leave more than @max_count outstanding is from before a reset, and is ignored.
 */
static enum qd_count_accuracy find_first_pending(struct qd_mlx5_newest_cqe *cqe, u16 posted,
						 u32 max_count, u16 *start)
{
	u16 next = cqe->counter + 1;

	if (cqe->status == QD_MLX5_NEWEST_FOUND && (u16)(posted - next) <= max_count) {
		*start = next;
		return cqe->may_be_stale ? QD_ACCURACY_UPPER_BOUND : QD_ACCURACY_EXACT;
	}
	if (cqe->status == QD_MLX5_NEWEST_FOUND)
		qd_mlx5_ignore_stale_cqe(cqe);
	if (cqe->status == QD_MLX5_NEWEST_UNKNOWN || (u16)(posted - *start) > max_count)
		return QD_ACCURACY_UNKNOWN;
	return QD_ACCURACY_EXACT;
}

enum qd_unavailable_reason qd_mlx5_locate_rq(struct qd_snapshot *snapshot,
					     struct qd_ring_cursor *cursor)
{
	struct qd_mlx5_cursor *state = qd_mlx5_get_cursor(cursor);
	struct qd_mlx5_ring *rq = &state->ring;
	enum qd_unavailable_reason reason = qd_mlx5_open_wq(snapshot, QD_RING_RQ, rq);
	u32 outstanding, consumed, max_count;
	struct qd_mlx5_newest_cqe cqe;
	enum qd_count_accuracy accuracy;
	u16 posted, start;

	if (reason)
		return reason;
	/* Read the consumer before the producer, so that it cannot be ahead of it. */
	start = qd_load_object(snapshot, RQ_TAIL);
	cqe = qd_mlx5_find_newest_cqe(snapshot, QD_RING_RQ);
	/* With out-of-order completion, the newest CQE implies nothing about earlier receives. */
	if (cqe.status == QD_MLX5_NEWEST_FOUND && qd_load_object(snapshot, RQ_UNORDERED))
		cqe.status = QD_MLX5_NEWEST_UNKNOWN;
	state->doorbell = qd_mlx5_read_doorbell(rq);
	posted = state->doorbell;
	max_count = rq->kernel ? min_t(u32, (u16)(posted - start), rq->slot_count) : rq->slot_count;
	accuracy = find_first_pending(&cqe, posted, max_count, &start);
	state->evidence = cqe.evidence;
	if (accuracy == QD_ACCURACY_UNKNOWN && (u16)(posted - start) <= rq->slot_count &&
	    (rq->kernel || (!posted && is_slot_unused(rq, 0, get_signature_size(snapshot)))))
		accuracy = QD_ACCURACY_UPPER_BOUND;
	outstanding = accuracy == QD_ACCURACY_UNKNOWN ? 0 : (u16)(posted - start);
	start = posted - outstanding;
	consumed = min_t(u32, rq->slot_count - outstanding, start);
	qd_mlx5_set_ring_geometry(cursor, QD_CODEC_MLX5_RECV, rq->slot_count);
	set_indices(&cursor->ring, accuracy, posted, outstanding);
	cursor->live = (struct qd_slot_range){ start, outstanding };
	cursor->history = (struct qd_slot_range){ start - consumed, consumed };
	return QD_AVAILABLE;
}

static bool copy_wqe(struct qd_mlx5_ring *ring, u32 offset, struct qd_entry *entry)
{
	entry->raw_len = min_t(u32, ring->stride - offset, QD_ENTRY_MAX);
	return qd_mlx5_read_slot(ring, entry->head.slot, offset, entry->raw, entry->raw_len);
}

enum qd_read_result qd_mlx5_read_receive(struct qd_snapshot *snapshot,
					 struct qd_ring_cursor *cursor, struct qd_slot_range *range,
					 struct qd_slot *slot)
{
	struct qd_mlx5_ring *ring = &qd_mlx5_get_cursor(cursor)->ring;
	struct qd_entry *entry = &slot->entry;

	qd_set(&entry->wqe, wqe_counter, (u16)range->next);
	qd_set(&entry->head, slot, qd_pop_slot(range, ring->slot_count));
	if (!copy_wqe(ring, get_signature_size(snapshot), entry))
		return QD_READ_FAULT;
	qd_mlx5_set_wr_id(cursor, qd_load_object(snapshot, RQ_WR_IDS), slot);
	if ((u16)(qd_mlx5_read_doorbell(ring) - entry->wqe.wqe_counter) > ring->slot_count)
		return QD_READ_OVERWRITTEN;
	return QD_READ_ENTRY;
}

static bool is_slot_free(const u8 *free_slots, u32 slot)
{
	return free_slots[slot / 8] & BIT(slot % 8);
}

/* Marks the free list from @head to @tail. Returns its length, or 0 if the list is changing. */
static u32 mark_free_slots(struct qd_mlx5_ring *ring, u32 head, u32 tail, u8 *free_slots)
{
	struct mlx5_wqe_srq_next_seg link;
	u32 count = 0;

	for (u32 slot = head; slot < ring->slot_count && !is_slot_free(free_slots, slot);
	     slot = be16_to_cpu(link.next_wqe_index)) {
		free_slots[slot / 8] |= BIT(slot % 8);
		count++;
		if (slot == tail)
			return count;
		if (!qd_mlx5_read_slot(ring, slot, 0, &link, sizeof(link)))
			break;
	}
	return 0;
}

/* Returns NULL without memory. */
static u8 *reset_free_slots(struct qd_snapshot *snapshot, u32 slot_count)
{
	struct qd_mlx5_cache *cache = qd_mlx5_get_cache(snapshot);

	if (!cache)
		return NULL;
	qd_target_free(cache->srq_free_slots);
	cache->srq_free_slots = qd_target_alloc(DIV_ROUND_UP(slot_count, 8));
	return cache->srq_free_slots;
}

/* A slot that is not on the driver's free list is posted, or complete and not yet polled. */
static void locate_kernel_srq(struct qd_snapshot *snapshot, struct qd_ring_cursor *cursor)
{
	struct qd_mlx5_cursor *state = qd_mlx5_get_cursor(cursor);
	u32 head = qd_load_object(snapshot, SRQ_HEAD), slot_count = state->ring.slot_count;
	u32 tail = qd_load_object(snapshot, SRQ_TAIL);
	u8 *free_slots = reset_free_slots(snapshot, slot_count);
	u32 free_count = free_slots ? mark_free_slots(&state->ring, head, tail, free_slots) : 0;

	set_indices(&cursor->ring, free_count ? QD_ACCURACY_UPPER_BOUND : QD_ACCURACY_UNKNOWN,
		    state->doorbell, slot_count - free_count);
	if (free_count)
		cursor->live = (struct qd_slot_range){ tail + 1, slot_count };
	cursor->history = (struct qd_slot_range){ tail + 1, slot_count };
}

/* libmlx5 keeps the list's head and tail in its heap. Until it reuses a slot, it posts in order. */
static void locate_user_srq(struct qd_ring_cursor *cursor)
{
	struct qd_mlx5_cursor *state = qd_mlx5_get_cursor(cursor);
	u16 posted = state->doorbell;
	bool in_order = posted < state->ring.slot_count &&
			is_slot_unused(&state->ring, posted, NEXT_SEGMENT_SIZE) &&
			(!posted || !is_slot_unused(&state->ring, posted - 1, NEXT_SEGMENT_SIZE));

	set_indices(&cursor->ring, in_order ? QD_ACCURACY_UPPER_BOUND : QD_ACCURACY_UNKNOWN, posted,
		    posted);
	if (in_order)
		cursor->live = (struct qd_slot_range){ 0, posted };
	else
		cursor->history = (struct qd_slot_range){ 0, state->ring.slot_count };
}

enum qd_unavailable_reason qd_mlx5_locate_srq(struct qd_snapshot *snapshot,
					      struct qd_ring_cursor *cursor)
{
	struct qd_mlx5_cursor *state = qd_mlx5_get_cursor(cursor);
	enum qd_unavailable_reason reason = qd_mlx5_open_srq(snapshot, &state->ring);

	if (reason)
		return reason;
	state->doorbell = qd_mlx5_read_doorbell(&state->ring);
	qd_mlx5_set_ring_geometry(cursor, QD_CODEC_MLX5_RECV, state->ring.slot_count - 1);
	if (state->ring.kernel)
		locate_kernel_srq(snapshot, cursor);
	else
		locate_user_srq(cursor);
	return QD_AVAILABLE;
}

enum qd_read_result qd_mlx5_read_srq_receive(struct qd_snapshot *snapshot,
					     struct qd_ring_cursor *cursor,
					     struct qd_slot_range *range, struct qd_slot *slot)
{
	struct qd_mlx5_ring *ring = &qd_mlx5_get_cursor(cursor)->ring;
	u32 index = qd_pop_slot(range, ring->slot_count);
	struct qd_entry *entry = &slot->entry;

	/* Both ranges of a kernel SRQ cover every slot. The free ones are the history. */
	if (ring->kernel && cursor->ring.window != QD_ACCURACY_UNKNOWN &&
	    is_slot_free(qd_mlx5_get_cache(snapshot)->srq_free_slots, index) == entry->head.live)
		return QD_READ_EMPTY;
	if (!entry->head.live && is_slot_unused(ring, index, NEXT_SEGMENT_SIZE))
		return QD_READ_EMPTY;
	qd_set(&entry->head, slot, index);
	qd_set(&entry->wqe, wqe_counter, index); /* as in its CQE */
	qd_mlx5_set_wr_id(cursor, qd_load_object(snapshot, SRQ_WR_IDS), slot);
	return copy_wqe(ring, 0, entry) ? QD_READ_ENTRY : QD_READ_FAULT;
}
