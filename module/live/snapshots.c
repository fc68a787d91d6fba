// SPDX-License-Identifier: GPL-2.0
#include "cm.h"
#include "devices.h"
#include "lifetime.h"
#include "owner.h"
#include "reset_marks.h"
#include "restrack.h"
#include "snapshots.h"
#include "uverbs.h"

/* Skips an object whose create call has not finished. */
static bool acquire_object(struct qd_snapshot *snapshot, u32 last_id, struct qd_object_ref *object)
{
	const struct ib_device *ib = qd_to_pointer(snapshot->device.address);
	struct rdma_restrack_entry *res;

	for (; qd_restrack_find(ib, snapshot->type, &snapshot->id, last_id, &res); snapshot->id++) {
		if (!res) {
			*object = (struct qd_object_ref){};
			return true;
		}
		if (!qd_is_being_created(res)) {
			object->address = qd_to_address(qd_restrack_to_object(res, snapshot->type));
			object->kernel = rdma_is_kernel_res(res);
			object->handle = res;
			return true;
		}
		rdma_restrack_put(res);
		if (snapshot->id == last_id)
			break;
	}
	return false;
}

static void release_object(const struct qd_object_ref *object)
{
	rdma_restrack_put(object->handle);
}

static bool contains_object(const struct qd_snapshot *snapshot, enum qd_record_type type, u32 id,
			    qd_addr_t address)
{
	return qd_restrack_contains(qd_to_pointer(snapshot->device.address), type, id,
				    qd_to_pointer(address));
}

static void describe_object(struct qd_snapshot *snapshot)
{
	if (snapshot->type == QD_REC_CM_ID)
		qd_describe_cm_object(snapshot);
	else
		qd_describe_uverbs_state(snapshot);
}

static const struct qd_object_source restrack_source = {
	.acquire = acquire_object,
	.release = release_object,
	.validate = qd_check_lifetime,
	.contains = contains_object,
	.describe_object = describe_object,
	.read_reset_mark = qd_read_reset_mark,
	.describe_owner = qd_describe_owner,
};

static void attach_device(struct qd_snapshot *snapshot, const struct qd_live_device *dev)
{
	struct qd_rdma_device device = qd_get_rdma_device(dev);

	qd_snapshot_attach(snapshot, &restrack_source, &device);
}

int qd_take_snapshot(struct qd_snapshot *snapshot, u32 first_id, u32 last_id)
{
	const struct qd_live_device *dev = qd_lock_device(snapshot->device_key);
	int err;

	if (!dev)
		return -ENODEV;
	attach_device(snapshot, dev);
	err = qd_snapshot_read_object(snapshot, first_id, last_id);
	qd_unlock_device(dev);
	return err;
}

const struct qd_ring_chunk *qd_continue_snapshot(struct qd_snapshot *snapshot)
{
	struct qd_ring_chunk *chunk = qd_snapshot_find_unfinished_chunk(snapshot);
	const struct qd_live_device *dev;

	if (!chunk)
		return NULL;
	dev = qd_lock_device(snapshot->device_key);
	if (!dev) {
		qd_snapshot_abort_chunk(snapshot, chunk);
		return chunk;
	}
	attach_device(snapshot, dev);
	qd_snapshot_continue_chunk(snapshot, chunk);
	qd_unlock_device(dev);
	return chunk;
}

enum qd_unavailable_reason qd_snapshot_probed_qp(struct qd_snapshot *snapshot,
						 const struct ib_qp *qp)
{
	const struct qd_live_device *dev = qd_find_device_rcu(qp->device);

	if (!dev || !qp->res.valid)
		return QD_NO_READER;
	attach_device(snapshot, dev);
	snapshot->object = (struct qd_object_ref){
		.address = qd_to_address(qp),
		.kernel = rdma_is_kernel_res(&qp->res),
	};
	return qd_snapshot_read_qp_state(snapshot);
}
