// SPDX-License-Identifier: GPL-2.0
#include "activity.h"

#include "diagnose.h"
#include "drivers/capabilities.h"
#include "model/queue_status.h"
#include "progress.h"
#include "rule.h"

/* The topology has been freed, so this file must not use a diagnosis's endpoints or device. */

constexpr u32 FAILURE_SYMPTOMS = QD_SYMPTOM_RETRY_EXCEEDED | QD_SYMPTOM_WC_ERROR;

static bool has_unpolled_receive(const struct qd_cq *cq)
{
	const struct qd_queue *queue = qd_find_queue(cq, QD_RING_CQ);
	struct qd_entry entry;

	qd_for_each_entry(&entry, queue, qd_get_live_entries(queue))
		if (qd_has(&entry.cqe, queue) && entry.cqe.queue != QD_RING_SQ)
			return true;
	return false;
}

/*
 * A suspected diagnosis counts only if an operation made no progress between the samples. Other
 * suspicions also fit a program that is idle, or that polls its send completions late.
 */
static bool is_stall(const struct qd_diagnosis *diag)
{
	if (!diag->dev)
		return false;
	if (diag->edge.proven || diag->symptom & FAILURE_SYMPTOMS)
		return true;
	if (!diag->progress.stalled_ns)
		return false;
	if (diag->symptom == QD_SYMPTOM_CQ_PENDING)
		return has_unpolled_receive(diag->subject);
	return diag->symptom &
	       (QD_SYMPTOM_SEND_STALLED | QD_SYMPTOM_CM_STALLED | QD_SYMPTOM_DESTROYING);
}

/* iWARP has no RNR NAK. */
static bool hides_rnr_waits(const struct qd_dev *dev)
{
	const struct qd_port *port;

	qd_for_each(port, &dev->tables[QD_REC_PORT])
		if (port->protocol == QD_PROTOCOL_IWARP)
			return false;
	return qd_get_capabilities(&dev->info)->rnr_wait == QD_SUPPORT_NONE;
}

/*
 * On such a driver, a late receiver looks like an unreachable one. The latter soon fails the QP
 * with RETRY_EXC_ERR, which is a fault.
 */
static bool may_be_hidden_rnr(const struct qd_diagnosis *diag)
{
	const struct qd_queue *sq;
	struct qd_entry entry;

	if (diag->symptom != QD_SYMPTOM_SEND_STALLED || diag->edge.proven ||
	    !diag->edge.fault_unattributed || !hides_rnr_waits(diag->dev))
		return false;
	sq = qd_find_queue(diag->subject, QD_RING_SQ);
	qd_for_each_entry(&entry, sq, qd_get_live_entries(sq))
		if (qd_consumes_receive(&entry.wqe))
			return true;
	return false;
}

/* A QP that has failed does not recover, whatever the root cause. */
static bool is_application_wait(const struct qd_diagnosis *diag)
{
	const struct qd_diagnosis *root = diag->root;

	if (diag->symptom & (FAILURE_SYMPTOMS | QD_SYMPTOM_FLUSHED))
		return false;
	return root->rule->flags & QD_RULE_APPLICATION_TIMING || may_be_hidden_rnr(root);
}

static int compare_records(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(struct qd_stall_key));
}

struct qd_stall_record *qd_find_stall_record(const qd_stall_records *records,
					     const struct qd_stall_key *key)
{
	if (!records->count)
		return nullptr;
	return bsearch(key, records->items, records->count, sizeof(*records->items),
		       compare_records);
}

static struct qd_stall_key get_stall_key(const struct qd_stall *stall)
{
	const struct qd_endpoint_id *waiting = &stall->edge->waiting;
	const struct qd_object *object = stall->object;
	u32 ifindex = stall->dev->info.ifindex;

	if (object)
		return (struct qd_stall_key){ ifindex, qd_get_record_type(object), object->id,
					      object->pid };
	return (struct qd_stall_key){ ifindex, 0, waiting->lqpn.value, waiting->pid };
}

static void add_stalls(qd_stalls *stalls, const struct qd_finding *finding,
		       const qd_wait_edges *edges)
{
	const struct qd_wait_edge *edge;

	qd_for_each(edge, edges) {
		const struct qd_diagnosis *diag = qd_to_diagnosis(edge);
		struct qd_stall stall = { .edge = edge, .finding = finding, .dev = diag->dev };

		if (!is_stall(diag))
			continue;
		if (diag->subject && qd_is_object_type(qd_get_record_type(diag->subject)))
			stall.object = diag->subject;
		stall.key = get_stall_key(&stall);
		stall.is_teardown = diag->symptom == QD_SYMPTOM_DESTROYING;
		qd_append(stalls, stall);
	}
}

/*
 * A queue that moved since the last report is not in @previous, so its age restarts. The time as an
 * application wait does not count towards the threshold for faults: one sample of a long wait may
 * lack the evidence for its cause.
 */
static struct qd_stall_record update_record(const struct qd_stall *stall, u64 now_ns,
					    const qd_stall_records *previous)
{
	const struct qd_stall_record *match = qd_find_stall_record(previous, &stall->key);
	u64 since_ns = now_ns - stall->edge->stalled_ns;
	struct qd_stall_record record = { .key = stall->key,
					  .since_ns = since_ns,
					  .fault_since_ns = since_ns };

	if (match)
		record = *match;
	if (record.is_application_wait)
		record.fault_since_ns = now_ns;
	record.is_application_wait = is_application_wait(qd_to_diagnosis(stall->edge));
	return record;
}

