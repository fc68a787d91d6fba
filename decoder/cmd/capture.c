// SPDX-License-Identifier: GPL-2.0
#include "capture.h"

#include <ctype.h>
#include <limits.h>
#include <signal.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "capture_parts.h"
#include "collect/program.h"
#include "command.h"
#include "util/output_file.h"

constexpr unsigned int MODPROBE_TIMEOUT_MS = 5000;

struct output {
	char *name; /* of the top-level directory in the bundle */
	char *path; /* nullptr for standard output */
	int fd;
};

static void handle_interrupt(int)
{
	qd_cancel_children(true);
}

/* SIGPIPE and SIGXFSZ are ignored, so that write() returns an error instead. */
static const struct {
	int number;
	void (*handler)(int signal);
} signals[] = {
	{ SIGINT, handle_interrupt }, { SIGTERM, handle_interrupt }, { SIGHUP, handle_interrupt },
	{ SIGPIPE, SIG_IGN },	      { SIGXFSZ, SIG_IGN },
};

/* With SA_RESETHAND a second signal kills us, in case a write to a pipe or file server blocks. */
static void install_signal_handlers(struct sigaction *old_actions)
{
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++) {
		struct sigaction action = { .sa_handler = signals[i].handler,
					    .sa_flags = SA_RESTART | SA_RESETHAND };

		sigaction(signals[i].number, nullptr, &old_actions[i]);
		if (old_actions[i].sa_handler != SIG_IGN)
			sigaction(signals[i].number, &action, nullptr);
	}
}

static void restore_signal_handlers(const struct sigaction *old_actions)
{
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++)
		sigaction(signals[i].number, &old_actions[i], nullptr);
	qd_cancel_children(false);
}

char *qd_format_bundle_name(void)
{
	char host[HOST_NAME_MAX + 1] = "", timestamp[32];
	time_t now = time(nullptr);

	gethostname(host, sizeof(host));
	for (char *c = host; *c; c++)
		if (!isalnum((u8)*c) && *c != '.')
			*c = '-';
	strftime(timestamp, sizeof(timestamp), "%Y%m%dT%H%M%SZ", gmtime(&now));
	return qd_asprintf("rdma-qdump-%s-%s", host, timestamp);
}

static char *resolve_output_path(const char *requested, const char *name)
{
	struct stat info;

	if (!requested)
		return qd_asprintf("%s.tar.gz", name);
	if (stat(requested, &info) || !S_ISDIR(info.st_mode))
		return qd_asprintf("%s", requested);
	return qd_asprintf("%s%s%s.tar.gz", requested, strchr(requested, 0)[-1] == '/' ? "" : "/",
			   name);
}

static bool open_output(struct output *output, const char *requested)
{
	*output = (struct output){ .name = qd_format_bundle_name(), .fd = STDOUT_FILENO };
	if (!requested || strcmp(requested, "-") != 0) {
		output->path = resolve_output_path(requested, output->name);
		output->fd = qd_create_output_file(output->path);
		if (output->fd < 0)
			qd_print_hint("Specify a new file or a directory with -o.");
		return output->fd >= 0;
	}
	if (!isatty(STDOUT_FILENO))
		return true;
	qd_print_error("standard output is a terminal, which would corrupt the bundle");
	qd_print_hint("Redirect it to a file, and run ssh without -t.");
	return false;
}

static enum qd_debugfs_state load_module_if_needed(void)
{
	static const char *const modprobe[] = { "modprobe", "rdma_qdump", nullptr };
	struct qd_bytes output;
	int result;

	if (qd_get_debugfs_state() != QD_DEBUGFS_NO_MODULE || geteuid())
		return qd_get_debugfs_state();
	result = qd_child_run(qd_run_program, modprobe, MODPROBE_TIMEOUT_MS, &output);
	if (result) {
		char *message = qd_format_program_error(modprobe[0], output, result);

		qd_print_error("cannot load the module: %s", message);
		free(message);
	} else {
		qd_print_error("loaded the rdma_qdump module, which stays loaded");
	}
	free(output.data);
	return qd_get_debugfs_state();
}

static void report_saved_parts(const struct qd_capture *capture, const char *destination)
{
	char *list = nullptr;
	struct qd_bundle_part part;

	qd_for_each(part, &capture->parts) {
		char *previous = list;

		if (!part.saved)
			continue;
		list = qd_asprintf("%s%s%s", previous ?: "", previous ? ", " : "", part.name);
		free(previous);
	}
	if (list)
		qd_print_hint("%s holds %s.", destination, list);
	else
		qd_print_hint("Nothing was saved completely.");
	free(list);
}

/*
 * Truncates the file after its last complete member. If there is none, keeps the partial first
 * sample, which is still useful.
 */
static void handle_write_error(const struct qd_capture *capture, struct output *output)
{
	const char *destination = output->path ?: "standard output";
	const struct qd_bundle *bundle = &capture->bundle;

	qd_print_error("cannot write %s: %s", destination, strerror(-bundle->error));
	report_saved_parts(capture, destination);
	if (!output->path)
		return;
	if (!lseek(output->fd, 0, SEEK_END)) {
		unlink(output->path);
		free(output->path);
		output->path = nullptr;
	} else if (!bundle->committed_size || ftruncate(output->fd, bundle->committed_size)) {
		qd_print_hint(
			"Its last member is truncated; show and why decode the part that was written.");
	}
	qd_print_hint("Capture again with -o on another file system, such as /dev/shm.");
}

