// SPDX-License-Identifier: GPL-2.0
#include "rewrite.h"

#include "read/dump/frames.h"
#include "read/dump/records.h"
#include "util/record_iterator.h"

struct rewriter {
	const struct qd_rewrite_ops *ops;
	void *context;
	struct qd_drop_stats *dropped;
	struct qd_buf buf;
	struct qd_ring rings[QD_RING_SRQ + 1]; /* first chunks, which name the codec */
	u32 object_id; /* of the most recent object record */
	const struct qd_ring *ring; /* the ring of the following entry records */
	u8 frame[QD_FRAME_MAX];
};

/* Puts a record with a truncated field, so that the reader counts a bad record here too. */
static void put_bad_record(struct rewriter *rewriter, u8 type)
{
	qd_put_bytes(&rewriter->buf, (u8[]){ type, 1, 0, 0x80 }, 4);
	rewriter->dropped->bad_records++;
}

/*
 * The type of a frame's first record identifies the frame, so that one is kept as an empty record.
 */
static void drop_unknown_record(struct rewriter *rewriter, u8 type)
{
	if (rewriter->buf.len == sizeof(struct qd_frame_header))
		qd_put_bytes(&rewriter->buf, (u8[]){ type, 0, 0 }, 3);
	rewriter->dropped->unknown_records++;
}

static void begin_object(struct rewriter *rewriter, u32 id)
{
	memset(rewriter->rings, 0, sizeof(rewriter->rings));
	rewriter->object_id = id;
}

/*
 * If the first chunk of a ring was lost, its later chunks get no codec. The codec of another ring
 * could decode a memory key as a length, which is not redacted.
 */
static void begin_ring(struct rewriter *rewriter, const struct qd_ring *ring)
{
	if (ring->kind >= ARRAY_SIZE(rewriter->rings))
		return;
	if (!qd_ring_belongs_to(ring, rewriter->object_id))
		begin_object(rewriter, ring->object);
	if (!ring->piece)
		rewriter->rings[ring->kind] = *ring;
	rewriter->rings[ring->kind].kind = ring->kind;
	rewriter->ring = &rewriter->rings[ring->kind];
}

/* Returns false if the record is malformed. */
static bool rewrite_record(struct rewriter *rewriter, const struct qd_schema *schema,
			   struct qd_blob fields, struct qd_blob encoded)
{
	union qd_record record;

	rewriter->dropped->unknown_fields += qd_count_unknown_fields(fields, schema);
	if (schema->type == QD_REC_WQE || schema->type == QD_REC_CQE)
		return rewriter->ring && rewriter->ops->put_entry(rewriter->context, &rewriter->buf,
								  rewriter->ring, encoded);
	if (schema->type == QD_REC_RING)
		rewriter->ring = nullptr;
	memset(&record, 0, schema->size);
	if (qd_parse_fields(fields, schema, &record))
		return false;
	if (schema->type == QD_REC_RING)
		begin_ring(rewriter, &record.ring);
	else if (qd_is_object_type(schema->type))
		begin_object(rewriter, record.object.id);
	rewriter->ops->put_record(rewriter->context, &rewriter->buf, schema, &record);
	return true;
}

static void rewrite_records(struct rewriter *rewriter, struct qd_blob remaining)
{
	struct qd_encoded_record record;

	qd_for_each_encoded_record(&record, remaining) {
		if (record.type < 0)
			put_bad_record(rewriter, 0);
		else if (!record.schema)
			drop_unknown_record(rewriter, record.type);
		else if (!rewrite_record(rewriter, record.schema, record.fields, record.bytes))
			put_bad_record(rewriter, record.type);
	}
}

/* A frame that now exceeds QD_FRAME_MAX is dropped, and the reader sees it as a lost frame. */
static void rewrite_frame(struct rewriter *rewriter, const struct qd_frame *frame, FILE *out)
{
	rewriter->buf = qd_buf_wrap(rewriter->frame, sizeof(rewriter->frame));
	rewriter->ring = nullptr;
	qd_frame_begin(&rewriter->buf);
	rewrite_records(rewriter, frame->records);
	if (!out)
		return;
	qd_frame_end(&rewriter->buf, 0, frame->device, frame->sequence);
	if (rewriter->buf.overflowed)
		rewriter->dropped->oversized_frames++;
	else
		fwrite(rewriter->frame, 1, rewriter->buf.len, out);
}

void qd_rewrite_dump(const struct qd_rewrite_ops *ops, void *context, struct qd_blob dump,
		     FILE *out, struct qd_drop_stats *dropped)
{
	struct rewriter *rewriter = qd_zalloc(sizeof(*rewriter));
	struct qd_frame_reader reader;
	struct qd_frame frame;

	rewriter->ops = ops;
	rewriter->context = context;
	rewriter->dropped = dropped;
	qd_frame_reader_init_bytes(&reader, dump);
	while (qd_read_next_frame(&reader, &frame)) {
		dropped->bad_bytes += reader.skipped;
		rewrite_frame(rewriter, &frame, out);
	}
	dropped->bad_bytes += reader.skipped + reader.rest.len;
	qd_frame_reader_free(&reader);
	free(rewriter);
}
