// SPDX-License-Identifier: GPL-2.0
#include "process_notes.h"

#include "format.h"
#include "util/message.h"

/* The processes or threads that a note is about. It names the first one. */
struct note_subjects {
	struct qd_endpoint_id first;
	size_t count;
};

static void add_subject(struct note_subjects *subjects, const struct qd_filter *filter,
			const struct qd_endpoint_id *id)
{
	struct qd_filter process_filter = *filter;

	/* @id names no device or QP, but the process may own those that @filter selects. */
	process_filter.device = nullptr;
	process_filter.qpn.has_value = false;
	if (qd_endpoint_id_matches(&process_filter, id) && !subjects->count++)
		subjects->first = *id;
}

static void add_note(struct qd_report *report, const char *kind, char *text)
{
	qd_append(&report->notes, ((struct qd_report_note){ .kind = kind, .text = text }));
}

static void add_namespace_note(struct qd_analysis *analysis)
{
	struct note_subjects outside = {};
	const struct qd_owner *owner;
	const struct qd_host *host;

	qd_for_each(host, &analysis->topology.model->hosts)
		qd_for_each(owner, &qd_select_sample(host)->tables[QD_REC_OWNER])
			if (qd_is(owner, reader_pid, 0))
				add_subject(&outside, analysis->filter,
					    &(struct qd_endpoint_id){ .host = host,
								      .pid = owner->pid,
								      .comm = owner->comm });
	if (!outside.count)
		return;
	add_note(
		analysis->report, "pid-namespace",
		qd_asprintf(
			"rdma-qdump ran in a pid namespace that hides %zu owner%s, such as %s. Their threads, stacks and environment were not read, so a cause that only a stack shows is not found. Pids are the host's. Run it in the host's pid namespace (hostPID, or --pid=host).",
			outside.count, qd_get_plural_suffix(outside.count),
			QD_OWNER(&outside.first)));
}

static void add_sampling_note(struct qd_analysis *analysis, enum qd_count_status status,
			      const char *reason)
{
	struct note_subjects unsampled = {};
	const struct qd_thread *thread;
	const struct qd_sample *sample;
	const struct qd_host *host;

	qd_for_each(host, &analysis->topology.model->hosts) {
		qd_for_each(sample, &host->samples) {
			if (sample->header.uptime_ns + QD_MAX_SKEW_NS <
			    host->newest->header.uptime_ns)
				continue;
			qd_for_each(thread, &sample->tables[QD_REC_THREAD])
				if (thread->sampling == status)
					add_subject(
						&unsampled, analysis->filter,
						&(struct qd_endpoint_id){ .host = host,
									  .pid = thread->pid,
									  .comm = thread->comm });
		}
	}
	if (unsampled.count)
		add_note(
			analysis->report, "unsampled",
			qd_asprintf(
				"There is no stack for %zu running thread%s, as in %s: perf_event_open() %s.",
				unsampled.count, qd_get_plural_suffix(unsampled.count),
				QD_OWNER(&unsampled.first), reason));
}

void qd_add_process_notes(struct qd_analysis *analysis)
{
	add_namespace_note(analysis);
	add_sampling_note(
		analysis, QD_COUNT_STATUS_NOT_PERMITTED,
		"is not permitted. Check kernel.perf_event_paranoid, CAP_PERFMON and any seccomp filter");
	add_sampling_note(analysis, QD_COUNT_STATUS_NOT_SUPPORTED,
			  "cannot sample stacks on that kernel or architecture");
}
