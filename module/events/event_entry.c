// SPDX-License-Identifier: GPL-2.0
#include "event_entry.h"
#include "live/owner.h"

void qd_event_entry_set_owner_slow(struct qd_event_entry *entry,
				   const struct rdma_restrack_entry *res)
{
	struct task_struct *creator = READ_ONCE(res->task);

	if (rdma_is_kernel_res(res)) {
		qd_set(&entry->event, kernel, true);
		strscpy(entry->comm, res->kern_name ?: "", sizeof(entry->comm));
	} else if (creator) {
		rcu_read_lock();
		qd_event_entry_set_process(entry, qd_get_group_leader(creator) ?: creator);
		rcu_read_unlock();
	}
}
