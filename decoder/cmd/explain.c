// SPDX-License-Identifier: GPL-2.0
/* The explain command: decodes the error records in a log. */
#include <unistd.h>

#include "command.h"
#include "drivers/driver.h"
#include "read/log/log.h"
#include "render/json/explain.h"
#include "render/text/explain.h"

static void print_supported_drivers(FILE *out)
{
	const struct qd_decoder_driver *driver;

	fputs("Supported drivers:", out);
	qd_for_each_driver(driver)
		if (driver->log_parser)
			fprintf(out, " %s", driver->name);
	fputc('\n', out);
}

static void print_description(FILE *out)
{
	fputs("It reads the error CQEs, WQE dumps and async error events that drivers log, with any\n"
	      "prefix, quoting or line wrapping. With no FILE it reads standard input.\n",
	      out);
	print_supported_drivers(out);
}

static enum qd_input_status read_logs(struct qd_log *log, char **paths)
{
	enum qd_input_status status = QD_INPUT_OK;

	if (!*paths && isatty(STDIN_FILENO))
		qd_print_error("paste the log, then press Ctrl-D");
	if (!*paths)
		return qd_read_log_path(log, "-");
	for (; *paths && status != QD_INPUT_FAILED; paths++)
		status = qd_max_severity(status, qd_read_log_path(log, *paths));
	return status;
}

static void print_log(const struct qd_log *log, bool json)
{
	FILE *messages = json ? stderr : stdout;

	if (json)
		qd_print_explain_json(stdout, log);
	else
		qd_print_explain_text(stdout, log);
	if (!log->records.count) {
		fputs("No error record found: no error CQE, WQE dump or async error event. ",
		      messages);
		print_supported_drivers(messages);
	}
}

static enum qd_exit run_explain(struct qd_args *args)
{
	struct qd_log log = {};
	enum qd_input_status status = read_logs(&log, args->operands);

	if (status != QD_INPUT_FAILED)
		print_log(&log, args->json);
	qd_log_free(&log);
	return qd_get_exit_status(status);
}

const struct qd_command qd_explain_command = {
	.name = "explain",
	.operands = "[FILE...]",
	.summary = "decode the error completions in a log",
	.examples = "  sudo dmesg | rdma-qdump explain\n"
		    "  rdma-qdump explain --json job.log\n",
	.describe = print_description,
	.shared_options = QD_ACCEPTS_JSON,
	.run = run_explain,
};
