// SPDX-License-Identifier: GPL-2.0
/* The redact command: creates the output files, and reports what was copied and dropped. */
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <sys/stat.h>
#include <unistd.h>

#include "command.h"
#include "redact_copy.h"
#include "util/output_file.h"
#include "util/memstream.h"

struct job {
	struct qd_redactor redactor;
	struct qd_redact_inputs inputs;
	struct qd_memstream report; /* printed after all copies are written */

	QD_VECTOR(char *) created_paths;
};

static const char *output_directory;

[[gnu::format(printf, 2, 3)]] static void add_report_line(struct job *job, const char *format, ...)
{
	char text[PATH_MAX];
	u8 bytes[4 * sizeof(text)];
	struct qd_buf line = qd_buf_wrap(bytes, sizeof(bytes));
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	qd_put_printable(&line, text);
	fprintf(job->report.out, "%.*s\n", (int)line.len, line.data);
}

/* Returns "INDEX-ALIAS". The index is needed because a host can have several inputs. */
static char *format_copy_name(struct job *job, const struct qd_redact_input *input)
{
	const char *host = "unknown";

	if (input->hostname)
		host = qd_redact_host(&job->redactor, input->hostname);
	return qd_asprintf("%zu-%s", job->created_paths.count + 1, host);
}

static bool write_copy(struct job *job, const struct qd_redact_input *input, const char *name,
		       const char *path)
{
	int fd = qd_create_output_file(path), err;
	char *dropped_report;

	if (fd == -EEXIST)
		qd_print_hint("Specify a new directory with -o: each run uses different aliases.");
	if (fd < 0)
		return false;
	qd_append(&job->created_paths, qd_asprintf("%s", path));
	err = qd_write_redacted_copy(&job->redactor, input, fd, name, &dropped_report);
	if (err)
		qd_print_error("cannot write %s: %s", path, strerror(-err));
	add_report_line(job, "%s: from %s", path, input->path);
	for (char *rest = dropped_report; *rest;)
		add_report_line(job, "  %s", strsep(&rest, "\n"));
	free(dropped_report);
	return !err;
}

static bool create_copy(struct job *job, const struct qd_redact_input *input)
{
	char *name = format_copy_name(job, input);
	char *path = qd_asprintf("%s/%s.%s", output_directory, name,
				 input->is_bundle ? "tar.gz" : "qdump");
	bool ok = write_copy(job, input, name, path);

	free(path);
	free(name);
	return ok;
}

static void report_dropped_files(struct job *job)
{
	const struct qd_redact_input *input;
	const struct qd_redact_member *member;
	const char *path;

	qd_for_each(input, &job->inputs.list)
		if (!input->has_dump)
			qd_for_each(member, &input->members)
				add_report_line(job, QD_DROPPED_PREFIX "%s%s%s", input->path,
						input->is_bundle ? "/" : "",
						input->is_bundle ? member->name : "");
	qd_for_each(path, &job->inputs.unrecognized_paths)
		add_report_line(job, QD_DROPPED_PREFIX "%s", path);
}

static void report_host_aliases(struct job *job)
{
	const struct qd_alias *alias;

	add_report_line(job, "Host aliases (keep these private):");
	qd_for_each(alias, &job->redactor.aliases.list)
		if (alias->privacy == QD_PRIVATE_HOST)
			add_report_line(job, "  %s is %s", alias->alias, alias->name);
}

/* A partial set of copies would mislead, so remove them all on failure. */
static bool create_copies(struct job *job)
{
	const struct qd_redact_input *input;
	bool created_directory = !mkdir(output_directory, 0777);
	bool ok = created_directory || errno == EEXIST;
	char *path;

	if (!ok)
		qd_print_error("cannot create %s: %s", output_directory, strerror(errno));
	signal(SIGXFSZ, SIG_IGN);
	qd_for_each(input, &job->inputs.list)
		if (ok && input->has_dump)
			ok = create_copy(job, input);
	qd_for_each(path, &job->created_paths) {
		if (!ok)
			unlink(path);
		free(path);
	}
	free(job->created_paths.items);
	if (!ok && created_directory)
		rmdir(output_directory);
	return ok;
}

static enum qd_exit redact_paths(struct job *job, char **paths)
{
	enum qd_input_status status = QD_INPUT_OK;
	bool ok;

	for (; *paths && status != QD_INPUT_FAILED; paths++)
		status = qd_max_severity(status, qd_read_redact_inputs(&job->inputs, *paths));
	if (status == QD_INPUT_FAILED || !job->inputs.dump_count)
		return QD_EXIT_ERROR;
	qd_scan_redact_inputs(&job->redactor, &job->inputs);
	qd_memstream_open(&job->report);
	ok = create_copies(job);
	report_dropped_files(job);
	report_host_aliases(job);
	qd_memstream_close(&job->report);
	fputs(ok ? job->report.text : "", stdout);
	free(job->report.text);
	return ok ? qd_get_exit_status(status) : QD_EXIT_ERROR;
}

static enum qd_exit run_redact(struct qd_args *args)
{
	enum qd_exit status = QD_EXIT_ERROR;
	struct job job = {};
	int err;

	if (!*args->operands)
		return qd_usage_error("redact needs the bundles or dumps to copy");
	if (!output_directory || !strcmp(output_directory, "-"))
		return qd_usage_error("redact needs an output directory: -o DIR");
	err = qd_redactor_init(&job.redactor);
	if (err)
		qd_print_error("cannot get random bytes: %s", strerror(-err));
	else
		status = redact_paths(&job, args->operands);
	qd_redact_inputs_free(&job.inputs);
	qd_redactor_free(&job.redactor);
	return status;
}

static void print_description(FILE *out)
{
	fputs("\nNames of hosts, processes and functions, addresses, GUIDs and keys are replaced\n"
	      "consistently in all files of one run, and the verdict stays the same. Data that cannot be\n"
	      "redacted is dropped and listed. Versions, times, pids and kernel module names are kept.\n",
	      out);
}

static const struct qd_option options[] = {
	{ "output", 'o', "DIR", "the output directory, created if missing",
	  .text = &output_directory },
	{},
};

const struct qd_command qd_redact_command = {
	.name = "redact",
	.operands = "FILE... -o DIR",
	.summary = "copy bundles and dumps without private data, for a public tracker",
	.examples = "  rdma-qdump redact a.tar.gz b.tar.gz -o public      both ends, in one run\n"
		    "  rdma-qdump why public                              what others will see\n",
	.describe = print_description,
	.options = options,
	.run = run_redact,
};
