// SPDX-License-Identifier: GPL-2.0
#include "records.h"

#include "model/build.h"
#include "model/deduplicate.h"
#include "model/node.h"
#include "util/record_iterator.h"

/* struct qd_queue stores the lengths of its entries in 32 bits. */
static constexpr size_t MAX_RING_BYTES = 1 << 30;

/* Copies the current object, which turned out to differ from that of the previous dump. */
static void unshare_object(struct qd_dump_parser *parser)
{
	const struct qd_schema *schema = qd_find_schema(qd_get_record_type(parser->object));

	parser->object = qd_copy_record(parser->model, schema, parser->object);
	parser->tail = qd_get_record_node(parser->object);
	*parser->shared_slot = parser->object;
	parser->shared_slot = nullptr;
}

static void attach_record(struct qd_dump_parser *parser, void *record)
{
	struct qd_record_node *node = qd_get_record_node(record);

	if (parser->shared_slot)
		unshare_object(parser);
	/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): allocation failure exits */
	node->is_attached = parser->object && parser->tail;
	if (parser->tail)
		qd_link_node(parser->tail, node);
	parser->tail = node;
}

static void store_ring(struct qd_dump_parser *parser, struct qd_pending_ring *pending)
{
	size_t live_len = pending->live_bytes.count, history_len = pending->history_bytes.count;
	size_t size = offsetof(struct qd_queue, entries) + live_len + history_len;
	struct qd_queue *queue = qd_alloc_record(parser->model, QD_REC_RING, size);

	queue->ring = pending->ring;
	queue->live_count = pending->live_count;
	queue->history_count = pending->history_count;
	queue->live_len = live_len;
	queue->history_len = history_len;
	if (live_len)
		memcpy(queue->entries, pending->live_bytes.items, live_len);
	if (history_len)
		memcpy(queue->entries + live_len, pending->history_bytes.items, history_len);
	attach_record(parser, queue);
}

static bool are_bytes_equal(struct qd_blob blob, const u8 *bytes, size_t len)
{
	return blob.len == len && (!len || !memcmp(blob.data, bytes, len));
}

static bool is_ring_equal(const struct qd_queue *queue, const struct qd_pending_ring *pending)
{
	return queue && qd_get_record_type(queue) == QD_REC_RING &&
	       qd_are_fields_equal(&qd_ring_schema, &queue->ring, &pending->ring) &&
	       are_bytes_equal(qd_get_live_entries(queue), pending->live_bytes.items,
			       pending->live_bytes.count) &&
	       are_bytes_equal(qd_get_history_entries(queue), pending->history_bytes.items,
			       pending->history_bytes.count);
}

/* Whether the shared object has exactly the rings that were read, and no other records. */
static bool are_rings_equal(const struct qd_dump_parser *parser)
{
	const void *next = qd_get_next_record(parser->object);

	for (size_t kind = 0; kind < ARRAY_SIZE(parser->rings); kind++) {
		if (!parser->rings[kind].is_open)
			continue;
		if (!is_ring_equal(next, &parser->rings[kind]))
			return false;
		next = qd_get_next_record(next);
	}
	return !next;
}

static void finish_ring_pieces(struct qd_ring *ring)
{
	if (ring->more)
		qd_set(ring, unavailable, QD_LOST_FROM_DUMP);
	qd_unset(ring, object);
	qd_unset(ring, piece);
}

static void close_ring(struct qd_dump_parser *parser, struct qd_pending_ring *pending)
{
	if (!parser->shared_slot)
		store_ring(parser, pending);
	pending->is_open = false;
	pending->live_count = pending->live_bytes.count = 0;
	pending->history_count = pending->history_bytes.count = 0;
}

static void close_object(struct qd_dump_parser *parser)
{
	for (size_t kind = 0; kind < ARRAY_SIZE(parser->rings); kind++)
		finish_ring_pieces(&parser->rings[kind].ring);
	if (parser->shared_slot && !are_rings_equal(parser))
		unshare_object(parser);
	for (size_t kind = 0; kind < ARRAY_SIZE(parser->rings); kind++)
		if (parser->rings[kind].is_open)
			close_ring(parser, &parser->rings[kind]);
	if (parser->shared_slot)
		qd_get_record_node(parser->object)->is_shared = true;
	parser->shared_slot = nullptr;
	parser->object = nullptr;
	parser->ring = nullptr;
	parser->tail = nullptr;
}

