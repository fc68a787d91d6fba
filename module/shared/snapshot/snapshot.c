// SPDX-License-Identifier: GPL-2.0
#include "snapshot.h"

#include "core_objects.h"
#include "reader.h"
#include "ring_chunk.h"

void qd_snapshot_free_cache(struct qd_snapshot *snapshot)
{
	if (snapshot->driver_cache)
		snapshot->driver_cache->free(snapshot->driver_cache);
	snapshot->driver_cache = NULL;
}

void qd_snapshot_attach(struct qd_snapshot *snapshot, const struct qd_object_source *source,
			const struct qd_rdma_device *device)
{
	if (snapshot->device.key != device->key)
		qd_snapshot_free_cache(snapshot);
	snapshot->source = source;
	snapshot->device = *device;
}

/* Clears the record and the rings, except for the object's id. */
static void clear_result(struct qd_snapshot *snapshot)
{
	const struct qd_object_type *type = &qd_object_types[snapshot->type];
	u32 id = snapshot->type == QD_REC_QP ? snapshot->id & QD_QPN_MASK : snapshot->id;

	memset(&snapshot->record, 0, qd_find_schema(snapshot->type)->size);
	qd_set(&snapshot->record.object, id, id);
	if (id != snapshot->id)
		qd_set(&snapshot->record.qp, port, snapshot->id >> QD_QPN_BITS);
	snapshot->ring_count = type->ring_count;
	for (unsigned int i = 0; i < type->ring_count; i++)
		qd_clear_chunk(&snapshot->chunks[i], type->rings[i]);
}

static void set_unavailable(struct qd_snapshot *snapshot, enum qd_unavailable_reason reason)
{
	qd_set(&snapshot->record.object, unavailable, reason);
	for (unsigned int i = 0; i < snapshot->ring_count; i++)
		qd_set(&snapshot->chunks[i].cursor.ring, unavailable, reason);
}

static void read_driver_state(struct qd_snapshot *snapshot)
{
	const struct qd_driver *driver = snapshot->device.driver;
	enum qd_unavailable_reason reason = qd_check_reader(&snapshot->device);

	if (!qd_object_types[snapshot->type].has_driver_struct)
		return;
	if (reason) {
		set_unavailable(snapshot, reason);
		return;
	}
	if (snapshot->type == QD_REC_QP)
		driver->describe_qp_state(snapshot);
	if (driver->describe[snapshot->type])
		driver->describe[snapshot->type](snapshot);
	for (unsigned int i = 0; i < snapshot->ring_count; i++)
		qd_read_first_chunk(snapshot, &snapshot->chunks[i]);
	if (snapshot->type == QD_REC_QP && driver->derive_qp_state)
		driver->derive_qp_state(snapshot);
}

static void read_driver_struct(struct qd_snapshot *snapshot)
{
	if (snapshot->flags & QD_SNAPSHOT_DRIVER_STRUCT &&
	    qd_copy_driver_struct(snapshot->device.structs, snapshot->type,
				  snapshot->object.address, &snapshot->members))
		qd_members_pack(&snapshot->members, &snapshot->packed_members,
				&snapshot->record.object);
}

/*
 * validate() is called before the copy to skip an object in destroy, and after it to detect a
 * destroy that began during the copy.
 */
static void read_acquired_object(struct qd_snapshot *snapshot)
{
	const struct qd_object_source *source = snapshot->source;
	enum qd_unavailable_reason reason = source->validate(snapshot);

	if (!reason) {
		qd_read_core_fields(snapshot);
		qd_read_core_references(snapshot);
		if (source->describe_object)
			source->describe_object(snapshot);
		read_driver_state(snapshot);
		read_driver_struct(snapshot);
		reason = source->validate(snapshot);
	}
	if (reason) {
		clear_result(snapshot);
		qd_read_core_fields(snapshot);
		set_unavailable(snapshot, reason);
	}
	qd_set(&snapshot->record.object, in_destroy, reason == QD_IN_DESTROY);
	qd_set(&snapshot->record.object, kernel, snapshot->object.kernel);
	if (source->describe_owner)
		source->describe_owner(snapshot);
}

