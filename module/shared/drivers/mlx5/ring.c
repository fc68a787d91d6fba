// SPDX-License-Identifier: GPL-2.0
#include "ring.h"

#include "fields.h"

#define MAX_LOG_STRIDE 15
#define MAX_WQ_SLOTS BIT(16) /* WQE counters have 16 bits */
#define MAX_CQ_SLOTS BIT(23) /* the owner bit must be within the doorbell record's 24 bits */

/* @db_field is the first of the object's MLX5_DOORBELL rows. */
static enum qd_unavailable_reason open_doorbell(const struct qd_rdma_device *device,
						qd_addr_t object, unsigned int db_field,
						struct qd_mlx5_ring *ring)
{
	const struct qd_field_location *fields = device->fields;
	qd_addr_t page = qd_read_pointer(fields, object, db_field + QP_DB_PAGE - QP_DB);
	enum qd_unavailable_reason reason;
	struct qd_umem umem;
	__be32 record[2];
	u64 dma;

	if (ring->kernel) {
		ring->doorbell = qd_read_pointer(fields, object, db_field);
		return qd_target_read(record, ring->doorbell, sizeof(record)) ? QD_AVAILABLE :
										QD_UNREADABLE;
	}
	reason = qd_umem_open(&umem, qd_read_pointer(fields, page, DB_UMEM), device->address);
	if (reason)
		return reason;
	if (!qd_read_field(fields, object, db_field + QP_DB_DMA - QP_DB, &dma) ||
	    !qd_umem_read(&umem, qd_get_page_offset(dma), record, sizeof(record)))
		return QD_UNREADABLE;
	/* The page stays pinned for as long as the object exists. */
	ring->doorbell = qd_target_pfn_to_address(umem.pfn) + qd_get_page_offset(dma);
	return QD_AVAILABLE;
}

/* The application chose the geometry, so check that the buffer is large enough for it. */
static enum qd_unavailable_reason open_ring(const struct qd_rdma_device *device, qd_addr_t object,
					    unsigned int buffer_field, unsigned int db_field,
					    struct qd_mlx5_ring *ring)
{
	enum qd_unavailable_reason reason;

	ring->fields = device->fields;
	ring->buffer = qd_read_pointer(device->fields, object, buffer_field);
	if (!ring->slot_count || !ring->buffer)
		return QD_NO_RING;
	if (!is_power_of_2(ring->slot_count) || ring->stride < QD_MLX5_SEGMENT_SIZE)
		return QD_UNREADABLE;
	if (!ring->kernel) {
		reason = qd_umem_open(&ring->umem, ring->buffer, device->address);
		if (reason)
			return reason;
		if (ring->offset + (u64)ring->slot_count * ring->stride > ring->umem.length)
			return QD_UNREADABLE;
	}
	return open_doorbell(device, object, db_field, ring);
}

/* Returns 0 for a value that is out of range. */
static u32 load_stride(const struct qd_snapshot *snapshot, unsigned int log_stride_field)
{
	u64 log_stride = qd_load_object(snapshot, log_stride_field);

	return log_stride <= MAX_LOG_STRIDE ? BIT(log_stride) : 0;
}

static unsigned int select_buffer_field(const struct qd_snapshot *snapshot, bool is_sq)
{
	if (snapshot->object.kernel)
		return QP_FRAGS;
	if (!is_raw_qp(snapshot))
		return QP_UMEM;
	return is_sq ? RAW_SQ_UMEM : RAW_RQ_UMEM;
}

enum qd_unavailable_reason qd_mlx5_open_wq(const struct qd_snapshot *snapshot,
					   enum qd_ring_kind kind, struct qd_mlx5_ring *ring)
{
	bool is_sq = kind == QD_RING_SQ;
	enum qd_unavailable_reason reason;

	*ring = (struct qd_mlx5_ring){
		.kernel = snapshot->object.kernel,
		.slot_count = qd_load_object(snapshot, is_sq ? SQ_SLOTS : RQ_SLOTS),
		.stride = is_sq ? MLX5_SEND_WQE_BB : load_stride(snapshot, RQ_LOG_STRIDE),
		.offset = is_sq && !is_raw_qp(snapshot) ? qd_load_object(snapshot, SQ_OFFSET) : 0,
	};
	if (ring->slot_count >= MAX_WQ_SLOTS)
		return QD_UNREADABLE;
	reason = open_ring(&snapshot->device, snapshot->object.address,
			   select_buffer_field(snapshot, is_sq), QP_DB, ring);
	if (!reason)
		ring->doorbell += (is_sq ? MLX5_SND_DBR : MLX5_RCV_DBR) * sizeof(__be32);
	return reason;
}

enum qd_unavailable_reason qd_mlx5_open_srq(const struct qd_snapshot *snapshot,
					    struct qd_mlx5_ring *ring)
{
	*ring = (struct qd_mlx5_ring){
		.kernel = snapshot->object.kernel,
		.slot_count = qd_load_object(snapshot, SRQ_SLOTS),
		.stride = load_stride(snapshot, SRQ_LOG_STRIDE),
	};
	if (ring->slot_count > MAX_WQ_SLOTS || ring->stride < 2 * QD_MLX5_SEGMENT_SIZE)
		return QD_UNREADABLE;
	return open_ring(&snapshot->device, snapshot->object.address,
			 ring->kernel ? SRQ_FRAGS : SRQ_UMEM, SRQ_DB, ring);
}

