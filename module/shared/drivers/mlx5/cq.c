// SPDX-License-Identifier: GPL-2.0
#include "cq.h"

#include <rdma/ib_user_verbs.h>

#include "fields.h"
#include "shared/snapshot/memory_usage.h"

#define MINI_CQES_PER_SLOT (sizeof(struct mlx5_cqe64) / sizeof(struct qd_mlx5_mini_cqe))
#define MAX_UNPOLLED_RESIZES 8
#define MAX_BISECT_ATTEMPTS 3
#define MAX_LINEAR_STEPS 4096 /* CQEs or compression sessions to count before bisecting */
#define ARM_SEQUENCE(record) ((record) >> 28 & 3)

/* Reads from @offset to the CQE's end. The first half of a 128-byte CQE is payload, and is skipped. */
static bool read_cqe_from(struct qd_mlx5_ring *cq, u32 position, u32 offset, struct mlx5_cqe64 *cqe)
{
	return qd_mlx5_read_slot(cq, position, cq->stride - sizeof(*cqe) + offset,
				 (u8 *)cqe + offset, sizeof(*cqe) - offset);
}

static u32 count_cqe_slots(const struct qd_mlx5_ring *cq, u32 position,
			   const struct mlx5_cqe64 *cqe)
{
	if (qd_mlx5_get_cqe_type(cqe->op_own) == MLX5_CQE_INVALID ||
	    !(cqe->op_own & MLX5_CQE_OWNER_MASK) != !(position & cq->slot_count))
		return 0;
	if (qd_mlx5_get_cqe_format(cqe->op_own) != QD_MLX5_CQE_COMPRESSED)
		return 1;
	return min_t(u32, be32_to_cpu(cqe->byte_cnt), cq->slot_count) ?: 1;
}

struct qd_mlx5_cqe qd_mlx5_peek_cqe(struct qd_mlx5_ring *cq, u32 position)
{
	struct mlx5_cqe64 cqe;
	const struct mlx5_err_cqe *error = (const void *)&cqe;

	/* As libmlx5 does: read the owner bit first, and the rest only if software owns the CQE. */
	if (!read_cqe_from(cq, position, offsetof(struct mlx5_cqe64, sop_drop_qpn), &cqe))
		return (struct qd_mlx5_cqe){};
	cqe.byte_cnt = 0;
	if (!count_cqe_slots(cq, position, &cqe) ||
	    !read_cqe_from(cq, position,
			   round_down(offsetof(struct mlx5_cqe64, byte_cnt), sizeof(u64)), &cqe))
		return (struct qd_mlx5_cqe){ .op_own = cqe.op_own };
	return (struct qd_mlx5_cqe){
		.slot_count = count_cqe_slots(cq, position, &cqe),
		.qpn = be32_to_cpu(cqe.sop_drop_qpn) & QD_MLX5_QPN_MASK,
		.opcode = be32_to_cpu(cqe.sop_drop_qpn) >> 24,
		.counter = be16_to_cpu(cqe.wqe_counter),
		.op_own = cqe.op_own,
		.syndrome = error->syndrome,
		.page_fault =
			qd_mlx5_is_page_fault(cqe.op_own, error->syndrome, error->vendor_err_synd),
	};
}

/* A CQE ends with its timestamp, QP number, WQE counter and owner bit. */
u64 qd_mlx5_read_cqe_fingerprint(struct qd_mlx5_ring *cq, u32 position)
{
	u64 words[2];

	if (!qd_mlx5_read_slot(cq, position, cq->stride - sizeof(words), words, sizeof(words)))
		return 0;
	return words[0] ^ words[1];
}

bool qd_mlx5_is_cq_slot_unused(struct qd_mlx5_ring *cq, u32 position)
{
	return qd_mlx5_get_cqe_type(qd_mlx5_peek_cqe(cq, position).op_own) == MLX5_CQE_INVALID;
}

