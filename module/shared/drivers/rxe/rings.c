// SPDX-License-Identifier: GPL-2.0
/* Soft RoCE's rings: vmalloc memory that the application maps, with both indices in its header. */
#include "rings.h"

#include "fields.h"

#include <rdma/ib_user_verbs.h>

#define MAX_LOG_STRIDE 15

#define read_header(value, buffer, member) \
	qd_read_abi_member(value, buffer, struct rxe_queue_buf, member)

/* A struct rxe_queue, with the indices from its buffer. */
struct queue {
	qd_addr_t buffer; /* a struct rxe_queue_buf */
	u32 slot_count;
	u32 stride;
	u32 producer;
	u32 consumer;
};

static const u8 queue_fields[] = {
	[QD_RING_SQ] = QP_SQ,
	[QD_RING_RQ] = QP_RQ,
	[QD_RING_CQ] = CQ_QUEUE,
	[QD_RING_SRQ] = SRQ_QUEUE,
};

/* A resize swaps the struct's contents without a barrier, so check that its members agree. */
static enum qd_unavailable_reason read_ring_geometry(const struct qd_snapshot *snapshot,
						     enum qd_ring_kind kind, struct queue *queue,
						     u32 *driver_index)
{
	const struct qd_field_location *fields = snapshot->device.fields;
	struct qd_struct_copy copy;
	u64 log_stride;

	if (fields[QUEUE].size > sizeof(copy))
		return QD_NO_LAYOUT;
	if (!qd_read_struct(fields, qd_load_object(snapshot, queue_fields[kind]), QUEUE, &copy))
		return QD_UNREADABLE;
	log_stride = qd_extract_field(fields, &copy, QUEUE_LOG_STRIDE);
	queue->buffer = qd_extract_field(fields, &copy, QUEUE_BUF);
	queue->slot_count = qd_extract_field(fields, &copy, QUEUE_MASK) + 1;
	queue->stride = log_stride <= MAX_LOG_STRIDE ? BIT(log_stride) : 0;
	*driver_index = qd_extract_field(fields, &copy, QUEUE_INDEX);
	if (!is_power_of_2(queue->slot_count) || !queue->stride ||
	    qd_extract_field(fields, &copy, QUEUE_BYTES) !=
		    sizeof(struct rxe_queue_buf) + (u64)queue->slot_count * queue->stride)
		return QD_REPLACED_DURING_READ;
	return QD_AVAILABLE;
}

/* Like the driver, take its own index from struct rxe_queue, which the application cannot write. */
static enum qd_unavailable_reason read_queue(const struct qd_snapshot *snapshot,
					     enum qd_ring_kind kind, struct queue *queue)
{
	bool driver_produces = kind == QD_RING_CQ;
	u32 driver_index, user_index;
	enum qd_unavailable_reason reason;

	reason = read_ring_geometry(snapshot, kind, queue, &driver_index);
	if (reason)
		return reason;
	if (driver_produces ? !read_header(&user_index, queue->buffer, consumer_index) :
			      !read_header(&user_index, queue->buffer, producer_index))
		return QD_REPLACED_DURING_READ;
	queue->producer = (driver_produces ? driver_index : user_index) & (queue->slot_count - 1);
	queue->consumer = (driver_produces ? user_index : driver_index) & (queue->slot_count - 1);
	return QD_AVAILABLE;
}

/* During a resize, buffer and slot_count can come from different rings. The header has a copy. */
static bool buffer_matches_geometry(const struct queue *queue)
{
	u32 mask;

	return read_header(&mask, queue->buffer, index_mask) && mask == queue->slot_count - 1;
}

bool qd_rxe_revalidate_ring(struct qd_snapshot *snapshot, struct qd_ring_cursor *cursor)
{
	struct qd_ring *ring = &cursor->ring;
	struct queue queue;

	if (read_queue(snapshot, ring->kind, &queue) || queue.buffer != cursor->memory ||
	    queue.slot_count != ring->slots || queue.stride != ring->stride)
		return false;
	if (queue.producer != ring->producer || queue.consumer != ring->consumer)
		qd_set(ring, changing, true);
	return snapshot->type == QD_REC_QP || buffer_matches_geometry(&queue);
}

