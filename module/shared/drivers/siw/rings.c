// SPDX-License-Identifier: GPL-2.0
/*
 * Soft iWARP's rings: vmalloc memory that the application maps. The driver's index is a position
 * that does not wrap at the ring's size. The application's shows only in each slot's SIW_WQE_VALID.
 *
 * The driver frees a slot when it starts the request, which then stays in the QP: as the active
 * WQE or, for a READ, in the outbound read queue (ORQ). These count as outstanding, before the ring.
 */
#include "rings.h"

#include "fields.h"

#define MAX_READ_SCAN_SLOTS 1024

/* clang-format off */
static const struct ring_spec {
	u8 memory_field, slot_count_field, position_field;
	u8 codec;
	u8 stride;
} ring_specs[] = {
	[QD_RING_SQ] =	{ SQ,	SQ_SLOTS,  SQ_GET,  QD_CODEC_SIW_SEND, sizeof(struct siw_sqe) },
	[QD_RING_RQ] =	{ RQ,	RQ_SLOTS,  RQ_GET,  QD_CODEC_SIW_RECV, sizeof(struct siw_rqe) },
	[QD_RING_SRQ] =	{ SRQ,	SRQ_SLOTS, SRQ_GET, QD_CODEC_SIW_RECV, sizeof(struct siw_rqe) },
	[QD_RING_CQ] =	{ CQ,	CQ_SLOTS,  CQ_PUT,  QD_CODEC_SIW_CQE,  sizeof(struct siw_cqe) },
};
/* clang-format on */

/* The requests that have left a QP's ring and are not complete. */
struct in_flight {
	u32 orq_get;
	u32 read_count; /* in the ORQ, without the active one */
	u32 reads_in_ring; /* the newest of those, whose SQ slots are not reused yet */
	u32 first_read_position; /* of the oldest such slot */
	u32 next_read_position;
	bool has_active;
};

static struct in_flight *get_in_flight(struct qd_ring_cursor *cursor)
{
	static_assert(sizeof(struct in_flight) <= sizeof(cursor->driver_state),
		      "driver_state is too small");
	return (struct in_flight *)cursor->driver_state;
}

static u32 get_slot_index(const struct qd_ring_cursor *cursor, u32 position)
{
	return position & (cursor->ring.slots - 1);
}

static qd_addr_t get_slot_address(const struct qd_ring_cursor *cursor, u32 position)
{
	return cursor->memory + (u64)get_slot_index(cursor, position) * cursor->ring.stride;
}

static qd_addr_t get_orq_address(const struct qd_snapshot *snapshot, u32 position)
{
	u32 index = position & (qd_load_object(snapshot, ORQ_SLOTS) - 1);

	return qd_load_object(snapshot, ORQ) + index * sizeof(struct siw_sqe);
}

/* Send and receive WQEs have their flags at the same offset. */
static bool is_wqe_valid(qd_addr_t wqe)
{
	u16 flags;

	return qd_read_abi_member(&flags, wqe, struct siw_sqe, flags) && (flags & SIW_WQE_VALID);
}

static bool slot_has_read(const struct qd_ring_cursor *cursor, u32 position)
{
	u8 opcode;

	return qd_read_abi_member(&opcode, get_slot_address(cursor, position), struct siw_sqe,
				  opcode) &&
	       is_read_opcode(opcode);
}

static bool is_slot_posted(const struct qd_ring_cursor *cursor, u32 index)
{
	return is_wqe_valid(get_slot_address(cursor, cursor->ring.consumer + index));
}

/* @age counts backwards from the newest CQE. */
static bool is_cqe_unpolled(const struct qd_ring_cursor *cursor, u32 age)
{
	qd_addr_t cqe = get_slot_address(cursor, cursor->ring.producer - 1 - age);
	u8 flags;

	return qd_read_abi_member(&flags, cqe, struct siw_cqe, flags) && (flags & SIW_WQE_VALID);
}

static void locate_completions(struct qd_snapshot *snapshot, struct qd_ring_cursor *cursor)
{
	struct qd_ring *ring = &cursor->ring;
	u32 polled;

	qd_set(ring, producer, qd_load_object(snapshot, CQ_PUT));
	qd_set(ring, outstanding, qd_find_partition_point(cursor, ring->slots, is_cqe_unpolled));
	qd_set(ring, consumer, ring->producer - ring->outstanding);
	polled = min_t(u32, ring->consumer, ring->slots - ring->outstanding);
	cursor->live = (struct qd_slot_range){ ring->consumer, ring->outstanding };
	cursor->history = (struct qd_slot_range){ ring->consumer - polled, polled };
}

