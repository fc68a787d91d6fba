// SPDX-License-Identifier: GPL-2.0
/*
 * A queue's indices count work requests, which take one slot or several. Only the end of the newest
 * request is known as a slot, so the others are found by walking backwards from there.
 */
#include "work_queue.h"

#include "fields.h"

/* The field of @cursor's queue that corresponds to SQ_@name. */
#define QUEUE_FIELD(cursor, name) (first_fields[(cursor)->ring.kind] + SQ_##name - SQ_MEMORY)

static const u8 first_fields[] = {
	[QD_RING_SQ] = SQ_MEMORY,
	[QD_RING_RQ] = RQ_MEMORY,
	[QD_RING_SRQ] = SRQ_MEMORY,
};

/* Indices of cursor->driver_state. */
enum {
	END_SLOT, /* the slot after the newest request */
	HISTORY_END /* the request index after the newest consumed request */
};

static u32 get_max_wr_slots(const struct qd_ring *ring)
{
	return ring->kind == QD_RING_SQ ? QD_CXGB4_MAX_SEND_SLOTS : QD_CXGB4_MAX_RECV_SLOTS;
}

/* Request indices run from 0 to ring->size inclusive. */
static u32 subtract_indices(const struct qd_ring *ring, u32 a, u32 b)
{
	return subtract_modulo(a, b, ring->size + 1);
}

static u32 count_slots(const struct qd_cxgb4_wr *wr)
{
	return DIV_ROUND_UP(wr->len16 * 16, QD_CXGB4_SLOT_SIZE);
}

static u32 count_requests(const struct qd_cxgb4_wr *wr)
{
	return wr->opcode == QD_CXGB4_WR_WRITE_SEND ? 2 : 1;
}

static u32 get_next_index(const struct qd_ring *ring, const struct qd_cxgb4_wr *wr)
{
	return (wr->index + count_requests(wr)) % (ring->size + 1);
}

/* Returns whether @slot can be the start of a work request. */
static bool read_header(const struct qd_ring_cursor *cursor, u32 slot, struct qd_cxgb4_wr *wr)
{
	return qd_target_read(wr, get_slot_address(cursor, slot), sizeof(*wr)) &&
	       wr->opcode >= QD_CXGB4_WR_WRITE && wr->opcode <= QD_CXGB4_WR_WRITE_SEND &&
	       qd_is_zeroed(wr->zero, sizeof(wr->zero)) && wr->index <= cursor->ring.size &&
	       wr->len16 && count_slots(wr) <= get_max_wr_slots(&cursor->ring);
}

/*
 * Finds the request that ends just before @end_slot and @end_index. Inline payload can look like a
 * header, so the search fails if there are two candidates.
 */
static bool find_previous_request(const struct qd_ring_cursor *cursor, u32 end_slot, u32 end_index,
				  struct qd_cxgb4_wr *result)
{
	const struct qd_ring *ring = &cursor->ring;
	unsigned int match_count = 0;
	struct qd_cxgb4_wr wr;

	for (u32 length = 1; length <= get_max_wr_slots(ring); length++) {
		if (!read_header(cursor, subtract_modulo(end_slot, length, ring->slots), &wr) ||
		    count_slots(&wr) != length || get_next_index(ring, &wr) != end_index)
			continue;
		*result = wr;
		match_count++;
	}
	return match_count == 1;
}

/*
 * libcxgb4 does not publish host_wq_pidx after a combined WRITE and SEND, so advance *@end_slot
 * over any such requests. If they fill the ring, the newest cannot be identified.
 */
static bool find_end_slot(const struct qd_ring_cursor *cursor, u32 *end_slot)
{
	const struct qd_ring *ring = &cursor->ring;
	u32 slot_count = 0, index = 0;
	struct qd_cxgb4_wr wr;

	while (read_header(cursor, (*end_slot + slot_count) % ring->slots, &wr) &&
	       count_requests(&wr) == 2 && (!slot_count || wr.index == index)) {
		index = get_next_index(ring, &wr);
		slot_count += count_slots(&wr);
		if (slot_count >= ring->slots)
			return false;
	}
	if (!slot_count || index != ring->producer)
		return true;
	if (find_previous_request(cursor, *end_slot, ring->producer, &wr))
		return false;
	*end_slot = (*end_slot + slot_count) % ring->slots;
	return true;
}

