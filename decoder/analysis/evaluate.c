// SPDX-License-Identifier: GPL-2.0
#include "evaluate.h"

#include "backlog.h"
#include "discards.h"
#include "endpoint.h"
#include "threads.h"
#include "unconnected.h"

static struct qd_diagnosis *try_rules(struct qd_analysis *analysis, struct qd_diagnosis *initial)
{
	const struct qd_rule *rule;

	initial->edge.at_fault = initial->edge.waiting;
	initial->edge.stalled_ns = initial->progress.stalled_ns;
	initial->edge.proven = initial->progress.stalled_ns ||
			       initial->symptom & (QD_SYMPTOM_RETRY_EXCEEDED | QD_SYMPTOM_WC_ERROR);
	initial->blamed = initial->endpoint;
	initial->priority = qd_get_symptom_priority(initial->symptom);
	qd_for_each(rule, analysis->rules) {
		struct qd_diagnosis diag;

		if (!(rule->symptoms & initial->symptom))
			continue;
		diag = *initial;
		diag.rule = rule;
		if (!rule->match(&diag))
			continue;
		diag.edge.cause = rule->cause;
		diag.edge.proven &= !diag.is_pause && !qd_is_peer_dump_stale(&diag) &&
				    !qd_relies_on_assumed_peer(&diag);
		return qd_append(&analysis->diagnoses,
				 qd_arena_copy(&analysis->report->arena, &diag, sizeof(diag)));
	}
	return nullptr;
}

static struct qd_diagnosis make_diagnosis(const struct qd_device_history *device,
					  const void *subject, enum qd_symptom symptom)
{
	return (struct qd_diagnosis){
		.edge.waiting = qd_identify_object(device, subject),
		.symptom = symptom,
		.device = device,
		.dev = device->dev,
		.subject = subject,
	};
}

static bool is_sq_readable(const struct qd_qp_endpoint *endpoint)
{
	const struct qd_queue *sq = qd_find_queue(endpoint->qp, QD_RING_SQ);

	return !endpoint->qp->unavailable &&
	       (qd_is_queue_readable(sq) || (sq && sq->ring.unavailable == QD_NO_RING));
}

static enum qd_symptom get_symptom(const struct qd_qp_endpoint *endpoint)
{
	if (endpoint->status)
		return endpoint->status == QD_WC_RETRY_EXC_ERR ? QD_SYMPTOM_RETRY_EXCEEDED :
								 QD_SYMPTOM_WC_ERROR;
	if (qd_get_qp_state(endpoint) == QD_QPS_ERR)
		return QD_SYMPTOM_FLUSHED;
	if (endpoint->work.queue)
		return QD_SYMPTOM_SEND_STALLED;
	return qd_is(endpoint->qp, type, QD_QPT_UD) ? QD_SYMPTOM_DATAGRAM : QD_SYMPTOM_IDLE;
}

static enum qd_qp_status get_qp_status(const struct qd_diagnosis *diag)
{
	if (qd_get_qp_state(diag->endpoint) == QD_QPS_ERR)
		return QD_QP_CLOSED;
	if (!is_sq_readable(diag->endpoint))
		return QD_QP_UNREADABLE;
	if (diag->progress.moving)
		return QD_QP_MOVING;
	return diag->symptom == QD_SYMPTOM_SEND_STALLED ? QD_QP_UNDECIDED : QD_QP_IDLE;
}

static bool needs_diagnosis(const struct qd_diagnosis *diag)
{
	if (diag->symptom == QD_SYMPTOM_FLUSHED)
		return diag->endpoint->flushed;
	if (diag->symptom & (QD_SYMPTOM_SEND_STALLED | QD_SYMPTOM_IDLE))
		return !diag->progress.moving && !diag->endpoint->qp->in_destroy;
	return true;
}

static void examine_qp(struct qd_analysis *analysis, struct qd_qp_endpoint *endpoint)
{
	struct qd_diagnosis diag =
		make_diagnosis(endpoint->device, endpoint->qp, get_symptom(endpoint));
	const struct qd_queue *sq = qd_find_queue(endpoint->qp, QD_RING_SQ);

	diag.endpoint = endpoint;
	diag.progress = qd_compute_progress(endpoint->device, endpoint->qp,
					    diag.symptom == QD_SYMPTOM_SEND_STALLED ?
						    qd_is_send_unchanged :
						    qd_is_traffic_unchanged);
	endpoint->report_status = get_qp_status(&diag);
	if (diag.symptom == QD_SYMPTOM_DATAGRAM)
		endpoint->work = qd_find_newest_entry(sq, qd_get_history_entries(sq));
	if (needs_diagnosis(&diag))
		endpoint->qp_diagnosis = try_rules(analysis, &diag);
}

/* Returns the diagnosis of @cq if it has unpolled receive completions. */
static struct qd_diagnosis *examine_cq(struct qd_analysis *analysis,
				       const struct qd_device_history *device,
				       const struct qd_cq *cq)
{
	struct qd_backlog backlog = qd_compute_backlog(device, cq);
	struct qd_diagnosis diag, *found;

	if (!backlog.count && !cq->async_events)
		return nullptr;
	diag = make_diagnosis(device, cq, QD_SYMPTOM_CQ_PENDING);
	diag.progress = qd_compute_progress(device, cq, qd_is_cq_unchanged);
	diag.endpoint = backlog.endpoint;
	if (diag.endpoint)
		diag.edge.waiting = qd_identify_qp(diag.endpoint);
	if (diag.endpoint && diag.endpoint->report_status == QD_QP_IDLE &&
	    !diag.progress.stalled_ns)
		diag.endpoint->report_status = diag.progress.moving ? QD_QP_MOVING :
								      QD_QP_UNDECIDED;
	found = try_rules(analysis, &diag);
	/* A nonblocking cause explains a missing receive only if receive CQEs are unpolled. */
	if (found && found->endpoint &&
	    (backlog.receive_count || !(found->rule->flags & QD_RULE_NONBLOCKING)))
		found->endpoint->cq_diagnosis = found;
	return backlog.receive_count ? found : nullptr;
}

