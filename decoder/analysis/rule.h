/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The interface between the engine and the rules. The engine creates a diagnosis for each object
 * that shows a symptom, and tries the rules in order. The first rule that matches names the cause.
 */
#ifndef QD_ANALYSIS_RULE_H
#define QD_ANALYSIS_RULE_H

#include "progress.h"
#include "report.h"

/* The values are bits, so that a rule can list several. Their order has no meaning. */
enum qd_symptom : u32 {
	QD_SYMPTOM_SEND_STALLED = 1 << 0, /* a send is outstanding, with no progress observed */
	QD_SYMPTOM_RETRY_EXCEEDED = 1 << 1, /* a QP's first error is RETRY_EXC_ERR */
	QD_SYMPTOM_WC_ERROR = 1 << 2, /* a QP has any other first error */
	QD_SYMPTOM_FLUSHED = 1 << 3, /* a QP is in ERR and has only flush errors */
	QD_SYMPTOM_IDLE = 1 << 4, /* a QP has no pending send, and no progress was observed */
	QD_SYMPTOM_DATAGRAM = 1 << 5, /* a UD QP has no pending send; its losses are not reported */
	QD_SYMPTOM_CQ_PENDING = 1 << 6, /* a CQ has unpolled completions or unread async events */
	QD_SYMPTOM_CM_STALLED = 1 << 7, /* a CM id's state was not observed to change */
	QD_SYMPTOM_DESTROYING = 1 << 8, /* an object is in destroy, or a device is unregistering */
	QD_SYMPTOM_DISCARDED = 1 << 9, /* an event from qd_find_discards() */
	QD_SYMPTOM_THREAD_BLOCKED = 1 << 10, /* a thread did not run between the samples */
	QD_SYMPTOM_DEVICE = 1 << 11, /* every device */
};

constexpr u32 QD_SYMPTOMS_NO_ACK = QD_SYMPTOM_SEND_STALLED | QD_SYMPTOM_RETRY_EXCEEDED;

struct qd_diagnosis {
	/*
	 * Before match(), both ends of @edge identify @subject, and @edge is proven if the subject
	 * has failed or is stalled in two samples. It must be first: see qd_to_diagnosis().
	 */
	struct qd_wait_edge edge;
	const struct qd_rule *rule;
	enum qd_symptom symptom;
	u8 priority; /* from qd_get_symptom_priority(); match() may lower it */
	const struct qd_device_history *device; /* nullptr for a thread */
	const struct qd_dev *dev; /* device->dev, which stays valid after the topology is freed */
	const void *subject; /* a record of the model; nullptr for a device */
	struct qd_qp_endpoint *endpoint; /* the subject's QP, if any; for a CQ, its oldest CQE's */
	struct qd_qp_endpoint *blamed; /* the QP at fault, if any */
	struct qd_progress progress;
	bool is_pause; /* a correct program shows the same evidence: see pauses.h */

	/* wait_graph.c */
	struct qd_diagnosis *root;
	bool on_path, in_cycle;
	bool is_duplicate; /* adds nothing to edge.blocked_by, so it is not reported */

	/* findings.c, for a root only */
	bool selected; /* it or one of its consequences matches the filter */
	struct qd_finding *finding;
};

enum qd_rule_flag : u32 {
	/* The endpoint at fault has failed to act, possibly because it is blocked too. */
	QD_RULE_FOLLOWS_DEPENDENCY = 1 << 0,
	/* The evidence is in the peer's dump, so it is not proven if that dump is stale. */
	QD_RULE_USES_PEER_DUMP = 1 << 1,
	/* The cause does not block the process that waits. */
	QD_RULE_NONBLOCKING = 1 << 2,
	/* If the QP of the subject has a diagnosis too, the cause is a side effect of that. */
	QD_RULE_FOLLOWS_QP = 1 << 3,
	/* Unless the QP has failed, the wait can end when the application next makes a call. */
	QD_RULE_APPLICATION_TIMING = 1 << 4,
	/* The fault is the state of a process, so it involves all QPs of that process. */
	QD_RULE_BLAMES_PROCESS = 1 << 5,
};

struct qd_rule {
	const char *cause; /* the public name; several rules may share one */
	u32 symptoms; /* enum qd_symptom */
	u32 flags; /* enum qd_rule_flag */
	/* Sets edge.at_fault and edge.proven. If it returns false, its changes are discarded. */
	bool (*match)(struct qd_diagnosis *diag);
	/* Writes the sentences of @finding. It is called for one diagnosis of each finding. */
	void (*explain)(const struct qd_diagnosis *diag, struct qd_finding *finding);
};

/* Rules in order of precedence. */
struct qd_rule_set {
	const struct qd_rule *const *items;
	size_t count;
	bool reports_pauses; /* as findings, for a caller that measures their duration */
};

/* Every edge of a report is embedded in a diagnosis. */
static inline struct qd_diagnosis *qd_to_diagnosis(const struct qd_wait_edge *edge)
{
	return (struct qd_diagnosis *)edge;
}

/* The diagnosis with the highest priority represents its finding, its cycle or its process. */
u8 qd_get_symptom_priority(enum qd_symptom symptom);

/* Both set @blamed and edge.at_fault. */
void qd_blame_qp(struct qd_diagnosis *diag, struct qd_qp_endpoint *endpoint);
void qd_blame_peer(struct qd_diagnosis *diag);

/* Whether @diag relies on a peer's dump that is more than QD_MAX_SKEW_NS from the subject's. */
bool qd_is_peer_dump_stale(const struct qd_diagnosis *diag);

/* Whether @diag relies on a peer that was only assumed from its LID, and so is not proven. */
bool qd_relies_on_assumed_peer(const struct qd_diagnosis *diag);

#endif
