// SPDX-License-Identifier: GPL-2.0
#include "page_data.h"

#include "model/qp.h"
#include "model/summary.h"
#include "render/json/events.h"
#include "render/json/show.h"
#include "render/text/format.h"
#include "render/text/object.h"
#include "render/why.h"

static constexpr size_t MAX_DETAILED_OBJECTS = 2000;
static constexpr size_t MAX_DETAILED_EDGES = 12; /* per list of a finding; exceeds its graph */
static constexpr u32 MAX_RING_ENTRIES = 32;
static constexpr size_t MAX_EVENTS = 100000;

static const struct object_table {
	enum qd_record_type type;
	u8 ring_count;
	enum qd_ring_kind ring_kinds[2];
} object_tables[] = {
	{ QD_REC_QP, 2, { QD_RING_SQ, QD_RING_RQ } },
	{ QD_REC_CQ, 1, { QD_RING_CQ } },
	{ QD_REC_SRQ, 1, { QD_RING_SRQ } },
	{ .type = QD_REC_MR },
	{ .type = QD_REC_CM_ID },
};

struct page_writer {
	struct qd_json_writer json;
	struct qd_show_context show;
	size_t detail_count;
};

static bool is_column(const struct qd_schema *schema, const struct qd_field *field)
{
	return schema == &qd_ring_schema ? !(field->flags & QD_FIELD_DUMP_ONLY) :
					   field->flags & QD_FIELD_BRIEF;
}

static void write_column_names(struct qd_json_writer *json, const char *key,
			       const struct qd_schema *schema)
{
	const struct qd_field *field;

	qd_json_begin_array(json, key);
	qd_for_each_field(field, schema)
		if (is_column(schema, field))
			qd_json_write_string(json, nullptr, field->name);
	qd_json_end_array(json);
}

static void write_column_values(struct qd_json_writer *json, const struct qd_schema *schema,
				const void *record)
{
	const struct qd_field *field;

	qd_for_each_field(field, schema)
		if (is_column(schema, field))
			qd_json_write_field_as(json, nullptr, field, record);
}

static void write_ring_row(struct qd_json_writer *json, const void *object, enum qd_ring_kind kind)
{
	const struct qd_queue *queue = qd_find_queue(object, kind);
	struct qd_ring ring = queue ? queue->ring : (struct qd_ring){};

	qd_set(&ring, unavailable, qd_get_queue_unavailable_reason(object, queue));
	if (!qd_is_occupancy_known(queue))
		qd_unset(&ring, outstanding);
	qd_json_begin_array(json, nullptr);
	write_column_values(json, &qd_ring_schema, &ring);
	qd_json_end_array(json);
}

/* Writes [status, status detail, peer, columns..., rings...]. page.js depends on this order. */
static void write_object_row(struct qd_json_writer *json, const struct object_table *table,
			     const void *object)
{
	QD_LINE(line);

	qd_json_begin_array(json, nullptr);
	qd_json_write_number(json, nullptr, qd_get_queue_status(object));
	qd_put_status_detail(&line, object);
	qd_json_write_line(json, nullptr, &line);
	if (table->type == QD_REC_QP)
		qd_put_peer(&line, object);
	qd_json_write_line(json, nullptr, &line);
	write_column_values(json, qd_find_schema(table->type), object);
	for (size_t i = 0; i < table->ring_count; i++)
		write_ring_row(json, object, table->ring_kinds[i]);
	qd_json_end_array(json);
}

static void write_records(struct qd_json_writer *json, const char *key,
			  const qd_record_list *records)
{
	const void *record;

	qd_json_begin_array(json, key);
	qd_for_each(record, records)
		qd_json_write_record(json, nullptr, qd_find_schema(qd_get_record_type(record)),
				     record);
	qd_json_end_array(json);
}

