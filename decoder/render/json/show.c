// SPDX-License-Identifier: GPL-2.0
#include "show.h"

#include "driver_structs.h"
#include "render/views.h"

struct show_writer {
	struct qd_json_writer *json;
	const struct qd_show_context *show;
	const struct qd_dev *dev;
};

static void begin_record_array(struct qd_json_writer *json, enum qd_record_type type)
{
	char key[64];

	snprintf(key, sizeof(key), "%ss", qd_find_schema(type)->name);
	qd_json_begin_array(json, key);
}

static void write_sges(const struct show_writer *writer, const struct qd_entry *entry)
{
	struct qd_json_writer *json = writer->json;

	qd_json_begin_array(json, "sges");
	for (const struct qd_sge *sge = entry->sge; sge < entry->sge + entry->sge_count; sge++) {
		const struct qd_mr *mr =
			qd_has(sge, lkey) ? qd_find_mr_by_lkey(writer->dev, sge->lkey) : nullptr;

		qd_json_begin_object(json, nullptr);
		qd_json_write_fields(json, &qd_sge_schema, sge);
		if (mr)
			qd_json_write_number(json, "mrn", mr->mrn);
		else
			qd_json_write_null(json, "mrn");
		qd_json_end_object(json);
	}
	qd_json_end_array(json);
}

static void write_entries(const struct show_writer *writer, const char *key,
			  const struct qd_queue *queue, struct qd_blob entries, u32 skip_count)
{
	u32 remaining = writer->show->max_entries ?: UINT32_MAX;
	struct qd_json_writer *json = writer->json;
	struct qd_entry entry;

	qd_json_begin_array(json, key);
	qd_for_each_entry(&entry, queue, entries) {
		if (skip_count) {
			skip_count--;
			continue;
		}
		if (!remaining--)
			break;
		qd_json_begin_object(json, nullptr);
		qd_json_write_fields(json, entry.schema, &entry.head);
		if (entry.schema == &qd_wqe_schema)
			write_sges(writer, &entry);
		if (writer->show->raw && entry.raw_len)
			qd_json_write_hex(json, "raw",
					  (struct qd_blob){ (u8 *)entry.raw, entry.raw_len });
		else if (writer->show->raw)
			qd_json_write_null(json, "raw");
		qd_json_end_object(json);
	}
	qd_json_end_array(json);
}

static void write_ring_field(struct qd_json_writer *json, const struct qd_field *field,
			     const struct qd_ring *ring, enum qd_ring_kind kind)
{
	if (kind == QD_RING_CQ && field->offset == offsetof(struct qd_ring, outstanding))
		qd_json_write_field_as(json, "unpolled", field, ring);
	else if (!(field->flags & QD_FIELD_DUMP_ONLY))
		qd_json_write_field(json, field, ring);
}

/* A ring that is absent from the dump has the same keys, with null values. */
static void write_ring(const struct show_writer *writer, const struct qd_object *object,
		       enum qd_ring_kind kind)
{
	const struct qd_queue *queue = qd_find_queue(object, kind);
	struct qd_ring ring = queue ? queue->ring : (struct qd_ring){};
	u32 max_entries = writer->show->max_entries;
	const struct qd_field *field;

	if (!ring.unavailable && (!queue || qd_get_record_type(object) != QD_REC_QP))
		qd_set(&ring, unavailable, object->unavailable);
	qd_for_each_field(field, &qd_ring_schema)
		write_ring_field(writer->json, field, &ring, kind);
	write_entries(writer, "entries", queue, qd_get_live_entries(queue), 0);
	write_entries(writer, "history", queue, qd_get_history_entries(queue),
		      max_entries && queue && queue->history_count > max_entries ?
			      queue->history_count - max_entries :
			      0);
}

static void write_qp(const struct show_writer *writer, const struct qd_object *qp)
{
	qd_json_write_fields(writer->json, &qd_qp_schema, qp);
	for (enum qd_ring_kind kind = QD_RING_SQ; kind <= QD_RING_RQ; kind++) {
		qd_json_begin_object(writer->json,
				     qd_get_value_name(&qd_value_type_ring_kind, kind));
		write_ring(writer, qp, kind);
		qd_json_end_object(writer->json);
	}
}

/* A CQ or SRQ and its ring form one JSON object, so "unavailable" is written only once. */
static void write_cq_or_srq(const struct show_writer *writer, const struct qd_object *object,
			    enum qd_ring_kind kind)
{
	const struct qd_field *field;

	qd_for_each_field(field, qd_find_schema(qd_get_record_type(object)))
		if (!(field->flags & QD_FIELD_DUMP_ONLY) &&
		    field->offset != offsetof(struct qd_object, unavailable))
			qd_json_write_field(writer->json, field, object);
	write_ring(writer, object, kind);
}

static void write_attached_records(struct qd_json_writer *json, const void *object)
{
	bool written[QD_RECORD_TYPES] = { [QD_REC_RING] = true };

	for (const void *first = qd_get_next_record(object); first;
	     first = qd_get_next_record(first)) {
		enum qd_record_type type = qd_get_record_type(first);

		if (written[type])
			continue;
		written[type] = true;
		begin_record_array(json, type);
		for (const void *record = first; record; record = qd_find_attached(record, type))
			qd_json_write_record(json, nullptr, qd_find_schema(type), record);
		qd_json_end_array(json);
	}
}

