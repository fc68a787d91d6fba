// SPDX-License-Identifier: GPL-2.0
#include "object.h"

#include "format.h"
#include "ring.h"

enum qd_style qd_get_status_style(enum qd_queue_status status)
{
	return status >= QD_QUEUE_FAILED  ? QD_STYLE_ERROR :
	       status >= QD_QUEUE_PENDING ? QD_STYLE_WARNING :
					    QD_STYLE_PLAIN;
}

/* Puts @prefix, after a comma if @buf has grown beyond offset @start. Returns @buf. */
static struct qd_buf *begin_clause(struct qd_buf *buf, size_t start, const char *prefix)
{
	if (buf->len > start)
		qd_puts(buf, ", ");
	qd_puts(buf, prefix);
	return buf;
}

static u32 get_async_events(const union qd_record *record)
{
	switch (qd_get_record_type(record)) {
	case QD_REC_QP:
		return record->qp.async_events;
	case QD_REC_CQ:
		return record->cq.async_events;
	case QD_REC_SRQ:
		return record->srq.async_events;
	default:
		return 0;
	}
}

/* Finds the first error CQE of @object's primary queue, or else its oldest live entry. */
static bool find_significant_entry(const void *object, struct qd_entry *entry)
{
	const struct qd_queue *queue = qd_get_primary_queue(object);
	struct qd_blob live = qd_get_live_entries(queue);

	if (!live.len || qd_get_record_type(object) == QD_REC_SRQ)
		return false;
	return qd_find_first_error_cqe(queue, entry) ||
	       qd_parse_next_entry(&live, &queue->ring, entry) > 0;
}

void qd_put_status_detail(struct qd_buf *buf, const void *object)
{
	enum qd_record_type type = qd_get_record_type(object);
	const union qd_record *record = object;
	size_t start = buf->len;
	struct qd_entry entry;

	if (record->object.in_destroy)
		begin_clause(buf, start, "being created or destroyed");
	if (find_significant_entry(object, &entry))
		qd_put_entry_summary(begin_clause(buf, start, ""), &entry);
	if (type == QD_REC_QP && record->qp.waits_for)
		qd_put_integer(begin_clause(buf, start, "waits for "), &qd_value_type_waits,
			       record->qp.waits_for);
	if (type == QD_REC_SRQ && record->srq.failed)
		begin_clause(buf, start, "failed");
	if (get_async_events(record))
		qd_put_integer(begin_clause(buf, start, "unread "), &qd_value_type_async_events,
			       get_async_events(record));
}

static void put_qp_title(struct qd_buf *line, const struct qd_qp *qp)
{
	size_t start = line->len;

	QD_LINE(peer);

	if (qd_has(qp, type))
		qd_put_integer(begin_clause(line, start, ""), &qd_value_type_qp_type, qp->type);
	if (qd_has(qp, state))
		qd_put_integer(begin_clause(line, start, ""), &qd_value_type_qp_state, qp->state);
	if (qp->state_source) {
		qd_puts(line, " (");
		qd_put_integer(line, &qd_value_type_source, qp->state_source);
		qd_putc(line, ')');
	}
	qd_put_peer(&peer, qp);
	if (peer.len)
		qd_put_bytes(begin_clause(line, start, "to "), peer.data, peer.len);
}

static void print_title(const struct qd_show_context *show, const struct qd_dev *dev,
			const struct qd_object *object)
{
	QD_LINE(line);

	qd_putf(&line, "\n%s %u on ", qd_get_type_label(qd_get_record_type(object)), object->id);
	qd_put_escaped(&line, qd_get_dev_name(dev));
	if (qd_get_record_type(object) == QD_REC_QP && qd_has((const struct qd_qp *)object, type)) {
		qd_puts(&line, ": ");
		put_qp_title(&line, (const struct qd_qp *)object);
	}
	qd_print_line(&show->terminal, QD_STYLE_BOLD, &line);
}

static void print_owner(const struct qd_show_context *show, const struct qd_dev *dev,
			const struct qd_object *object)
{
	const struct qd_owner *owner = nullptr;

	QD_LINE(line);

	if (qd_has(object, pid) && !object->kernel)
		owner = qd_find_owner(dev->sample, object->pid);
	else if (!object->comm && !object->kernel)
		return;
	qd_puts(&line, object->kernel ? "  Owner: the kernel, " : "  Owner: ");
	qd_put_owner(&line, dev->sample, object);
	if (owner && qd_has(owner, task_state))
		qd_put_integer(begin_clause(&line, 0, ""), &qd_value_type_task_state,
			       owner->task_state);
	if (owner && qd_has(owner, container_pid))
		qd_putf(begin_clause(&line, 0, "pid "), "%u in its container",
			owner->container_pid);
	if (owner && owner->job)
		qd_put_escaped(begin_clause(&line, 0, "in job "), owner->job);
	if (owner && owner->cgroup)
		qd_put_escaped(begin_clause(&line, 0, "in cgroup "), owner->cgroup);
	qd_print_line(&show->terminal, QD_STYLE_PLAIN, &line);
}

static void print_status_detail(const struct qd_show_context *show, const struct qd_object *object)
{
	QD_LINE(line);

	qd_put_status_detail(&line, object);
	if (line.len) {
		fputs("  Now:   ", show->out);
		qd_print_line(&show->terminal, qd_get_status_style(qd_get_queue_status(object)),
			      &line);
	}
	if (object->unavailable && !object->in_destroy)
		fprintf(show->out, "  Driver fields are not shown, because %s.\n",
			qd_describe_unavailable_reason(object->unavailable));
}

static void print_attached_records(const struct qd_show_context *show, const void *record)
{
	while ((record = qd_get_next_record(record))) {
		const struct qd_schema *schema = qd_find_schema(qd_get_record_type(record));

		if (schema->type == QD_REC_RING)
			continue;
		qd_print_styled(&show->terminal, QD_STYLE_BOLD, "  %s:\n", schema->name);
		qd_print_fields(&show->terminal, schema, record, "");
	}
}

void qd_print_object(const struct qd_show_context *show, const struct qd_dev *dev,
		     const void *object)
{
	enum qd_record_type type = qd_get_record_type(object);
	const struct qd_schema *schema = qd_find_schema(type);
	char printed_fields[128];

	snprintf(printed_fields, sizeof(printed_fields),
		 "%s pid comm kernel in_destroy unavailable %s", schema->fields[0].name,
		 type == QD_REC_QP ? "type state state_source" : "");
	print_title(show, dev, object);
	print_owner(show, dev, object);
	print_status_detail(show, object);
	qd_print_fields(&show->terminal, schema, object, printed_fields);
	print_attached_records(show, object);
	if (type == QD_REC_QP) {
		qd_print_ring(show, dev, object, QD_RING_SQ);
		qd_print_ring(show, dev, object, QD_RING_RQ);
	} else if (type == QD_REC_CQ || type == QD_REC_SRQ) {
		qd_print_ring(show, dev, object, type == QD_REC_CQ ? QD_RING_CQ : QD_RING_SRQ);
	}
}

void qd_print_qp_and_queues(const struct qd_show_context *show, const struct qd_dev *dev,
			    const struct qd_qp *qp)
{
	static const enum qd_record_type types[] = { QD_REC_SRQ, QD_REC_CQ, QD_REC_CM_ID };
	const void *object;

	qd_print_object(show, dev, qp);
	for (size_t i = 0; i < ARRAY_SIZE(types); i++)
		qd_for_each(object, &dev->tables[types[i]])
			if (qd_is_related_to_qp(qp, object))
				qd_print_object(show, dev, object);
}