/* A READ enters the ORQ when it becomes the active WQE, unless the ORQ is full (orq_fence). */
static void find_sends_in_flight(const struct qd_snapshot *snapshot, struct in_flight *in_flight)
{
	u8 opcode = load_active_opcode(snapshot, ACTIVE_SEND);

	in_flight->has_active = load_active_field(snapshot, ACTIVE_SEND, ACTIVE_STATUS) !=
					WR_IDLE &&
				opcode != SIW_OP_READ_RESPONSE &&
				is_wqe_valid(get_active_sqe(snapshot, ACTIVE_SEND));
	in_flight->orq_get = qd_load_object(snapshot, ORQ_GET);
	in_flight->read_count = count_orq_entries(snapshot);
	/* The driver does not advance orq_get past a READ that failed. */
	if (in_flight->read_count && !is_wqe_valid(get_orq_address(snapshot, in_flight->orq_get))) {
		in_flight->orq_get++;
		in_flight->read_count--;
	}
	if (in_flight->read_count && in_flight->has_active && is_read_opcode(opcode) &&
	    !qd_load_object(snapshot, QP_FENCED))
		in_flight->read_count--;
}

/* READs complete in order, so those in the ORQ are the last that left the ring. */
static void find_read_slots(struct qd_ring_cursor *cursor)
{
	u32 limit = min_t(u32, cursor->history.remaining, MAX_READ_SCAN_SLOTS);
	u32 end = cursor->history.next + cursor->history.remaining;
	struct in_flight *in_flight = get_in_flight(cursor);

	in_flight->first_read_position = end;
	for (u32 age = 1; age <= limit && in_flight->reads_in_ring < in_flight->read_count; age++) {
		if (!slot_has_read(cursor, end - age))
			continue;
		in_flight->first_read_position = end - age;
		in_flight->reads_in_ring++;
	}
	in_flight->next_read_position = in_flight->first_read_position;
}

/* The history omits the producer's slot, where a failed post leaves a partial WQE. */
static void locate_requests(struct qd_snapshot *snapshot, struct qd_ring_cursor *cursor)
{
	struct in_flight *in_flight = get_in_flight(cursor);
	struct qd_ring *ring = &cursor->ring;
	u32 posted, consumed;

	qd_set(ring, consumer, qd_load_object(snapshot, ring_specs[ring->kind].position_field));
	posted = qd_find_partition_point(cursor, ring->slots, is_slot_posted);
	if (ring->kind == QD_RING_SQ)
		find_sends_in_flight(snapshot, in_flight);
	if (ring->kind == QD_RING_RQ)
		in_flight->has_active = load_active_field(snapshot, ACTIVE_RECV, ACTIVE_STATUS) !=
					WR_IDLE;
	qd_set(ring, producer, ring->consumer + posted);
	qd_set(ring, outstanding, in_flight->read_count + in_flight->has_active + posted);
	cursor->live =
		(struct qd_slot_range){ ring->producer - ring->outstanding, ring->outstanding };

	consumed = posted < ring->slots ? min_t(u32, ring->consumer, ring->slots - posted - 1) : 0;
	cursor->history = (struct qd_slot_range){ ring->consumer - consumed, consumed };
	if (consumed)
		cursor->history.remaining -= in_flight->has_active;
	if (in_flight->read_count && qd_entries_requested(snapshot, cursor))
		find_read_slots(cursor);
}

enum qd_unavailable_reason qd_siw_locate_ring(struct qd_snapshot *snapshot,
					      struct qd_ring_cursor *cursor)
{
	struct qd_ring *ring = &cursor->ring;
	const struct ring_spec *spec = &ring_specs[ring->kind];
	u32 slot_count = qd_load_object(snapshot, spec->slot_count_field);
	u8 byte;