/* A resize consumes one position, which the doorbell record includes only after the next poll. */
static u32 find_consumer(struct qd_mlx5_ring *cq)
{
	u32 polled = qd_mlx5_read_doorbell(cq) & QD_MLX5_CQ_INDEX_MASK, position = polled;

	while (position - polled < min_t(u32, MAX_UNPOLLED_RESIZES, cq->slot_count - 1) &&
	       qd_mlx5_is_cq_slot_unused(cq, position))
		position++;
	if (position == polled || !qd_mlx5_peek_cqe(cq, position).slot_count)
		return polled;
	return qd_mlx5_is_cq_slot_unused(cq, polled) ? position : polled;
}

bool qd_mlx5_cq_never_wrapped(struct qd_mlx5_ring *cq, u32 producer)
{
	return producer < cq->slot_count && qd_mlx5_is_cq_slot_unused(cq, producer);
}

/*
 * The adapter never reads such a CQ's doorbell record, so its owner need not write it. Newer
 * drivers do not keep create_flags, and then only a nonzero record excludes an overrun.
 */
bool qd_mlx5_cq_may_overrun(const struct qd_rdma_device *device, qd_addr_t cq,
			    const struct qd_mlx5_ring *ring)
{
	u64 flags;

	if (qd_read_field(device->fields, cq, CQ_FLAGS, &flags))
		return flags & IB_UVERBS_CQ_FLAGS_IGNORE_OVERRUN;
	return !ring->kernel && !qd_mlx5_read_doorbell(ring);
}

/*
 * The second doorbell record holds the last arm request, with the sequence number of the events
 * that the owner had seen. The request is pending until the kernel's arm_sn moves past that.
 */
void qd_mlx5_describe_cq(struct qd_snapshot *snapshot)
{
	struct qd_mlx5_ring cq;
	u32 request, arm_sn;

	qd_add_pinned_ring(snapshot, CQ_UMEM);
	if (qd_mlx5_open_cq(&snapshot->device, snapshot->object.address, &cq))
		return;
	cq.doorbell += sizeof(__be32);
	request = qd_mlx5_read_doorbell(&cq);
	arm_sn = qd_load_object(snapshot, CQ_ARM_SN);
	/* The record is 0 before and after a first request. A CQE without an event means unarmed. */
	if (!request && !arm_sn && qd_mlx5_is_cq_slot_unused(&cq, 0))
		return;
	if (ARM_SEQUENCE(request) != (arm_sn & 3) || (!request && !arm_sn))
		qd_set(&snapshot->record.cq, armed, QD_ARMED_NO);
	else if (request & MLX5_CQ_DB_REQ_NOT_SOL)
		qd_set(&snapshot->record.cq, armed, QD_ARMED_SOLICITED);
	else
		qd_set(&snapshot->record.cq, armed, QD_ARMED_NEXT);
}

static bool is_uncompressed_cqe(struct qd_mlx5_ring *cq, u32 position)
{
	struct qd_mlx5_cqe cqe = qd_mlx5_peek_cqe(cq, position);

	return cqe.slot_count && qd_mlx5_get_cqe_format(cqe.op_own) != QD_MLX5_CQE_COMPRESSED;
}

/* Each probe uses a copy of @cq, because seeking a umem backwards restarts its scatterlist. */
static u32 bisect_unpolled(struct qd_mlx5_ring *cq, u32 consumer, u32 count)
{
	for (u32 limit = cq->slot_count; count < limit;) {
		u32 middle = count + (limit - count) / 2;
		struct qd_mlx5_ring copy = *cq;

		if (qd_mlx5_peek_cqe(&copy, consumer + middle).slot_count) {
			*cq = copy;
			count = middle + 1;
		} else {
			limit = middle;
		}
	}
	return count;
}

/*
 * A compression session can be followed only from its title, because most of its slots are not
 * written. No two adjacent slots of a session look like uncompressed CQEs, so a bisection that ends
 * after two such CQEs has not ended inside a session.
 */
