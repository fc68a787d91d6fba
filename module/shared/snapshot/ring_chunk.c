// SPDX-License-Identifier: GPL-2.0
#include "ring_chunk.h"

#include "core_objects.h"
#include "reader.h"
#include "shared/drivers/codecs.h"

#define MAX_ENTRY_RECORD_SIZE (QD_PACKED_MAX(QD_ENTRY_MAX) + 512)
#define MAX_LOCATE_ATTEMPTS 3 /* while the ring is being resized */

void qd_clear_chunk(struct qd_ring_chunk *chunk, enum qd_ring_kind kind)
{
	memset(&chunk->cursor, 0, sizeof(chunk->cursor));
	qd_set(&chunk->cursor.ring, kind, kind);
	chunk->entries = qd_buf_wrap(chunk->bytes, sizeof(chunk->bytes));
}

void qd_discard_chunk(struct qd_ring_chunk *chunk, enum qd_unavailable_reason reason)
{
	qd_set(&chunk->cursor.ring, unavailable, reason);
	qd_unset(&chunk->cursor.ring, more);
	chunk->entries.len = 0;
}

/* A wr_id points to a struct ib_cqe only if the core polls the CQ, and only until it completes. */
static const char *get_handler_name(struct qd_snapshot *snapshot, const struct qd_ring *ring)
{
	qd_addr_t cq = qd_get_ring_cq(snapshot, ring->kind);

	if (cq && !qd_read_pointer(qd_core_fields, cq, CORE_CQ_WC))
		return NULL;
	return qd_get_cqe_handler_name(&snapshot->symbols, snapshot->slot.wr_cqe);
}

static struct qd_blob scrub_entry(struct qd_snapshot *snapshot, const struct qd_ring *ring)
{
	const struct qd_entry *entry = &snapshot->slot.entry;
	struct qd_buf packed = qd_buf_wrap(snapshot->packed, sizeof(snapshot->packed));
	u32 len = round_down(min_t(u32, entry->raw_len, QD_ENTRY_MAX), sizeof(u32));

	memset(snapshot->scrubbed, 0, len);
	qd_find_codec(ring->codec)
		->scrub(&(struct qd_scrub){
			.in = { ring, (const u8 *)entry->raw, len },
			.out = (u8 *)snapshot->scrubbed,
			.hash = qd_target_hash_pointer,
		});
	qd_pack_words(&packed, snapshot->scrubbed, len);
	return (struct qd_blob){ packed.data, packed.len };
}

static void put_entry(struct qd_snapshot *snapshot, struct qd_ring_chunk *chunk)
{
	const struct qd_ring *ring = &chunk->cursor.ring;
	struct qd_entry *entry = &snapshot->slot.entry;
	struct qd_entry_head *head = &entry->head;
	const char *handler = NULL;

	if (ring->kernel && qd_has(head, wr_id))
		head->wr_id = qd_target_hash_pointer(head->wr_id);
	if (ring->kernel && head->live)
		handler = get_handler_name(snapshot, ring);
	if (handler)
		qd_set(head, handler, handler);
	if (entry->raw_len && qd_find_codec(ring->codec))
		qd_set(head, raw, scrub_entry(snapshot, ring));
	qd_put_record(&chunk->entries, entry->schema, head);
}

static enum qd_unavailable_reason copy_entry(struct qd_snapshot *snapshot,
					     struct qd_ring_chunk *chunk)
{
	struct qd_ring_cursor *cursor = &chunk->cursor;
	struct qd_slot *slot = &snapshot->slot;
	bool live = cursor->live.remaining;
	enum qd_read_result result;

	qd_entry_clear(&slot->entry, &cursor->ring);
	qd_set(&slot->entry.head, live, live);
	slot->wr_cqe = 0;
	result = snapshot->device.driver->read_entry(snapshot, cursor,
						     live ? &cursor->live : &cursor->history, slot);
	if (result == QD_READ_OVERWRITTEN)
		qd_set(&cursor->ring, changing, true);
	if (result == QD_READ_ENTRY)
		put_entry(snapshot, chunk);
	return result == QD_READ_FAULT ? QD_UNREADABLE : QD_AVAILABLE;
}

