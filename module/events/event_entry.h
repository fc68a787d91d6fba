/* SPDX-License-Identifier: GPL-2.0 */
/* Builds one entry of the event history. */
#ifndef QD_EVENTS_EVENT_ENTRY_H
#define QD_EVENTS_EVENT_ENTRY_H

#include <linux/sched/signal.h>
#include <rdma/ib_verbs.h>

#include "shared/format/record.h"

/* An event with storage for its strings. */
struct qd_event_entry {
	struct qd_event event;
	char device[IB_DEVICE_NAME_MAX];
	char comm[TASK_COMM_LEN];
};

/*
 * These functions run in any context but NMI, on every QP modify and destroy. The common path
 * therefore makes no function call, and copies names at their full, fixed size. @ib may be NULL.
 */
static __always_inline void qd_event_entry_init(struct qd_event_entry *entry,
						enum qd_event_kind kind, const struct ib_device *ib)
{
	memset(entry, 0, sizeof(*entry));
	qd_set(&entry->event, kind, kind);
	if (!ib)
		return;
	memcpy(entry->device, ib->name, sizeof(entry->device) - 1);
	qd_set(&entry->event, ifindex, ib->index);
}

static inline void qd_event_entry_set_process(struct qd_event_entry *entry,
					      const struct task_struct *task)
{
	qd_set(&entry->event, pid, task->tgid);
	memcpy(entry->comm, task->comm, sizeof(entry->comm) - 1);
}

void qd_event_entry_set_owner_slow(struct qd_event_entry *entry,
				   const struct rdma_restrack_entry *res);

static __always_inline void qd_event_entry_set_owner(struct qd_event_entry *entry,
						     const struct rdma_restrack_entry *res)
{
	if (!rdma_is_kernel_res(res) && READ_ONCE(res->task) == current &&
	    thread_group_leader(current))
		qd_event_entry_set_process(entry, current);
	else
		qd_event_entry_set_owner_slow(entry, res);
}

/* A QP that the CM created for a process is a kernel resource, so its PD gives the owner. */
static inline void qd_event_entry_init_qp(struct qd_event_entry *entry, enum qd_event_kind kind,
					  const struct ib_qp *qp)
{
	qd_event_entry_init(entry, kind, qp->device);
	qd_set(&entry->event, lqpn, qp->qp_num);
	if (qp->qp_type == IB_QPT_SMI || qp->qp_type == IB_QPT_GSI)
		qd_set(&entry->event, port, qp->port);
	qd_event_entry_set_owner(entry,
				 rdma_is_kernel_res(&qp->res) && qp->pd ? &qp->pd->res : &qp->res);
}

#endif