static void write_object(const struct show_writer *writer, const char *key,
			 const struct qd_object *object)
{
	enum qd_record_type type = qd_get_record_type(object);

	qd_json_begin_object(writer->json, key);
	if (type == QD_REC_QP)
		write_qp(writer, object);
	else if (type == QD_REC_CQ || type == QD_REC_SRQ)
		write_cq_or_srq(writer, object, type == QD_REC_CQ ? QD_RING_CQ : QD_RING_SRQ);
	else
		qd_json_write_fields(writer->json, qd_find_schema(type), object);
	if (writer->show->driver)
		qd_json_write_driver_struct(writer->json, writer->dev, object);
	write_attached_records(writer->json, object);
	qd_json_end_object(writer->json);
}

void qd_json_write_object(struct qd_json_writer *json, const char *key,
			  const struct qd_show_context *show, const struct qd_dev *dev,
			  const void *object)
{
	write_object(&(struct show_writer){ json, show, dev }, key, object);
}

static void write_objects(const struct show_writer *writer, enum qd_record_type type)
{
	const struct qd_show_view *view = writer->show->view;
	const struct qd_object *object;

	if (view && view->type && view->type != type)
		return;
	begin_record_array(writer->json, type);
	qd_for_each_match(object, writer->show->filter, writer->dev, type)
		write_object(writer, nullptr, object);
	qd_json_end_array(writer->json);
}

/* Skips records that are attached to an object; write_attached_records() writes those. */
static void write_record_table(struct qd_json_writer *json, const qd_record_list *tables,
			       enum qd_record_type type, bool write_if_empty)
{
	const void *record;
	bool is_array_open = write_if_empty;

	if (is_array_open)
		begin_record_array(json, type);
	qd_for_each(record, &tables[type]) {
		if (qd_is_attached(record))
			continue;
		if (!is_array_open)
			begin_record_array(json, type);
		is_array_open = true;
		qd_json_write_record(json, nullptr, qd_find_schema(type), record);
	}
	if (is_array_open)
		qd_json_end_array(json);
}

static void write_device(const struct show_writer *writer)
{
	qd_json_begin_object(writer->json, nullptr);
	qd_json_write_fields(writer->json, &qd_device_schema, &writer->dev->info);
	for (unsigned int type = 0; type < QD_RECORD_TYPES; type++) {
		if (qd_is_object_type(type))
			write_objects(writer, type);
		else
			write_record_table(writer->json, writer->dev->tables, type,
					   type == QD_REC_PORT || type == QD_REC_PORT_GID);
	}
	qd_json_end_object(writer->json);
}

static void write_damage(struct qd_json_writer *json, const struct qd_damage *damage)
{
	if (!qd_is_damaged(damage)) {
		qd_json_write_null(json, "damage");
		return;
	}
	qd_json_begin_object(json, "damage");
	qd_json_write_bool(json, "no_header", damage->header_missing);
	qd_json_write_bool(json, "no_end", damage->end_missing);
	qd_json_write_number(json, "lost_frames", damage->frames);
	qd_json_write_number(json, "bad_records", damage->records);
	qd_json_write_number(json, "bad_bytes", damage->bytes);
	qd_json_end_object(json);
}

static void write_host(struct show_writer *writer, const struct qd_host *host)
{
	/* Without a view, the output is complete and so includes the event history. */
	const struct qd_show_view *view = writer->show->view ?: &qd_show_views[QD_VIEW_EVENTS];
	const struct qd_sample *sample = host->newest;
	struct qd_json_writer *json = writer->json;
	const struct qd_dev *dev;

	qd_json_begin_object(json, nullptr);
	qd_json_write_fields(json, &qd_header_schema, &sample->header);
	qd_json_write_number(json, "samples", host->samples.count);
	write_damage(json, &sample->damage);
	for (unsigned int type = 0; type < QD_RECORD_TYPES; type++)
		if (type != QD_REC_EVENT && type != QD_REC_HISTORY)
			write_record_table(json, sample->tables, type, type == QD_REC_OWNER);
	if (view->write_json)
		view->write_json(json, writer->show, sample);
	qd_json_begin_array(json, "devices");
	qd_for_each(dev, &sample->devs) {
		writer->dev = dev;
		if (qd_dev_matches(writer->show->filter, dev))
			write_device(writer);
	}
	qd_json_end_array(json);
	qd_json_end_object(json);
}

static void write_hosts(struct qd_json_writer *json, const struct qd_show_context *show)
{
	struct show_writer writer = { .json = json, .show = show };
	const struct qd_host *host;

	qd_json_begin_array(json, "hosts");
	qd_for_each(host, &show->model->hosts)
		if (qd_host_matches(show->filter, host))
			write_host(&writer, host);
	qd_json_end_array(json);
}

void qd_print_show_json(const struct qd_show_context *show)
{
	struct qd_json_writer json;

	qd_json_begin_document(&json, show->out);
	qd_json_begin_object(&json, nullptr);
	write_hosts(&json, show);
	qd_json_end_object(&json);
	qd_json_end_document(&json);
}
