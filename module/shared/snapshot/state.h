/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The state of a snapshot: a copy of one object, and of one bounded chunk of each of its rings.
 * The object is acquired only during the copy, because its destroy waits for the release
 * uninterruptibly.
 */
#ifndef QD_SHARED_SNAPSHOT_STATE_H
#define QD_SHARED_SNAPSHOT_STATE_H

#include "core_fields.h"
#include "driver_struct.h"
#include "object_types.h"
#include "shared/format/entry.h"
#include "symbols.h"

#define QD_CHUNK_MAX_BYTES 16384
#define QD_CHUNK_MAX_ENTRIES 128

/* What to copy, besides the object's record and the indices of its rings. */
#define QD_SNAPSHOT_ENTRIES(kind) BIT(kind)
#define QD_SNAPSHOT_ALL_ENTRIES GENMASK(QD_RING_SRQ, 0)
#define QD_SNAPSHOT_OWNER BIT(8) /* unless this snapshot described that process recently */
#define QD_SNAPSHOT_DRIVER_STRUCT BIT(9)
#define QD_SNAPSHOT_SHORT_SCAN BIT(10) /* in a probe: leave a count unknown rather than scan far */
#define QD_SNAPSHOT_NUMA_NODE BIT(11) /* of each ring */

/* The slots that are yet to be read, in units that the driver's reader chooses. */
struct qd_slot_range {
	u32 next;
	u32 remaining;
};

/* A located ring. Before locate_ring(), only ring.kind, ring.kernel and ring.big_endian are set. */
struct qd_ring_cursor {
	struct qd_ring ring;
	struct qd_slot_range live;
	struct qd_slot_range history;
	qd_addr_t memory; /* if the ring is contiguous in the kernel's address space */
	u64 driver_state[16];
};

/* One entry as the driver's reader copied it. */
struct qd_slot {
	struct qd_entry entry; /* unscrubbed .raw and .raw_len, and the fields that those lack */
	u64 wr_cqe; /* a kernel user's wr_id, from which its handler is named */
};

struct qd_ring_chunk {
	struct qd_ring_cursor cursor;
	struct qd_buf entries; /* scrubbed WQE or CQE records, in @bytes */
	u8 bytes[QD_CHUNK_MAX_BYTES];
};

/* Heads what a driver's reader keeps from one object to the next, on one device. */
struct qd_driver_cache {
	void (*free)(struct qd_driver_cache *cache);
};

/* What a driver's reader recorded when a QP last left RESET. */
struct qd_reset_mark {
	u64 driver_state[4];
};

/* What a snapshot needs to know of a device. */
struct qd_rdma_device {
	qd_addr_t address; /* of its struct ib_device */
	u16 key; /* differs from that of any recent device */
	const struct qd_driver *driver; /* NULL if there is no reader for it */
	const struct qd_field_location *fields; /* of driver->fields; NULL if they are unknown */
	const struct qd_driver_structs *structs; /* NULL if they are unknown */
};

/* An acquired object. */
struct qd_object_ref {
	qd_addr_t address; /* of the core's struct, such as ib_qp; 0 if its destroy is too far on */
	bool kernel; /* a kernel user owns it */
	void *handle; /* private to the source */
};

/* NOLINTNEXTLINE(bugprone-tagged-union-member-count): record.object is the common head */
struct qd_snapshot {
	/* The request. */
	enum qd_record_type type;
	u16 device_key;
	unsigned int flags;

	/* The result, with @chunks. */
	u32 id; /* in the source */
	union qd_record record;
	bool has_owner;
	struct qd_owner owner;
	unsigned int ring_count;

	/* Valid only during a call. */
	const struct qd_object_source *source;
	struct qd_rdma_device device;
	struct qd_object_ref object;

	/* Working memory, and what the records' strings point to. */
	struct qd_driver_cache *driver_cache;
	char comm[64];
	char cgroup[512];
	u32 seen_pids[256];
	struct qd_symbol_cache symbols;
	struct qd_slot slot;
	u32 scrubbed[QD_ENTRY_MAX / sizeof(u32)];
	u8 packed[QD_PACKED_MAX(QD_ENTRY_MAX)];
	struct qd_members members;
	struct qd_packed_members packed_members;
	struct qd_ring_chunk chunks[QD_MAX_RINGS];
};

/* Loads a core field of the acquired object. */
static __always_inline u64 qd_load_object_core(const struct qd_snapshot *snapshot,
					       unsigned int index)
{
	return qd_load_core(snapshot->object.address, index);
}

#endif
