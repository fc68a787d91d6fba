// SPDX-License-Identifier: GPL-2.0
/* The binary dump, one frame per item. See Documentation/dump-format.md. */
#include "dump_file.h"
#include "events/events.h"
#include "live/footprint.h"
#include "live/host.h"
#include "live/restrack.h"
#include "related_objects.h"
#include "shared/format/frame.h"
#include "shared/snapshot/ring_chunk.h"

enum dump_stage {
	STAGE_HEADER,
	STAGE_DEVICE,
	STAGE_OBJECT,
	STAGE_EVENT,
	STAGE_HISTORY,
	STAGE_END,
	STAGE_DONE
};

struct dump_state {
	enum dump_stage stage; /* of the current frame */
	struct qd_end counts;
	struct qd_related_objects related; /* used only in the dump of one QP */
	u32 ifindex; /* of the device that was written last */
	struct qd_history_cursor cursor;
};

static struct dump_state *get_dump_state(struct qd_open_file *file)
{
	return (struct dump_state *)file->state;
}

static bool is_qp_dump(const struct qd_open_file *file)
{
	return file->target.type == QD_REC_QP;
}

/*
 * The dump of a QP includes that QP's events, and all events of its device that name no QP (device,
 * port, CQ and SRQ events), except CM events.
 */
static bool includes_event(struct qd_open_file *file, const struct qd_event_entry *entry)
{
	const struct qd_event *event = &entry->event;

	if (!file->target.device)
		return true;
	if (!qd_is(event, ifindex, get_dump_state(file)->ifindex))
		return false;
	if (!is_qp_dump(file))
		return true;
	return qd_has(event, lqpn) ? event->lqpn == (file->target.id & QD_QPN_MASK) :
				     event->kind != QD_KIND_CM;
}

static enum dump_stage advance_to_event(struct qd_open_file *file)
{
	struct dump_state *dump = get_dump_state(file);

	if (dump->stage != STAGE_EVENT)
		qd_history_init_cursor(&dump->cursor);
	while (qd_history_read_next(&dump->cursor))
		if (includes_event(file, &dump->cursor.entry))
			return STAGE_EVENT;
	return STAGE_HISTORY;
}

static enum dump_stage advance_to_device(struct qd_open_file *file)
{
	u16 target_key = file->target.device;
	const struct qd_live_device *dev;

	if (target_key)
		return get_dump_state(file)->stage == STAGE_HEADER ? STAGE_DEVICE :
								     advance_to_event(file);
	dev = qd_lock_next_device(file->snapshot.device_key + 1);
	if (!dev)
		return advance_to_event(file);
	file->snapshot.device_key = dev->key;
	qd_unlock_device(dev);
	return STAGE_DEVICE;
}

static int snapshot_next_in_device(struct qd_open_file *file, bool first)
{
	struct qd_snapshot *snapshot = &file->snapshot;
	int err;

	if (first)
		snapshot->type = QD_FIRST_OBJECT;
	err = qd_snapshot_next_object(file, first);
	while (err == -ENOENT && snapshot->type < QD_LAST_OBJECT) {
		snapshot->type++;
		err = qd_snapshot_next_object(file, true);
	}
	return err;
}

static int snapshot_next_of_qp(struct qd_open_file *file, bool first)
{
	struct qd_related_objects *related = &get_dump_state(file)->related;
	struct qd_snapshot *snapshot = &file->snapshot;
	int err;

	if (first)
		qd_add_related_object(related, QD_REC_QP, file->target.id);
	err = qd_snapshot_next_related(related, snapshot);
	if (err)
		return err;
	qd_add_referenced_objects(related, snapshot);
	for (unsigned int i = 0; i < snapshot->ring_count; i++)
		qd_add_referenced_mrs(related, snapshot, &snapshot->chunks[i]);
	return 0;
}

static enum dump_stage advance_to_object(struct qd_open_file *file, bool first)
{
	struct dump_state *dump = get_dump_state(file);

	file->chunk = first ? NULL : qd_continue_snapshot(&file->snapshot);
	if (file->chunk && is_qp_dump(file))
		qd_add_referenced_mrs(&dump->related, &file->snapshot, file->chunk);
	if (file->chunk)
		return STAGE_OBJECT;
	if (is_qp_dump(file) ? snapshot_next_of_qp(file, first) :
			       snapshot_next_in_device(file, first))
		return advance_to_device(file);
	dump->counts.objects++;
	return STAGE_OBJECT;
}

