/* SPDX-License-Identifier: GPL-2.0 */
/* The process or the module that owns an object. */
#ifndef QD_LIVE_OWNER_H
#define QD_LIVE_OWNER_H

#include "shared/snapshot/state.h"

/* Sets the acquired object's pid, tid and comm, and snapshot->owner if that is requested. */
void qd_describe_owner(struct qd_snapshot *snapshot);

/* Returns the leader of @thread's process, or NULL once that is gone. Needs rcu_read_lock(). */
struct task_struct *qd_get_group_leader(const struct task_struct *thread);

#endif
