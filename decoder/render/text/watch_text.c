// SPDX-License-Identifier: GPL-2.0
/* Renders `watch` as a screen that replaces the previous one, or as log lines. */
#include "table.h"
#include "format.h"
#include "analysis/format.h"
#include "util/message.h"
#include "render/watch.h"

/* Changes no terminal mode, so nothing needs to be restored after a signal. */
#define CLEAR_SCREEN "\033[H\033[J"

constexpr int SCREEN_FRAME_ROWS = 11; /* rows outside the two tables */
constexpr size_t MAX_LOGGED_STALLS = 10;
constexpr size_t MAX_LOGGED_BUSY_QPS = 3;

static void put_time(struct qd_buf *line, const struct qd_watch_report *report)
{
	char text[32];

	strftime(text, sizeof(text), "%FT%TZ ", gmtime(&report->time));
	qd_puts(line, text);
}

static void put_totals(struct qd_buf *line, const struct qd_watch_report *report)
{
	const struct qd_activity_report *activity = report->activity;

	put_time(line, report);
	if (!activity) {
		qd_putf(line, "waiting: %s", report->error_message);
		return;
	}
	qd_putf(line, "%llu QP%s, %llu moving, %zu stalled",
		(unsigned long long)activity->total.qps, qd_get_plural_suffix(activity->total.qps),
		(unsigned long long)activity->total.moving, activity->stalls.count);
	if (activity->waits.count)
		qd_putf(line, ", %zu waiting", activity->waits.count);
	if (activity->total.unreadable)
		qd_putf(line, ", %llu unreadable", (unsigned long long)activity->total.unreadable);
	qd_putf(line, ", over %s", QD_DURATION(activity->interval_ns));
}

static void put_queue(struct qd_buf *buf, const struct qd_stall *stall)
{
	const struct qd_optional_u32 *lqpn = &stall->edge->waiting.lqpn;

	if (stall->object)
		qd_putf(buf, "%s %u", qd_get_type_label(qd_get_record_type(stall->object)),
			stall->object->id);
	else if (lqpn->has_value)
		qd_putf(buf, "QP %u", lqpn->value);
	else
		qd_puts(buf, "device");
}

static void put_stalled_owner(struct qd_buf *buf, const struct qd_stall *stall)
{
	if (stall->object)
		qd_put_owner(buf, stall->dev->sample, stall->object);
	else if (stall->edge->waiting.pid)
		qd_put_printable(buf, QD_OWNER(&stall->edge->waiting));
}

static void put_cause(struct qd_buf *buf, const struct qd_stall *stall)
{
	qd_putf(buf, "%s%s", stall->edge->cause, stall->edge->proven ? "" : " (suspected)");
}

static void put_rate(struct qd_buf *buf, struct qd_rate rate)
{
	if (rate.known)
		qd_put_dec(buf, rate.per_second);
}

static void print_omitted_count(const struct qd_terminal *terminal, size_t count, size_t shown)
{
	if (count > shown)
		qd_print_styled(terminal, QD_STYLE_DIM, "and %zu more\n", count - shown);
}

/* The rows are the stalls, followed by the application waits. */
static size_t count_stall_rows(const struct qd_activity_report *activity)
{
	return activity->stalls.count + activity->waits.count;
}

static const struct qd_stall *get_stall_row(const struct qd_activity_report *activity, size_t index)
{
	if (index < activity->stalls.count)
		return &activity->stalls.items[index];
	return &activity->waits.items[index - activity->stalls.count];
}

static void print_stalls(const struct qd_terminal *terminal,
			 const struct qd_activity_report *activity, size_t rows)
{
	struct qd_text_table table;

	qd_table_init(&table, "QUEUE DEVICE OWNER STATUS >FOR CAUSE");
	for (size_t i = 0; i < rows; i++) {
		const struct qd_stall *stall = get_stall_row(activity, i);
		bool is_stalled = i < activity->stalls.count;
		enum qd_style style = is_stalled ? QD_STYLE_ERROR : QD_STYLE_PLAIN;

		put_queue(qd_table_begin_cell(&table, style), stall);
		qd_table_add_text(&table, qd_get_dev_name(stall->dev));
		put_stalled_owner(qd_table_begin_cell(&table, QD_STYLE_PLAIN), stall);
		qd_puts(qd_table_begin_cell(&table, style), is_stalled ? "stalled" : "waiting");
		qd_puts(qd_table_begin_cell(&table, QD_STYLE_PLAIN), QD_DURATION(stall->age_ns));
		put_cause(qd_table_begin_cell(&table, style), stall);
	}
	putc('\n', terminal->out);
	table.truncate_lines = true;
	qd_table_print(&table, terminal);
	print_omitted_count(terminal, count_stall_rows(activity), rows);
	qd_print_styled(terminal, QD_STYLE_DIM,
			"For the evidence and what to do: rdma-qdump why\n");
}

