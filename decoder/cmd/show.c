// SPDX-License-Identifier: GPL-2.0
/* The show command: prints the state of the queues. */
#include <unistd.h>

#include "analysis/diagnose.h"
#include "model/hosts.h"
#include "render/text/driver_structs.h"
#include "render/html/page.h"
#include "render/json/show.h"
#include "render/text/show.h"
#include "render/views.h"

#include "command.h"
#include "load.h"
#include "rules/rules.h"

static struct qd_show_context show;

static const struct qd_option options[] = {
	{ "all", 'a', nullptr, "print each object in full, with all ring entries",
	  .flag = &show.all },
	{ "raw", 0, nullptr, "include the scrubbed bytes of each ring entry", .flag = &show.raw },
	{ "driver", 0, nullptr, "print the members of the driver's private structs",
	  .flag = &show.driver },
	{},
};

static void print_description(FILE *out)
{
	fputs("\nWithout a VIEW, show prints a summary: devices, owners and queues with pending work.\n",
	      out);
	for (size_t i = 0; i < QD_VIEW_COUNT; i++)
		fprintf(out, "  %-9s %s\n", qd_show_views[i].name, qd_show_views[i].summary);
	fputs("\nFILE is a dump, a bundle, an archive or directory of them, or - for standard input.\n"
	      "Without a FILE, show reads this machine, which needs root and the rdma_qdump module.\n",
	      out);
}

static const struct qd_show_view *find_view(const char *name)
{
	for (size_t i = 0; name && i < QD_VIEW_COUNT; i++)
		if (!strcmp(qd_show_views[i].name, name))
			return &qd_show_views[i];
	return nullptr;
}

static bool is_unknown_operand(const char *operand)
{
	return operand && !strpbrk(operand, "./-") && access(operand, F_OK);
}

static bool load_live(struct qd_model *model, const struct qd_filter *filter)
{
	if (show.view && show.view->needs_cpu_counters)
		return qd_collect_sample(QD_COLLECT_CPU, qd_load_stream, model);
	/* The history's own dump has no owner records. */
	if (show.view && show.view->shows_history)
		return filter->job || filter->cgroup ? qd_load_live(model, nullptr) :
						       qd_load_event_history(model);
	return qd_load_live(model, show.view && show.view->needs_all_objects ? nullptr : filter);
}

static bool load_model(struct qd_model *model, char **paths, const struct qd_filter *filter)
{
	struct qd_filter host_filter = { .host = filter->host };

	if (*paths ? !qd_load_files(model, paths) :
		     !load_live(model, filter) || !qd_load_jobs(model))
		return false;
	qd_model_finish(model);
	return qd_check_filter(model,
			       show.view && show.view->shows_history ? &host_filter : filter);
}

static void write_html(void)
{
	struct qd_report verdict;

	qd_diagnose_model(&verdict, show.model, show.filter, &qd_rules);
	qd_print_html_page(&show, &verdict);
	qd_report_free(&verdict);
}

static enum qd_exit run_show(struct qd_args *args)
{
	enum qd_exit status = QD_EXIT_ERROR;
	struct qd_model model = { .skip_driver_structs = !args->json && !args->html &&
							 !show.driver };

	show.view = find_view(args->operands[0]);
	if (!show.view && is_unknown_operand(args->operands[0]))
		return qd_usage_error("no command, view or file is called '%s'", args->operands[0]);
	args->operands += !!show.view;
	show.out = stdout;
	show.terminal = qd_detect_terminal(stdout);
	show.model = &model;
	show.filter = &args->filter;
	if (load_model(&model, args->operands, &args->filter)) {
		if (args->json)
			qd_print_show_json(&show);
		else if (args->html)
			write_html();
		else if (show.driver)
			qd_print_driver_structs(&show);
		else
			qd_print_show_text(&show);
		status = qd_get_model_exit_status(&model);
	}
	qd_model_free(&model);
	return status;
}

const struct qd_command qd_show_command = {
	.name = "show",
	.operands = "[VIEW] [FILE...]",
	.summary = "print the state of the queues, live or from files",
	.examples = "  sudo rdma-qdump                      a summary of this machine\n"
		    "  sudo rdma-qdump show --qpn 17        one QP, with its rings\n"
		    "  sudo cat /sys/kernel/debug/rdma_qdump/dump > hang.qdump\n"
		    "  rdma-qdump show qp hang.qdump        every QP in it, on any machine\n"
		    "  rdma-qdump show --json hang.qdump | jq '.hosts[].devices[].qps[].sq'\n",
	.describe = print_description,
	.shared_options = QD_ACCEPTS_JSON | QD_ACCEPTS_HTML | QD_ACCEPTS_FILTERS,
	.options = options,
	.run = run_show,
};
