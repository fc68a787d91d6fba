// SPDX-License-Identifier: GPL-2.0
/* The watch command: samples periodically, reports stalls, and captures those that persist. */
#include <unistd.h>

#include "collect/samples.h"
#include "collect/debugfs.h"
#include "command.h"
#include "load.h"
#include "read/dump/read.h"
#include "rules/rules.h"
#include "util/clock.h"
#include "watch_metrics.h"
#include "watch_store.h"

/* Without --interval, sleep for SLEEP_FACTOR times a tick's CPU time, within these bounds. */
constexpr unsigned int SLEEP_FACTOR = 28;
constexpr unsigned int MIN_SLEEP_MS = 2000;
constexpr unsigned int MAX_SLEEP_MS = 30000;

constexpr unsigned int CAPTURE_RETRY_MS = 60000;

/* Above a compute phase, and below the 10 minutes after which PyTorch ends a hung collective. */
constexpr double DEFAULT_APPLICATION_MINUTES = 5;
constexpr double MAX_APPLICATION_MINUTES = 1e6;

static const char *interval_option, *capture_directory, *metrics_path;
static struct qd_optional_u32 max_reports;
static const char *application_option;
static struct qd_optional_u32 threshold_seconds = { .value = 10 };
static struct qd_optional_u32 max_bundles = { .value = 10 };
static struct qd_optional_u32 max_mib = { .value = 1024 };

static const struct qd_option options[] = {
	{ "interval", 'i', "SECONDS", "time between samples (default 2, or more on a large host)",
	  .text = &interval_option },
	{ "count", 'n', "N", "stop after this many reports", .number = &max_reports },
	{ "capture-to", 0, "DIR", "save a bundle in DIR for each persistent stall",
	  .text = &capture_directory },
	{ "threshold", 0, "SECONDS", "age from which a stall is persistent (default 10)",
	  .number = &threshold_seconds },
	{ "wait-threshold", 0, "MINUTES", "the same, if a slow application explains it (default 5)",
	  .text = &application_option },
	{ "keep", 0, "N", "bundles to keep: the first and the newest (default 10)",
	  .number = &max_bundles },
	{ "max-size", 0, "MIB", "maximum total size of the bundles (default 1024)",
	  .number = &max_mib },
	{ "prometheus", 0, "FILE", "write metrics to FILE, for node_exporter's textfile collector",
	  .text = &metrics_path },
	{},
};

struct watch {
	const struct qd_filter *filter;
	void (*print)(FILE *out, const struct qd_watch_report *report);
	struct qd_store store;
	struct qd_stall_thresholds thresholds;
	unsigned int interval_ms; /* 0 to derive it from the CPU time */

	struct qd_bytes previous_sample; /* empty if the last read failed */
	qd_stall_records stalls;
	u64 retry_time_ms;
	u64 report_count;
	struct qd_watch_report report;
	char *last_message;
};

/*
 * Takes ownership of @text. The screen shows it in its status line, because a redraw would erase
 * it. Other outputs print it once, on standard error.
 */
static void set_status_message(struct watch *watch, char *text)
{
	if (watch->print != qd_print_watch_screen &&
	    (!watch->last_message || strcmp(text, watch->last_message) != 0))
		qd_print_error("%s", text);
	free(watch->last_message);
	watch->last_message = text;
	watch->report.status_message = text;
}

static enum qd_capture_state *get_capture_state(const struct watch *watch,
						const struct qd_stall *stall)
{
	return &qd_find_stall_record(&watch->stalls, &stall->key)->capture_state;
}

static const struct qd_stall *find_stall_to_capture(const struct watch *watch)
{
	const struct qd_activity_report *activity = watch->report.activity;

	if (!capture_directory || !activity || qd_get_monotonic_ms() < watch->retry_time_ms)
		return nullptr;
	for (size_t i = 0; i < activity->stalls.count; i++)
		if (activity->stalls.items[i].is_persistent &&
		    *get_capture_state(watch, &activity->stalls.items[i]) == QD_NOT_CAPTURED)
			return &activity->stalls.items[i];
	return nullptr;
}

/* A bundle covers the whole host, so it is the bundle of every stall that has none yet. */
static struct qd_store_result capture_new_stalls(struct watch *watch)
{
	const struct qd_activity_report *activity = watch->report.activity;
	struct qd_bundle_state state = { .outcome = QD_STALL_PENDING };
	struct qd_captured_stall captured;
	struct qd_store_result result;
	struct qd_stall stall;

