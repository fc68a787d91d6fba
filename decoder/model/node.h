/* SPDX-License-Identifier: GPL-2.0 */
/* The header that precedes each record of a model and links the records of one frame. */
#ifndef QD_MODEL_NODE_H
#define QD_MODEL_NODE_H

#include "shared/base.h"

struct qd_record_node {
	s64 next : 55; /* offset of the frame's next node, in units of this struct, or 0 */
	u64 type : 7;
	u64 is_attached : 1; /* it follows an object's record in its frame */
	u64 is_shared : 1; /* an object of several samples, which must not be modified */
	u64 record[];
};

static inline struct qd_record_node *qd_get_record_node(const void *record)
{
	return (struct qd_record_node *)((const u8 *)record -
					 offsetof(struct qd_record_node, record));
}

static inline struct qd_record_node *qd_get_next_node(const struct qd_record_node *node)
{
	return node->next ?
		       (struct qd_record_node *)((uintptr_t)node + node->next * sizeof(*node)) :
		       nullptr;
}

static inline void qd_link_node(struct qd_record_node *node, const struct qd_record_node *next)
{
	node->next = next ? ((s64)(uintptr_t)next - (s64)(uintptr_t)node) / (s64)sizeof(*node) : 0;
}

#endif