/* Unpolled receive completions affect every QP that has the CQ as its receive CQ. */
static void examine_cqs(struct qd_analysis *analysis, const struct qd_device_history *device)
{
	const qd_record_list *cqs = &device->dev->tables[QD_REC_CQ];
	struct qd_diagnosis **diagnoses = qd_zalloc((cqs->count + 1) * sizeof(*diagnoses));
	struct qd_qp_endpoint *endpoint;
	size_t found_count = 0;

	for (size_t i = 0; i < cqs->count; i++) {
		diagnoses[i] = examine_cq(analysis, device, cqs->items[i]);
		found_count += diagnoses[i] != nullptr;
	}
	qd_for_each_endpoint(endpoint, device) {
		qd_record_list cq;

		if (!found_count || endpoint->cq_diagnosis || !qd_has(endpoint->qp, recv_cqn) ||
		    !qd_can_receive(endpoint))
			continue;
		cq = qd_find_objects(device->dev, QD_REC_CQ, endpoint->qp->recv_cqn);
		if (cq.count)
			endpoint->cq_diagnosis = diagnoses[cq.items - cqs->items];
	}
	free(diagnoses);
}

static bool is_handshake_unchanged(const struct qd_dev *, const void *current,
				   const struct qd_dev *, const void *previous)
{
	const struct qd_cm_id *a = current, *b = previous;

	return a->state == b->state && a->handshake == b->handshake &&
	       !memcmp(&a->dst_addr, &b->dst_addr, sizeof(a->dst_addr));
}

static void examine_cm_id(struct qd_analysis *analysis, const struct qd_device_history *device,
			  const struct qd_cm_id *id)
{
	struct qd_diagnosis diag = make_diagnosis(device, id, QD_SYMPTOM_CM_STALLED);

	diag.progress = qd_compute_progress(device, id, is_handshake_unchanged);
	if (!diag.progress.moving)
		try_rules(analysis, &diag);
}

static bool is_destroying(const struct qd_dev *dev, const union qd_record *record)
{
	if (record == (const void *)&dev->info)
		return dev->info.unregistering;
	return record->object.in_destroy || (qd_get_record_type(record) == QD_REC_CM_ID &&
					     record->cm_id.state == QD_CM_DESTROYING);
}

static bool was_destroying(const struct qd_dev *, const void *, const struct qd_dev *previous_dev,
			   const void *previous)
{
	return is_destroying(previous_dev, previous);
}

static void examine_teardown(struct qd_analysis *analysis, const struct qd_device_history *device,
			     const void *object)
{
	struct qd_diagnosis diag;

	if (!is_destroying(device->dev, object ?: &device->dev->info))
		return;
	diag = make_diagnosis(device, object, QD_SYMPTOM_DESTROYING);
	diag.progress = qd_compute_progress(device, object, was_destroying);
	try_rules(analysis, &diag);
}

static void examine_discards(struct qd_analysis *analysis, const struct qd_device_history *device)
{
	const struct qd_event *event;
	qd_discards discards = { 0 };

	qd_find_discards(device, &discards);
	qd_for_each(event, &discards) {
		struct qd_diagnosis diag = make_diagnosis(device, nullptr, QD_SYMPTOM_DISCARDED);

		diag.subject = event;
		diag.edge.waiting.pid = event->pid;
		diag.edge.waiting.comm = event->comm;
		diag.edge.waiting.lqpn = (struct qd_optional_u32){ event->lqpn, true };
		try_rules(analysis, &diag);
	}
	free(discards.items);
}

static void examine_device(struct qd_analysis *analysis, const struct qd_device_history *device)
{
	struct qd_diagnosis diag = make_diagnosis(device, nullptr, QD_SYMPTOM_DEVICE);
	const qd_record_list *tables = device->dev->tables;
	struct qd_qp_endpoint *endpoint;
	const void *object;

	try_rules(analysis, &diag);
	qd_for_each_endpoint(endpoint, device)
		examine_qp(analysis, endpoint);
	qd_find_retransmitters(analysis, device);
	examine_cqs(analysis, device);
	qd_for_each(object, &tables[QD_REC_CM_ID])
		examine_cm_id(analysis, device, object);
	examine_discards(analysis, device);
	examine_teardown(analysis, device, nullptr);
	for (unsigned int type = QD_FIRST_OBJECT; type <= QD_LAST_OBJECT; type++)
		qd_for_each(object, &tables[type])
			examine_teardown(analysis, device, object);
}

static void examine_thread(struct qd_analysis *analysis, const struct qd_thread_state *state)
{
	const struct qd_thread *thread = state->thread;
	const struct qd_owner *owner = qd_find_owner(state->host->newest, thread->pid);
	struct qd_diagnosis diag = {
		.edge.waiting = { .host = state->host,
				  .pid = thread->pid,
				  .comm = owner ? owner->comm : thread->comm },
		.symptom = QD_SYMPTOM_THREAD_BLOCKED,
		.subject = thread,
		.progress.stalled_ns = state->stalled_ns,
	};

	if (state->stalled_ns)
		try_rules(analysis, &diag);
}

void qd_evaluate_rules(struct qd_analysis *analysis)
{
	struct qd_thread_state state;
	const struct qd_device_history *device;

	qd_for_each(device, &analysis->topology.devices)
		examine_device(analysis, device);
	qd_for_each(state, &analysis->topology.threads)
		examine_thread(analysis, &state);
}