static void print_busy(const struct qd_terminal *terminal,
		       const struct qd_activity_report *activity, size_t rows)
{
	struct qd_text_table table;

	qd_table_init(&table, "BUSY DEVICE OWNER STATE >TX-PKT/S >RX-PKT/S >SQ >RQ MOVING");
	for (size_t i = 0; i < rows; i++) {
		const struct qd_qp_activity *busy = &activity->busy.items[i];

		qd_putf(qd_table_begin_cell(&table, QD_STYLE_PLAIN), "QP %u", busy->qp->lqpn);
		qd_table_add_text(&table, qd_get_dev_name(busy->dev));
		qd_put_owner(qd_table_begin_cell(&table, QD_STYLE_PLAIN), busy->dev->sample,
			     busy->qp);
		qd_table_add_member(&table, qp, busy->qp, state);
		put_rate(qd_table_begin_cell(&table, QD_STYLE_PLAIN), busy->sent);
		put_rate(qd_table_begin_cell(&table, QD_STYLE_PLAIN), busy->received);
		qd_put_occupancy(qd_table_begin_cell(&table, QD_STYLE_PLAIN),
				 qd_find_queue(busy->qp, QD_RING_SQ));
		qd_put_occupancy(qd_table_begin_cell(&table, QD_STYLE_PLAIN),
				 qd_find_queue(busy->qp, QD_RING_RQ));
		qd_puts(qd_table_begin_cell(&table, busy->moving ? QD_STYLE_OK : QD_STYLE_WARNING),
			busy->moving ? "yes" : "no");
	}
	putc('\n', terminal->out);
	table.truncate_lines = true;
	qd_table_print(&table, terminal);
	print_omitted_count(terminal, activity->busy.count, rows);
}

/* The stall table has priority, but leaves up to a third of the rows to the busy QPs. */
static void print_tables(const struct qd_terminal *terminal,
			 const struct qd_activity_report *activity)
{
	size_t available_rows = max_t(int, (int)terminal->rows - SCREEN_FRAME_ROWS, 2);
	size_t stalls = min_t(size_t, count_stall_rows(activity),
			      available_rows - min_t(size_t, activity->busy.count,
						     (available_rows + 2) / 3));

	if (stalls)
		print_stalls(terminal, activity, stalls);
	if (activity->busy.count)
		print_busy(terminal, activity,
			   min_t(size_t, activity->busy.count, available_rows - stalls));
}

void qd_print_watch_screen(FILE *out, const struct qd_watch_report *report)
{
	struct qd_terminal terminal = qd_detect_terminal(out);

	QD_LINE(line);

	fputs(CLEAR_SCREEN, out);
	put_totals(&line, report);
	qd_print_line(&terminal, QD_STYLE_BOLD, &line);
	if (report->status_message) {
		qd_put_printable(&line, report->status_message);
		terminal.rows -= min_t(size_t, line.len / terminal.columns, terminal.rows);
		qd_print_line(&terminal, QD_STYLE_WARNING, &line);
	}
	if (report->activity)
		print_tables(&terminal, report->activity);
}

static void put_stall_line(struct qd_buf *line, const struct qd_stall *stall)
{
	qd_put_escaped(line, qd_get_dev_name(stall->dev));
	qd_putc(line, ' ');
	put_queue(line, stall);
	qd_putc(line, ' ');
	put_stalled_owner(line, stall);
	qd_putf(line, " for %s: ", QD_DURATION(stall->age_ns));
	put_cause(line, stall);
}

static void put_busy_line(struct qd_buf *line, const struct qd_qp_activity *busy)
{
	qd_puts(line, "busy: ");
	qd_put_escaped(line, qd_get_dev_name(busy->dev));
	qd_putf(line, " QP %u ", busy->qp->lqpn);
	qd_put_owner(line, busy->dev->sample, busy->qp);
	qd_puts(line, ", SQ ");
	qd_put_occupancy(line, qd_find_queue(busy->qp, QD_RING_SQ));
	if (busy->sent.known)
		qd_putf(line, ", %llu packets/s out", (unsigned long long)busy->sent.per_second);
	if (busy->received.known)
		qd_putf(line, ", %llu in", (unsigned long long)busy->received.per_second);
}

void qd_print_watch_lines(FILE *out, const struct qd_watch_report *report)
{
	const struct qd_terminal plain = { .out = out };
	const struct qd_activity_report *activity = report->activity;

	QD_LINE(line);

	put_totals(&line, report);
	qd_print_line(&plain, QD_STYLE_PLAIN, &line);
	for (size_t i = 0;
	     activity && i < min_t(size_t, count_stall_rows(activity), MAX_LOGGED_STALLS); i++) {
		put_time(&line, report);
		qd_puts(&line, i < activity->stalls.count ? "stalled: " : "application wait: ");
		put_stall_line(&line, get_stall_row(activity, i));
		qd_print_line(&plain, QD_STYLE_PLAIN, &line);
	}
	for (size_t i = 0; activity && i < min_t(size_t, activity->busy.count, MAX_LOGGED_BUSY_QPS);
	     i++) {
		if (!activity->busy.items[i].moving)
			continue;
		put_time(&line, report);
		put_busy_line(&line, &activity->busy.items[i]);
		qd_print_line(&plain, QD_STYLE_PLAIN, &line);
	}
}
