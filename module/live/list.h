/* SPDX-License-Identifier: GPL-2.0 */
/* Walks a list without its lock. Each node is read with qd_target_read(), and may have been freed. */
#ifndef QD_LIVE_LIST_H
#define QD_LIVE_LIST_H

#include "shared/target.h"

struct qd_list_walk {
	qd_addr_t head;
	qd_addr_t node;
	u32 count;
	u32 max_count;
	bool torn; /* the list changed during the walk, so what was read is invalid */
};

static inline struct qd_list_walk qd_begin_list_walk(qd_addr_t head, u32 max_count)
{
	return (struct qd_list_walk){ .head = head, .node = head, .max_count = max_count };
}

/* Returns false at the end, after walk->max_count nodes, or once the walk is torn. */
bool qd_advance_list_walk(struct qd_list_walk *walk);

/* Counts to @max_count at most. Returns false if the list changed meanwhile. */
bool qd_count_list(qd_addr_t head, u32 max_count, u32 *count);

#endif