static bool has_more_entries(const struct qd_snapshot *snapshot,
			     const struct qd_ring_cursor *cursor)
{
	return qd_entries_requested(snapshot, cursor) &&
	       (cursor->live.remaining || cursor->history.remaining);
}

static bool has_capacity(const struct qd_ring_chunk *chunk, unsigned int entry_count)
{
	return entry_count < QD_CHUNK_MAX_ENTRIES &&
	       chunk->entries.len + MAX_ENTRY_RECORD_SIZE <= QD_CHUNK_MAX_BYTES;
}

static enum qd_unavailable_reason copy_entries(struct qd_snapshot *snapshot,
					       struct qd_ring_chunk *chunk)
{
	struct qd_ring_cursor *cursor = &chunk->cursor;
	enum qd_unavailable_reason reason = QD_AVAILABLE;
	unsigned int count = 0;

	chunk->entries.len = 0;
	for (; !reason && has_more_entries(snapshot, cursor) && has_capacity(chunk, count); count++)
		reason = copy_entry(snapshot, chunk);
	qd_unset(&cursor->ring, more);
	if (has_more_entries(snapshot, cursor))
		qd_set(&cursor->ring, more, true);
	/* A QP's rings are never resized, so its indices alone need no revalidation. */
	if (snapshot->type == QD_REC_QP && !count)
		return reason;
	return snapshot->device.driver->revalidate_ring(snapshot, cursor) ? reason :
									    QD_REPLACED_DURING_READ;
}

enum qd_unavailable_reason qd_read_next_chunk(struct qd_snapshot *snapshot,
					      struct qd_ring_chunk *chunk)
{
	if (!snapshot->device.driver->revalidate_ring(snapshot, &chunk->cursor))
		return QD_REPLACED_DURING_READ;
	return copy_entries(snapshot, chunk);
}

static void set_ring_node(const struct qd_snapshot *snapshot, struct qd_ring_cursor *cursor)
{
	const struct qd_driver *driver = snapshot->device.driver;
	int node = driver->get_ring_node ? driver->get_ring_node(cursor) :
					   qd_target_get_address_node(cursor->memory);

	if (node != QD_NO_NODE)
		qd_set(&cursor->ring, numa_node, node);
}

static enum qd_unavailable_reason locate_and_copy(struct qd_snapshot *snapshot,
						  struct qd_ring_chunk *chunk)
{
	struct qd_ring *ring = &chunk->cursor.ring;
	enum qd_unavailable_reason reason;

	if (ring->kind == QD_RING_RQ && qd_qp_has_srq(snapshot))
		return QD_USES_SRQ;
	if (snapshot->object.kernel)
		qd_set(ring, kernel, true);
	if (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)
		qd_set(ring, big_endian, true);
	reason = snapshot->device.driver->locate_ring(snapshot, &chunk->cursor);
	if (!reason && snapshot->flags & QD_SNAPSHOT_NUMA_NODE)
		set_ring_node(snapshot, &chunk->cursor);
	return reason ?: copy_entries(snapshot, chunk);
}

void qd_read_first_chunk(struct qd_snapshot *snapshot, struct qd_ring_chunk *chunk)
{
	enum qd_unavailable_reason reason = QD_REPLACED_DURING_READ;

	for (int attempt = 0; reason == QD_REPLACED_DURING_READ && attempt < MAX_LOCATE_ATTEMPTS;
	     attempt++) {
		reason = locate_and_copy(snapshot, chunk);
		if (!reason)
			return;
		qd_clear_chunk(chunk, chunk->cursor.ring.kind);
	}
	qd_discard_chunk(chunk, reason);
}