static qd_addr_t get_slot_address(const struct qd_ring_cursor *cursor, u32 slot)
{
	return cursor->memory + offsetof(struct rxe_queue_buf, data) +
	       (u64)(slot & (cursor->ring.slots - 1)) * cursor->ring.stride;
}

/* The part of a slot that is never all zero once the slot has been used. */
static u32 get_header_size(const struct qd_ring *ring)
{
	if (ring->kind == QD_RING_SQ)
		return sizeof(struct rxe_send_wqe);
	return ring->kind == QD_RING_CQ ? sizeof(struct ib_uverbs_wc) : sizeof(struct rxe_recv_wqe);
}

/* @age counts backwards from the slot before the consumer's. */
static bool was_slot_used(const struct qd_ring_cursor *cursor, u32 age)
{
	u8 header[sizeof(struct rxe_send_wqe)];
	u32 size = get_header_size(&cursor->ring);

	qd_target_read(header, get_slot_address(cursor, cursor->ring.consumer - 1 - age), size);
	return !qd_is_zeroed(header, size);
}

/*
 * The history ends at the consumer. It starts after the producer's slot, where a post that found
 * the ring full leaves its WQE, or after the slots that are zero since creation or reset.
 */
static struct qd_slot_range find_history(const struct qd_ring_cursor *cursor)
{
	const struct qd_ring *ring = &cursor->ring;
	u32 count = qd_find_partition_point(cursor, ring->size - ring->outstanding, was_slot_used);

	return (struct qd_slot_range){ ring->consumer - count, count };
}

static u8 select_codec(const struct qd_snapshot *snapshot, enum qd_ring_kind kind)
{
	if (kind == QD_RING_SQ)
		return is_datagram_qp(snapshot) ? QD_CODEC_RXE_DATAGRAM : QD_CODEC_RXE_SEND;
	return kind == QD_RING_CQ ? QD_CODEC_RXE_CQE : QD_CODEC_RXE_RECV;
}

enum qd_unavailable_reason qd_rxe_locate_ring(struct qd_snapshot *snapshot,
					      struct qd_ring_cursor *cursor)
{
	struct qd_ring *ring = &cursor->ring;
	enum qd_unavailable_reason reason;
	struct queue queue;

	reason = read_queue(snapshot, ring->kind, &queue);
	if (reason)
		return reason;
	cursor->memory = queue.buffer;
	qd_set(ring, codec, select_codec(snapshot, ring->kind));
	qd_set(ring, window, QD_ACCURACY_EXACT);
	qd_set(ring, slots, queue.slot_count);
	qd_set(ring, stride, queue.stride);
	qd_set(ring, size, queue.slot_count - 1);
	qd_set(ring, producer, queue.producer);
	qd_set(ring, consumer, queue.consumer);
	qd_set(ring, outstanding, (queue.producer - queue.consumer) & ring->size);
	if (ring->kind == QD_RING_SQ)
		qd_set(ring, next, qd_load_object(snapshot, REQ_WQE) & ring->size);
	cursor->live = (struct qd_slot_range){ ring->consumer, ring->outstanding };
	if (qd_entries_requested(snapshot, cursor))
		cursor->history = find_history(cursor);
	return QD_AVAILABLE;
}

/* Whether the producer has reached @slot since the ring was located. */
static bool is_slot_overwritten(const struct qd_ring_cursor *cursor, u32 slot)
{
	const struct qd_ring *ring = &cursor->ring;
	u32 producer;

	return !read_header(&producer, cursor->memory, producer_index) ||
	       ((slot - ring->producer) & ring->size) <= ((producer - ring->producer) & ring->size);
}

/*
 * A reset zeroes the slots, and a moving producer can make find_history() include unused ones. An
 * all-zero slot is a real request only if it is live and neither index has moved.
 */
