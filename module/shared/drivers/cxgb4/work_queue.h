/* SPDX-License-Identifier: GPL-2.0 */
/* Chelsio's send, receive and shared receive queues. */
#ifndef QD_SHARED_DRIVERS_CXGB4_WORK_QUEUE_H
#define QD_SHARED_DRIVERS_CXGB4_WORK_QUEUE_H

#include "shared/snapshot/reader.h"

enum qd_unavailable_reason qd_cxgb4_locate_wq(struct qd_snapshot *snapshot,
					      struct qd_ring_cursor *cursor);
enum qd_read_result qd_cxgb4_read_wr(struct qd_snapshot *snapshot, struct qd_ring_cursor *cursor,
				     struct qd_slot_range *range, struct qd_slot *slot);

/* Returns how many requests were posted since the ring was located. */
u32 qd_cxgb4_count_new_requests(const struct qd_snapshot *snapshot,
				const struct qd_ring_cursor *cursor);

#endif
