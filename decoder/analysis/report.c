// SPDX-License-Identifier: GPL-2.0
#include "report.h"

const char *qd_get_qp_status_name(enum qd_qp_status status)
{
	static const char *const names[QD_QP_STATUS_COUNT] = {
		[QD_QP_IDLE] = "idle",		 [QD_QP_MOVING] = "moving",
		[QD_QP_UNDECIDED] = "undecided", [QD_QP_UNREADABLE] = "unreadable",
		[QD_QP_CLOSED] = "closed",	 [QD_QP_INVOLVED] = "involved",
		[QD_QP_PAUSED] = "paused",
	};

	return names[status];
}

static void free_finding(struct qd_finding *finding)
{
	char *text;

	qd_for_each(text, &finding->evidence)
		free(text);
	free(finding->evidence.items);
	free(finding->summary);
	free(finding->work);
	free(finding->advice);
	free(finding->command);
	free(finding->affected.items);
	free(finding->consequences.items);
	free(finding->cycle.items);
	free(finding->threads.items);
	free(finding->timeline.items);
	free(finding);
}

void qd_report_free(struct qd_report *report)
{
	struct qd_finding *finding;
	struct qd_report_note note;

	qd_for_each(finding, &report->findings)
		free_finding(finding);
	qd_for_each(note, &report->notes) {
		free(note.text);
		free(note.command);
	}
	free(report->summary);
	free(report->findings.items);
	free(report->notes.items);
	free(report->threads.items);
	qd_arena_free(&report->arena);
}