static bool is_slot_unused(const struct qd_ring_cursor *cursor, const struct qd_entry *entry)
{
	const struct qd_ring *ring = &cursor->ring;
	u32 producer, consumer;

	if (!qd_is_zeroed(entry->raw, entry->raw_len))
		return false;
	return !entry->head.live || !read_header(&producer, cursor->memory, producer_index) ||
	       !read_header(&consumer, cursor->memory, consumer_index) ||
	       (producer & ring->size) != ring->producer ||
	       (consumer & ring->size) != ring->consumer;
}

/* A kernel CQ holds struct ib_wc, which has pointers and no stable layout. */
static void convert_kernel_cqe(const struct qd_snapshot *snapshot, struct qd_entry *entry)
{
	u32 opcode = qd_extract_core(entry->raw, CORE_WC_OPCODE);
	struct ib_uverbs_wc wc = {
		.wr_id = qd_extract_core(entry->raw, CORE_WC_WR_ID),
		.status = qd_extract_core(entry->raw, CORE_WC_STATUS),
		.opcode = opcode == QD_IB_WC_REG_MR ? QD_WC_REG_MR : opcode,
		.vendor_err = qd_extract_core(entry->raw, CORE_WC_VENDOR_ERR),
		.byte_len = qd_extract_core(entry->raw, CORE_WC_BYTE_LEN),
		.ex.invalidate_rkey = qd_extract_core(entry->raw, CORE_WC_INVALIDATE_RKEY),
		.qp_num = qd_resolve_cqe_qpn(snapshot, qd_extract_core(entry->raw, CORE_WC_QP)),
		.src_qp = qd_extract_core(entry->raw, CORE_WC_SRC_QP),
		.wc_flags = qd_extract_core(entry->raw, CORE_WC_FLAGS),
		.port_num = qd_extract_core(entry->raw, CORE_WC_PORT),
	};

	memcpy(entry->raw, &wc, sizeof(wc));
	entry->raw_len = sizeof(wc);
}

/* A datagram WQE names its destination by the index of an address handle. */
static void add_destination(const struct qd_rdma_device *device, struct qd_entry *entry)
{
	const struct rxe_send_wqe *wqe = (const void *)entry->raw;
	u32 index = wqe->wr.wr.ud.ah_num;
	qd_addr_t ah = find_in_pool(device, DEV_AHS, AH_ELEM, index);
	struct qd_gid gid;

	if (ah &&
	    qd_target_read(&gid, qd_get_field_address(device->fields, ah, AH_DGID), sizeof(gid)) &&
	    ah == find_in_pool(device, DEV_AHS, AH_ELEM, index))
		qd_set(&entry->wqe, dgid, gid);
}

static u32 get_entry_size(const struct qd_ring *ring)
{
	if (ring->kind != QD_RING_CQ)
		return min_t(u32, ring->stride, QD_ENTRY_MAX);
	return ring->kernel ? min_t(u32, qd_core_fields[CORE_WC_STRUCT].size, QD_ENTRY_MAX) :
			      sizeof(struct ib_uverbs_wc);
}

enum qd_read_result qd_rxe_read_entry(struct qd_snapshot *snapshot, struct qd_ring_cursor *cursor,
				      struct qd_slot_range *range, struct qd_slot *slot)
{
	const struct qd_ring *ring = &cursor->ring;
	struct qd_entry *entry = &slot->entry;
	u32 index = qd_pop_slot(range, ring->slots);

	qd_set(&entry->head, slot, index);
	entry->raw_len = get_entry_size(ring);
	if (!qd_target_read(entry->raw, get_slot_address(cursor, index), entry->raw_len))
		return QD_READ_FAULT;
	if (is_slot_overwritten(cursor, index) || is_slot_unused(cursor, entry))
		return QD_READ_OVERWRITTEN;
	/* Every kind of entry starts with its wr_id. */
	memcpy(&slot->wr_cqe, entry->raw, sizeof(slot->wr_cqe));
	if (ring->kind == QD_RING_CQ && ring->kernel)
		convert_kernel_cqe(snapshot, entry);
	if (ring->codec == QD_CODEC_RXE_DATAGRAM)
		add_destination(&snapshot->device, entry);
	return QD_READ_ENTRY;
}