bool qd_mlx5_count_unpolled(struct qd_mlx5_ring *cq, u32 consumer, u32 *count)
{
	*count = 0;
	for (u32 step = 0; step < MAX_LINEAR_STEPS; step++) {
		u32 slot_count = qd_mlx5_peek_cqe(cq, consumer + *count).slot_count;

		*count = min_t(u32, *count + slot_count, cq->slot_count);
		if (!slot_count || *count == cq->slot_count)
			return true;
	}
	*count = bisect_unpolled(cq, consumer, *count);
	return is_uncompressed_cqe(cq, consumer + *count - 2) &&
	       is_uncompressed_cqe(cq, consumer + *count - 1);
}

/*
 * The slots before the producer have the owner bit of slot 0, and the others do not. Fails if the
 * adapter wraps meanwhile, or if the result may be inside a compression session.
 */
static bool bisect_producer(struct qd_mlx5_ring *cq, u32 *producer)
{
	u32 start = qd_mlx5_peek_cqe(cq, 0).op_own & MLX5_CQE_OWNER_MASK ? cq->slot_count : 0;
	u32 count = bisect_unpolled(cq, start, 1);

	*producer = start + count;
	return is_uncompressed_cqe(cq, *producer - min_t(u32, count, 2)) &&
	       is_uncompressed_cqe(cq, *producer - 1) && qd_mlx5_peek_cqe(cq, start).slot_count;
}

/*
 * For a CQ that may overrun. Release builds of UCX poll it and never write the doorbell record. A
 * record that was written is obsolete once the adapter has overwritten the CQEs on both sides of it.
 */
static bool is_consumer_unknown(struct qd_mlx5_ring *cq, u32 consumer)
{
	if (!consumer)
		return !qd_mlx5_is_cq_slot_unused(cq, 0);
	return !qd_mlx5_is_cq_slot_unused(cq, consumer - 1) &&
	       !qd_mlx5_peek_cqe(cq, consumer - 1).slot_count &&
	       !qd_mlx5_peek_cqe(cq, consumer).slot_count;
}

enum qd_mlx5_position_kind qd_mlx5_find_cq_position(struct qd_mlx5_ring *cq, bool may_overrun,
						    u32 *position)
{
	*position = find_consumer(cq);
	if (!may_overrun || !is_consumer_unknown(cq, *position))
		return QD_MLX5_CONSUMER_POSITION;
	for (int attempt = 0; attempt < MAX_BISECT_ATTEMPTS; attempt++)
		if (bisect_producer(cq, position))
			return QD_MLX5_PRODUCER_POSITION;
	return QD_MLX5_NO_POSITION;
}

/* The history is what the ring still holds from before the @unpolled CQEs at @consumer. */
static void set_ranges(struct qd_ring_cursor *cursor, u32 consumer, u32 unpolled)
{
	struct qd_mlx5_ring *cq = &qd_mlx5_get_cursor(cursor)->ring;
	u32 producer = consumer + unpolled;
	u32 polled = qd_mlx5_cq_never_wrapped(cq, producer) ? consumer : cq->slot_count - unpolled;

	qd_set(&cursor->ring, producer, producer & QD_MLX5_CQ_INDEX_MASK);
	cursor->live = (struct qd_slot_range){ consumer, unpolled };
	cursor->history = (struct qd_slot_range){ consumer - polled, polled };
}

static void locate_unpolled(struct qd_ring_cursor *cursor, u32 consumer, bool may_overrun)
{
	struct qd_ring *ring = &cursor->ring;
	u32 unpolled;

	qd_set(ring, consumer, consumer & QD_MLX5_CQ_INDEX_MASK);
	if (!qd_mlx5_count_unpolled(&qd_mlx5_get_cursor(cursor)->ring, consumer, &unpolled))
		return;
	qd_set(ring, window, may_overrun && unpolled ? QD_ACCURACY_UPPER_BOUND : QD_ACCURACY_EXACT);
	qd_set(ring, outstanding, unpolled);
	set_ranges(cursor, consumer, unpolled);
}

