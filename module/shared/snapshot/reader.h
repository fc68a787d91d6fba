/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The interface of a driver's reader, and what all readers share. A reader runs while the object
 * is acquired. It must not sleep, take a lock of the driver, or call into the driver.
 */
#ifndef QD_SHARED_SNAPSHOT_READER_H
#define QD_SHARED_SNAPSHOT_READER_H

#include "shared/format/codec.h"
#include "state.h"

enum qd_read_result {
	QD_READ_ENTRY,
	QD_READ_EMPTY, /* the slot holds no entry */
	QD_READ_OVERWRITTEN, /* since the ring was located */
	QD_READ_FAULT,
};

/* What a software driver allocates for every queue, besides its struct and its rings. */
struct qd_queue_overhead {
	u32 ring_struct_size;
	u32 ring_header_size;
	u32 mapping_struct_size; /* 0 for a struct rdma_user_mmap_entry */
	bool has_udp_socket; /* for each QP */
};

struct qd_driver {
	const char *name;
	u32 id; /* enum rdma_driver_id */
	struct qd_field_table fields;

	/* Sets a QP's state and state_source, before describe[]. Every modify runs it. */
	void (*describe_qp_state)(struct qd_snapshot *snapshot);

	/* Optional: corrects that state, once the QP's rings are located. */
	void (*derive_qp_state)(struct qd_snapshot *snapshot);

	/* Optional: fills the zeroed @mark for a QP that leaves RESET, or returns false. */
	bool (*make_reset_mark)(struct qd_snapshot *snapshot, struct qd_reset_mark *mark);

	/* Optional: add to snapshot->record, for a QP, CQ, SRQ or MR. */
	void (*describe[QD_LAST_OBJECT + 1])(struct qd_snapshot *snapshot);

	/*
	 * Fills in @cursor for the ring of cursor->ring.kind. The application may have written any
	 * index, so clamp each. cursor->history is needed only if entries are requested.
	 */
	enum qd_unavailable_reason (*locate_ring)(struct qd_snapshot *snapshot,
						  struct qd_ring_cursor *cursor);

	/*
	 * Copies the next entry of @range into @slot, sets its slot number, and always advances
	 * @range. The caller scrubs the entry, and hashes a kernel user's wr_id.
	 */
	enum qd_read_result (*read_entry)(struct qd_snapshot *snapshot,
					  struct qd_ring_cursor *cursor,
					  struct qd_slot_range *range, struct qd_slot *slot);

	/* Returns false if the ring was replaced since locate_ring(), which discards the chunk. */
	bool (*revalidate_ring)(struct qd_snapshot *snapshot, struct qd_ring_cursor *cursor);

	/* Whether a kernel user's queue has a value that the driver sets before it frees a ring. */
	bool (*is_being_freed)(const struct qd_snapshot *snapshot);

	/* Optional, for a driver whose rings are vmalloc memory that a process maps. */
	struct qd_queue_overhead (*get_queue_overhead)(const struct qd_rdma_device *device);

	/* Optional, for a ring that is not at cursor->memory: its NUMA node, or QD_NO_NODE. */
	int (*get_ring_node)(struct qd_ring_cursor *cursor);

	/* Optional: the struct ib_mr that may have @lkey, or 0. It is not pinned. */
	qd_addr_t (*find_mr)(const struct qd_rdma_device *device, u32 lkey);

	/* Optional: whether a uverbs object, which is not pinned, is a queue outside restrack. */
	bool (*is_unlisted_queue)(const struct qd_rdma_device *device, u32 uobject_type,
				  qd_addr_t object);
};

/* Returns QD_AVAILABLE if the reader of @device can run, or else why not. */
static inline enum qd_unavailable_reason qd_check_reader(const struct qd_rdma_device *device)
{
	if (!device->driver)
		return QD_NO_READER;
	return device->fields ? QD_AVAILABLE : QD_NO_LAYOUT;
}

/* Loads a field of the driver's struct around the acquired object. */
static inline u64 qd_load_object(const struct qd_snapshot *snapshot, unsigned int index)
{
	return qd_load_field(snapshot->device.fields, snapshot->object.address, index);
}

/* The same as a checked read, for an MR, whose struct the driver allocates and frees itself. */
static inline bool qd_read_object(const struct qd_snapshot *snapshot, unsigned int index,
				  u64 *value)
{
	return qd_read_field(snapshot->device.fields, snapshot->object.address, index, value);
}

static inline qd_addr_t qd_get_member_address(const struct qd_snapshot *snapshot,
					      unsigned int index)
{
	return qd_get_field_address(snapshot->device.fields, snapshot->object.address, index);
}

/* False for an optional field that is missing. */
static inline bool qd_object_field_is_zero(const struct qd_snapshot *snapshot, unsigned int index)
{
	return qd_has_field(snapshot->device.fields, index) && !qd_load_object(snapshot, index);
}

static inline bool qd_qp_has_srq(const struct qd_snapshot *snapshot)
{
	return qd_load_object_core(snapshot, CORE_QP_SRQ);
}

static inline bool qd_entries_requested(const struct qd_snapshot *snapshot,
					const struct qd_ring_cursor *cursor)
{
	return snapshot->flags & QD_SNAPSHOT_ENTRIES(cursor->ring.kind);
}

/* Removes the first slot from @range, and returns its index. @slot_count is a power of two. */
static inline u32 qd_pop_slot(struct qd_slot_range *range, u32 slot_count)
{
	range->remaining--;
	return range->next++ & (slot_count - 1);
}

/* Bisects for the first index below @limit for which @predicate is false, or returns @limit. */
u32 qd_find_partition_point(const struct qd_ring_cursor *cursor, u32 limit,
			    bool (*predicate)(const struct qd_ring_cursor *cursor, u32 index));

/* Reads @size bytes, at most QD_ENTRY_MAX / 2, into entry->raw twice, to detect a torn read. */
enum qd_read_result qd_read_entry_stable(struct qd_entry *entry, qd_addr_t address, u32 size);

/* Returns the number of a kernel CQE's struct ib_qp, or 0 unless it still uses the acquired CQ. */
u32 qd_resolve_cqe_qpn(const struct qd_snapshot *snapshot, qd_addr_t qp);

#endif