/* Fails while resize_mutex is held: a resize frees the old buffer before it replaces the pointer. */
static bool read_cq_slot_count(const struct qd_rdma_device *device, qd_addr_t cq, u32 *slot_count)
{
	u64 resize_owner, cqe;

	if (!qd_read_field(device->fields, cq, CQ_RESIZE_OWNER, &resize_owner) || resize_owner ||
	    !qd_read_core(cq, CORE_CQ_CQE, &cqe))
		return false;
	*slot_count = cqe + 1;
	return true;
}

bool qd_mlx5_revalidate_cq(const struct qd_rdma_device *device, qd_addr_t cq,
			   const struct qd_mlx5_ring *ring)
{
	struct qd_umem umem;
	u32 slot_count;

	if (!read_cq_slot_count(device, cq, &slot_count) || slot_count != ring->slot_count ||
	    qd_read_pointer(device->fields, cq, ring->kernel ? CQ_FRAGS : CQ_UMEM) != ring->buffer)
		return false;
	/* After two resizes, the new umem may have the address of the old one. */
	return ring->kernel || !ring->umem.sg_list ||
	       (!qd_umem_open(&umem, ring->buffer, device->address) &&
		umem.sg_list == ring->umem.sg_list);
}

enum qd_unavailable_reason qd_mlx5_open_cq(const struct qd_rdma_device *device, qd_addr_t cq,
					   struct qd_mlx5_ring *ring)
{
	enum qd_unavailable_reason reason;
	u64 uobject, stride;

	*ring = (struct qd_mlx5_ring){};
	if (!qd_read_core(cq, CORE_CQ_UOBJECT, &uobject) ||
	    !qd_read_field(device->fields, cq, CQ_STRIDE, &stride))
		return QD_UNREADABLE;
	if (!read_cq_slot_count(device, cq, &ring->slot_count))
		return QD_REPLACED_DURING_READ;
	if (ring->slot_count > MAX_CQ_SLOTS || (stride != 64 && stride != 128))
		return QD_UNREADABLE;
	ring->kernel = !uobject;
	ring->stride = stride;
	reason = open_ring(device, cq, ring->kernel ? CQ_FRAGS : CQ_UMEM, CQ_DB, ring);
	return qd_mlx5_revalidate_cq(device, cq, ring) ? reason : QD_REPLACED_DURING_READ;
}

/* Returns the address of a page of a kernel user's ring, or 0. */
static qd_addr_t read_fragment_address(const struct qd_mlx5_ring *ring, u64 page_index)
{
	return qd_read_pointer(ring->fields, ring->buffer + page_index * ring->fields[FRAG].size,
			       FRAG_BUF);
}

bool qd_mlx5_read_slot(struct qd_mlx5_ring *ring, u32 position, u32 offset, void *buffer, u32 size)
{
	u64 start = ring->offset + (u64)(position & (ring->slot_count - 1)) * ring->stride + offset;
	qd_addr_t page;

	if (!ring->kernel)
		return qd_umem_read(&ring->umem, start, buffer, size);
	page = read_fragment_address(ring, start >> qd_target_get_page_shift());
	return page && qd_get_page_offset(start) + size <= qd_get_page_size() &&
	       qd_target_read(buffer, page + qd_get_page_offset(start), size);
}

int qd_mlx5_get_ring_node(struct qd_ring_cursor *cursor)
{
	struct qd_mlx5_ring *ring = &qd_mlx5_get_cursor(cursor)->ring;

	if (ring->kernel)
		return qd_target_get_address_node(read_fragment_address(ring, 0));
	return qd_umem_get_node(&ring->umem, ring->offset);
}

u32 qd_mlx5_read_doorbell(const struct qd_mlx5_ring *ring)
{
	__be32 count;

	qd_target_read(&count, ring->doorbell, sizeof(count));
	return be32_to_cpu(count);
}

void qd_mlx5_set_ring_geometry(struct qd_ring_cursor *cursor, u8 codec, u32 size)
{
	const struct qd_mlx5_ring *ring = &qd_mlx5_get_cursor(cursor)->ring;

	qd_set(&cursor->ring, codec, codec);
	qd_set(&cursor->ring, size, size);
	qd_set(&cursor->ring, slots, ring->slot_count);
	qd_set(&cursor->ring, stride, ring->stride);
}

void qd_mlx5_set_wr_id(const struct qd_ring_cursor *cursor, qd_addr_t wr_ids, struct qd_slot *slot)
{
	struct qd_entry_head *head = &slot->entry.head;

	if (cursor->ring.kernel &&
	    qd_target_read(&slot->wr_cqe, wr_ids + head->slot * sizeof(u64), sizeof(u64)))
		qd_set(head, wr_id, slot->wr_cqe);
}
