/* SPDX-License-Identifier: GPL-2.0 */
/* Chelsio's completion queues. */
#ifndef QD_SHARED_DRIVERS_CXGB4_CQ_H
#define QD_SHARED_DRIVERS_CXGB4_CQ_H

#include "shared/snapshot/reader.h"

enum qd_unavailable_reason qd_cxgb4_locate_cq(struct qd_snapshot *snapshot,
					      struct qd_ring_cursor *cursor);
enum qd_read_result qd_cxgb4_read_cqe(struct qd_snapshot *snapshot, struct qd_ring_cursor *cursor,
				      struct qd_slot_range *range, struct qd_slot *slot);

#endif
