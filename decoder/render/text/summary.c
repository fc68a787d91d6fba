// SPDX-License-Identifier: GPL-2.0
#include "summary.h"

#include "format.h"
#include "model/summary.h"
#include "object.h"
#include "ring.h"
#include "table.h"
#include "util/message.h"

/* Lines that are not table rows: headings, empty lines, the footer and the next shell prompt. */
static constexpr int RESERVED_LINES = 16;
static constexpr int MIN_ROWS = 8;
static constexpr unsigned int DIAGRAM_WIDTH = 8;

struct summary_printer {
	const struct qd_show_context *show;
	struct qd_summary summary;
	struct qd_text_table table;
};

static void begin_table(struct summary_printer *printer, const char *headings)
{
	putc('\n', printer->show->out);
	qd_table_init(&printer->table, headings);
	printer->table.truncate_lines = true;
}

static void end_table(struct summary_printer *printer, size_t count, const char *noun)
{
	size_t omitted_count = count - printer->table.row_count;

	qd_table_print(&printer->table, &printer->show->terminal);
	if (omitted_count)
		qd_print_styled(&printer->show->terminal, QD_STYLE_DIM, "... and %zu more %s%s\n",
				omitted_count, noun, qd_get_plural_suffix(omitted_count));
}

static void add_host_cell(struct summary_printer *printer, const struct qd_dev *dev)
{
	qd_table_add_text(&printer->table, printer->summary.host_count > 1 ?
						   qd_get_host_name(dev->sample->host) :
						   nullptr);
}

static void add_count_cells(struct qd_text_table *table, const struct qd_object_counts *counts,
			    bool all_types)
{
	static const u8 types[] = { QD_REC_QP, QD_REC_CQ, QD_REC_MR, QD_REC_SRQ, QD_REC_CM_ID };

	for (size_t i = 0; i < (all_types ? ARRAY_SIZE(types) : 3); i++)
		qd_table_add_number(table, counts->objects[types[i]]);
}

static void add_ports_cell(struct qd_text_table *table, const struct qd_dev *dev)
{
	const qd_record_list *ports = &dev->tables[QD_REC_PORT];
	bool is_active = !dev->info.unregistering;
	const struct qd_port *port;
	struct qd_buf *cell;

	qd_for_each(port, ports)
		is_active &= port->state == QD_PORT_ACTIVE || !qd_has(port, state);
	cell = qd_table_begin_cell(table, is_active ? QD_STYLE_OK : QD_STYLE_ERROR);
	qd_puts(cell, dev->info.unregistering ? "being removed" : "");
	for (size_t i = 0; i < ports->count && !dev->info.unregistering; i++) {
		port = ports->items[i];
		qd_puts(cell, i ? ", " : "");
		if (port->netdev) {
			qd_put_escaped(cell, port->netdev);
			qd_putc(cell, ' ');
		}
		if (qd_has(port, state))
			qd_put_integer(cell, &qd_value_type_port_state, port->state);
		else
			qd_putc(cell, '?');
	}
}

static void print_devices(struct summary_printer *printer, size_t row_count)
{
	struct qd_text_table *table = &printer->table;

	begin_table(printer, "HOST DEVICE DRIVER >QPS >CQS >MRS >SRQS >CM-IDS PORTS");
	for (size_t i = 0; i < row_count; i++) {
		const struct qd_object_counts *counts = printer->summary.devs.items[i];

		add_host_cell(printer, counts->dev);
		qd_table_add_text(table, qd_get_dev_name(counts->dev));
		qd_table_add_text(table, counts->dev->info.driver);
		add_count_cells(table, counts, true);
		add_ports_cell(table, counts->dev);
	}
	end_table(printer, printer->summary.devs.count, "device");
}

static void add_pending_cell(struct qd_text_table *table, const struct qd_object_counts *counts,
			     u64 pending_count)
{
	struct qd_buf *cell =
		qd_table_begin_cell(table, pending_count ? QD_STYLE_WARNING : QD_STYLE_PLAIN);

	if (pending_count || !counts->is_lower_bound)
		qd_put_dec(cell, pending_count);
	if (counts->is_lower_bound)
		qd_puts(cell, pending_count ? "+?" : "?");
}

static void add_owner_row(struct summary_printer *printer, const struct qd_object_counts *counts)
{
	static const struct qd_owner unknown_owner;
	const struct qd_owner *owner = nullptr;
	struct qd_text_table *table = &printer->table;

	if (counts->object->pid)
		owner = qd_find_owner(counts->dev->sample, counts->object->pid);
	owner = owner ?: &unknown_owner;
	add_host_cell(printer, counts->dev);
	qd_put_owner(qd_table_begin_cell(table, QD_STYLE_PLAIN), counts->dev->sample,
		     counts->object);
	qd_table_add_field(table,
			   owner->task_state > QD_TASK_SLEEPING ? QD_STYLE_ERROR : QD_STYLE_PLAIN,
			   qd_get_member_field(owner, owner, task_state), owner);
	add_count_cells(table, counts, false);
	add_pending_cell(table, counts, counts->sends);
	add_pending_cell(table, counts, counts->unpolled);
	qd_table_add_member(table, owner, owner, job);
	qd_table_add_member(table, owner, owner, cgroup);
}

static void print_owners(struct summary_printer *printer, size_t row_count)
{
	begin_table(printer, "HOST OWNER STATE >QPS >CQS >MRS >SENDS >UNPOLLED JOB CGROUP");
	for (size_t i = 0; i < row_count; i++)
		add_owner_row(printer, printer->summary.owners.items[i]);
	end_table(printer, printer->summary.owners.count, "owner");
}

