/* SPDX-License-Identifier: GPL-2.0 */
/* What ib_uverbs keeps for a process: its objects and its unread events. None is consumed. */
#ifndef QD_LIVE_UVERBS_H
#define QD_LIVE_UVERBS_H

#include "layout.h"
#include "shared/snapshot/state.h"

extern struct qd_module_layout qd_uverbs_layout;

/* Adds the acquired object's unread events, completion channel and unlisted queues. */
void qd_describe_uverbs_state(struct qd_snapshot *snapshot);

/* Returns the size of the uobject that a process's object of @type has. */
size_t qd_get_uobject_size(enum qd_record_type type);

#endif
