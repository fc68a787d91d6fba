// SPDX-License-Identifier: GPL-2.0
#include "reader.h"

#include "source.h"

u32 qd_find_partition_point(const struct qd_ring_cursor *cursor, u32 limit,
			    bool (*predicate)(const struct qd_ring_cursor *cursor, u32 index))
{
	u32 low = 0;

	/* Most rings are idle. */
	if (!limit || !predicate(cursor, 0))
		return 0;
	while (low < limit) {
		u32 middle = low + (limit - low) / 2;

		if (predicate(cursor, middle))
			low = middle + 1;
		else
			limit = middle;
	}
	return low;
}

enum qd_read_result qd_read_entry_stable(struct qd_entry *entry, qd_addr_t address, u32 size)
{
	u8 *first = (u8 *)entry->raw, *second = first + QD_ENTRY_MAX / 2;

	entry->raw_len = size;
	if (!qd_target_read(first, address, size) || !qd_target_read(second, address, size))
		return QD_READ_FAULT;
	return memcmp(first, second, size) ? QD_READ_OVERWRITTEN : QD_READ_ENTRY;
}

u32 qd_resolve_cqe_qpn(const struct qd_snapshot *snapshot, qd_addr_t qp)
{
	qd_addr_t cq = snapshot->object.address;
	u64 id;

	if (!qd_read_core(qp, CORE_QP_ID, &id) ||
	    (qd_read_pointer(qd_core_fields, qp, CORE_QP_SEND_CQ) != cq &&
	     qd_read_pointer(qd_core_fields, qp, CORE_QP_RECV_CQ) != cq))
		return 0;
	return snapshot->source->contains(snapshot, QD_REC_QP, id, qp) ? id & QD_QPN_MASK : 0;
}
