// SPDX-License-Identifier: GPL-2.0
/* The text files: `key=value` pairs, with one field, one object or one ring entry per line. */
#include "events/events.h"
#include "live/host.h"
#include "live/layout.h"
#include "shared/format/print.h"
#include "shared/snapshot/ring_chunk.h"
#include "text_files.h"

/* Replaces the trailing separator with a newline. */
static void end_line(struct qd_buf *buf)
{
	if (!buf->overflowed)
		buf->data[buf->len - 1] = '\n';
}

static void put_device_record(struct qd_buf *buf, const struct qd_schema *schema,
			      const void *record)
{
	qd_put_fields(buf, schema, record, 0, schema == &qd_device_schema ? '\n' : ' ');
	end_line(buf);
}

static void emit_device(struct qd_open_file *file, struct qd_buf *buf)
{
	const struct qd_live_device *dev = qd_lock_device(file->target.device);

	if (!dev)
		return;
	qd_describe_device(dev, put_device_record, buf);
	qd_unlock_device(dev);
}

const struct qd_file_ops qd_device_file = { .emit = emit_device };

static const char *get_live_label(const struct qd_ring *ring)
{
	return ring->kind == QD_RING_CQ ? "unpolled" : "outstanding";
}

/* Writes "sq=1/15", or "sq=..1/15" if the count is an upper bound. */
static void put_ring_occupancy(struct qd_buf *buf, const struct qd_ring *ring, char separator)
{
	if (!qd_has(ring, size))
		return;
	qd_puts(buf, qd_get_value_name(&qd_value_type_ring_kind, ring->kind));
	qd_puts(buf, ring->window == QD_ACCURACY_UPPER_BOUND ? "=.." : "=");
	if (qd_has(ring, outstanding))
		qd_put_dec(buf, ring->outstanding);
	else
		qd_putc(buf, '?');
	qd_putc(buf, '/');
	qd_put_dec(buf, ring->size);
	qd_putc(buf, separator);
}

static void put_object(struct qd_buf *buf, const struct qd_snapshot *snapshot,
		       unsigned int required_flags, char separator)
{
	qd_put_fields(buf, qd_find_schema(snapshot->type), &snapshot->record, required_flags,
		      separator);
	for (unsigned int i = 0; i < snapshot->ring_count; i++)
		put_ring_occupancy(buf, &snapshot->chunks[i].cursor.ring, separator);
	end_line(buf);
}

static void emit_object_line(struct qd_open_file *file, struct qd_buf *buf)
{
	put_object(buf, &file->snapshot, QD_FIELD_BRIEF, ' ');
}

/* Converts the result of qd_snapshot_next_object() to that of qd_file_ops.advance. */
static int to_advance_status(int err)
{
	if (err == -ENOENT)
		return 0;
	return err ?: 1;
}

static int advance_list(struct qd_open_file *file)
{
	return to_advance_status(qd_snapshot_next_object(file, !file->index));
}

const struct qd_file_ops qd_list_file = {
	.advance = advance_list,
	.emit = emit_object_line,
	.large_buffer = true,
};

static int advance_busy(struct qd_open_file *file)
{
	int err;

	if (!file->index)
		file->snapshot.type = QD_REC_QP;
	err = qd_snapshot_next_object(file, !file->index);
	if (err == -ENOENT && file->snapshot.type == QD_REC_QP) {
		file->snapshot.type = QD_REC_CQ;
		err = qd_snapshot_next_object(file, true);
	}
	return to_advance_status(err);
}

/* chunks[0] is the SQ or the CQ. A ring with an unknown count may be busy, so it is listed. */
static void emit_if_busy(struct qd_open_file *file, struct qd_buf *buf)
{
	const struct qd_ring *ring = &file->snapshot.chunks[0].cursor.ring;

	if (ring->unavailable != QD_NO_RING && !qd_is(ring, outstanding, 0))
		emit_object_line(file, buf);
}

const struct qd_file_ops qd_busy_file = {
	.advance = advance_busy,
	.emit = emit_if_busy,
	.large_buffer = true,
};

static int snapshot_target(struct qd_open_file *file, unsigned int flags)
{
	file->snapshot.flags = flags;
	return qd_take_snapshot(&file->snapshot, file->target.id, file->target.id) ?: 1;
}

static int advance_state(struct qd_open_file *file)
{
	return file->index ? 0 : snapshot_target(file, QD_SNAPSHOT_OWNER);
}

static void emit_state(struct qd_open_file *file, struct qd_buf *buf)
{
	const struct qd_snapshot *snapshot = &file->snapshot;

	put_object(buf, snapshot, 0, '\n');
	if (snapshot->has_owner)
		qd_put_fields(buf, &qd_owner_schema, &snapshot->owner, QD_FIELD_BRIEF, '\n');
}

