// SPDX-License-Identifier: GPL-2.0
#include "live/devices.h"
#include "live/restrack.h"
#include "live/target.h"
#include "related_objects.h"
#include "shared/snapshot/reader.h"
#include "shared/snapshot/ring_chunk.h"

/* Bounds the linear search that is used if the driver cannot look up an MR by key. */
#define MAX_SEARCHED_MRS 2048

void qd_add_related_object(struct qd_related_objects *related, enum qd_record_type type, u32 id)
{
	for (unsigned int i = 0; i < related->count; i++)
		if (related->objects[i].type == type && related->objects[i].id == id)
			return;
	if (related->count == QD_MAX_RELATED_OBJECTS)
		return;
	related->objects[related->count].type = type;
	related->objects[related->count++].id = id;
}

void qd_add_referenced_objects(struct qd_related_objects *related,
			       const struct qd_snapshot *snapshot)
{
	const struct qd_qp *qp = &snapshot->record.qp;

	if (snapshot->type != QD_REC_QP)
		return;
	if (qd_has(qp, send_cqn))
		qd_add_related_object(related, QD_REC_CQ, qp->send_cqn);
	if (qd_has(qp, recv_cqn))
		qd_add_related_object(related, QD_REC_CQ, qp->recv_cqn);
	if (qd_has(qp, srqn))
		qd_add_related_object(related, QD_REC_SRQ, qp->srqn);
	if (qd_has(qp, pdn))
		qd_add_related_object(related, QD_REC_PD, qp->pdn);
}

void qd_add_referenced_mrs(struct qd_related_objects *related, struct qd_snapshot *snapshot,
			   const struct qd_ring_chunk *chunk)
{
	struct qd_blob remaining = qd_get_chunk_entries(chunk);
	struct qd_entry *entry = &snapshot->slot.entry;

	while (qd_parse_next_entry(&remaining, &chunk->cursor.ring, entry) > 0)
		for (u32 i = 0; i < entry->sge_count; i++)
			qd_add_related_object(related, QD_REC_MR, entry->sge[i].lkey);
}

static bool search_mrs(const struct qd_live_device *dev, u32 lkey, u32 *id)
{
	struct rdma_restrack_entry *res;

	*id = 0;
	for (int n = 0;
	     n < MAX_SEARCHED_MRS && qd_restrack_find(dev->ib, QD_REC_MR, id, U32_MAX, &res); n++) {
		bool found = res && READ_ONCE(container_of(res, struct ib_mr, res)->lkey) == lkey;

		if (res)
			rdma_restrack_put(res);
		if (found)
			return true;
		++*id;
	}
	return false;
}

static bool find_mr(u16 device_key, u32 lkey, u32 *id)
{
	const struct qd_live_device *dev = qd_lock_device(device_key);
	struct qd_rdma_device device;
	const struct ib_mr *mr;
	u32 mr_lkey;
	bool found;

	if (!dev)
		return false;
	device = qd_get_rdma_device(dev);
	if (!qd_check_reader(&device) && device.driver->find_mr) {
		mr = qd_to_pointer(device.driver->find_mr(&device, lkey));
		found = qd_read_member(&mr_lkey, mr, lkey) && mr_lkey == lkey &&
			qd_read_member(id, mr, res.id) &&
			qd_restrack_contains(dev->ib, QD_REC_MR, *id, mr);
	} else {
		found = search_mrs(dev, lkey, id);
	}
	qd_unlock_device(dev);
	return found;
}

int qd_snapshot_next_related(struct qd_related_objects *related, struct qd_snapshot *snapshot)
{
	int err = -ENOENT;

	while (err == -ENOENT && related->next_index < related->count) {
		u32 id = related->objects[related->next_index].id;

		snapshot->type = related->objects[related->next_index++].type;
		if (snapshot->type != QD_REC_MR || find_mr(snapshot->device_key, id, &id))
			err = qd_take_snapshot(snapshot, id, id);
	}
	return err;
}