static int advance_brief_dump(struct qd_open_file *file)
{
	struct dump_state *dump = get_dump_state(file);

	if (!file->index)
		file->snapshot.flags = QD_SNAPSHOT_ALL_ENTRIES | QD_SNAPSHOT_OWNER;
	else if (dump->stage == STAGE_HEADER)
		dump->stage = advance_to_device(file);
	else if (dump->stage < STAGE_EVENT)
		dump->stage = advance_to_object(file, dump->stage == STAGE_DEVICE);
	else if (dump->stage == STAGE_EVENT)
		dump->stage = advance_to_event(file);
	else if (dump->stage != STAGE_DONE)
		dump->stage++;
	return dump->stage != STAGE_DONE;
}

static int advance_full_dump(struct qd_open_file *file)
{
	int has_more = advance_brief_dump(file);

	file->snapshot.flags |= QD_SNAPSHOT_DRIVER_STRUCT | QD_SNAPSHOT_NUMA_NODE;
	return has_more;
}

static bool put_header(struct qd_open_file *file, struct qd_buf *buf)
{
	struct qd_header header = {};

	qd_describe_host(&header);
	if (file->target.device)
		qd_set(&header, one_device, true);
	if (is_qp_dump(file))
		qd_set(&header, partial, true);
	qd_put_record(buf, &qd_header_schema, &header);
	return true;
}

static bool put_device_records(struct qd_open_file *file, struct qd_buf *buf)
{
	const struct qd_live_device *dev = qd_lock_device(file->snapshot.device_key);

	if (!dev)
		return false;
	qd_describe_device(dev, qd_put_record, buf);
	qd_put_footprints(buf, dev);
	get_dump_state(file)->ifindex = dev->ib->index;
	qd_unlock_device(dev);
	return true;
}

static void put_chunk(struct qd_buf *buf, const struct qd_ring_chunk *chunk)
{
	qd_put_record(buf, &qd_ring_schema, &chunk->cursor.ring);
	qd_put_bytes(buf, chunk->entries.data, chunk->entries.len);
}

static bool put_object(struct qd_open_file *file, struct qd_buf *buf)
{
	const struct qd_snapshot *snapshot = &file->snapshot;

	if (file->chunk) {
		put_chunk(buf, file->chunk);
		return true;
	}
	qd_put_record(buf, qd_find_schema(snapshot->type), &snapshot->record);
	if (snapshot->has_owner)
		qd_put_record(buf, &qd_owner_schema, &snapshot->owner);
	for (unsigned int i = 0; i < snapshot->ring_count; i++)
		put_chunk(buf, &snapshot->chunks[i]);
	return true;
}

static bool put_event(struct qd_open_file *file, struct qd_buf *buf)
{
	qd_put_record(buf, &qd_event_schema, &get_dump_state(file)->cursor.entry.event);
	return true;
}

static bool put_history(struct qd_open_file *file, struct qd_buf *buf)
{
	struct qd_history history;

	qd_get_history_summary(&get_dump_state(file)->cursor, &history);
	qd_put_record(buf, &qd_history_schema, &history);
	return true;
}

static bool put_end(struct qd_open_file *file, struct qd_buf *buf)
{
	const struct qd_end *counts = &get_dump_state(file)->counts;
	struct qd_end end = {};

	qd_set(&end, frames, counts->frames);
	qd_set(&end, devices, counts->devices);
	qd_set(&end, objects, counts->objects);
	qd_set(&end, uptime_ns, ktime_get_boottime_ns());
	qd_put_record(buf, &qd_end_schema, &end);
	return true;
}

/* A writer returns false to omit the frame, which happens if the device was removed. */
static bool (*const stage_writers[])(struct qd_open_file *file, struct qd_buf *buf) = {
	[STAGE_HEADER] = put_header,   [STAGE_DEVICE] = put_device_records,
	[STAGE_OBJECT] = put_object,   [STAGE_EVENT] = put_event,
	[STAGE_HISTORY] = put_history, [STAGE_END] = put_end,
};

/* After an overflow the frame is emitted again, so update dump->counts only when it fits. */
static void emit_frame(struct qd_open_file *file, struct qd_buf *buf)
{
	struct dump_state *dump = get_dump_state(file);
	u16 device_count = dump->counts.devices + (dump->stage == STAGE_DEVICE);
	size_t start = qd_frame_begin(buf);

	if (!stage_writers[dump->stage](file, buf)) {
		buf->len = start;
		return;
	}
	qd_frame_end(buf, start, dump->stage >= STAGE_EVENT ? 0 : device_count,
		     dump->counts.frames);
	if (buf->overflowed)
		return;
	dump->counts.frames++;
	dump->counts.devices = device_count;
}

const struct qd_file_ops qd_brief_dump_file = {
	.advance = advance_brief_dump,
	.emit = emit_frame,
	.state_size = sizeof(struct dump_state),
	.large_buffer = true,
};

const struct qd_file_ops qd_dump_file = {
	.advance = advance_full_dump,
	.emit = emit_frame,
	.state_size = sizeof(struct dump_state),
	.large_buffer = true,
};