int qd_snapshot_read_object(struct qd_snapshot *snapshot, u32 first_id, u32 last_id)
{
	snapshot->id = first_id;
	if (!snapshot->source->acquire(snapshot, last_id, &snapshot->object))
		return -ENOENT;
	clear_result(snapshot);
	snapshot->has_owner = false;
	if (!snapshot->object.address) {
		qd_set(&snapshot->record.object, in_destroy, true);
		set_unavailable(snapshot, QD_IN_DESTROY);
		return 0;
	}
	read_acquired_object(snapshot);
	snapshot->source->release(&snapshot->object);
	return 0;
}

struct qd_ring_chunk *qd_snapshot_find_unfinished_chunk(struct qd_snapshot *snapshot)
{
	for (unsigned int i = 0; i < snapshot->ring_count; i++)
		if (snapshot->chunks[i].cursor.ring.more)
			return &snapshot->chunks[i];
	return NULL;
}

static enum qd_unavailable_reason read_next_chunk(struct qd_snapshot *snapshot,
						  struct qd_ring_chunk *chunk)
{
	const struct qd_object_source *source = snapshot->source;
	enum qd_unavailable_reason reason = QD_REPLACED_DURING_READ;
	struct qd_object_ref object;

	if (!source->acquire(snapshot, snapshot->id, &object) || !object.address)
		return QD_IN_DESTROY;
	/* At another address is a newer object that was given the same id. */
	if (object.address == snapshot->object.address)
		reason = source->validate(snapshot);
	if (!reason)
		reason = qd_read_next_chunk(snapshot, chunk) ?: source->validate(snapshot);
	source->release(&object);
	return reason;
}

static void finish_continuation(const struct qd_snapshot *snapshot, struct qd_ring_chunk *chunk,
				enum qd_unavailable_reason reason)
{
	struct qd_ring *ring = &chunk->cursor.ring;

	if (reason)
		qd_discard_chunk(chunk, reason);
	qd_set(ring, object, snapshot->record.object.id);
	qd_set(ring, piece, ring->piece + 1);
}

void qd_snapshot_continue_chunk(struct qd_snapshot *snapshot, struct qd_ring_chunk *chunk)
{
	finish_continuation(snapshot, chunk, read_next_chunk(snapshot, chunk));
}

void qd_snapshot_abort_chunk(struct qd_snapshot *snapshot, struct qd_ring_chunk *chunk)
{
	finish_continuation(snapshot, chunk, QD_IN_DESTROY);
}

enum qd_unavailable_reason qd_snapshot_read_qp_state(struct qd_snapshot *snapshot)
{
	enum qd_unavailable_reason reason = qd_check_reader(&snapshot->device);

	if (reason)
		return reason;
	snapshot->type = QD_REC_QP;
	snapshot->id = qd_load_object_core(snapshot, CORE_QP_ID);
	snapshot->flags = QD_SNAPSHOT_SHORT_SCAN;
	qd_unset(&snapshot->record.qp, state);
	snapshot->device.driver->describe_qp_state(snapshot);
	return QD_AVAILABLE;
}

void qd_snapshot_read_indices(struct qd_snapshot *snapshot)
{
	const struct qd_object_type *type = &qd_object_types[QD_REC_QP];

	for (unsigned int i = 0; i < type->ring_count; i++) {
		qd_clear_chunk(&snapshot->chunks[i], type->rings[i]);
		qd_read_first_chunk(snapshot, &snapshot->chunks[i]);
	}
	if (snapshot->device.driver->derive_qp_state)
		snapshot->device.driver->derive_qp_state(snapshot);
}

void qd_snapshot_read_sends(struct qd_snapshot *snapshot)
{
	snapshot->flags |= QD_SNAPSHOT_ENTRIES(QD_RING_SQ);
	clear_result(snapshot);
	snapshot->ring_count = 1;
	qd_read_core_fields(snapshot);
	read_driver_state(snapshot);
}
