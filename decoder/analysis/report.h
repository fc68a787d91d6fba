/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The result of the analysis. It points into the model. Its sentences contain unescaped names from
 * the dumps, so renderers must escape them.
 */
#ifndef QD_ANALYSIS_REPORT_H
#define QD_ANALYSIS_REPORT_H

#include "endpoint_id.h"

/* An edge of the wait graph. Both ends may be the same endpoint. */
struct qd_wait_edge {
	const char *cause;
	struct qd_endpoint_id waiting, at_fault;
	const struct qd_wait_edge *blocked_by; /* the wait that blocks @at_fault */
	u64 stalled_ns; /* time without progress, or 0 */
	u32 depth; /* number of edges to the root cause */
	bool proven;
	bool fault_unattributed; /* @at_fault is only the peer: the fault may be in the network */
};

/* Threads of one process with the same state and stacks. */
struct qd_stack_group {
	const struct qd_host *host;
	const struct qd_thread *thread; /* the first of them */
	u32 count;
};

struct qd_timeline_entry {
	const struct qd_sample *sample; /* gives the host and the clock of @event */
	const struct qd_event *event;
};

typedef QD_VECTOR(const struct qd_wait_edge *) qd_wait_edges;
typedef QD_VECTOR(struct qd_stack_group) qd_stack_groups;

struct qd_finding {
	const struct qd_wait_edge *edge; /* the edge that the sentences describe */
	bool proven;
	char *summary;
	struct qd_entry *work; /* the stalled or failed work request, or nullptr */

	QD_VECTOR(char *) evidence;
	char *advice;
	char *command; /* a shell command for @advice, or nullptr */

	qd_wait_edges affected; /* all root edges of this finding, @edge first */
	u32 fault_source_count; /* distinct processes, ports or hosts at fault in @affected */
	qd_wait_edges consequences; /* by increasing depth */
	qd_wait_edges cycle; /* starts at @edge; empty unless there is a deadlock */
	qd_stack_groups threads; /* of the process at fault, then of the waiting process */

	QD_VECTOR(struct qd_timeline_entry) timeline; /* events of both ends, oldest first */
	bool timeline_complete; /* no event is missing since recording began */
};

/* Relevant information that is not a finding. */
struct qd_report_note {
	const char *kind;
	char *text;
	char *command; /* or nullptr */
};

enum qd_qp_status {
	QD_QP_IDLE,
	QD_QP_MOVING,
	QD_QP_UNDECIDED, /* has outstanding work, but only one sample */
	QD_QP_UNREADABLE,
	QD_QP_CLOSED, /* in ERR, with no recorded error */
	QD_QP_INVOLVED, /* part of a finding */
	QD_QP_PAUSED, /* waits for a program that may only be busy */
	QD_QP_STATUS_COUNT
};

struct qd_report {
	char *summary;

	QD_VECTOR(struct qd_finding *) findings; /* proven first, then by number of edges */
	QD_VECTOR(struct qd_report_note) notes;
	qd_stack_groups threads; /* of the owners, if there is no finding */
	u64 qp_counts[QD_QP_STATUS_COUNT];
	u32 host_count;
	struct qd_arena arena;
};

const char *qd_get_qp_status_name(enum qd_qp_status status);
void qd_report_free(struct qd_report *report);

#endif