static void add_flagged_row(struct summary_printer *printer,
			    const struct qd_flagged_object *flagged)
{
	const struct qd_queue *queue = qd_get_primary_queue(flagged->object);
	enum qd_record_type type = qd_get_record_type(flagged->object);
	const struct qd_qp *qp = type == QD_REC_QP ? (const void *)flagged->object : nullptr;
	enum qd_style style = qd_get_status_style(flagged->status);
	struct qd_text_table *table = &printer->table;

	add_host_cell(printer, flagged->dev);
	qd_table_add_text(table, printer->summary.devs.count > printer->summary.host_count ?
					 qd_get_dev_name(flagged->dev) :
					 nullptr);
	qd_putf(qd_table_begin_cell(table, QD_STYLE_BOLD), "%s %u", qd_get_type_label(type),
		flagged->object->id);
	qd_put_owner(qd_table_begin_cell(table, QD_STYLE_PLAIN), flagged->dev->sample,
		     flagged->object);
	qd_table_add_field(table,
			   flagged->status == QD_QUEUE_FAILED ? QD_STYLE_ERROR : QD_STYLE_PLAIN,
			   qd_get_member_field(qp, qp, state), qp);
	qd_put_ring_diagram(qd_table_begin_cell(table, style), queue, DIAGRAM_WIDTH);
	if (type <= QD_REC_SRQ)
		qd_put_occupancy(qd_table_begin_cell(table, style), queue);
	else
		qd_table_add_text(table, nullptr);
	qd_put_status_detail(qd_table_begin_cell(table, style), flagged->object);
}

static void print_flagged(struct summary_printer *printer, size_t row_count)
{
	begin_table(printer, "HOST DEVICE QUEUE OWNER STATE RING >HOLDS OLDEST");
	for (size_t i = 0; i < row_count; i++)
		add_flagged_row(printer, &printer->summary.flagged.items[i]);
	end_table(printer, printer->summary.flagged.count, "queue");
}

static void print_unavailable(const struct summary_printer *printer)
{
	const size_t *counts = printer->summary.unavailable;
	size_t total = 0, most_common = 0;

	for (size_t reason = 0; reason < ARRAY_SIZE(printer->summary.unavailable); reason++) {
		total += counts[reason];
		most_common = counts[reason] > counts[most_common] ? reason : most_common;
	}
	if (total)
		qd_print_styled(&printer->show->terminal, QD_STYLE_WARNING,
				"Unavailable: %zu queue%s, %sbecause %s.\n", total,
				qd_get_plural_suffix(total),
				total > counts[most_common] ? "mostly " : "",
				qd_describe_unavailable_reason(most_common));
}

static void print_footer(const struct summary_printer *printer)
{
	const struct qd_summary *summary = &printer->summary;
	size_t idle_qps = summary->idle[QD_REC_QP], idle_cqs = summary->idle[QD_REC_CQ];
	const struct qd_show_context *show = printer->show;
	struct qd_flagged_object flagged;

	putc('\n', show->out);
	if (idle_qps || idle_cqs)
		fprintf(show->out,
			"Idle: %zu QP%s with no send outstanding, %zu CQ%s with nothing to poll.\n",
			idle_qps, qd_get_plural_suffix(idle_qps), idle_cqs,
			qd_get_plural_suffix(idle_cqs));
	print_unavailable(printer);
	qd_for_each(flagged, &summary->flagged) {
		if (qd_get_record_type(flagged.object) != QD_REC_QP)
			continue;
		qd_print_styled(
			&show->terminal, QD_STYLE_DIM,
			"Add --qpn %u to see that QP's rings; 'rdma-qdump why' diagnoses the cause.\n",
			flagged.object->id);
		return;
	}
	qd_print_styled(&show->terminal, QD_STYLE_DIM, "'rdma-qdump show qp' lists every QP%s.\n",
			summary->flagged.count ? "; 'rdma-qdump why' diagnoses the cause" : "");
}

/*
 * Divides the terminal's rows: a quarter each for devices and owners, and the remainder for
 * queues. Rows that the queue table does not use go to the other two.
 */
static void print_tables(struct summary_printer *printer)
{
	const struct qd_summary *summary = &printer->summary;
	size_t row_count = max_t(int, (int)printer->show->terminal.rows - RESERVED_LINES, MIN_ROWS);
	size_t device_rows = min_t(size_t, summary->devs.count, row_count / 4);
	size_t owner_rows = min_t(size_t, summary->owners.count, row_count / 4);
	size_t flagged_rows =
		min_t(size_t, summary->flagged.count, row_count - device_rows - owner_rows);

	device_rows = min_t(size_t, summary->devs.count, row_count - flagged_rows - owner_rows);
	owner_rows = min_t(size_t, summary->owners.count, row_count - flagged_rows - device_rows);
	print_devices(printer, device_rows);
	if (owner_rows)
		print_owners(printer, owner_rows);
	if (flagged_rows)
		print_flagged(printer, flagged_rows);
}

void qd_print_summary(const struct qd_show_context *show)
{
	struct summary_printer printer = { .show = show };

	qd_compute_summary(&printer.summary, show->model, show->filter);
	if (printer.summary.devs.count) {
		print_tables(&printer);
		print_footer(&printer);
	} else {
		fputs("\nNo RDMA device to show.\n", show->out);
	}
	qd_summary_free(&printer.summary);
}