	snprintf(state.boot_id, sizeof(state.boot_id), "%s", qd_get_boot_id(activity->sample));
	qd_for_each(stall, &activity->stalls)
		if (*get_capture_state(watch, &stall) == QD_NOT_CAPTURED)
			qd_append(&state.stalls,
				  ((struct qd_captured_stall){ stall.key, stall.is_teardown }));
	result = qd_store_capture(&watch->store, &state);
	qd_for_each(captured, &state.stalls)
		if (result.path || result.full)
			qd_find_stall_record(&watch->stalls, &captured.key)->capture_state =
				result.path ? QD_CAPTURED : QD_CAPTURE_DISCARDED;
	free(state.stalls.items);
	return result;
}

/* A bundle that has cleared makes room, so the stalls whose bundle was discarded get another. */
static void update_outcomes(struct watch *watch, const struct qd_sample *sample)
{
	if (!qd_store_update(&watch->store, sample, watch->filter, &watch->stalls))
		return;
	for (size_t i = 0; i < watch->stalls.count; i++)
		if (watch->stalls.items[i].capture_state == QD_CAPTURE_DISCARDED)
			watch->stalls.items[i].capture_state = QD_NOT_CAPTURED;
}

static char *capture_stall(struct watch *watch, const struct qd_stall *stall)
{
	struct qd_store_result result = capture_new_stalls(watch);

	if (result.path) {
		watch->report.capture_count++;
		set_status_message(watch, qd_asprintf("saved %s: %s", result.path,
						      stall->finding->summary));
	} else {
		watch->report.failed_capture_count++;
		watch->retry_time_ms = qd_get_monotonic_ms() + CAPTURE_RETRY_MS;
		set_status_message(watch, result.error_message);
	}
	return result.path;
}

static void emit_report(struct watch *watch, const struct qd_activity_report *activity,
			const char *error_message)
{
	const struct qd_stall *stall;
	char *bundle, *metrics_error;

	watch->report.time = time(nullptr);
	watch->report.activity = activity;
	watch->report.error_message = error_message;
	stall = find_stall_to_capture(watch);
	bundle = stall ? capture_stall(watch, stall) : nullptr;
	watch->report.bundle_path = bundle;
	metrics_error = metrics_path ? qd_write_metrics(metrics_path, &watch->report) : nullptr;
	if (metrics_error)
		set_status_message(watch, metrics_error);
	watch->print(stdout, &watch->report);
	watch->report_count++;
	free(bundle);
}

/* Progress since the last sample is unknown, so forget all stalls. */
static void report_sample_error(struct watch *watch, const char *error_message)
{
	/* The service discards standard output, so log that captures are suspended. */
	if (capture_directory && watch->print != qd_print_watch_screen &&
	    error_message != watch->report.error_message)
		qd_print_error("cannot capture stalls at present: %s", error_message);
	watch->stalls.count = 0;
	emit_report(watch, nullptr, error_message);
}

static void compare_samples(struct watch *watch, struct qd_bytes sample)
{
	const struct qd_bytes samples[] = { watch->previous_sample, sample };
	struct qd_model model = {};
	struct qd_activity_report activity;

	for (size_t i = 0; i < ARRAY_SIZE(samples); i++)
		qd_read_dump_bytes(&model, (struct qd_blob){ samples[i].data, samples[i].len },
				   QD_DEBUGFS_ROOT);
	if (watch->filter->job)
		qd_load_jobs(&model);
	qd_model_finish(&model);
	if (model.damaged || model.hosts.count != 1) {
		report_sample_error(watch, "the module's dump is damaged");
	} else if (qd_get_filter_match_level(watch->filter, model.hosts.items[0]) != QD_MATCH_ALL) {
		report_sample_error(watch, "nothing matches the filters");
	} else {
		qd_compute_activity(&activity, &model, watch->filter, &qd_rules_with_pauses,
				    &watch->thresholds, &watch->stalls);
		update_outcomes(watch, activity.sample);
		emit_report(watch, &activity, nullptr);
		qd_activity_report_free(&activity);
	}
	qd_model_free(&model);
}

/* No debugfs file stays open, so that the module can be unloaded between ticks. */
static void run_tick(struct watch *watch)
{
	enum qd_debugfs_state state = qd_get_debugfs_state();
	struct qd_bytes sample = {};

	if (state != QD_DEBUGFS_READY)
		report_sample_error(watch, qd_get_debugfs_error(state));
	else if (!qd_read_brief_dump(&sample))
		report_sample_error(watch, "cannot read " QD_BRIEF_DUMP_PATH);
	else if (watch->previous_sample.data)
		compare_samples(watch, sample);
	free(watch->previous_sample.data);
	watch->previous_sample = sample;
}

static u64 get_cpu_time_ms(void)
{
	return clock() / (CLOCKS_PER_SEC / 1000);
}

