// SPDX-License-Identifier: GPL-2.0
/* Renders a report as text: the cause first, then details limited to about one screen. */
#include "render/why.h"

#include <stdarg.h>

#include "render/text/event_format.h"
#include "format.h"
#include "analysis/format.h"
#include "util/message.h"

constexpr int MARGIN = 14; /* the column at which the text after a label starts */
constexpr size_t MAX_WIDTH = 100;
constexpr size_t MAX_DETAILED_FINDINGS = 5;
constexpr size_t MAX_EDGES = 6;
constexpr size_t MAX_OTHER_AFFECTED = 3;
constexpr size_t MAX_STACK_GROUPS = 4;
constexpr size_t MAX_EVENTS = 6;
constexpr size_t MAX_FRAMES = 8;

struct printer {
	struct qd_terminal terminal;
	const char *label; /* printed before the next paragraph only */
};

/* Returns the length of the first line. A word longer than @text_width is not split. */
static size_t find_line_break(const u8 *text, size_t len, size_t text_width)
{
	const u8 *space;

	if (len <= text_width)
		return len;
	space = memrchr(text, ' ', text_width + 1) ?: memchr(text, ' ', len);
	return space ? (size_t)(space - text) : len;
}

/* The caller has already printed @margin columns of the first line. */
static void print_wrapped(const struct printer *printer, enum qd_style style, unsigned int margin,
			  const char *text)
{
	size_t width = min_t(size_t, printer->terminal.columns, MAX_WIDTH);
	size_t text_width = width > margin + 20 ? width - margin - 1 : 20;

	QD_LINE(line);

	qd_put_printable(&line, text);
	for (size_t offset = 0, len; offset < line.len; offset += len + 1) {
		len = find_line_break(line.data + offset, line.len - offset, text_width);
		qd_print_styled(&printer->terminal, QD_STYLE_PLAIN, "%*s", offset ? margin : 0, "");
		qd_write_styled(&printer->terminal, style, line.data + offset, len);
		putc('\n', printer->terminal.out);
	}
}

static void start_line(struct printer *printer, const char *prefix)
{
	qd_print_styled(&printer->terminal, QD_STYLE_DIM, "  %-*s%s", MARGIN - 2,
			printer->label ?: "", prefix);
	printer->label = nullptr;
}

static __printf(3, 4) void print_paragraph(struct printer *printer, const char *prefix,
					   const char *format, ...)
{
	char text[1024];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	start_line(printer, prefix);
	print_wrapped(printer, QD_STYLE_PLAIN, MARGIN + strlen(prefix), text);
}

static void print_command(struct printer *printer, unsigned int margin, const char *command)
{
	if (command)
		qd_print_styled(&printer->terminal, QD_STYLE_BOLD, "%*s%s\n", margin + 2, "",
				command);
}

static void print_stack(struct printer *printer, const char *prefix, const char *stack)
{
	unsigned int frames = 0;

	QD_LINE(line);

	if (!stack)
		return;
	for (; *stack && frames < MAX_FRAMES; stack++) {
		if (*stack != *QD_STACK_SEPARATOR)
			qd_putc(&line, *stack);
		else
			qd_puts(&line, ++frames < MAX_FRAMES ? " < " : " < ...");
	}
	print_paragraph(printer, prefix, "%.*s", (int)line.len, line.data);
}

static void print_stack_group(struct printer *printer, const struct qd_stack_group *group)
{
	const struct qd_thread *thread = group->thread;
	struct qd_endpoint_id process = { .host = group->host,
					  .pid = thread->pid,
					  .comm = thread->comm };

	QD_LINE(suffix);

	if (group->count > 1)
		qd_putf(&suffix, " and %u more", group->count - 1);
	print_paragraph(printer, "", "%s, thread %u%.*s: %s%s%s", QD_OWNER(&process), thread->tid,
			(int)suffix.len, suffix.data,
			qd_has(thread, task_state) ? QD_NAME(task_state, thread->task_state) :
						     "state unknown",
			thread->call ? " in " : "", thread->call ?: "");
	print_stack(printer, "  user:   ", thread->user_stack);
	print_stack(printer, "  kernel: ", thread->kernel_stack);
}

