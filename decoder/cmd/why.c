// SPDX-License-Identifier: GPL-2.0
/* The why command: diagnoses a hang. */
#include "analysis/diagnose.h"
#include "model/hosts.h"
#include "render/html/page.h"
#include "render/why.h"

#include "collect/samples.h"
#include "command.h"
#include "load.h"
#include "progress.h"
#include "rules/rules.h"

static const char *interval_option;

static const struct qd_option options[] = {
	{ "interval", 'i', "SECONDS", "time between the two live samples (default 1)",
	  .text = &interval_option },
	{},
};

static bool load_model(struct qd_model *model, char **paths, unsigned int interval_ms)
{
	if (!*paths) {
		qd_progress_show("Sampling the queues", nullptr);
		return qd_collect_sample_pair(QD_COLLECT_DIAGNOSIS, interval_ms, qd_load_stream,
					      model);
	}
	qd_progress_show("Dumps read", &model->dumps.count);
	return qd_load_files(model, paths);
}

static enum qd_exit print_diagnosis(struct qd_model *model, const struct qd_args *args)
{
	struct qd_report verdict;
	bool has_findings;

	qd_progress_show("Looking for the cause", nullptr);
	qd_model_finish(model);
	if (!qd_check_filter(model, &args->filter))
		return QD_EXIT_ERROR;
	qd_diagnose_model(&verdict, model, &args->filter, &qd_rules);
	qd_progress_end();
	if (args->html)
		qd_print_html_page(&(struct qd_show_context){ .out = stdout,
							      .model = model,
							      .filter = &args->filter },
				   &verdict);
	else
		(args->json ? qd_print_why_json : qd_print_why_text)(stdout, &verdict);
	has_findings = verdict.findings.count;
	qd_report_free(&verdict);
	return qd_get_model_exit_status(model) ?: has_findings ? QD_EXIT_FOUND : QD_EXIT_OK;
}

static enum qd_exit run_why(struct qd_args *args)
{
	unsigned int interval_ms = QD_SAMPLE_INTERVAL_MS;
	enum qd_exit status = QD_EXIT_ERROR;
	struct qd_model model = { .skip_driver_structs = !args->html };

	if (interval_option && *args->operands)
		return qd_usage_error("--interval applies only to a live diagnosis, not to files");
	if (interval_option && qd_parse_interval(interval_option, &interval_ms))
		return QD_EXIT_ERROR;
	if (load_model(&model, args->operands, interval_ms))
		status = print_diagnosis(&model, args);
	qd_progress_end();
	qd_model_free(&model);
	return status;
}

const struct qd_command qd_why_command = {
	.name = "why",
	.operands = "[FILE...]",
	.summary = "find the cause of a hang, on this host or across the hosts in the files",
	.examples =
		"  sudo rdma-qdump why                  two samples of this machine, a second apart\n"
		"  sudo rdma-qdump why --pid 412        only findings that involve this process\n"
		"  rdma-qdump why a.tar.gz b.tar.gz     both ends of a connection, on any machine\n"
		"  rdma-qdump why --html captures/ > report.html\n"
		"  rdma-qdump why --json captures/ | jq -r '.findings[].cause'\n",
	.shared_options = QD_ACCEPTS_JSON | QD_ACCEPTS_HTML | QD_ACCEPTS_FILTERS,
	.options = options,
	.run = run_why,
};
