/* SPDX-License-Identifier: GPL-2.0 */
/* The threads that wait on a completion channel: in read(), poll(), select() or epoll_wait(). */
#ifndef QD_LIVE_CHANNEL_WAITERS_H
#define QD_LIVE_CHANNEL_WAITERS_H

#include "layout.h"
#include "shared/snapshot/state.h"

extern struct qd_module_layout qd_epoll_layout;

/* Sets the CQ's sleepers, unless some waiter is of an unknown kind. @wait_list is the channel's. */
void qd_describe_channel_waiters(struct qd_snapshot *snapshot, qd_addr_t wait_list);

#endif