static void write_device(struct page_writer *page, const struct qd_dev *dev)
{
	struct qd_json_writer *json = &page->json;
	const void *object;

	qd_json_begin_object(json, nullptr);
	qd_json_write_fields(json, &qd_device_schema, &dev->info);
	write_records(json, "ports", &dev->tables[QD_REC_PORT]);
	write_records(json, "gids", &dev->tables[QD_REC_PORT_GID]);
	for (const struct object_table *table = object_tables;
	     table < object_tables + ARRAY_SIZE(object_tables); table++) {
		qd_json_begin_array(json, qd_find_schema(table->type)->name);
		qd_for_each_match(object, page->show.filter, dev, table->type)
			write_object_row(json, table, object);
		qd_json_end_array(json);
	}
	qd_json_end_object(json);
}

static void write_event_row(struct qd_json_writer *json, const struct qd_sample *sample,
			    const struct qd_event *event)
{
	qd_json_begin_array(json, nullptr);
	qd_json_write_number(json, nullptr,
			     qd_convert_uptime_to_realtime(sample, event->uptime_ns));
	qd_json_write_bool(json, nullptr, event->notable);
	qd_json_write_string(json, nullptr, event->device);
	qd_json_write_number(json, nullptr, event->pid);
	qd_json_write_string(json, nullptr, event->comm);
	qd_json_write_event_text(json, nullptr, event);
	qd_json_end_array(json);
}

/* Writes the newest events first. MAX_EVENTS is divided evenly among the hosts. */
static void write_events(struct page_writer *page, const struct qd_sample *sample)
{
	const struct qd_history *history = qd_get_event_history(sample);
	const qd_record_list *events = &sample->tables[QD_REC_EVENT];
	size_t index = events->count, remaining = MAX_EVENTS / page->show.model->hosts.count;

	qd_json_begin_array(&page->json, "events");
	while (index && remaining) {
		if (!qd_event_matches(page->show.filter, sample, events->items[--index]))
			continue;
		write_event_row(&page->json, sample, events->items[index]);
		remaining--;
	}
	qd_json_end_array(&page->json);
	qd_json_write_number(&page->json, "events_missing",
			     index + (history ? history->lost + history->missed : 0));
}

static void write_host(struct page_writer *page, const struct qd_host *host)
{
	const struct qd_sample *sample = host->newest;
	struct qd_json_writer *json = &page->json;
	const struct qd_dev *dev;

	qd_json_begin_object(json, nullptr);
	qd_json_write_fields(json, &qd_header_schema, &sample->header);
	qd_json_write_number(json, "samples", host->samples.count);
	qd_json_write_bool(json, "keys_masked", sample->header.keys_masked);
	qd_json_write_bool(json, "damaged", qd_is_damaged(&sample->damage));
	write_events(page, sample);
	qd_json_begin_array(json, "devices");
	qd_for_each_dev(dev, page->show.filter, sample)
		write_device(page, dev);
	qd_json_end_array(json);
	qd_json_end_object(json);
}

static void write_object_detail(struct page_writer *page, const struct qd_dev *dev,
				const void *object)
{
	struct qd_json_writer *json = &page->json;

	if (!object || page->detail_count == MAX_DETAILED_OBJECTS)
		return;
	page->detail_count++;
	qd_json_begin_object(json, nullptr);
	qd_json_write_string(json, "hostname", dev->sample->host->name);
	qd_json_write_string(json, "boot_id", dev->sample->header.boot_id);
	qd_json_write_string(json, "device", dev->info.name);
	qd_json_write_string(json, "type", qd_find_schema(qd_get_record_type(object))->name);
	qd_json_write_object(json, "object", &page->show, dev, object);
	qd_json_end_object(json);
}

