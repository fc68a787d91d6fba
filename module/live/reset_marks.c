// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>
#include <linux/string.h>
#include <linux/xarray.h>

#include "reset_marks.h"
#include "shared/snapshot/reader.h"
#include "target.h"

#define ALLOCATION_FLAGS (GFP_NOWAIT | __GFP_NOWARN)

/* Most QPs start on an unused CQ. Their mark is all zero, and needs no allocation. */
#define ZERO_MARK xa_mk_value(0)

struct stored_mark {
	struct qd_reset_mark mark;
	struct rcu_head rcu;
};

static DEFINE_XARRAY(marks);

static unsigned long get_mark_index(const struct ib_qp *qp)
{
	return (unsigned long)qp->device->index << QD_QPN_BITS | qp->qp_num;
}

static void free_entry(struct stored_mark *entry)
{
	if (entry && entry != ZERO_MARK)
		kfree_rcu(entry, rcu);
}

void qd_remove_reset_mark(const struct ib_qp *qp)
{
	if (xa_load(&marks, get_mark_index(qp)))
		free_entry(xa_erase(&marks, get_mark_index(qp)));
}

/* Without memory, the QP is left without a mark. */
void qd_update_reset_mark(struct qd_snapshot *snapshot)
{
	const struct ib_qp *qp = qd_to_pointer(snapshot->object.address);
	const struct qd_driver *driver = snapshot->device.driver;
	struct stored_mark *entry = ZERO_MARK;
	struct qd_reset_mark mark = {};

	if (!driver->make_reset_mark)
		return;
	qd_remove_reset_mark(qp);
	if (!driver->make_reset_mark(snapshot, &mark))
		return;
	if (memchr_inv(&mark, 0, sizeof(mark))) {
		entry = kmalloc(sizeof(*entry), ALLOCATION_FLAGS);
		if (!entry)
			return;
		entry->mark = mark;
	}
	if (xa_insert(&marks, get_mark_index(qp), entry, ALLOCATION_FLAGS))
		free_entry(entry);
}

void qd_remove_all_reset_marks(void)
{
	struct stored_mark *entry;
	unsigned long index;

	xa_for_each(&marks, index, entry)
		free_entry(xa_erase(&marks, index));
}

bool qd_read_reset_mark(const struct qd_snapshot *snapshot, struct qd_reset_mark *mark)
{
	const struct stored_mark *entry;

	rcu_read_lock();
	entry = xa_load(&marks, get_mark_index(qd_to_pointer(snapshot->object.address)));
	*mark = entry && entry != ZERO_MARK ? entry->mark : (struct qd_reset_mark){};
	rcu_read_unlock();
	return entry;
}
