// SPDX-License-Identifier: GPL-2.0
/*
 * A WQE takes up to 16 blocks of 64 bytes, and may wrap. A position counts blocks in 16 bits. A WQE
 * starts wherever a control segment has both that position and this QP's number.
 */
#include "sq.h"

#include "cqe_index.h"
#include "fields.h"
#include "ring.h"

#define MAX_WQE_BLOCKS 16
#define MAX_ATTEMPTS 3 /* while the doorbell record changes */

struct sq {
	struct qd_snapshot *snapshot;
	struct qd_mlx5_ring *ring;
	u16 posted; /* the position in the doorbell record */
};

/* The WQEs that are not known to be complete. */
struct pending_range {
	enum qd_count_accuracy accuracy;
	u16 start;
	u32 wqe_count;
	bool failed;
	struct qd_mlx5_evidence evidence;
};

/* block_count is 0 unless @block starts a WQE of this QP at @position. */
static struct qd_mlx5_control parse_control(const struct sq *sq, const void *block, u16 position)
{
	struct qd_mlx5_control control = qd_mlx5_parse_control(
		&(struct qd_raw_entry){ .bytes = block, .len = QD_MLX5_WQE_HEADER_SIZE });

	if (control.counter != position || control.qpn != qd_load_object(sq->snapshot, QP_NUMBER) ||
	    control.block_count > sq->ring->slot_count)
		control.block_count = 0;
	return control;
}

static struct qd_mlx5_control read_control(const struct sq *sq, u16 position)
{
	struct mlx5_wqe_ctrl_seg segment;

	if (!qd_mlx5_read_slot(sq->ring, position, 0, &segment, sizeof(segment)))
		return (struct qd_mlx5_control){};
	return parse_control(sq, &segment, position);
}

/* Returns the number of blocks from @position to the doorbell. */
static u16 get_age(const struct sq *sq, u16 position)
{
	return sq->posted - position;
}

/* It does not use the size of the WQE at @position, which may be overwritten once it is polled. */
static u16 find_next_wqe(const struct sq *sq, u16 position)
{
	u16 next = position + 1;

	while (next != sq->posted && (u16)(next - position) < MAX_WQE_BLOCKS &&
	       !read_control(sq, next).block_count)
		next++;
	return next;
}

/* Polled CQEs stay in the CQ through a reset, and when a new QP gets an old one's number. */
static bool is_since_qp_reset(const struct sq *sq, const struct qd_mlx5_newest_cqe *cqe)
{
	struct qd_mlx5_control control = read_control(sq, cqe->counter);
	u32 age = get_age(sq, cqe->counter);

	if (!age || age > sq->ring->slot_count + MAX_WQE_BLOCKS)
		return false;
	if (age >= sq->ring->slot_count)
		return true;
	if (!control.block_count)
		return age + MAX_WQE_BLOCKS > sq->ring->slot_count;
	return cqe->evidence.failed || (control.signaled && control.opcode == cqe->opcode);
}

/*
 * sq.head and sq.tail count requests, and a data integrity request takes up to four WQEs. Walks
 * backwards from the doorbell over the WQEs whose request, in sq.wqe_head[], is not polled.
 */
static bool find_oldest_unpolled(const struct sq *sq, u16 *start)
{
	qd_addr_t requests = qd_load_object(sq->snapshot, SQ_REQUESTS);
	u32 tail = qd_load_object(sq->snapshot, SQ_TAIL),
	    head = qd_load_object(sq->snapshot, SQ_HEAD);
	u32 slot_count = sq->ring->slot_count, request, oldest = head;

	*start = sq->posted;
	for (u16 position = *start - 1;
	     get_age(sq, position) <= slot_count && (u16)(*start - position) <= MAX_WQE_BLOCKS;
	     position--) {
		if (!read_control(sq, position).block_count)
			continue;
		if (!qd_target_read(&request,
				    requests + (position & (slot_count - 1)) * sizeof(request),
				    sizeof(request)) ||
		    request - tail >= head - tail)
			break;
		oldest = request;
		*start = position;
	}
	return oldest == tail;
}

static bool find_kernel_start(const struct sq *sq, const struct qd_mlx5_newest_cqe *cqe, u16 *start)
{
	if (!find_oldest_unpolled(sq, start))
		return false;
	if (cqe->status == QD_MLX5_NEWEST_FOUND &&
	    (u16)(cqe->counter - *start) < get_age(sq, *start))
		*start = find_next_wqe(sq, cqe->counter);
	return true;
}

/* The doorbell record alone cannot show this, because it returns to 0 every 65,536 blocks. */
static bool is_sq_unused(const struct sq *sq)
{
	return !sq->posted && !read_control(sq, -MAX_WQE_BLOCKS).block_count &&
	       !find_next_wqe(sq, -MAX_WQE_BLOCKS);
}