static void print_threads(struct printer *printer, const qd_stack_groups *threads)
{
	const struct qd_stack_group *last = nullptr;
	size_t process_group_count = 0, hidden = 0;

	printer->label = "Threads";
	for (size_t i = 0; i < threads->count; i++) {
		const struct qd_stack_group *group = &threads->items[i];

		if (last && (last->host != group->host || last->thread->pid != group->thread->pid))
			process_group_count = 0;
		if (process_group_count++ < MAX_STACK_GROUPS)
			print_stack_group(printer, group);
		else
			hidden += group->count;
		last = group;
	}
	if (hidden)
		print_paragraph(printer, "", "and %zu more, which --json lists", hidden);
}

static void print_endpoints(struct printer *printer, const struct qd_finding *finding)
{
	const struct qd_wait_edge *edge = finding->edge;

	printer->label = "Waiting";
	print_paragraph(printer, "", "%s%s%s", QD_ENDPOINT_ID(&edge->waiting),
			edge->stalled_ns ? ", for at least " : "",
			edge->stalled_ns ? QD_DURATION(edge->stalled_ns) : "");
	printer->label = "Request";
	if (finding->work)
		print_paragraph(printer, "", "%s", QD_WORK(finding->work));
	printer->label = edge->fault_unattributed ? "Waits for" : "At fault";
	print_paragraph(printer, "", "%s", QD_ENDPOINT_ID(&edge->at_fault));
}

static void print_other_affected(struct printer *printer, const struct qd_finding *finding)
{
	size_t other_count = finding->affected.count - 1;

	if (!other_count)
		return;
	printer->label = "Likewise";
	if (finding->fault_source_count > 1)
		print_paragraph(printer, "",
				"%zu more, with %u processes, ports or hosts at fault in all:",
				other_count, finding->fault_source_count);
	else
		print_paragraph(printer, "", "%zu more:", other_count);
	for (size_t i = 1; i <= min_t(size_t, other_count, MAX_OTHER_AFFECTED); i++) {
		const struct qd_wait_edge *edge = finding->affected.items[i];

		print_paragraph(printer, "- ", "%s%s%s", QD_ENDPOINT_ID(&edge->waiting),
				finding->fault_source_count > 1 ? ", because of " : "",
				finding->fault_source_count > 1 ? QD_OWNER(&edge->at_fault) : "");
	}
	if (other_count > MAX_OTHER_AFFECTED)
		print_paragraph(printer, "  ", "and so on; --json lists them all");
}

static void print_edge(struct printer *printer, const struct qd_wait_edge *edge)
{
	if (!strcmp(QD_ENDPOINT_ID(&edge->waiting), QD_ENDPOINT_ID(&edge->at_fault)))
		print_paragraph(printer, "- ", "%s (%s)", QD_ENDPOINT_ID(&edge->waiting),
				edge->cause);
	else
		print_paragraph(printer, "- ", "%s waits for %s (%s)",
				QD_ENDPOINT_ID(&edge->waiting), QD_OWNER(&edge->at_fault),
				edge->cause);
}

static void print_edges(struct printer *printer, const char *label, const qd_wait_edges *edges)
{
	printer->label = label;
	for (size_t i = 0; i < min_t(size_t, edges->count, MAX_EDGES); i++)
		print_edge(printer, edges->items[i]);
	if (edges->count > MAX_EDGES)
		print_paragraph(printer, "  ", "and %zu more; --json lists them all",
				edges->count - MAX_EDGES);
}

static void print_timeline_entry(struct printer *printer, const struct qd_timeline_entry *entry,
				 bool with_host)
{
	QD_LINE(line);

	qd_put_timestamp(&line, entry->sample, entry->event->uptime_ns);
	qd_putf(&line, " %s%s", with_host ? entry->sample->header.hostname ?: "?" : "",
		with_host ? ", " : "");
	qd_put_event_object(&line, entry->event);
	qd_puts(&line, ": ");
	qd_put_event_description(&line, entry->event);
	print_paragraph(printer, "", "%.*s", (int)line.len, line.data);
}