	if (!slot_count)
		return QD_NO_RING;
	cursor->memory = qd_load_object(snapshot, spec->memory_field);
	if (!is_power_of_2(slot_count) || !qd_target_read(&byte, cursor->memory, sizeof(byte)))
		return QD_UNREADABLE;
	qd_set(ring, codec, spec->codec);
	qd_set(ring, window, QD_ACCURACY_EXACT);
	qd_set(ring, stride, spec->stride);
	qd_set(ring, slots, slot_count);
	qd_set(ring, size, slot_count);
	if (ring->kind == QD_RING_CQ)
		locate_completions(snapshot, cursor);
	else
		locate_requests(snapshot, cursor);
	return QD_AVAILABLE;
}

/* Returns how many slots the driver's index has advanced since the ring was located. */
static u32 get_driver_advance(const struct qd_snapshot *snapshot, const struct qd_ring *ring)
{
	return qd_load_object(snapshot, ring_specs[ring->kind].position_field) -
	       (ring->kind == QD_RING_CQ ? ring->producer : ring->consumer);
}

/* siw never resizes a ring. */
bool qd_siw_revalidate_ring(struct qd_snapshot *snapshot, struct qd_ring_cursor *cursor)
{
	if (get_driver_advance(snapshot, &cursor->ring))
		qd_set(&cursor->ring, changing, true);
	return true;
}

static enum qd_read_result read_completion(struct qd_snapshot *snapshot,
					   struct qd_ring_cursor *cursor, u32 position,
					   struct qd_entry *entry)
{
	const struct qd_ring *ring = &cursor->ring;
	enum qd_read_result result =
		qd_read_entry_stable(entry, get_slot_address(cursor, position), ring->stride);
	struct siw_cqe *cqe = (void *)entry->raw;

	qd_set(&entry->head, slot, get_slot_index(cursor, position));
	if (ring->producer + get_driver_advance(snapshot, ring) - position > ring->slots)
		return QD_READ_OVERWRITTEN;
	if (ring->kernel)
		cqe->qp_id = qd_resolve_cqe_qpn(snapshot, (uintptr_t)cqe->base_qp);
	return result;
}

static void set_bytes_left(const struct qd_snapshot *snapshot, unsigned int active,
			   struct qd_wqe *wqe)
{
	u32 length = load_active_field(snapshot, active, ACTIVE_BYTES);
	u32 processed = load_active_field(snapshot, active, ACTIVE_DONE);

	qd_set(wqe, bytes_left, length - min_t(u32, processed, length));
}

static enum qd_read_result read_active_wqe(struct qd_snapshot *snapshot,
					   struct qd_ring_cursor *cursor, struct qd_entry *entry)
{
	const struct qd_ring *ring = &cursor->ring;
	unsigned int active = ring->kind == QD_RING_SQ ? ACTIVE_SEND : ACTIVE_RECV;
	enum qd_read_result result =
		qd_read_entry_stable(entry, get_active_sqe(snapshot, active), ring->stride);
	u32 status = load_active_field(snapshot, active, ACTIVE_STATUS);
	const struct siw_sqe *sqe = (const void *)entry->raw;

	if (status == WR_IDLE || get_driver_advance(snapshot, ring) ||
	    sqe->opcode == SIW_OP_READ_RESPONSE)
		return QD_READ_OVERWRITTEN;
	qd_set(&entry->head, slot, get_slot_index(cursor, ring->consumer - 1));
	qd_set(&entry->wqe, state, status == WR_QUEUED ? QD_WQE_POSTED : QD_WQE_PROCESSING);
	if (status == WR_IN_PROGRESS && !is_read_opcode(sqe->opcode))
		set_bytes_left(snapshot, active, &entry->wqe);
	return result;
}

/* An ORQ entry lacks the READ's raddr and rkey. Its SQ slot has them until it is reused. */
static void restore_remote_address(struct qd_ring_cursor *cursor, struct qd_entry *entry)
{
	u32 end = cursor->history.next + cursor->history.remaining;
	u32 *position = &get_in_flight(cursor)->next_read_position;
	struct siw_sqe posted, *read = (void *)entry->raw;

	while (*position != end && !slot_has_read(cursor, *position))
		++*position;
	if (*position == end)
		return;
	qd_target_read(&posted, get_slot_address(cursor, *position), sizeof(posted));
	if (posted.id == read->id && !memcmp(posted.sge, read->sge, sizeof(struct siw_sge))) {
		qd_set(&entry->head, slot, get_slot_index(cursor, *position));
		read->raddr = posted.raddr;
		read->rkey = posted.rkey;
	}
	++*position;
}

