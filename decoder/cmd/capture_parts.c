// SPDX-License-Identifier: GPL-2.0
#include "capture_parts.h"

#include "collect/firmware.h"
#include "collect/host_info.h"
#include "collect/kernel_log.h"
#include "collect/program.h"
#include "collect/samples.h"
#include "collect/topology.h"
#include "redact/key_log.h"
#include "reports.h"
#include "util/memstream.h"
#include "util/message.h"

constexpr unsigned int TEXT_TIMEOUT_MS = 5000;

/*
 * A firmware dump can be slow on a healthy adapter. Once any part has timed out, the whole capture
 * is limited to DEGRADED_CAPTURE_MS.
 */
constexpr unsigned int FIRMWARE_TIMEOUT_MS = 60000;
constexpr unsigned int DEGRADED_CAPTURE_MS = 14000;
constexpr unsigned int MIN_TIMEOUT_MS = 500;

/*
 * The text members, collected concurrently in children. Data for show and why belongs in a
 * supplement instead; see collect/samples.c.
 */
/* clang-format off */
static const struct text_member {
	const char *name;
	qd_collector *collect;
	void (*mask_keys)(char *text); /* nullptr if it cannot contain a memory key */
} text_members[] = {
	{ "versions.txt",	qd_collect_versions, nullptr },
	{ "ports.txt",		qd_collect_ports, nullptr },
	{ "gids.txt",		qd_collect_gids, nullptr },
	{ "counters.txt",	qd_collect_counters, nullptr },
	{ "pci.txt",		qd_collect_pci, nullptr },
	{ "topology.xml",	qd_collect_topology, nullptr },
	{ "kernel.log",		qd_collect_kernel_log, qd_mask_log_keys },
};

/* clang-format on */

static bool should_stop(const struct qd_capture *capture)
{
	return capture->bundle.error || qd_are_children_cancelled();
}

/* Takes ownership of @error_message. */
static struct qd_bundle_part *add_part(struct qd_capture *capture, const char *name,
				       const char *status, char *error_message)
{
	struct qd_bundle_part part = { .name = qd_asprintf("%s", name),
				       .status = status,
				       .error_message = error_message };

	qd_append(&capture->parts, part);
	return &capture->parts.items[capture->parts.count - 1];
}

static void skip_part(struct qd_capture *capture, const char *name, const char *reason)
{
	add_part(capture, name, "skipped", qd_asprintf("%s", reason));
}

static const char *get_status_name(int result)
{
	if (result == -ETIMEDOUT)
		return "timed-out";
	if (result == -ETIME || result == -EINTR)
		return "partial";
	return result ? "failed" : "collected";
}

/* If @result is an error, still saves the output that the collector produced. */
static void save_part(struct qd_capture *capture, const char *name, struct qd_blob contents,
		      int result)
{
	char *error_message = result ? qd_asprintf("%s", qd_format_child_error(result)) : nullptr;
	struct qd_bundle_part *part =
		add_part(capture, name, get_status_name(result), error_message);

	capture->timed_out |= result == -ETIMEDOUT;
	part->size = contents.len;
	if (contents.len || !result)
		part->saved = !qd_bundle_add(&capture->bundle, name, contents);
}

static bool save_stream(const struct qd_stream *stream, void *context)
{
	struct qd_capture *capture = context;
	struct qd_blob contents = stream->bytes;
	struct qd_memstream masked = {};

	if (!capture->keep_keys) {
		qd_mask_dump_keys(&capture->key_mask, contents, qd_memstream_open(&masked));
		contents = qd_memstream_close(&masked);
	}
	save_part(capture, stream->name, contents, stream->error);
	free(masked.text);
	return !should_stop(capture);
}

static void save_samples(struct qd_capture *capture)
{
	bool complete;

	if (capture->debugfs_state == QD_DEBUGFS_READY) {
		complete = qd_collect_sample_pair(QD_COLLECT_DIAGNOSIS | QD_COLLECT_CPU,
						  QD_SAMPLE_INTERVAL_MS, save_stream, capture);
	} else {
		skip_part(capture, "rings", qd_get_debugfs_error(capture->debugfs_state));
		complete = qd_collect_netlink_sample(save_stream, capture);
	}
	if (!complete)
		skip_part(capture, "further samples",
			  should_stop(capture) ? "interrupted" :
						 "the module's dump could not be read");
}

static void save_report(const char *name, struct qd_blob text, void *capture)
{
	save_part(capture, name, text, 0);
}

/*
 * Reads the samples back from the bundle: they have been freed, and the reports then match the
 * file.
 */
