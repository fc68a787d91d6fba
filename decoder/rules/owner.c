// SPDX-License-Identifier: GPL-2.0
/* Rules for a process that cannot run, or that waits for its own acknowledgement of events. */
#include "rules.h"

#include "analysis/backlog.h"
#include "analysis/endpoint.h"
#include "analysis/evidence.h"
#include "analysis/format.h"
#include "analysis/pairing.h"
#include "analysis/rnr.h"
#include "analysis/stop_state.h"

constexpr u32 OWNER_SYMPTOMS = QD_SYMPTOMS_NO_ACK | QD_SYMPTOM_WC_ERROR | QD_SYMPTOM_IDLE |
			       QD_SYMPTOM_CQ_PENDING;
constexpr u64 MAX_FILE_IO_NS = 20 * QD_NSEC_PER_SEC;

static bool match_peer_stopped(struct qd_diagnosis *diag)
{
	const struct qd_qp_endpoint *peer = diag->endpoint->peer;

	if (!peer || !qd_get_owner_stop_state(peer->device, peer->qp))
		return false;
	qd_blame_peer(diag);
	/*
	 * The adapter sends ACKs even while the owner is stopped. A stop explains a stall only if
	 * the peer must post a receive or finish connecting.
	 */
	if (diag->symptom != QD_SYMPTOM_IDLE)
		return qd_peer_lacks_receive(diag) || qd_get_qp_state(peer) == QD_QPS_RESET ||
		       qd_get_qp_state(peer) == QD_QPS_INIT;
	return qd_is_paired(diag->endpoint) && qd_can_receive(diag->endpoint) &&
	       qd_may_have_receives(diag->endpoint) &&
	       !qd_get_owner_stop_state(diag->device, diag->endpoint->qp);
}

/* For an unpolled CQ, the waiting endpoint is the peer, which expects a reply. */
static bool match_stopped_or_blocked(struct qd_diagnosis *diag)
{
	if (diag->symptom != QD_SYMPTOM_CQ_PENDING)
		return match_peer_stopped(diag);
	if (!diag->endpoint || diag->progress.moving ||
	    !qd_get_owner_stop_state(diag->device, diag->subject))
		return false;
	if (qd_get_destination(diag->endpoint).kind != QD_ADDRESS_NONE)
		diag->edge.waiting = qd_identify_peer(diag->endpoint);
	return true;
}

static int get_blamed_stop_state(const struct qd_diagnosis *diag)
{
	if (diag->symptom == QD_SYMPTOM_CQ_PENDING)
		return qd_get_owner_stop_state(diag->device, diag->subject);
	return qd_get_owner_stop_state(diag->blamed->device, diag->blamed->qp);
}

static bool match_owner_stopped(struct qd_diagnosis *diag)
{
	return match_stopped_or_blocked(diag) && get_blamed_stop_state(diag) != QD_TASK_BLOCKED;
}

/* File I/O also puts a thread in D state. A short one is a pause, unless it blocks a sender. */
static bool match_owner_blocked(struct qd_diagnosis *diag)
{
	if (!match_stopped_or_blocked(diag))
		return false;
	if (diag->progress.stalled_ns >= MAX_FILE_IO_NS)
		return true;
	diag->is_pause = diag->symptom == QD_SYMPTOM_IDLE ||
			 (diag->symptom == QD_SYMPTOM_CQ_PENDING &&
			  !qd_find_exhausted_receiver(diag->device, diag->subject));
	return true;
}

static void set_resume_advice(struct qd_finding *finding, const struct qd_endpoint_id *id,
			      int state)
{
	const struct qd_owner *owner = qd_find_owner(id->dev->sample, id->pid);

	if (state == QD_TASK_STOPPED) {
		qd_set_advice(
			finding,
			"Find out who stopped it (Ctrl-Z, a scheduler, a signal). To resume it, run on %s:",
			qd_get_host_name(id->host));
		finding->command = qd_asprintf("kill -CONT %u", id->pid);
	} else if (state == QD_TASK_TRACED) {
		qd_set_advice(
			finding,
			"Let it continue in the debugger, or detach the debugger. TracerPid in /proc/%u/status names it.",
			id->pid);
	} else if (state == QD_TASK_FROZEN) {
		qd_set_advice(finding, "Thaw its cgroup (%s), or unpause its container or job.",
			      owner->cgroup ?: "see /proc/PID/cgroup");
	} else {
		qd_set_advice(
			finding,
			"Its kernel stack shows what it waits for, such as a disk or a file server. Fix that first.");
	}
}