static void print_timeline(struct printer *printer, const struct qd_finding *finding)
{
	size_t count = finding->timeline.count, hidden = count - min_t(size_t, count, MAX_EVENTS);
	bool two_hosts = finding->edge->waiting.host != finding->edge->at_fault.host;

	printer->label = "Timeline";
	if (hidden)
		print_paragraph(printer, "", "after %zu earlier, which --json lists:", hidden);
	for (size_t i = hidden; i < count; i++)
		print_timeline_entry(printer, &finding->timeline.items[i], two_hosts);
	if (count && !finding->timeline_complete)
		print_paragraph(printer, "", "Some may be missing: see 'rdma-qdump show events'.");
}

static void print_headline(struct printer *printer, const struct qd_finding *finding)
{
	qd_print_styled(&printer->terminal, finding->proven ? QD_STYLE_ERROR : QD_STYLE_WARNING,
			"%s (%s)%s\n", finding->edge->cause,
			finding->proven ? "proven" : "suspected",
			finding->cycle.count ? ", in a deadlock" : "");
	print_wrapped(printer, QD_STYLE_BOLD, 0, finding->summary);
	putc('\n', printer->terminal.out);
}

static void print_finding(struct printer *printer, const struct qd_finding *finding)
{
	const char *evidence;

	print_endpoints(printer, finding);
	printer->label = "Evidence";
	qd_for_each(evidence, &finding->evidence)
		print_paragraph(printer, "- ", "%s", evidence);
	printer->label = "What to do";
	print_paragraph(printer, "", "%s", finding->advice);
	print_command(printer, MARGIN, finding->command);
	print_edges(printer, "Deadlock", &finding->cycle);
	print_other_affected(printer, finding);
	if (!finding->cycle.count || finding->consequences.count >= finding->cycle.count)
		print_edges(printer, "In turn", &finding->consequences);
	print_timeline(printer, finding);
	print_threads(printer, &finding->threads);
	putc('\n', printer->terminal.out);
}

static void print_counts(struct printer *printer, const struct qd_report *report)
{
	const char *separator = ": ";
	unsigned long long total = 0;

	QD_LINE(line);

	for (size_t i = 0; i < QD_QP_STATUS_COUNT; i++)
		total += report->qp_counts[i];
	qd_putf(&line, "%llu QP%s on %u host%s", total, qd_get_plural_suffix(total),
		report->host_count, qd_get_plural_suffix(report->host_count));
	for (size_t i = 0; i < QD_QP_STATUS_COUNT; i++) {
		if (!report->qp_counts[i])
			continue;
		qd_putf(&line, "%s%llu %s", separator, (unsigned long long)report->qp_counts[i],
			qd_get_qp_status_name(i));
		separator = ", ";
	}
	qd_putc(&line, '.');
	qd_print_line(&printer->terminal, QD_STYLE_DIM, &line);
}

void qd_print_why_text(FILE *out, const struct qd_report *report)
{
	struct printer printer = { .terminal = qd_detect_terminal(out) };
	size_t count = report->findings.count;
	struct qd_report_note note;

	if (!count) {
		print_wrapped(&printer, QD_STYLE_BOLD, 0, report->summary);
		putc('\n', out);
	}
	for (size_t i = 0; i < count; i++) {
		if (count > 1)
			qd_print_styled(&printer.terminal, QD_STYLE_DIM, "[%zu/%zu] ", i + 1,
					count);
		print_headline(&printer, report->findings.items[i]);
		if (i < MAX_DETAILED_FINDINGS)
			print_finding(&printer, report->findings.items[i]);
	}
	if (count > MAX_DETAILED_FINDINGS)
		fputs("Use --pid to see any of these findings in full.\n\n", out);
	print_threads(&printer, &report->threads);
	if (report->threads.count)
		putc('\n', out);
	qd_for_each(note, &report->notes) {
		qd_print_styled(&printer.terminal, QD_STYLE_WARNING, "Note: ");
		print_wrapped(&printer, QD_STYLE_PLAIN, strlen("Note: "), note.text);
		print_command(&printer, strlen("Note: "), note.command);
	}
	print_counts(&printer, report);
}
