// SPDX-License-Identifier: GPL-2.0
/* Renders a report as JSON. */
#include "render/json/events.h"
#include "writer.h"
#include "analysis/format.h"
#include "util/clock.h"
#include "render/why.h"

static void write_rank_and_job(struct qd_json_writer *json, const struct qd_endpoint_id *id)
{
	const struct qd_owner *owner = qd_find_endpoint_owner(id);

	qd_json_write_optional(json, "rank", owner && qd_has(owner, rank), owner ? owner->rank : 0);
	qd_json_write_string(json, "job", owner ? owner->job : nullptr);
}

static void write_endpoint_id(struct qd_json_writer *json, const char *key,
			      const struct qd_endpoint_id *id)
{
	qd_json_begin_object(json, key);
	qd_json_write_string(json, "hostname", id->host ? id->host->name : nullptr);
	qd_json_write_string(json, "device", id->dev ? id->dev->info.name : nullptr);
	qd_json_write_optional(json, "pid", id->pid, id->pid);
	qd_json_write_string(json, "comm", id->comm);
	write_rank_and_job(json, id);
	qd_json_write_optional(json, "lqpn", id->lqpn.has_value, id->lqpn.value);
	if (id->port)
		qd_json_write_number(json, "port", id->port);
	if (id->address.kind)
		qd_json_write_string(json, "address", QD_ADDRESS(&id->address));
	qd_json_end_object(json);
}

void qd_json_write_wait_edge(struct qd_json_writer *json, const struct qd_wait_edge *edge,
			     bool proven)
{
	qd_json_write_string(json, "cause", edge->cause);
	qd_json_write_string(json, "confidence", proven ? "proven" : "suspected");
	write_endpoint_id(json, "waiting", &edge->waiting);
	if (edge->fault_unattributed)
		qd_json_write_null(json, "at_fault");
	write_endpoint_id(json, edge->fault_unattributed ? "waits_for" : "at_fault",
			  &edge->at_fault);
	qd_json_write_optional(json, "still_ms", edge->stalled_ns,
			       edge->stalled_ns / QD_NSEC_PER_MSEC);
}

static void write_edges(struct qd_json_writer *json, const char *key, const qd_wait_edges *edges)
{
	const struct qd_wait_edge *edge;

	qd_json_begin_array(json, key);
	qd_for_each(edge, edges) {
		qd_json_begin_object(json, nullptr);
		qd_json_write_wait_edge(json, edge, edge->proven);
		qd_json_write_number(json, "depth", edge->depth);
		qd_json_end_object(json);
	}
	qd_json_end_array(json);
}

static void write_stack(struct qd_json_writer *json, const char *key, const char *stack)
{
	char *copy, *rest;

	if (!stack) {
		qd_json_write_null(json, key);
		return;
	}
	copy = qd_asprintf("%s", stack);
	qd_json_begin_array(json, key);
	for (rest = copy; rest;)
		qd_json_write_string(json, nullptr, strsep(&rest, QD_STACK_SEPARATOR));
	qd_json_end_array(json);
	free(copy);
}

static void write_threads(struct qd_json_writer *json, const qd_stack_groups *threads)
{
	struct qd_stack_group group;

	qd_json_begin_array(json, "threads");
	qd_for_each(group, threads) {
		const struct qd_thread *thread = group.thread;

		qd_json_begin_object(json, nullptr);
		qd_json_write_string(json, "hostname", group.host->name);
		qd_json_write_number(json, "pid", thread->pid);
		qd_json_write_number(json, "tid", thread->tid);
		qd_json_write_string(json, "comm", thread->comm);
		write_rank_and_job(json, &(struct qd_endpoint_id){ .host = group.host,
								   .pid = thread->pid });
		qd_json_write_number(json, "count", group.count);
		qd_json_write_string(json, "state",
				     qd_has(thread, task_state) ?
					     QD_NAME(task_state, thread->task_state) :
					     nullptr);
		qd_json_write_string(json, "call", thread->call);
		qd_json_write_optional(json, "samples", thread->samples, thread->samples);
		write_stack(json, "user_stack", thread->user_stack);
		write_stack(json, "kernel_stack", thread->kernel_stack);
		qd_json_end_object(json);
	}
	qd_json_end_array(json);
}

static void write_timeline(struct qd_json_writer *json, const struct qd_finding *finding)
{
	struct qd_timeline_entry entry;

	qd_json_begin_array(json, "timeline");
	qd_for_each(entry, &finding->timeline) {
		qd_json_begin_object(json, nullptr);
		qd_json_write_string(json, "hostname", entry.sample->header.hostname);
		qd_json_write_event(json, entry.sample, entry.event);
		qd_json_end_object(json);
	}
	qd_json_end_array(json);
	qd_json_write_bool(json, "timeline_whole", finding->timeline_complete);
}

static void write_finding(struct qd_json_writer *json, const struct qd_finding *finding)
{
	const char *evidence;

	qd_json_begin_object(json, nullptr);
	qd_json_write_wait_edge(json, finding->edge, finding->proven);
	qd_json_write_string(json, "summary", finding->summary);
	if (finding->work)
		qd_json_write_record(json, "work_request", &qd_wqe_schema, &finding->work->wqe);
	else
		qd_json_write_null(json, "work_request");
	qd_json_begin_array(json, "evidence");
	qd_for_each(evidence, &finding->evidence)
		qd_json_write_string(json, nullptr, evidence);
	qd_json_end_array(json);
	qd_json_write_string(json, "advice", finding->advice);
	qd_json_write_string(json, "command", finding->command);
	qd_json_write_number(json, "count", finding->affected.count);
	write_edges(json, "affected", &finding->affected);
	write_edges(json, "consequences", &finding->consequences);
	write_edges(json, "cycle", &finding->cycle);
	write_threads(json, &finding->threads);
	write_timeline(json, finding);
	qd_json_end_object(json);
}

static void write_notes(struct qd_json_writer *json, const struct qd_report *report)
{
	struct qd_report_note note;

	qd_json_begin_array(json, "notes");
	qd_for_each(note, &report->notes) {
		qd_json_begin_object(json, nullptr);
		qd_json_write_string(json, "kind", note.kind);
		qd_json_write_string(json, "text", note.text);
		qd_json_write_string(json, "command", note.command);
		qd_json_end_object(json);
	}
	qd_json_end_array(json);
}

void qd_json_write_report(struct qd_json_writer *json, const char *key,
			  const struct qd_report *report)
{
	const struct qd_finding *finding;

	qd_json_begin_object(json, key);
	qd_json_write_string(json, "summary", report->summary);
	qd_json_begin_array(json, "findings");
	qd_for_each(finding, &report->findings)
		write_finding(json, finding);
	qd_json_end_array(json);
	write_notes(json, report);
	write_threads(json, &report->threads);
	qd_json_begin_object(json, "qps");
	for (size_t i = 0; i < QD_QP_STATUS_COUNT; i++)
		qd_json_write_number(json, qd_get_qp_status_name(i), report->qp_counts[i]);
	qd_json_end_object(json);
	qd_json_end_object(json);
}

void qd_print_why_json(FILE *out, const struct qd_report *report)
{
	struct qd_json_writer *json = qd_zalloc(sizeof(*json));

	qd_json_begin_document(json, out);
	qd_json_write_report(json, nullptr, report);
	qd_json_end_document(json);
	free(json);
}
