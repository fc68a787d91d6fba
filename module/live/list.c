// SPDX-License-Identifier: GPL-2.0
#include "list.h"
#include "target.h"

/* If next->prev is still this node, it is still linked, so the data read from it is valid too. */
bool qd_advance_list_walk(struct qd_list_walk *walk)
{
	const struct list_head *node = qd_to_pointer(walk->node), *next, *previous;

	if (!qd_read_member(&next, node, next)) {
		walk->torn = true;
		return false;
	}
	if (qd_to_address(next) == walk->head && !walk->count)
		return false;
	walk->torn |= !qd_read_member(&previous, next, prev) || previous != node;
	if (walk->torn || qd_to_address(next) == walk->head || walk->count == walk->max_count)
		return false;
	walk->node = qd_to_address(next);
	walk->count++;
	return true;
}

bool qd_count_list(qd_addr_t head, u32 max_count, u32 *count)
{
	struct qd_list_walk walk = qd_begin_list_walk(head, max_count);

	while (qd_advance_list_walk(&walk))
		;
	*count = walk.count;
	return !walk.torn;
}
