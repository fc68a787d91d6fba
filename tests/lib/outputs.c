// SPDX-License-Identifier: GPL-2.0
#include "outputs.h"

#include "analysis/diagnose.h"
#include "render/text/driver_structs.h"
#include "render/html/page.h"
#include "render/json/show.h"
#include "render/text/show.h"
#include "render/views.h"
#include "render/watch.h"
#include "render/why.h"
#include "rules/rules.h"
#include "util/memstream.h"

/* Omits the leading escape sequence that clears the screen. */
static void print_screen(FILE *out, const struct qd_watch_report *report)
{
	struct qd_memstream screen;

	qd_print_watch_screen(qd_memstream_open(&screen), report);
	qd_memstream_close(&screen);
	fputs(screen.text + strlen("\e[H\e[J"), out);
	free(screen.text);
}

/* Each sets one of the three functions, except for the HTML page. */
/* clang-format off */
static const struct output {
	enum test_output_format format;
	void (*show)(const struct qd_show_context *show);
	void (*why)(FILE *out, const struct qd_report *report);
	void (*watch)(FILE *out, const struct qd_watch_report *report);
	bool is_verbose;
} outputs[] = {
	{ TEST_TEXT, .why = qd_print_why_text },
	{ TEST_JSON, .why = qd_print_why_json },
	{ .format = TEST_HTML },
	{ TEST_TEXT, .watch = print_screen },
	{ TEST_TEXT, .watch = qd_print_watch_lines },
	{ TEST_TEXT, .watch = qd_print_watch_prometheus },
	{ TEST_JSON, .watch = qd_print_watch_json },
	{ TEST_TEXT, .show = qd_print_driver_structs },
	{ TEST_TEXT, .show = qd_print_show_text, .is_verbose = true },
	{ TEST_JSON, .show = qd_print_show_json, .is_verbose = true },
}, view_outputs[] = {
	{ TEST_TEXT, .show = qd_print_show_text },
	{ TEST_JSON, .show = qd_print_show_json },
};

/* clang-format on */

unsigned int test_count_outputs(void)
{
	return ARRAY_SIZE(outputs) + ARRAY_SIZE(view_outputs) * (1 + QD_VIEW_COUNT);
}

static void print_report(const struct output *output, const struct qd_show_context *show)
{
	struct qd_report report;

	qd_diagnose_model(&report, show->model, show->filter, &qd_rules);
	if (output->why)
		output->why(show->out, &report);
	else
		qd_print_html_page(show, &report);
	qd_report_free(&report);
}

static void print_watch_report(const struct output *output, const struct qd_show_context *show)
{
	const struct qd_model *model = show->model;
	qd_stall_records stalls = {};
	struct qd_activity_report activity;

	if (model->damaged || model->hosts.count != 1 || model->hosts.items[0]->samples.count != 2)
		return;
	qd_compute_activity(&activity, model, show->filter, &qd_rules_with_pauses,
			    &(struct qd_stall_thresholds){}, &stalls);
	output->watch(show->out, &(struct qd_watch_report){ .activity = &activity });
	qd_activity_report_free(&activity);
	free(stalls.items);
}

enum test_output_format test_print_output(FILE *out, const struct qd_model *model,
					  const struct qd_filter *filter, unsigned int index)
{
	bool is_view = index >= ARRAY_SIZE(outputs);
	size_t view_index = index - ARRAY_SIZE(outputs), format_count = ARRAY_SIZE(view_outputs);
	const struct output *output = is_view ? &view_outputs[view_index % format_count] :
						&outputs[index];
	struct qd_show_context show = {
		.out = out,
		.terminal = qd_detect_terminal(out),
		.model = model,
		.filter = filter,
		.view = is_view && view_index >= format_count ?
				&qd_show_views[view_index / format_count - 1] :
				nullptr,
		.all = output->is_verbose,
		.raw = output->is_verbose,
		.driver = output->is_verbose && output->format == TEST_JSON,
	};

	if (output->show)
		output->show(&show);
	else if (output->watch)
		print_watch_report(output, &show);
	else
		print_report(output, &show);
	return output->format;
}
