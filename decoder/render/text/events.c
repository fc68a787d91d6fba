// SPDX-License-Identifier: GPL-2.0
#include "events.h"

#include "event_format.h"
#include "format.h"
#include "table.h"
#include "util/message.h"

static void add_event_row(struct qd_text_table *table, const struct qd_sample *sample,
			  const struct qd_event *event)
{
	struct qd_object owner = { .comm = event->comm, .kernel = event->kernel };

	if (qd_has(event, pid))
		qd_set(&owner, pid, event->pid);
	qd_put_timestamp(qd_table_begin_cell(table, QD_STYLE_DIM), sample, event->uptime_ns);
	qd_table_add_member(table, event, event, device);
	qd_put_owner(qd_table_begin_cell(table, QD_STYLE_PLAIN), sample, &owner);
	qd_put_event_object(qd_table_begin_cell(table, QD_STYLE_PLAIN), event);
	qd_put_event_description(qd_table_begin_cell(table, event->notable ? QD_STYLE_ERROR :
									     QD_STYLE_PLAIN),
				 event);
}

static const char *describe_unrecorded_reason(const struct qd_history *history)
{
	switch (history->because) {
	case QD_HISTORY_OFF:
		return "the module was loaded with events=0, or could not allocate the history";
	case QD_KPROBES_OFF:
		return "kprobes are off: see kprobes/enabled in debugfs, and kernel.ftrace_enabled";
	default:
		return "a probe could not be registered";
	}
}

static void print_gaps(const struct qd_show_context *show, const struct qd_sample *sample,
		       const struct qd_history *history)
{
	QD_LINE(line);

	if (history->lost) {
		qd_putf(&line, "Lost: %llu of %llu events, %llu of them notable, up to ",
			history->lost, history->recorded, history->lost_notable);
		qd_put_timestamp(&line, sample, history->lost_until_ns);
		qd_puts(&line, ". Raise the module parameter 'events' to keep more.");
		qd_print_line(&show->terminal,
			      history->lost_notable ? QD_STYLE_ERROR : QD_STYLE_WARNING, &line);
	}
	if (history->missed)
		qd_print_styled(&show->terminal, QD_STYLE_ERROR,
				"Missed: %llu call%s, while a probe was busy.\n", history->missed,
				qd_get_plural_suffix(history->missed));
	if (history->unrecorded) {
		qd_puts(&line, "Not recorded: ");
		qd_put_integer(&line, &qd_value_type_event_sources, history->unrecorded);
		qd_putf(&line, ", because %s.", describe_unrecorded_reason(history));
		qd_print_line(&show->terminal, QD_STYLE_ERROR, &line);
	}
}

static void print_footer(const struct qd_show_context *show, const struct qd_sample *sample,
			 size_t event_count)
{
	QD_LINE(line);
	const struct qd_history *history = qd_get_event_history(sample);

	if (!history) {
		qd_print_styled(&show->terminal, QD_STYLE_WARNING,
				"This dump has %s event history.\n",
				sample->tables[QD_REC_EVENT].count ? "a truncated" : "no");
		return;
	}
	if (qd_has(history, since_ns)) {
		qd_putf(&line, "%zu event%s. Recording began at ", event_count,
			qd_get_plural_suffix(event_count));
		qd_put_timestamp(&line, sample, history->since_ns);
		qd_puts(&line, " UTC.");
		qd_print_line(&show->terminal, QD_STYLE_DIM, &line);
	}
	print_gaps(show, sample, history);
}

void qd_print_events_view(const struct qd_show_context *show, const struct qd_sample *sample)
{
	const struct qd_event *event;
	struct qd_text_table table;
	size_t event_count = 0;

	putc('\n', show->out);
	qd_table_init(&table, ">TIME DEVICE OWNER OBJECT EVENT");
	qd_for_each(event, &sample->tables[QD_REC_EVENT]) {
		if (!qd_event_matches(show->filter, sample, event))
			continue;
		add_event_row(&table, sample, event);
		event_count++;
	}
	qd_table_print(&table, &show->terminal);
	if (event_count)
		putc('\n', show->out);
	print_footer(show, sample, event_count);
}
