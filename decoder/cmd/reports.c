// SPDX-License-Identifier: GPL-2.0
#include "reports.h"

#include "analysis/diagnose.h"
#include "read/dump/read.h"
#include "render/text/show.h"
#include "render/why.h"
#include "rules/rules.h"
#include "util/memstream.h"

struct report_input {
	struct qd_model model;
	struct qd_filter empty_filter;
	struct qd_report verdict;
};

static void write_verdict(FILE *out, const struct report_input *input)
{
	qd_print_why_text(out, &input->verdict);
}

static void write_verdict_json(FILE *out, const struct report_input *input)
{
	qd_print_why_json(out, &input->verdict);
}

static void write_summary(FILE *out, const struct report_input *input)
{
	qd_print_show_text(&(struct qd_show_context){ .out = out,
						      .terminal = qd_detect_terminal(out),
						      .model = &input->model,
						      .filter = &input->empty_filter });
}

static const struct report {
	const char *name;
	void (*write)(FILE *out, const struct report_input *input);
} reports[] = {
	{ "why.txt", write_verdict },
	{ "why.json", write_verdict_json },
	{ "summary.txt", write_summary },
};

static void emit_report(const struct report *report, const struct report_input *input,
			qd_report_fn *callback, void *context)
{
	struct qd_memstream stream;

	report->write(qd_memstream_open(&stream), input);
	callback(report->name, qd_memstream_close(&stream), context);
	free(stream.text);
}

static char *format_summary_line(const struct qd_report *verdict)
{
	if (!verdict->findings.count)
		return qd_asprintf("%s", verdict->summary);
	return qd_asprintf("%s %s%s", verdict->summary,
			   verdict->findings.count > 1 ? "The first: " : "",
			   verdict->findings.items[0]->summary);
}

char *qd_write_reports(int fd, qd_report_fn *callback, void *context)
{
	struct report_input input = { .model.skip_driver_structs = true };
	char *summary = nullptr;

	qd_read_dump_fd(&input.model, fd, "the bundle");
	if (input.model.dumps.count) {
		qd_model_finish(&input.model);
		qd_diagnose_model(&input.verdict, &input.model, &input.empty_filter, &qd_rules);
		for (size_t i = 0; i < ARRAY_SIZE(reports); i++)
			emit_report(&reports[i], &input, callback, context);
		summary = format_summary_line(&input.verdict);
		qd_report_free(&input.verdict);
	}
	qd_model_free(&input.model);
	return summary;
}
