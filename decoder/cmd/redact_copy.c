// SPDX-License-Identifier: GPL-2.0
#include "redact_copy.h"

#include <unistd.h>

#include "redact/dump.h"
#include "reports.h"
#include "util/bundle.h"
#include "util/memstream.h"
#include "util/message.h"

struct copy {
	struct qd_redactor *redactor;
	const struct qd_redact_input *input;
	struct qd_drop_stats dropped;
	struct qd_memstream dropped_report;
};

void qd_scan_redact_inputs(struct qd_redactor *redactor, const struct qd_redact_inputs *inputs)
{
	FILE *null_stream =
		qd_check_allocation(fopencookie(nullptr, "w", (cookie_io_functions_t){}));
	const struct qd_redact_input *input;
	const struct qd_redact_member *member;
	struct qd_drop_stats ignored = {};

	qd_for_each(input, &inputs->list) {
		qd_for_each(member, &input->members) {
			if (member->text_format)
				qd_redact_text(redactor, member->text_format,
					       qd_get_member_bytes(member), null_stream);
			else
				qd_redact_dump(redactor, qd_get_member_bytes(member), nullptr,
					       &ignored);
		}
	}
	fclose(null_stream);
	qd_redactor_finalize(redactor);
}

/* Returns false if the whole member is dropped. */
static bool redact_member(struct copy *copy, const struct qd_redact_member *member, FILE *out)
{
	long dropped_lines;

	if (!member->text_format) {
		qd_redact_dump(copy->redactor, qd_get_member_bytes(member), out, &copy->dropped);
		return true;
	}
	dropped_lines = qd_redact_text(copy->redactor, member->text_format,
				       qd_get_member_bytes(member), out);
	if (dropped_lines < 0)
		fprintf(copy->dropped_report.out,
			QD_DROPPED_PREFIX "%s, which has lines of no known form\n", member->name);
	else if (dropped_lines)
		fprintf(copy->dropped_report.out, QD_DROPPED_PREFIX "%ld line%s of %s\n",
			dropped_lines, qd_get_plural_suffix(dropped_lines), member->name);
	return dropped_lines >= 0;
}

static void finish_dropped_report(struct copy *copy)
{
	qd_print_drop_stats(copy->dropped_report.out, QD_DROPPED_PREFIX, &copy->dropped);
	qd_memstream_close(&copy->dropped_report);
}

static void add_report(const char *name, struct qd_blob text, void *bundle)
{
	qd_bundle_add(bundle, name, text);
}

static void add_members(struct copy *copy, struct qd_bundle *bundle)
{
	const struct qd_redact_member *member;

	qd_for_each(member, &copy->input->members) {
		struct qd_memstream stream;
		bool kept = redact_member(copy, member, qd_memstream_open(&stream));
		struct qd_blob bytes = qd_memstream_close(&stream);

		if (kept)
			qd_bundle_add(bundle, member->name, bytes);
		free(stream.text);
	}
	if (!bundle->error)
		free(qd_write_reports(qd_bundle_rewind(bundle), add_report, bundle));
}

static int write_bundle(struct copy *copy, int fd, const char *name)
{
	struct qd_bundle bundle;
	char *notice;
	int err;

	if (!qd_bundle_open(&bundle, fd, name))
		add_members(copy, &bundle);
	finish_dropped_report(copy);
	notice = qd_asprintf(
		"Redacted by rdma-qdump %s: names, addresses and keys are not the real ones.\n"
		"Any file of the original that is not here was dropped.\n%s",
		QD_VERSION, copy->dropped_report.text);
	qd_bundle_add(&bundle, "redacted.txt", (struct qd_blob){ (u8 *)notice, strlen(notice) });
	free(notice);
	err = qd_bundle_close(&bundle);
	return close(fd) && !err ? -errno : err;
}

static int write_dump(struct copy *copy, int fd)
{
	FILE *out = qd_check_allocation(fdopen(fd, "w"));
	int err;

	redact_member(copy, copy->input->members.items[0], out);
	err = ferror(out) ? -errno : 0;
	finish_dropped_report(copy);
	return fclose(out) ? -errno : err;
}

int qd_write_redacted_copy(struct qd_redactor *redactor, const struct qd_redact_input *input,
			   int fd, const char *name, char **dropped_report)
{
	struct copy copy = { .redactor = redactor, .input = input };
	int err;

	qd_memstream_open(&copy.dropped_report);
	err = input->is_bundle ? write_bundle(&copy, fd, name) : write_dump(&copy, fd);
	*dropped_report = copy.dropped_report.text;
	return err;
}
