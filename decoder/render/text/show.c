// SPDX-License-Identifier: GPL-2.0
#include "show.h"

#include <time.h>

#include "format.h"
#include "render/views.h"
#include "summary.h"
#include "util/clock.h"

static void put_sample_time(struct qd_buf *line, u64 time_ns)
{
	time_t seconds = time_ns / QD_NSEC_PER_SEC;
	char text[64];

	strftime(text, sizeof(text), ", %F %T UTC", gmtime(&seconds));
	qd_puts(line, text);
}

static void print_heading(const struct qd_show_context *show, const struct qd_host *host)
{
	const struct qd_header *header = &host->newest->header;

	QD_LINE(line);

	qd_put_escaped(&line, qd_get_host_name(host));
	qd_write_styled(&show->terminal, QD_STYLE_BOLD, line.data, line.len);
	line.len = 0;
	if (header->kernel) {
		qd_puts(&line, ", Linux ");
		qd_put_escaped(&line, header->kernel);
	}
	if (qd_has(header, time_ns))
		put_sample_time(&line, header->time_ns);
	if (host->samples.count > 1)
		qd_putf(&line, ", newest of %zu samples", host->samples.count);
	if (header->keys_masked)
		qd_puts(&line, ", memory keys masked");
	qd_write_styled(&show->terminal, QD_STYLE_PLAIN, line.data, line.len);
	if (qd_is_damaged(&host->newest->damage))
		qd_print_styled(&show->terminal, QD_STYLE_ERROR, ", DAMAGED: objects are missing");
	else if (header->partial && !show->filter->qpn.has_value)
		qd_print_styled(&show->terminal, QD_STYLE_WARNING, ", partial dump");
	putc('\n', show->out);
}

/* Skips hosts without a matching object, which would each print only a heading. */
static bool is_host_shown(const struct qd_show_context *show, const struct qd_host *host)
{
	if (show->view->shows_history)
		return qd_host_matches(show->filter, host);
	return qd_get_filter_match_level(show->filter, host) == QD_MATCH_ALL;
}

static void print_view(const struct qd_show_context *show)
{
	const struct qd_host *host;
	size_t printed_count = 0;

	qd_for_each(host, &show->model->hosts) {
		if (!is_host_shown(show, host))
			continue;
		if (printed_count++)
			putc('\n', show->out);
		print_heading(show, host);
		show->view->print(show, host->newest);
	}
}

static void print_summary(const struct qd_show_context *show)
{
	const struct qd_host *host, *last_host = nullptr;
	size_t host_count = 0, damaged_count = 0;

	qd_for_each(host, &show->model->hosts) {
		if (!qd_host_matches(show->filter, host))
			continue;
		last_host = host;
		host_count++;
		damaged_count += qd_is_damaged(&host->newest->damage);
	}
	if (host_count == 1) {
		print_heading(show, last_host);
	} else {
		qd_print_styled(&show->terminal, QD_STYLE_BOLD, "%zu hosts", host_count);
		if (damaged_count)
			qd_print_styled(&show->terminal, QD_STYLE_ERROR,
					", %zu with a DAMAGED dump", damaged_count);
		putc('\n', show->out);
	}
	qd_print_summary(show);
}

void qd_print_show_text(const struct qd_show_context *show)
{
	struct qd_show_context qp_context = *show;

	qp_context.view = &qd_show_views[QD_VIEW_QP];
	if (show->view)
		print_view(show);
	else if (show->filter->qpn.has_value || show->raw || show->all)
		print_view(&qp_context);
	else
		print_summary(show);
}