static void explain_owner_stopped(const struct qd_diagnosis *diag, struct qd_finding *finding)
{
	bool is_local = diag->symptom == QD_SYMPTOM_CQ_PENDING;
	int state = get_blamed_stop_state(diag);

	if (is_local) {
		qd_set_summary(finding, "%s is %s, with completions waiting for it.",
			       QD_OWNER(&diag->edge.at_fault), qd_describe_stop_state(state));
		qd_add_backlog_evidence(finding, diag);
	} else {
		qd_set_summary(finding, "%s is %s, and %s waits for it.",
			       QD_OWNER(&diag->edge.at_fault), qd_describe_stop_state(state),
			       QD_OWNER(&diag->edge.waiting));
		if (diag->symptom != QD_SYMPTOM_IDLE)
			qd_add_evidence(finding, "While it does not run, it cannot %s.",
					qd_can_receive(diag->blamed) ?
						"post the receive that the sender needs" :
						"finish connecting its QP");
		qd_add_wait_evidence(finding, diag);
		if (diag->symptom == QD_SYMPTOM_IDLE && qd_has(diag->endpoint->qp, srqn))
			qd_add_evidence(finding,
					"QP %u has nothing to send, and receives through SRQ %u.",
					diag->endpoint->qp->lqpn, diag->endpoint->qp->srqn);
	}
	qd_add_evidence(finding, "The state of process %u is %s.", diag->edge.at_fault.pid,
			QD_NAME(task_state, state));
	set_resume_advice(finding, &diag->edge.at_fault, state);
}

const struct qd_rule qd_owner_stopped_rule = {
	.cause = "owner-stopped",
	.symptoms = OWNER_SYMPTOMS,
	.flags = QD_RULE_USES_PEER_DUMP | QD_RULE_BLAMES_PROCESS,
	.match = match_owner_stopped,
	.explain = explain_owner_stopped,
};

const struct qd_rule qd_owner_blocked_rule = {
	.cause = "owner-stopped",
	.symptoms = OWNER_SYMPTOMS,
	.flags = QD_RULE_USES_PEER_DUMP | QD_RULE_BLAMES_PROCESS | QD_RULE_APPLICATION_TIMING,
	.match = match_owner_blocked,
	.explain = explain_owner_stopped,
};

/* The calls that wait until each event of their object has been acknowledged. */
/* clang-format off */
static const struct destroy_call {
	const char *call;
	const char *ack;
} destroy_calls[] = {
	{ "destroy_cq",		"ibv_ack_cq_events() or ibv_ack_async_event()" },
	{ "destroy_qp",		"ibv_ack_async_event()" },
	{ "destroy_srq",	"ibv_ack_async_event()" },
	{ "destroy_wq",		"ibv_ack_async_event()" },
	{ "rdma_destroy_id",	"rdma_ack_cm_event()" },
	{ "rdma_destroy_ep",	"rdma_ack_cm_event() or ibv_ack_cq_events()" },
	{ "rdma_migrate_id",	"rdma_ack_cm_event()" },
};
/* clang-format on */

static const struct destroy_call *find_destroy_call(const struct qd_thread *thread)
{
	for (size_t i = 0; thread->call && i < ARRAY_SIZE(destroy_calls); i++)
		if (strstr(thread->call, destroy_calls[i].call))
			return &destroy_calls[i];
	return nullptr;
}

static bool match_unacked_events(struct qd_diagnosis *diag)
{
	const struct qd_thread *thread = diag->subject;

	return thread->on_futex && find_destroy_call(thread);
}

static void explain_unacked_events(const struct qd_diagnosis *diag, struct qd_finding *finding)
{
	const struct qd_thread *thread = diag->subject;

	qd_set_summary(finding,
		       "%s hangs in %s(), which waits for events that it never acknowledged.",
		       QD_OWNER(&diag->edge.waiting), thread->call);
	qd_add_evidence(
		finding,
		"Thread %u sleeps on a condition within that call, and did not run between the samples.",
		thread->tid);
	qd_set_advice(
		finding,
		"Acknowledge every event that the program has read, with %s, before it destroys the object.",
		find_destroy_call(thread)->ack);
}

const struct qd_rule qd_unacked_events_rule = {
	.cause = "unacked-events",
	.symptoms = QD_SYMPTOM_THREAD_BLOCKED,
	.match = match_unacked_events,
	.explain = explain_unacked_events,
};