enum qd_unavailable_reason qd_mlx5_locate_cq(struct qd_snapshot *snapshot,
					     struct qd_ring_cursor *cursor)
{
	struct qd_mlx5_cursor *state = qd_mlx5_get_cursor(cursor);
	qd_addr_t address = snapshot->object.address;
	struct qd_mlx5_ring *cq = &state->ring;
	enum qd_unavailable_reason reason = qd_mlx5_open_cq(&snapshot->device, address, cq);
	enum qd_mlx5_position_kind kind;
	bool may_overrun;
	u32 position;

	if (reason)
		return reason;
	state->doorbell = qd_mlx5_read_doorbell(cq);
	may_overrun = qd_mlx5_cq_may_overrun(&snapshot->device, address, cq);
	kind = qd_mlx5_find_cq_position(cq, may_overrun, &position);
	qd_mlx5_set_ring_geometry(cursor, QD_CODEC_MLX5_CQE, cq->slot_count - 1);
	qd_set(&cursor->ring, window, QD_ACCURACY_UNKNOWN);
	cursor->history = (struct qd_slot_range){ position, cq->slot_count };
	if (kind == QD_MLX5_CONSUMER_POSITION)
		locate_unpolled(cursor, position, may_overrun);
	else if (kind == QD_MLX5_PRODUCER_POSITION)
		set_ranges(cursor, position, 0);
	else
		cursor->history.next -= cq->slot_count;
	return QD_AVAILABLE;
}

/* Mini CQEs 0 to 7 are in the slot after the title. Each later eight are in the slot of their first. */
static bool append_mini_cqe(struct qd_mlx5_cursor *state, u32 position, struct qd_entry *entry)
{
	struct qd_mlx5_mini_cqe *mini = (void *)entry->raw + sizeof(struct mlx5_cqe64);
	u32 index = position - state->title_position;
	u32 array_offset = round_down(index, MINI_CQES_PER_SLOT) ?: 1;
	struct mlx5_cqe64 array;

	if (!read_cqe_from(&state->ring, state->title_position + array_offset, 0, &array))
		return false;
	*mini = ((struct qd_mlx5_mini_cqe *)&array)[index % MINI_CQES_PER_SLOT];
	mini->index = cpu_to_be32(index);
	entry->raw_len += sizeof(*mini);
	return true;
}

enum qd_read_result qd_mlx5_read_cqe(struct qd_snapshot *snapshot __always_unused,
				     struct qd_ring_cursor *cursor, struct qd_slot_range *range,
				     struct qd_slot *slot)
{
	struct qd_mlx5_cursor *state = qd_mlx5_get_cursor(cursor);
	struct qd_entry *entry = &slot->entry;
	struct mlx5_cqe64 cqe, second_copy;
	u32 position = range->next;

	qd_set(&entry->head, slot, qd_pop_slot(range, state->ring.slot_count));
	if (position - state->title_position >= state->session_length)
		state->title_position = position;
	if (!read_cqe_from(&state->ring, state->title_position, 0, &cqe))
		return QD_READ_FAULT;
	state->session_length = count_cqe_slots(&state->ring, state->title_position, &cqe);
	if (!state->session_length)
		return entry->head.live ? QD_READ_OVERWRITTEN : QD_READ_EMPTY;
	memcpy(entry->raw, &cqe, sizeof(cqe));
	entry->raw_len = sizeof(cqe);
	if (qd_mlx5_get_cqe_format(cqe.op_own) == QD_MLX5_CQE_COMPRESSED &&
	    !append_mini_cqe(state, position, entry))
		return QD_READ_FAULT;
	/* Detect a torn read: a new op_own with old scatter-to-CQE data would leak that payload. */
	if (!read_cqe_from(&state->ring, state->title_position, 0, &second_copy) ||
	    memcmp(entry->raw, (const u8 *)&second_copy, sizeof(cqe)))
		return QD_READ_OVERWRITTEN;
	return QD_READ_ENTRY;
}
