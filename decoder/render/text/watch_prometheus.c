// SPDX-License-Identifier: GPL-2.0
/*
 * Renders `watch` in the Prometheus text format. Labels are limited to devices and causes, to bound
 * their cardinality.
 */
#include "format.h"
#include "render/watch.h"

#define TOTAL(member) offsetof(struct qd_device_totals, member)

/* clang-format off */
static const struct gauge {
	const char *name;
	size_t offset;
	double unit;
	const char *help;
} gauges[] = {
	{ "queue_pairs",		TOTAL(qps),	1, "QPs that exist." },
	{ "moving_queue_pairs",		TOTAL(moving),	1, "QPs that moved since the last sample." },
	{ "unreadable_queue_pairs",	TOTAL(unreadable), 1, "QPs whose stalls cannot be seen." },
	{ "outstanding_sends",		TOTAL(sends),	1, "Sends in the readable send queues." },
	{ "unpolled_completions",	TOTAL(completions), 1, "Completions in the readable CQs." },
	{ "stalled_queues",		TOTAL(persistent_stalls), 1, "Queues with a persistent stall." },
	{ "longest_stall_seconds",	TOTAL(longest_stall_ns), 1e-9, "Age of the oldest of them." },
};

/* clang-format on */

static void print_metadata(FILE *out, const char *name, const char *type, const char *help)
{
	fprintf(out, "# HELP rdma_qdump_%s %s\n# TYPE rdma_qdump_%s %s\n", name, help, name, type);
}

static void print_scalar(FILE *out, const char *name, const char *type, const char *help, u64 value)
{
	print_metadata(out, name, type, help);
	fprintf(out, "rdma_qdump_%s %llu\n", name, (unsigned long long)value);
}

/* Escapes the device name, because a label value must be valid UTF-8. */
static void begin_series(FILE *out, const char *name, const struct qd_dev *dev)
{
	QD_LINE(label);

	qd_put_escaped(&label, qd_get_dev_name(dev));
	fprintf(out, "rdma_qdump_%s{device=\"", name);
	for (size_t i = 0; i < label.len; i++) {
		if (label.data[i] == '"' || label.data[i] == '\\')
			putc('\\', out);
		putc(label.data[i], out);
	}
	putc('"', out);
}

static void print_gauge(FILE *out, const struct gauge *gauge,
			const struct qd_activity_report *activity)
{
	struct qd_device_totals totals;

	print_metadata(out, gauge->name, "gauge", gauge->help);
	qd_for_each(totals, &activity->devices) {
		u64 value = qd_load_integer((const u8 *)&totals + gauge->offset, sizeof(value));

		begin_series(out, gauge->name, totals.dev);
		fprintf(out, "} %.12g\n", (double)value * gauge->unit);
	}
}

static int compare_causes(const void *left, const void *right)
{
	const struct qd_stall *a = left, *b = right;

	return strcmp(qd_get_dev_name(a->dev), qd_get_dev_name(b->dev)) ?:
		       strcmp(a->edge->cause, b->edge->cause);
}

static void print_causes(FILE *out, const struct qd_activity_report *activity)
{
	qd_stalls sorted = { 0 };
	struct qd_stall stall;

	qd_for_each(stall, &activity->stalls)
		if (stall.is_persistent)
			qd_append(&sorted, stall);
	qd_sort(&sorted, compare_causes);
	print_metadata(out, "stalls", "gauge", "Stalled queues by their cause.");
	for (size_t first = 0, end = 0; first < sorted.count; first = end) {
		while (end < sorted.count &&
		       !compare_causes(&sorted.items[first], &sorted.items[end]))
			end++;
		begin_series(out, "stalls", sorted.items[first].dev);
		fprintf(out, ",cause=\"%s\"} %zu\n", sorted.items[first].edge->cause, end - first);
	}
	free(sorted.items);
}

void qd_print_watch_prometheus(FILE *out, const struct qd_watch_report *report)
{
	print_scalar(out, "up", "gauge", "Whether the queues could be read.", !!report->activity);
	print_scalar(out, "sample_timestamp_seconds", "gauge",
		     "When the last sample was attempted.", report->time);
	print_scalar(out, "captures_total", "counter", "Bundles saved.", report->capture_count);
	print_scalar(out, "failed_captures_total", "counter", "Bundles that could not be saved.",
		     report->failed_capture_count);
	if (!report->activity)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(gauges); i++)
		print_gauge(out, &gauges[i], report->activity);
	print_causes(out, report->activity);
}
