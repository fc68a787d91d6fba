// SPDX-License-Identifier: GPL-2.0
#include "cq.h"

#include "fields.h"

/*
 * Indices of cursor->driver_state. The driver makes a kernel user's flush completions in sw_queue,
 * which it polls before the adapter's ring.
 */
enum {
	SW_QUEUE_FIRST,
	SW_QUEUE_COUNT
};

static bool read_generation(const struct qd_ring_cursor *cursor, u32 slot)
{
	u8 byte;

	qd_target_read(&byte, get_slot_address(cursor, slot + 1) - sizeof(u64), sizeof(byte));
	return byte & QD_CXGB4_GENERATION_BIT;
}

/* A CQE is new if it has the generation of the last polled one, inverted after the wrap. */
static bool is_cqe_unpolled(const struct qd_ring_cursor *cursor, u32 index)
{
	u32 slots = cursor->ring.slots, last = subtract_modulo(cursor->ring.consumer, 1, slots);
	u32 slot = last + 1 + index;

	return read_generation(cursor, slot % slots) ==
	       (read_generation(cursor, last) ^ (slot >= slots));
}

static bool has_wrapped(const struct qd_ring_cursor *cursor)
{
	u32 header;

	return qd_target_read(&header, get_slot_address(cursor, cursor->ring.slots - 1),
			      sizeof(header)) &&
	       header;
}

/* The driver does not store the CQE size. It follows from the address of the status page. */
enum qd_unavailable_reason qd_cxgb4_locate_cq(struct qd_snapshot *snapshot,
					      struct qd_ring_cursor *cursor)
{
	qd_addr_t status_page = qd_get_container(
		snapshot->device.fields, qd_load_object(snapshot, CQ_FAILED), STATUS_FAILED);
	u32 slots = qd_load_object(snapshot, CQ_SIZE), unpolled, polled;
	struct qd_ring *ring = &cursor->ring;

	cursor->memory = qd_load_object(snapshot, CQ_MEMORY);
	qd_set(ring, codec, QD_CODEC_CXGB4_CQE);
	qd_set(ring, window, QD_ACCURACY_EXACT);
	qd_set(ring, stride,
	       status_page == cursor->memory + slots * CQE_SIZE ? CQE_SIZE : CQE_SIZE / 2);
	qd_set(ring, slots, slots);
	qd_set(ring, size, slots - 1);
	qd_set(ring, consumer, read_index(snapshot, cursor, CQ_CIDX, STATUS_CIDX));
	if (status_page != get_slot_address(cursor, slots) || ring->consumer >= slots)
		return QD_UNREADABLE;

	unpolled = qd_find_partition_point(cursor, ring->size, is_cqe_unpolled);
	polled = has_wrapped(cursor) ? slots - unpolled : ring->consumer;
	cursor->driver_state[SW_QUEUE_FIRST] = qd_load_object(snapshot, CQ_SW_CIDX);
	cursor->driver_state[SW_QUEUE_COUNT] = qd_load_object(snapshot, CQ_SW_COUNT);
	qd_set(ring, producer, (ring->consumer + unpolled) % slots);
	qd_set(ring, outstanding, cursor->driver_state[SW_QUEUE_COUNT] + unpolled);
	cursor->live = (struct qd_slot_range){ ring->consumer, ring->outstanding };
	cursor->history =
		(struct qd_slot_range){ subtract_modulo(ring->consumer, polled, slots), polled };
	return QD_AVAILABLE;
}

enum qd_read_result qd_cxgb4_read_cqe(struct qd_snapshot *snapshot, struct qd_ring_cursor *cursor,
				      struct qd_slot_range *range, struct qd_slot *slot)
{
	const struct qd_ring *ring = &cursor->ring;
	u32 ordinal = ring->outstanding - range->remaining--, index;
	struct qd_entry *entry = &slot->entry;

	if (entry->head.live && ordinal < cursor->driver_state[SW_QUEUE_COUNT]) {
		index = (u32)(cursor->driver_state[SW_QUEUE_FIRST] + ordinal) % ring->slots;
		return qd_read_entry_stable(
			entry, qd_load_object(snapshot, CQ_SW_QUEUE) + index * CQE_SIZE, CQE_SIZE);
	}
	index = range->next++ % ring->slots;
	qd_set(&entry->head, slot, index);
	return qd_read_entry_stable(entry, get_slot_address(cursor, index), ring->stride);
}