static bool find_user_start(const struct sq *sq, struct qd_mlx5_newest_cqe *cqe, u16 *start)
{
	if (cqe->status == QD_MLX5_NEWEST_FOUND && is_since_qp_reset(sq, cqe)) {
		*start = find_next_wqe(sq, cqe->counter);
		return true;
	}
	if (cqe->status == QD_MLX5_NEWEST_FOUND)
		qd_mlx5_ignore_stale_cqe(cqe);
	*start = 0;
	return cqe->status == QD_MLX5_NEWEST_NONE || is_sq_unused(sq);
}

static bool count_wqes(const struct sq *sq, struct pending_range *range)
{
	u32 remaining = get_age(sq, range->start), block_count;

	if (remaining > sq->ring->slot_count)
		return false;
	for (; remaining; remaining -= block_count, range->wqe_count++) {
		block_count = read_control(sq, sq->posted - remaining).block_count;
		if (!block_count || block_count > remaining)
			return false;
	}
	return true;
}

static struct pending_range make_unknown_range(const struct sq *sq,
					       struct qd_mlx5_evidence evidence)
{
	return (struct pending_range){ .accuracy = QD_ACCURACY_UNKNOWN,
				       .start = sq->posted,
				       .evidence = evidence };
}

/* WQEs complete in order. If the first is signaled and has no CQE, no later one is complete. */
static struct pending_range find_pending_range(struct sq *sq)
{
	struct qd_mlx5_newest_cqe cqe = qd_mlx5_find_newest_cqe(sq->snapshot, QD_RING_SQ);
	struct pending_range range = { .accuracy = QD_ACCURACY_UPPER_BOUND };
	bool found = sq->ring->kernel ? find_kernel_start(sq, &cqe, &range.start) :
					find_user_start(sq, &cqe, &range.start);

	if (!found || !count_wqes(sq, &range))
		return make_unknown_range(sq, cqe.evidence);
	if (!range.wqe_count || (cqe.status != QD_MLX5_NEWEST_UNKNOWN && !cqe.may_be_stale &&
				 read_control(sq, range.start).signaled))
		range.accuracy = QD_ACCURACY_EXACT;
	range.failed = cqe.evidence.failed && !cqe.evidence.stale;
	range.evidence = cqe.evidence;
	return range;
}

/* A CQE that is newer than sq->posted would look like one from before a reset, so retry. */
static struct pending_range find_stable_pending_range(struct sq *sq, struct qd_ring_cursor *cursor)
{
	struct qd_mlx5_cursor *state = qd_mlx5_get_cursor(cursor);
	struct pending_range range;

	for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
		state->doorbell = qd_mlx5_read_doorbell(sq->ring);
		sq->posted = state->doorbell;
		range = find_pending_range(sq);
		if (state->doorbell == qd_mlx5_read_doorbell(sq->ring))
			return range;
		qd_set(&cursor->ring, changing, true);
	}
	return range.start ? range : make_unknown_range(sq, range.evidence);
}

static u8 select_codec(const struct qd_snapshot *snapshot)
{
	const u32 ipoib_flags = QD_IB_QP_CREATE_IPOIB_UD_LSO | QD_IB_QP_CREATE_SOURCE_QPN;

	switch (qd_load_object(snapshot, QP_TYPE)) {
	case QD_QPT_UD:
		if (qd_load_object(snapshot, QP_FLAGS) & ipoib_flags)
			return QD_CODEC_MLX5_IPOIB;
		return QD_CODEC_MLX5_DATAGRAM;
	case QD_QPT_SMI:
		return QD_CODEC_MLX5_DATAGRAM;
	case QD_QPT_XRC_INI:
		return QD_CODEC_MLX5_XRC;
	case QD_QPT_RAW_PACKET:
		return QD_CODEC_MLX5_ETHERNET;
	case MLX5_QPT_DCI:
		return QD_CODEC_MLX5_DC;
	default:
		return QD_CODEC_MLX5_SEND;
	}
}

enum qd_unavailable_reason qd_mlx5_locate_sq(struct qd_snapshot *snapshot,
					     struct qd_ring_cursor *cursor)
{
	struct qd_mlx5_cursor *state = qd_mlx5_get_cursor(cursor);
	enum qd_unavailable_reason reason = qd_mlx5_open_wq(snapshot, QD_RING_SQ, &state->ring);
	struct sq sq = { .snapshot = snapshot, .ring = &state->ring };
	struct qd_ring *ring = &cursor->ring;
	struct pending_range pending;
	u32 consumed;