/* The driver builds a request in the ring, header last, so the slots after @end_slot are skipped. */
static void find_requests(struct qd_ring_cursor *cursor, u32 end_slot)
{
	u32 request_count = 0, slot_count = 0, slot = end_slot;
	struct qd_ring *ring = &cursor->ring;
	struct qd_cxgb4_wr wr;

	while (request_count < ring->size &&
	       find_previous_request(cursor, slot,
				     subtract_indices(ring, ring->producer, request_count), &wr)) {
		slot_count += count_slots(&wr);
		if (slot_count + get_max_wr_slots(ring) > ring->slots)
			break;
		slot = subtract_modulo(end_slot, slot_count, ring->slots);
		if (request_count < ring->outstanding)
			cursor->live.next = slot;
		request_count = min_t(u32, request_count + count_requests(&wr), ring->size);
	}
	cursor->live.remaining = min_t(u32, request_count, ring->outstanding);
	cursor->history = (struct qd_slot_range){ slot, request_count - cursor->live.remaining };
	cursor->driver_state[END_SLOT] = end_slot;
	cursor->driver_state[HISTORY_END] =
		subtract_indices(ring, ring->producer, cursor->live.remaining);
	if (request_count < ring->outstanding)
		qd_set(ring, changing, true);
}

/* Once libcxgb4 has seen qp_err, it stops publishing the QP's indices. */
static bool has_stale_indices(const struct qd_snapshot *snapshot, const struct qd_ring *ring)
{
	u8 failed;

	return !ring->kernel && ring->kind != QD_RING_SRQ &&
	       qd_target_read(&failed, qd_load_object(snapshot, QP_FAILED), sizeof(failed)) &&
	       failed;
}

/* A request is outstanding until its completion, or that of a later request, is polled. */
enum qd_unavailable_reason qd_cxgb4_locate_wq(struct qd_snapshot *snapshot,
					      struct qd_ring_cursor *cursor)
{
	u32 size = qd_load_object(snapshot, QUEUE_FIELD(cursor, SIZE)), consumer, end_slot;
	struct qd_ring *ring = &cursor->ring;

	if (ring->kind == QD_RING_SQ && (qd_load_object(snapshot, SQ_FLAGS) & SQ_ON_CHIP))
		return QD_DEVICE_MEMORY;
	cursor->memory = qd_load_object(snapshot, QUEUE_FIELD(cursor, MEMORY));
	qd_set(ring, codec, QD_CODEC_CXGB4_WR);
	qd_set(ring, stride, QD_CXGB4_SLOT_SIZE);
	qd_set(ring, slots, size * get_max_wr_slots(ring));
	qd_set(ring, size, size - 1);
	consumer = read_index(snapshot, cursor, QUEUE_FIELD(cursor, CIDX), STATUS_CIDX);
	qd_set(ring, producer,
	       read_index(snapshot, cursor, QUEUE_FIELD(cursor, PIDX), STATUS_PIDX));
	end_slot = read_index(snapshot, cursor, QUEUE_FIELD(cursor, END), STATUS_END);
	if (consumer >= size || ring->producer >= size || end_slot >= ring->slots)
		return QD_UNREADABLE;

	qd_set(ring, window,
	       has_stale_indices(snapshot, ring) ? QD_ACCURACY_UNKNOWN : QD_ACCURACY_UPPER_BOUND);
	if (ring->window == QD_ACCURACY_UPPER_BOUND) {
		qd_set(ring, consumer, consumer);
		qd_set(ring, outstanding, subtract_indices(ring, ring->producer, consumer));
	}
	if (qd_entries_requested(snapshot, cursor) &&
	    (ring->kernel || find_end_slot(cursor, &end_slot)))
		find_requests(cursor, end_slot);
	return QD_AVAILABLE;
}