static void run_ticks(struct watch *watch)
{
	for (;;) {
		u64 start_ms = get_cpu_time_ms(), sleep_ms;

		run_tick(watch);
		if (fflush(stdout) ||
		    (max_reports.has_value && watch->report_count >= max_reports.value))
			return;
		sleep_ms = min_t(u64, (get_cpu_time_ms() - start_ms) * SLEEP_FACTOR, MAX_SLEEP_MS);
		qd_sleep_until(qd_get_monotonic_ms() +
			       (watch->interval_ms ?: max_t(u64, sleep_ms, MIN_SLEEP_MS)));
	}
}

static enum qd_exit parse_thresholds(struct qd_stall_thresholds *thresholds)
{
	double minutes = DEFAULT_APPLICATION_MINUTES;
	char *end;

	if (application_option) {
		minutes = strtod(application_option, &end);
		if (end == application_option || *end ||
		    !(minutes >= 0 && minutes <= MAX_APPLICATION_MINUTES))
			return qd_usage_error(
				"--wait-threshold expects minutes from 0 to %.0f, not '%s'",
				MAX_APPLICATION_MINUTES, application_option);
	}
	thresholds->fault_ns = threshold_seconds.value * 1000ULL * QD_NSEC_PER_MSEC;
	thresholds->application_ns = (u64)(minutes * 60 * 1000) * QD_NSEC_PER_MSEC;
	if (!application_option)
		thresholds->application_ns =
			max_t(u64, thresholds->application_ns, thresholds->fault_ns);
	return QD_EXIT_OK;
}

static enum qd_exit check_usage(struct watch *watch, const struct qd_args *args)
{
	if (*args->operands)
		return qd_usage_error("watch reads this machine and accepts no file");
	if (!capture_directory && (max_bundles.has_value || max_mib.has_value))
		return qd_usage_error("--keep and --max-size require --capture-to");
	if (parse_thresholds(&watch->thresholds))
		return QD_EXIT_ERROR;
	if (!max_bundles.value || !max_mib.value || (max_reports.has_value && !max_reports.value))
		return qd_usage_error("--count, --keep and --max-size must be at least 1");
	return interval_option ? qd_parse_interval(interval_option, &watch->interval_ms) :
				 QD_EXIT_OK;
}

/* A missing module or device can appear later. Fail only on errors that waiting cannot fix. */
static bool check_preconditions(struct watch *watch)
{
	enum qd_debugfs_state state = qd_get_debugfs_state();
	char *error_message;

	if (geteuid())
		state = state == QD_DEBUGFS_READY ? state : QD_DEBUGFS_NOT_ROOT;
	if (state == QD_DEBUGFS_NOT_ROOT || state == QD_DEBUGFS_LOCKED_DOWN)
		return qd_check_debugfs_state(state);
	error_message = capture_directory ? qd_store_open(&watch->store) : nullptr;
	if (!error_message && metrics_path)
		error_message = qd_write_metrics(
			metrics_path, &(struct qd_watch_report){ .time = time(nullptr) });
	if (!error_message)
		return true;
	qd_print_error("%s", error_message);
	free(error_message);
	return false;
}

static bool has_screen(void)
{
	return isatty(STDOUT_FILENO) && strcmp(getenv("TERM") ?: "dumb", "dumb") != 0;
}

static enum qd_exit run_watch(struct qd_args *args)
{
	static char stdout_buffer[64 << 10];
	struct watch watch = {
		.filter = &args->filter,
		.print = has_screen() ? qd_print_watch_screen : qd_print_watch_lines,
		.store = { .directory = capture_directory,
			   .limits = { max_bundles.value, (u64)max_mib.value << 20 } },
	};

	if (args->json)
		watch.print = qd_print_watch_json;
	if (check_usage(&watch, args) || !check_preconditions(&watch))
		return QD_EXIT_ERROR;
	/* One write() per screen, so that it neither flickers nor is cut by a signal. */
	setvbuf(stdout, stdout_buffer, _IOFBF, sizeof(stdout_buffer));
	run_ticks(&watch);
	free(watch.previous_sample.data);
	free(watch.stalls.items);
	free(watch.last_message);
	qd_stored_bundles_free(&watch.store.bundles);
	return QD_EXIT_OK;
}

const struct qd_command qd_watch_command = {
	.name = "watch",
	.operands = "",
	.summary = "monitor the queues, and optionally capture when one stalls",
	.examples = "  sudo rdma-qdump watch                the stalled and the busiest queues\n"
		    "  sudo rdma-qdump watch --capture-to /var/tmp/stalls\n"
		    "  sudo rdma-qdump watch --json | jq -c '.stalls[]?'\n"
		    "  sudo systemctl enable --now rdma-qdump-watch\n",
	.shared_options = QD_ACCEPTS_JSON | QD_ACCEPTS_FILTERS,
	.options = options,
	.run = run_watch,
};