const struct qd_file_ops qd_state_file = { .advance = advance_state, .emit = emit_state };

static int advance_driver(struct qd_open_file *file)
{
	return file->index ? 0 : snapshot_target(file, QD_SNAPSHOT_DRIVER_STRUCT);
}

static void emit_driver(struct qd_open_file *file, struct qd_buf *buf)
{
	const struct qd_live_device *dev = qd_lock_device(file->target.device);
	struct qd_snapshot *snapshot = &file->snapshot;
	struct qd_device device = {};

	if (!dev)
		return;
	qd_describe_driver_structs(qd_get_rdma_device(dev).structs, &device);
	if (qd_members_unpack(&snapshot->members, &device, snapshot->type,
			      &snapshot->record.object))
		qd_put_members(buf, &snapshot->members);
	else
		qd_put_members_unavailable(buf, &snapshot->record.object);
	qd_unlock_device(dev);
}

const struct qd_file_ops qd_driver_file = { .advance = advance_driver, .emit = emit_driver };

static int advance_ring(struct qd_open_file *file)
{
	if (file->index) {
		file->chunk = qd_continue_snapshot(&file->snapshot);
		return !!file->chunk;
	}
	file->chunk = &file->snapshot.chunks[file->target.ring == QD_RING_RQ];
	return snapshot_target(file, QD_SNAPSHOT_ENTRIES(file->target.ring));
}

/* Writes "sge0=0x7f0000+64@0x2a1": address, length and lkey. A kernel address is "hidden". */
static void put_sge(struct qd_buf *buf, u32 index, const struct qd_sge *sge)
{
	qd_puts(buf, "sge");
	qd_put_dec(buf, index);
	qd_putc(buf, '=');
	if (qd_has(sge, addr))
		qd_put_hex(buf, sge->addr);
	else
		qd_puts(buf, "hidden");
	qd_putc(buf, '+');
	qd_put_dec(buf, sge->length);
	qd_putc(buf, '@');
	qd_put_hex(buf, sge->lkey);
	qd_putc(buf, ' ');
}

static void put_entry(struct qd_buf *buf, const struct qd_ring *ring, const struct qd_entry *entry)
{
	qd_puts(buf, entry->head.live ? get_live_label(ring) : "history");
	qd_putc(buf, ' ');
	qd_put_fields(buf, entry->schema, &entry->head, 0, ' ');
	for (u32 i = 0; i < entry->sge_count; i++)
		put_sge(buf, i, &entry->sge[i]);
	end_line(buf);
}

/* Reports a failure or a change that was detected after the ring's header was written. */
static void put_ring_trailer(struct qd_buf *buf, const struct qd_ring *ring)
{
	struct qd_ring trailer = {};

	qd_set(&trailer, unavailable, ring->unavailable);
	qd_set(&trailer, changing, ring->changing);
	qd_put_fields(buf, &qd_ring_schema, &trailer, 0, '\n');
}

static void emit_ring(struct qd_open_file *file, struct qd_buf *buf)
{
	const struct qd_ring *ring = &file->chunk->cursor.ring;
	struct qd_blob remaining = qd_get_chunk_entries(file->chunk);
	struct qd_entry *entry = &file->snapshot.slot.entry;

	if (!ring->piece)
		qd_put_fields(buf, &qd_ring_schema, ring, 0, '\n');
	while (!buf->overflowed && qd_parse_next_entry(&remaining, ring, entry) > 0)
		put_entry(buf, ring, entry);
	if (ring->piece && !ring->more)
		put_ring_trailer(buf, ring);
}

const struct qd_file_ops qd_ring_file = { .advance = advance_ring, .emit = emit_ring };

static struct qd_history_cursor *get_history_cursor(struct qd_open_file *file)
{
	return (struct qd_history_cursor *)file->state;
}

static int advance_events(struct qd_open_file *file)
{
	struct qd_history_cursor *cursor = get_history_cursor(file);

	if (!file->index)
		qd_history_init_cursor(cursor);
	if (cursor->at_end)
		return 0;
	qd_history_read_next(cursor);
	return 1;
}

/* The summary is the last line, because events can be overwritten while the file is read. */
static void emit_event(struct qd_open_file *file, struct qd_buf *buf)
{
	const struct qd_history_cursor *cursor = get_history_cursor(file);
	struct qd_history history;

	if (cursor->at_end) {
		qd_get_history_summary(cursor, &history);
		qd_put_fields(buf, &qd_history_schema, &history, 0, ' ');
	} else {
		qd_put_fields(buf, &qd_event_schema, &cursor->entry.event, 0, ' ');
	}
	end_line(buf);
}

const struct qd_file_ops qd_events_file = {
	.advance = advance_events,
	.emit = emit_event,
	.state_size = sizeof(struct qd_history_cursor),
	.large_buffer = true,
};