/* Returns true if any part is incomplete. */
static bool report_incomplete_parts(const struct qd_capture *capture)
{
	struct qd_bundle_part part;
	bool incomplete = false;

	qd_for_each(part, &capture->parts) {
		if (part.error_message)
			qd_print_hint("%s: %s: %s", part.name, part.status, part.error_message);
		incomplete |= !!part.error_message;
	}
	return incomplete;
}

static void report_contents(const struct qd_capture *capture, const char *path)
{
	qd_print_error("wrote %s", path ?: "a bundle to standard output");
	if (capture->verdict_summary)
		qd_print_hint("%s", capture->verdict_summary);
	qd_print_hint("%s holds %s, thread stacks, port counters, versions, topology and",
		      report_incomplete_parts(capture) ? "Otherwise it" : "It",
		      capture->debugfs_state == QD_DEBUGFS_READY ? "the queues" :
								   "the objects from netlink");
	qd_print_hint(
		"the kernel log's RDMA lines: no payload, kernel address or arguments, and of the");
	qd_print_hint("environment only ranks and job ids.");
	if (capture->firmware)
		qd_print_hint(
			"The dumps in firmware/ are unfiltered and may contain any data, memory keys too.");
	qd_print_hint("%s",
		      capture->keep_keys ?
			      "It has whole memory keys: keep it private while the job runs." :
			      "Memory keys are masked; --keys keeps them.");
	qd_print_hint("It does name hosts, processes and addresses. For a public tracker:");
	qd_print_hint("  rdma-qdump redact %s -o public", path ?: "BUNDLE");
}

static enum qd_exit report_result(const struct qd_capture *capture, struct output *output)
{
	if (capture->bundle.error) {
		handle_write_error(capture, output);
		return QD_EXIT_ERROR;
	}
	if (qd_are_children_cancelled()) {
		qd_print_error("interrupted");
		report_saved_parts(capture, output->path ?: "The bundle");
		return QD_EXIT_ERROR;
	}
	report_contents(capture, output->path);
	return QD_EXIT_OK;
}

static enum qd_exit write_bundle(struct output *output, const struct qd_capture_options *options)
{
	struct qd_capture capture = { .firmware = options->firmware,
				      .keep_keys = options->keep_keys,
				      .start_ms = qd_get_monotonic_ms() };
	enum qd_exit status;

	capture.debugfs_state = load_module_if_needed();
	if (capture.debugfs_state != QD_DEBUGFS_READY) {
		qd_print_error("%s", qd_get_debugfs_error(capture.debugfs_state));
		qd_print_hint(
			"Capturing from RDMA netlink instead: objects and their states, but no rings.");
	}
	if (!qd_bundle_open(&capture.bundle, output->fd, output->name))
		qd_capture_parts(&capture);
	qd_bundle_close(&capture.bundle);
	status = report_result(&capture, output);
	qd_capture_free(&capture);
	return status;
}

enum qd_exit qd_capture_bundle(const struct qd_capture_options *options, char **path)
{
	struct sigaction old_actions[ARRAY_SIZE(signals)];
	enum qd_exit status = QD_EXIT_ERROR;
	struct output output;
	bool opened;

	install_signal_handlers(old_actions);
	opened = open_output(&output, options->output);
	if (opened)
		status = write_bundle(&output, options);
	if (opened && output.fd != STDOUT_FILENO)
		close(output.fd);
	restore_signal_handlers(old_actions);
	if (path)
		*path = opened && output.path ? qd_asprintf("%s", output.path) : nullptr;
	free(output.path);
	free(output.name);
	return status;
}

static struct qd_capture_options capture_options;

static const struct qd_option options[] = {
	{ "output", 'o', "FILE", "a new file, an existing directory, or - for standard output",
	  .text = &capture_options.output },
	{ "firmware", 0, nullptr, "include ethtool and devlink dumps, which disturb the adapter",
	  .flag = &capture_options.firmware },
	{ "keys", 0, nullptr, "keep whole memory keys, which give access to a running job's memory",
	  .flag = &capture_options.keep_keys },
	{},
};

static enum qd_exit run_capture(struct qd_args *args)
{
	if (*args->operands)
		return qd_usage_error("capture reads no file; to name the bundle, use -o %s",
				      *args->operands);
	return qd_capture_bundle(&capture_options, nullptr);
}

const struct qd_command qd_capture_command = {
	.name = "capture",
	.operands = "",
	.summary = "save this machine's state as one .tar.gz, for a bug report",
	.examples = "  sudo rdma-qdump capture              while the application hangs\n"
		    "  ssh root@node1 rdma-qdump capture -o - > node1.tar.gz\n"
		    "  rdma-qdump-cluster 'node[01-64]'     many hosts at once\n",
	.options = options,
	.run = run_capture,
};
