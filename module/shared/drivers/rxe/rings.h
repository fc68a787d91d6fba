/* SPDX-License-Identifier: GPL-2.0 */
/* The ring operations of Soft RoCE; see struct qd_driver. */
#ifndef QD_SHARED_DRIVERS_RXE_RINGS_H
#define QD_SHARED_DRIVERS_RXE_RINGS_H

#include "shared/snapshot/reader.h"

enum qd_unavailable_reason qd_rxe_locate_ring(struct qd_snapshot *snapshot,
					      struct qd_ring_cursor *cursor);
enum qd_read_result qd_rxe_read_entry(struct qd_snapshot *snapshot, struct qd_ring_cursor *cursor,
				      struct qd_slot_range *range, struct qd_slot *slot);
bool qd_rxe_revalidate_ring(struct qd_snapshot *snapshot, struct qd_ring_cursor *cursor);

#endif