static void continue_ring(struct qd_ring *ring, const struct qd_ring *piece)
{
	if (piece->changing)
		qd_set(ring, changing, true);
	if (piece->unavailable)
		qd_set(ring, unavailable, piece->unavailable);
	if (piece->piece != ring->piece + 1)
		qd_set(ring, unavailable, QD_LOST_FROM_DUMP);
	ring->piece = piece->piece;
	ring->more = piece->more;
}

/* Drops a piece if the ring's first piece, which names the codec, was lost. */
static int add_ring(struct qd_dump_parser *parser, const struct qd_encoded_record *encoded)
{
	struct qd_pending_ring *pending;
	struct qd_ring ring;

	parser->ring = nullptr;
	if (qd_decode_record(encoded, &ring))
		return -EBADMSG;
	if (ring.kind >= ARRAY_SIZE(parser->rings) || !parser->object ||
	    !qd_ring_belongs_to(&ring, parser->object->id))
		return 0;
	pending = &parser->rings[ring.kind];
	if (pending->is_open && pending->ring.more && ring.piece > pending->ring.piece) {
		continue_ring(&pending->ring, &ring);
	} else if (!pending->is_open && !ring.piece) {
		qd_copy_field_data(parser->model, &qd_ring_schema, &ring);
		pending->ring = ring;
		pending->is_open = true;
	} else {
		return 0;
	}
	parser->ring = pending;
	return 0;
}

static int add_entry(struct qd_pending_ring *pending, const struct qd_encoded_record *encoded)
{
	union qd_record entry;
	typeof(&pending->live_bytes) bytes;

	if (!pending)
		return 0;
	memset(&entry, 0, sizeof(struct qd_entry_head));
	if (encoded->schema != qd_get_entry_schema(&pending->ring) ||
	    qd_parse_fields(encoded->fields, encoded->schema, &entry) ||
	    pending->live_bytes.count + pending->history_bytes.count > MAX_RING_BYTES) {
		qd_set(&pending->ring, unavailable, QD_LOST_FROM_DUMP);
		return -EBADMSG;
	}
	bytes = entry.wqe.live ? &pending->live_bytes : &pending->history_bytes;
	*(entry.wqe.live ? &pending->live_count : &pending->history_count) += 1;
	qd_reserve(bytes, encoded->bytes.len);
	memcpy(bytes->items + bytes->count, encoded->bytes.data, encoded->bytes.len);
	bytes->count += encoded->bytes.len;
	return 0;
}

/* For the record types that occur once in a dump or a device. */
static int merge_record(struct qd_dump_parser *parser, const struct qd_encoded_record *encoded,
			void *record)
{
	const struct qd_schema *schema = encoded->schema;
	union qd_record decoded;

	if (qd_decode_record(encoded, &decoded))
		return -EBADMSG;
	qd_copy_field_data(parser->model, schema, &decoded);
	qd_record_merge(schema, record, &decoded);
	return 0;
}

static int add_header(struct qd_dump_parser *parser, const struct qd_encoded_record *encoded)
{
	if (parser->has_header || merge_record(parser, encoded, &parser->dump->header))
		return -EBADMSG;
	parser->has_header = true;
	parser->previous_dump = qd_replace_latest_dump(parser->model, parser->dump);
	return 0;
}

static int add_object(struct qd_dump_parser *parser, const struct qd_encoded_record *encoded)
{
	const struct qd_schema *schema = encoded->schema;
	union qd_record decoded;
	qd_record_list *table;

	close_object(parser);
	if (!parser->dev || qd_decode_record(encoded, &decoded))
		return -EBADMSG;
	qd_drop_skipped_fields(parser->model, schema, &decoded);
	if (parser->previous_dev)
		parser->object =
			qd_find_identical_object(parser->previous_dev, schema, &decoded.object);
	table = &parser->dev->tables[schema->type];
	if (parser->object) {
		qd_append(table, parser->object);
		parser->shared_slot = &table->items[table->count - 1];
		return 0;
	}
	qd_copy_field_data(parser->model, schema, &decoded);
	parser->object = qd_copy_record(parser->model, schema, &decoded);
	qd_append(table, parser->object);
	attach_record(parser, parser->object);
	return 0;
}