u32 qd_cxgb4_count_new_requests(const struct qd_snapshot *snapshot,
				const struct qd_ring_cursor *cursor)
{
	u32 producer = read_index(snapshot, cursor, QUEUE_FIELD(cursor, PIDX), STATUS_PIDX);

	return subtract_indices(&cursor->ring, producer, cursor->ring.producer);
}

/* sw_sq and sw_rq hold a kernel user's wr_id, and whether a READ is signaled. */
static void add_shadow_fields(const struct qd_snapshot *snapshot,
			      const struct qd_ring_cursor *cursor, u32 index, struct qd_slot *slot)
{
	const struct qd_field_location *fields = snapshot->device.fields;
	const struct qd_cxgb4_wr *wr = (const void *)slot->entry.raw;
	qd_addr_t shadow = qd_load_object(snapshot, QUEUE_FIELD(cursor, SHADOW)) +
			   index * fields[QUEUE_FIELD(cursor, SHADOW_ENTRY)].size;
	u64 signaled;

	if (qd_read_field(fields, shadow, QUEUE_FIELD(cursor, WR_ID), &slot->wr_cqe))
		qd_set(&slot->entry.wqe, wr_id, slot->wr_cqe);
	if (wr->opcode == QD_CXGB4_WR_READ && qd_read_field(fields, shadow, SQ_SIGNALED, &signaled))
		qd_set(&slot->entry.wqe, flags, signaled ? QD_SEND_SIGNALED : 0);
}

/* Fails if new requests of the maximum length could have reached @first_slot during the copy. */
static bool copy_request(const struct qd_snapshot *snapshot, const struct qd_ring_cursor *cursor,
			 u32 first_slot, const struct qd_cxgb4_wr *wr, struct qd_entry *entry)
{
	const struct qd_ring *ring = &cursor->ring;

	entry->raw_len = wr->len16 * 16;
	for (u32 i = 0; i < count_slots(wr); i++)
		if (!qd_target_read((u8 *)entry->raw + i * QD_CXGB4_SLOT_SIZE,
				    get_slot_address(cursor, (first_slot + i) % ring->slots),
				    QD_CXGB4_SLOT_SIZE))
			return false;
	return !memcmp(entry->raw, wr, sizeof(*wr)) &&
	       subtract_modulo(first_slot, cursor->driver_state[END_SLOT], ring->slots) >=
		       (qd_cxgb4_count_new_requests(snapshot, cursor) + 1) * get_max_wr_slots(ring);
}

enum qd_read_result qd_cxgb4_read_wr(struct qd_snapshot *snapshot, struct qd_ring_cursor *cursor,
				     struct qd_slot_range *range, struct qd_slot *slot)
{
	const struct qd_ring *ring = &cursor->ring;
	struct qd_entry *entry = &slot->entry;
	u32 end_index = entry->head.live ? ring->producer : cursor->driver_state[HISTORY_END];
	u32 index = subtract_indices(ring, end_index, range->remaining--), first_slot = range->next;
	struct qd_cxgb4_wr wr, *copy = (void *)entry->raw;

	if (!read_header(cursor, first_slot, &wr) ||
	    subtract_indices(ring, index, wr.index) >= count_requests(&wr)) {
		range->remaining = 0;
		return QD_READ_OVERWRITTEN;
	}
	if (subtract_indices(ring, get_next_index(ring, &wr), index) == 1)
		range->next = (first_slot + count_slots(&wr)) % ring->slots;
	if (!copy_request(snapshot, cursor, first_slot, &wr, entry))
		return QD_READ_OVERWRITTEN;
	qd_set(&entry->head, slot, first_slot);
	if (index != wr.index)
		copy->opcode = QD_CXGB4_WR_SEND_OF_PAIR;
	if (ring->kernel)
		add_shadow_fields(snapshot, cursor, index, slot);
	return QD_READ_ENTRY;
}