static bool is_persistent(const struct qd_stall_record *record, u64 now_ns,
			  const struct qd_stall_thresholds *thresholds)
{
	if (record->is_application_wait)
		return now_ns - record->since_ns >= thresholds->application_ns;
	return now_ns - record->fault_since_ns >= thresholds->fault_ns ||
	       now_ns - record->since_ns >=
		       max_t(u64, thresholds->application_ns, thresholds->fault_ns);
}

static int compare_stalls(const void *left, const void *right)
{
	const struct qd_stall *a = left, *b = right;

	return qd_compare_numbers(b->age_ns, a->age_ns)			  ?:
		       qd_compare_numbers(a->edge->depth, b->edge->depth) ?:
		       qd_compare_numbers(a->key.id, b->key.id);
}

static void find_stalls(struct qd_activity_report *activity,
			const struct qd_stall_thresholds *thresholds, qd_stall_records *records)
{
	u64 now_ns = activity->sample->header.uptime_ns;
	const struct qd_finding *finding;
	qd_stall_records updated = {};
	qd_stalls candidates = {};
	struct qd_stall stall;

	qd_for_each(finding, &activity->report.findings) {
		add_stalls(&candidates, finding, &finding->affected);
		add_stalls(&candidates, finding, &finding->consequences);
	}
	qd_for_each(stall, &candidates) {
		struct qd_stall_record record = update_record(&stall, now_ns, records);

		stall.age_ns = now_ns - record.since_ns;
		stall.is_persistent = is_persistent(&record, now_ns, thresholds);
		if (record.is_application_wait && !stall.is_persistent)
			qd_append(&activity->waits, stall);
		else
			qd_append(&activity->stalls, stall);
		qd_append(&updated, record);
	}
	free(candidates.items);
	qd_sort(&activity->stalls, compare_stalls);
	qd_sort(&activity->waits, compare_stalls);
	qd_sort(&updated, compare_records);
	free(records->items);
	*records = updated;
}

static u32 get_occupancy(const void *object)
{
	const struct qd_queue *queue = qd_get_primary_queue(object);

	return qd_is_occupancy_known(queue) ? queue->ring.outstanding : 0;
}

static struct qd_rate compute_rate(struct qd_optional_u32 packets, u64 interval_ns)
{
	if (!packets.has_value || !interval_ns)
		return (struct qd_rate){ 0 };
	return (struct qd_rate){
		(packets.value * 1000 * QD_NSEC_PER_MSEC + interval_ns / 2) / interval_ns, true
	};
}

static void add_qp(struct qd_activity_report *activity, struct qd_device_totals *totals,
		   const struct qd_dev *previous, const struct qd_qp *qp)
{
	struct qd_traffic traffic = qd_compute_traffic(previous, qp);
	struct qd_qp_activity qp_activity = {
		.dev = totals->dev,
		.qp = qp,
		.sent = compute_rate(traffic.sent, activity->interval_ns),
		.received = compute_rate(traffic.received, activity->interval_ns),
		.moving = traffic.moved,
	};

	totals->qps++;
	totals->moving += qp_activity.moving;
	totals->unreadable += qd_get_queue_status(qp) == QD_QUEUE_UNAVAILABLE;
	totals->sends += get_occupancy(qp);
	if (qp_activity.moving || get_occupancy(qp))
		qd_append(&activity->busy, qp_activity);
}

static void add_device(struct qd_activity_report *activity, const struct qd_filter *filter,
		       const struct qd_dev *dev, const struct qd_dev *previous)
{
	struct qd_device_totals totals = { .dev = dev };
	struct qd_stall stall;
	const void *object;

	qd_for_each_match(object, filter, dev, QD_REC_QP)
		add_qp(activity, &totals, previous, object);
	qd_for_each_match(object, filter, dev, QD_REC_CQ)
		totals.completions += get_occupancy(object);
	qd_for_each(stall, &activity->stalls) {
		totals.stalls += stall.dev == dev;
		if (stall.dev == dev && stall.is_persistent && !totals.persistent_stalls++)
			totals.longest_stall_ns = stall.age_ns;
	}
	qd_append(&activity->devices, totals);
	activity->total.qps += totals.qps;
	activity->total.moving += totals.moving;
	activity->total.unreadable += totals.unreadable;
}

static int compare_activities(const void *left, const void *right)
{
	const struct qd_qp_activity *a = left, *b = right;

	return qd_compare_numbers(b->sent.per_second + b->received.per_second,
			a->sent.per_second + a->received.per_second) ?:
		       qd_compare_numbers(b->moving, a->moving) ?:
		       qd_compare_numbers(get_occupancy(b->qp), get_occupancy(a->qp)) ?:
		       qd_compare_numbers(a->qp->lqpn, b->qp->lqpn);
}

void qd_compute_activity(struct qd_activity_report *activity, const struct qd_model *model,
			 const struct qd_filter *filter, const struct qd_rule_set *rules,
			 const struct qd_stall_thresholds *thresholds, qd_stall_records *records)
{
	const struct qd_host *host = model->hosts.items[0];
	const struct qd_sample *previous = host->samples.items[0];
	const struct qd_dev *dev;

	*activity = (struct qd_activity_report){
		.sample = host->newest,
		.interval_ns = host->newest->header.uptime_ns - previous->header.uptime_ns,
	};
	qd_diagnose_model(&activity->report, model, filter, rules);
	find_stalls(activity, thresholds, records);
	qd_for_each_dev(dev, filter, activity->sample)
		add_device(activity, filter, dev, qd_find_dev(previous, dev->info.name));
	qd_sort(&activity->busy, compare_activities);
}

void qd_activity_report_free(struct qd_activity_report *activity)
{
	qd_report_free(&activity->report);
	free(activity->devices.items);
	free(activity->stalls.items);
	free(activity->waits.items);
	free(activity->busy.items);
}