static int add_table_record(struct qd_dump_parser *parser, const struct qd_encoded_record *encoded)
{
	const struct qd_schema *schema = encoded->schema;
	void *record = qd_alloc_record(parser->model, schema->type, schema->size);
	bool belongs_to_dev = parser->dev && schema->type != QD_REC_OWNER;
	qd_record_list *tables = belongs_to_dev ? parser->dev->tables : parser->dump->tables;

	if (qd_parse_fields(encoded->fields, schema, record))
		return -EBADMSG;
	qd_copy_field_data(parser->model, schema, record);
	qd_append(&tables[schema->type], record);
	if (schema->type != QD_REC_OWNER)
		attach_record(parser, record);
	return 0;
}

static int add_record(struct qd_dump_parser *parser, const struct qd_encoded_record *encoded)
{
	if (encoded->type < 0)
		return encoded->type;
	if (!encoded->schema)
		return 0; /* a type that a later release added */
	if (qd_is_object_type(encoded->type))
		return add_object(parser, encoded);
	switch (encoded->type) {
	case QD_REC_HEADER:
		return add_header(parser, encoded);
	case QD_REC_END:
		return merge_record(parser, encoded, &parser->dump->end);
	case QD_REC_DEVICE:
		return parser->dev ? merge_record(parser, encoded, &parser->dev->info) : -EBADMSG;
	case QD_REC_RING:
		return add_ring(parser, encoded);
	case QD_REC_WQE:
	case QD_REC_CQE:
		return add_entry(parser->ring, encoded);
	default:
		return add_table_record(parser, encoded);
	}
}

/* Creates the device on first use, so that its objects survive the loss of its own frame. */
static struct qd_dev *get_or_add_dev(struct qd_dump_parser *parser, u16 number)
{
	struct qd_dev **dev;

	if (!number)
		return nullptr;
	if (number > parser->devs.count) {
		size_t missing_count = number - parser->devs.count;

		qd_reserve(&parser->devs, missing_count);
		memset(parser->devs.items + parser->devs.count, 0, missing_count * sizeof(*dev));
		parser->devs.count = number;
	}
	dev = &parser->devs.items[number - 1];
	if (!*dev)
		*dev = qd_add_dev(parser->model, parser->dump);
	return *dev;
}

/* A wrong match only costs memory, since objects are compared before they are shared. */
static const struct qd_dev *find_previous_dev(const struct qd_sample *previous_dump, u16 number)
{
	if (!previous_dump || !number || number > previous_dump->devs.count)
		return nullptr;
	return previous_dump->devs.items[number - 1];
}

void qd_dump_parser_begin(struct qd_dump_parser *parser, const char *source)
{
	parser->dump = qd_add_dump(parser->model, source);
	parser->has_header = false;
	parser->previous_dump = nullptr;
	parser->devs.count = 0;
}

void qd_dump_parser_add_frame(struct qd_dump_parser *parser, const struct qd_frame *frame)
{
	struct qd_dev *dev = get_or_add_dev(parser, frame->device);
	struct qd_encoded_record record;

	if (frame->type != QD_REC_RING || dev != parser->dev)
		close_object(parser);
	parser->dev = dev;
	parser->previous_dev = find_previous_dev(parser->previous_dump, frame->device);
	parser->ring = nullptr;
	qd_for_each_encoded_record(&record, frame->records)
		if (add_record(parser, &record))
			parser->dump->damage.records++;
}

void qd_dump_parser_end(struct qd_dump_parser *parser)
{
	close_object(parser);
	parser->dump = nullptr;
}

void qd_dump_parser_free(struct qd_dump_parser *parser)
{
	for (size_t kind = 0; kind < ARRAY_SIZE(parser->rings); kind++) {
		free(parser->rings[kind].live_bytes.items);
		free(parser->rings[kind].history_bytes.items);
	}
	free(parser->devs.items);
}