static void write_endpoint_details(struct page_writer *page, const struct qd_endpoint_id *endpoint)
{
	const struct qd_dev *dev = endpoint->dev;
	const struct qd_qp *qp;
	struct qd_qp_refs refs;

	qp = dev && endpoint->lqpn.has_value ?
		     qd_find_object(dev, QD_REC_QP, endpoint->lqpn.value) :
		     nullptr;
	if (!qp)
		return;
	write_object_detail(page, dev, qp);
	refs = qd_get_qp_refs(qp);
	for (const struct qd_object_ref *ref = refs.items; ref < refs.items + refs.count; ref++)
		if (ref->type != QD_REC_PD)
			write_object_detail(page, dev, qd_find_object(dev, ref->type, ref->id));
}

static void write_edge_details(struct page_writer *page, const qd_wait_edges *edges, size_t index)
{
	if (index >= edges->count)
		return;
	write_endpoint_details(page, &edges->items[index]->waiting);
	write_endpoint_details(page, &edges->items[index]->at_fault);
}

/* Breadth first, so that every finding gets details before MAX_DETAILED_OBJECTS is reached. */
static void write_finding_details(struct page_writer *page, const struct qd_report *report)
{
	const struct qd_finding *finding;

	for (size_t index = 0; index < MAX_DETAILED_EDGES; index++) {
		qd_for_each(finding, &report->findings) {
			write_edge_details(page, &finding->affected, index);
			write_edge_details(page, &finding->cycle, index);
			write_edge_details(page, &finding->consequences, index);
		}
	}
}

static void write_flagged_details(struct page_writer *page)
{
	struct qd_flagged_object flagged;
	struct qd_summary summary;

	qd_compute_summary(&summary, page->show.model, page->show.filter);
	qd_for_each(flagged, &summary.flagged)
		write_object_detail(page, flagged.dev, flagged.object);
	qd_summary_free(&summary);
}

static void write_idle_details(struct page_writer *page, const struct qd_sample *sample,
			       enum qd_record_type type)
{
	const struct qd_dev *dev;
	const void *object;

	qd_for_each_dev(dev, page->show.filter, sample)
		qd_for_each_match(object, page->show.filter, dev, type)
			if (page->detail_count < MAX_DETAILED_OBJECTS &&
			    qd_get_queue_status(object) < QD_QUEUE_PENDING)
				write_object_detail(page, dev, object);
}

static void write_details(struct page_writer *page, const struct qd_report *report)
{
	const struct qd_host *host;

	qd_json_begin_array(&page->json, "in_full");
	write_finding_details(page, report);
	write_flagged_details(page);
	for (size_t i = 0; i < ARRAY_SIZE(object_tables); i++)
		qd_for_each(host, &page->show.model->hosts)
			if (qd_host_matches(page->show.filter, host))
				write_idle_details(page, host->newest, object_tables[i].type);
	qd_json_end_array(&page->json);
}

static void write_columns(struct qd_json_writer *json)
{
	qd_json_begin_object(json, "columns");
	write_column_names(json, "ring", &qd_ring_schema);
	for (size_t i = 0; i < ARRAY_SIZE(object_tables); i++)
		write_column_names(json, qd_find_schema(object_tables[i].type)->name,
				   qd_find_schema(object_tables[i].type));
	qd_json_end_object(json);
}

void qd_print_page_data(const struct qd_show_context *show, const struct qd_report *report)
{
	struct page_writer *page = qd_zalloc(sizeof(*page));
	struct qd_json_writer *json = &page->json;
	const struct qd_host *host;

	page->show = *show;
	page->show.max_entries = show->all ? 0 : MAX_RING_ENTRIES;
	qd_json_begin_document(json, show->out);
	qd_json_begin_object(json, nullptr);
	qd_json_write_string(json, "version", QD_VERSION);
	qd_json_write_string(json, "view", show->view ? show->view->name : nullptr);
	qd_json_write_report(json, "verdict", report);
	write_columns(json);
	qd_json_begin_array(json, "hosts");
	qd_for_each(host, &show->model->hosts)
		if (qd_host_matches(show->filter, host))
			write_host(page, host);
	qd_json_end_array(json);
	write_details(page, report);
	qd_json_end_object(json);
	qd_json_end_document(json);
	free(page);
}