	if (reason)
		return reason;
	pending = find_stable_pending_range(&sq, cursor);
	state->written_position = sq.posted;
	state->failed = pending.failed;
	state->evidence = pending.evidence;
	/* Only libmlx5 knows an application's max_send_wr. */
	qd_mlx5_set_ring_geometry(cursor, select_codec(snapshot),
				  ring->kernel ? qd_load_object(snapshot, SQ_MAX_POST) :
						 state->ring.slot_count);
	qd_set(ring, window, pending.accuracy);
	qd_set(ring, producer, sq.posted);
	if (pending.accuracy != QD_ACCURACY_UNKNOWN) {
		qd_set(ring, consumer, pending.start);
		qd_set(ring, outstanding, pending.wqe_count);
	}
	consumed = min_t(u32, ring->slots - get_age(&sq, pending.start), pending.start);
	cursor->live = (struct qd_slot_range){ pending.start, get_age(&sq, pending.start) };
	cursor->history = (struct qd_slot_range){ pending.start - consumed, consumed };
	return QD_AVAILABLE;
}

/* Returns the position where the next WQE is being written, or was when its post failed. */
static u16 update_written_position(const struct sq *sq, struct qd_mlx5_cursor *state)
{
	u32 block_count;

	if ((u16)(state->written_position - sq->posted) > sq->ring->slot_count)
		state->written_position = sq->posted;
	while ((u16)(state->written_position - sq->posted) < sq->ring->slot_count &&
	       (block_count = read_control(sq, state->written_position).block_count))
		state->written_position += block_count;
	return state->written_position;
}

static bool is_wqe_pending(const struct sq *sq, u16 position)
{
	struct qd_mlx5_newest_cqe cqe = qd_mlx5_find_newest_cqe(sq->snapshot, QD_RING_SQ);

	if (cqe.status != QD_MLX5_NEWEST_FOUND)
		return cqe.status == QD_MLX5_NEWEST_NONE;
	return (s16)(cqe.counter - position) < 0 || !is_since_qp_reset(sq, &cqe);
}

static bool has_never_wrapped(const struct sq *sq, u16 written_position)
{
	u8 last_block[MLX5_SEND_WQE_BB];

	return written_position < sq->ring->slot_count &&
	       qd_mlx5_read_slot(sq->ring, -1, 0, last_block, sizeof(last_block)) &&
	       qd_is_zeroed(last_block, sizeof(last_block));
}

/*
 * Returns how many bytes of a copied WQE cannot be payload. A post writes its inline data first and
 * its control segment last, and may fail in between. The old WQE in that block then looks valid,
 * with payload in place of its pointers. So can the WQEs after it, during the memcpy().
 */
static u32 get_safe_length(struct sq *sq, struct qd_ring_cursor *cursor, u16 position,
			   struct qd_entry *entry)
{
	struct qd_mlx5_cursor *state = qd_mlx5_get_cursor(cursor);
	u32 distance;

	sq->posted = qd_mlx5_read_doorbell(sq->ring);
	distance = (u16)(update_written_position(sq, state) - position);
	if (distance + MAX_WQE_BLOCKS <= sq->ring->slot_count)
		return entry->raw_len;
	if (entry->head.live && get_age(sq, position) <= sq->ring->slot_count &&
	    is_wqe_pending(sq, position))
		return entry->raw_len;
	if (distance >= sq->ring->slot_count)
		return 0;
	return state->failed || has_never_wrapped(sq, state->written_position) ?
		       entry->raw_len :
		       QD_MLX5_WQE_HEADER_SIZE;
}

static bool copy_wqe(const struct sq *sq, u16 position, u32 block_count, struct qd_entry *entry)
{
	for (u32 i = 0; i < block_count; i++)
		if (!qd_mlx5_read_slot(sq->ring, position + i, 0,
				       (u8 *)entry->raw + i * MLX5_SEND_WQE_BB, MLX5_SEND_WQE_BB))
			return false;
	entry->raw_len = block_count * MLX5_SEND_WQE_BB;
	return true;
}

enum qd_read_result qd_mlx5_read_send(struct qd_snapshot *snapshot, struct qd_ring_cursor *cursor,
				      struct qd_slot_range *range, struct qd_slot *slot)
{
	struct sq sq = { .snapshot = snapshot, .ring = &qd_mlx5_get_cursor(cursor)->ring };
	struct qd_entry *entry = &slot->entry;
	u16 position = range->next;
	u32 block_count = read_control(&sq, position).block_count;

	qd_set(&entry->head, slot, qd_pop_slot(range, sq.ring->slot_count));
	if (!block_count || block_count - 1 > range->remaining)
		return entry->head.live ? QD_READ_OVERWRITTEN : QD_READ_EMPTY;
	range->next += block_count - 1;
	range->remaining -= block_count - 1;
	if (!copy_wqe(&sq, position, block_count, entry))
		return QD_READ_FAULT;
	qd_mlx5_set_wr_id(cursor, qd_load_object(snapshot, SQ_WR_IDS), slot);
	if (parse_control(&sq, entry->raw, position).block_count != block_count ||
	    read_control(&sq, position).block_count != block_count)
		return QD_READ_OVERWRITTEN;
	entry->raw_len = get_safe_length(&sq, cursor, position, entry);
	if (entry->raw_len)
		return QD_READ_ENTRY;
	return entry->head.live ? QD_READ_OVERWRITTEN : QD_READ_EMPTY;
}