static enum qd_read_result read_orq_entry(struct qd_snapshot *snapshot,
					  struct qd_ring_cursor *cursor, u32 index,
					  struct qd_entry *entry)
{
	const struct in_flight *in_flight = get_in_flight(cursor);
	u32 position = in_flight->orq_get + index;
	enum qd_read_result result = qd_read_entry_stable(
		entry, get_orq_address(snapshot, position), cursor->ring.stride);

	if (index >= in_flight->read_count - in_flight->reads_in_ring)
		restore_remote_address(cursor, entry);
	if ((s32)(qd_load_object(snapshot, ORQ_GET) - position) > 0)
		return QD_READ_OVERWRITTEN;
	qd_set(&entry->wqe, state, QD_WQE_PENDING);
	if (!index && load_active_field(snapshot, ACTIVE_READ, ACTIVE_STATUS) == WR_IN_PROGRESS &&
	    is_read_opcode(load_active_opcode(snapshot, ACTIVE_READ)))
		set_bytes_left(snapshot, ACTIVE_READ, &entry->wqe);
	return result;
}

/*
 * The driver clears a consumed slot's flags. Its copy of the last WQE still has them unless that
 * was signaled, and has the same SGEs as the slot unless it was inline.
 */
static void restore_flags(const struct qd_snapshot *snapshot, struct siw_sqe *consumed)
{
	struct siw_sqe last;

	if (qd_target_read(&last, get_active_sqe(snapshot, ACTIVE_SEND), sizeof(last)) &&
	    last.id == consumed->id && last.opcode == consumed->opcode &&
	    last.num_sge == consumed->num_sge && !memcmp(last.sge, consumed->sge, sizeof(last.sge)))
		consumed->flags = last.flags | QD_SIW_HAD_SGES;
}

static enum qd_read_result read_ring_slot(struct qd_snapshot *snapshot,
					  struct qd_ring_cursor *cursor, u32 position,
					  struct qd_entry *entry)
{
	const struct qd_ring *ring = &cursor->ring;
	enum qd_read_result result =
		qd_read_entry_stable(entry, get_slot_address(cursor, position), ring->stride);
	s32 age = ring->consumer + get_driver_advance(snapshot, ring) - position;
	const struct in_flight *in_flight = get_in_flight(cursor);
	struct siw_sqe *sqe = (void *)entry->raw;

	qd_set(&entry->head, slot, get_slot_index(cursor, position));
	if (result != QD_READ_ENTRY)
		return result;
	if (entry->head.live) {
		qd_set(&entry->wqe, state, QD_WQE_POSTED);
		return age <= 0 && (sqe->flags & SIW_WQE_VALID) ? result : QD_READ_OVERWRITTEN;
	}
	if ((u32)age >= ring->slots || sqe->flags)
		return QD_READ_OVERWRITTEN;
	if (in_flight->read_count && is_read_opcode(sqe->opcode) &&
	    (s32)(position - in_flight->first_read_position) >= 0)
		return QD_READ_EMPTY;
	if (ring->kind == QD_RING_SQ)
		restore_flags(snapshot, sqe);
	return result;
}

enum qd_read_result qd_siw_read_entry(struct qd_snapshot *snapshot, struct qd_ring_cursor *cursor,
				      struct qd_slot_range *range, struct qd_slot *slot)
{
	u32 index = cursor->ring.outstanding - range->remaining--, position = range->next++;
	const struct in_flight *in_flight = get_in_flight(cursor);
	struct qd_entry *entry = &slot->entry;
	enum qd_read_result result;

	if (cursor->ring.kind == QD_RING_CQ)
		result = read_completion(snapshot, cursor, position, entry);
	else if (!entry->head.live || index >= in_flight->read_count + in_flight->has_active)
		result = read_ring_slot(snapshot, cursor, position, entry);
	else if (index < in_flight->read_count)
		result = read_orq_entry(snapshot, cursor, index, entry);
	else
		result = read_active_wqe(snapshot, cursor, entry);
	/* Every kind of entry starts with its wr_id. */
	memcpy(&slot->wr_cqe, entry->raw, sizeof(slot->wr_cqe));
	return result;
}
