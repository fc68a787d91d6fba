// SPDX-License-Identifier: GPL-2.0
/*
 * A user's object is write-locked throughout its destroy. A kernel user's is not, so where
 * QD_RESTRACK_DEL_AFTER_FREE holds, probes record the destroy calls in progress. A call that began
 * before the probes were registered shows only through the driver's is_being_freed().
 */
#include <linux/uaccess.h>

#include "compat/compat.h"
#include "destroy_probes.h"
#include "lifetime.h"
#include "shared/snapshot/reader.h"

#define USECNT_WRITE_LOCKED -1

enum object_state {
	NO_UOBJECT,
	CREATING,
	ALIVE,
	DESTROYING,
};

/*
 * If a destroy fails while its process exits, uverbs frees the uobject and leaks the object, so
 * these loads may fault. They are inline because they run for every object.
 */
static enum object_state read_uobject_state(const void *object, const struct ib_uobject *uobject)
{
	unsigned long next, linked_object;
	int usecnt;

	if (!uobject)
		return NO_UOBJECT;
	pagefault_disable();
	__get_kernel_nofault(&usecnt, &uobject->usecnt, int, unmapped);
	__get_kernel_nofault(&next, &uobject->list.next, unsigned long, unmapped);
	__get_kernel_nofault(&linked_object, &uobject->object, unsigned long, unmapped);
	pagefault_enable();
	if (usecnt == USECNT_WRITE_LOCKED)
		return next == (unsigned long)&uobject->list ? CREATING : DESTROYING;
	return linked_object == (unsigned long)object ? ALIVE : DESTROYING;
unmapped:
	pagefault_enable();
	return DESTROYING;
}

/* Each of uverbs' object types, such as struct ib_uqp_object, starts with its struct ib_uobject. */
#define READ_STATE(entry, type)                                   \
	read_uobject_state(container_of(entry, struct type, res), \
			   (const void *)container_of(entry, struct type, res)->uobject)

/* An MR needs no check, because it leaves restrack before its driver frees anything. */
static enum object_state read_object_state(const struct rdma_restrack_entry *res)
{
	switch (res->type) {
	case RDMA_RESTRACK_QP:
		return READ_STATE(res, ib_qp);
	case RDMA_RESTRACK_CQ:
		return READ_STATE(res, ib_cq);
	case RDMA_RESTRACK_SRQ:
		return READ_STATE(res, ib_srq);
	case RDMA_RESTRACK_PD:
		return READ_STATE(res, ib_pd);
	default:
		return NO_UOBJECT;
	}
}

static enum qd_unavailable_reason check_kernel_queue(const struct qd_snapshot *snapshot)
{
	const struct qd_rdma_device *device = &snapshot->device;

	if (qd_is_destroy_in_progress(snapshot->object.handle) ||
	    (!qd_check_reader(device) && device->driver->is_being_freed(snapshot)))
		return QD_IN_DESTROY;
	return qd_destroy_probes_are_reliable() ? QD_AVAILABLE : QD_DESTROY_PROBE_MISSING;
}

enum qd_unavailable_reason qd_check_lifetime(const struct qd_snapshot *snapshot)
{
	enum object_state state;

	/* Orders the copy that this validates before the loads below. */
	smp_rmb();
	state = read_object_state(snapshot->object.handle);
	if (state != NO_UOBJECT)
		return state == ALIVE ? QD_AVAILABLE : QD_IN_DESTROY;
	if (QD_RESTRACK_DEL_AFTER_FREE && qd_object_types[snapshot->type].ring_count)
		return check_kernel_queue(snapshot);
	return QD_AVAILABLE;
}

bool qd_is_being_created(const struct rdma_restrack_entry *res)
{
	return read_object_state(res) == CREATING;
}