static void save_reports(struct qd_capture *capture)
{
	if (!should_stop(capture))
		capture->verdict_summary =
			qd_write_reports(qd_bundle_rewind(&capture->bundle), save_report, capture);
	if (!capture->verdict_summary)
		skip_part(capture, "why.txt",
			  should_stop(capture) ? "interrupted" : "there is no sample");
}

static void save_text_member(struct qd_capture *capture, const struct text_member *member,
			     struct qd_child *child)
{
	struct qd_bytes output;
	int result = qd_child_finish(child, &output);

	if (member->mask_keys && !capture->keep_keys && output.len) {
		output.data[output.len] = 0;
		member->mask_keys((char *)output.data);
	}
	save_part(capture, member->name, (struct qd_blob){ output.data, output.len }, result);
	free(output.data);
}

static void save_firmware_dump(struct qd_capture *capture, const struct qd_firmware_dump *dump,
			       unsigned int timeout_ms)
{
	struct qd_bytes output;
	int result = qd_child_run(qd_run_program, dump->argv, timeout_ms, &output);

	if (!result || result == -ETIMEDOUT || result == -EINTR || result == -ECANCELED)
		save_part(capture, dump->member_name, (struct qd_blob){ output.data, output.len },
			  result);
	else
		add_part(capture, dump->member_name, "failed",
			 qd_format_program_error(dump->argv[0], output, result));
	free(output.data);
}

/* Returns 0 if no time is left. */
static unsigned int get_firmware_timeout_ms(const struct qd_capture *capture)
{
	s64 remaining_ms = capture->start_ms + DEGRADED_CAPTURE_MS - qd_get_monotonic_ms();

	if (!capture->timed_out)
		return FIRMWARE_TIMEOUT_MS;
	return remaining_ms < 2LL * MIN_TIMEOUT_MS ? 0 : remaining_ms / 2;
}

/* The commands run sequentially, because they take the same adapter locks. */
static void save_firmware_dumps(struct qd_capture *capture)
{
	qd_firmware_dumps dumps = qd_list_firmware_dumps(get_firmware_timeout_ms(capture));
	struct qd_firmware_dump dump;

	qd_for_each(dump, &dumps) {
		if (should_stop(capture))
			skip_part(capture, dump.member_name, "interrupted");
		else if (!get_firmware_timeout_ms(capture))
			skip_part(capture, dump.member_name, "no time left after a timeout");
		else
			save_firmware_dump(capture, &dump, get_firmware_timeout_ms(capture));
	}
	qd_firmware_dumps_free(&dumps);
}

static void save_manifest(struct qd_capture *capture)
{
	struct qd_bundle_part part;
	struct qd_memstream manifest;
	FILE *out = qd_memstream_open(&manifest);

	fprintf(out, "rdma-qdump %s, capture of %.1f s. Read it with: rdma-qdump why BUNDLE\n\n",
		QD_VERSION, (double)(qd_get_monotonic_ms() - capture->start_ms) / 1000);
	qd_for_each(part, &capture->parts) {
		fprintf(out, "%-9s  %-32s", part.status, part.name);
		if (part.saved)
			fprintf(out, "  %zu byte%s", part.size, qd_get_plural_suffix(part.size));
		fprintf(out, "%s%s\n", part.error_message ? "  " : "", part.error_message ?: "");
	}
	if (!capture->firmware)
		fprintf(out, "%-9s  %-32s  only with --firmware\n", "skipped", "firmware/");
	save_part(capture, "manifest.txt", qd_memstream_close(&manifest), 0);
	free(manifest.text);
}

void qd_capture_parts(struct qd_capture *capture)
{
	struct qd_child children[ARRAY_SIZE(text_members)];
	size_t started_count = 0;

	qd_key_mask_init(&capture->key_mask);
	save_samples(capture);
	qd_key_mask_free(&capture->key_mask);
	for (; started_count < ARRAY_SIZE(text_members) && !should_stop(capture); started_count++)
		qd_child_start(&children[started_count], text_members[started_count].collect,
			       nullptr, TEXT_TIMEOUT_MS);
	save_reports(capture);
	for (size_t i = 0; i < ARRAY_SIZE(text_members); i++) {
		if (i < started_count)
			save_text_member(capture, &text_members[i], &children[i]);
		else
			skip_part(capture, text_members[i].name, "interrupted");
	}
	if (capture->firmware && should_stop(capture))
		skip_part(capture, "firmware/", "interrupted");
	else if (capture->firmware)
		save_firmware_dumps(capture);
	save_manifest(capture);
}

void qd_capture_free(struct qd_capture *capture)
{
	struct qd_bundle_part part;

	qd_for_each(part, &capture->parts) {
		free(part.name);
		free(part.error_message);
	}
	free(capture->parts.items);
	free(capture->verdict_summary);
}
