// SPDX-License-Identifier: GPL-2.0
#include "progress.h"

#include "endpoint.h"

constexpr u32 PSN_MASK = 0xffffff;

static u64 get_uptime(const struct qd_dev *dev)
{
	return dev->sample->header.uptime_ns;
}

static u64 get_interval(const struct qd_dev *a, const struct qd_dev *b)
{
	return get_uptime(a) > get_uptime(b) ? get_uptime(a) - get_uptime(b) :
					       get_uptime(b) - get_uptime(a);
}

/* SMI and GSI QPs have the same number on every port, so also match the port. */
static const void *find_same_object(const struct qd_dev *sample_dev, const union qd_record *object)
{
	const union qd_record *other;
	qd_record_list candidates;

	if (!object)
		return &sample_dev->info;
	candidates = qd_find_objects(sample_dev, qd_get_record_type(object), object->object.id);
	qd_for_each(other, &candidates)
		if (candidates.count == 1 || qd_get_record_type(object) != QD_REC_QP ||
		    other->qp.port == object->qp.port)
			return other;
	return nullptr;
}

struct qd_progress qd_compute_progress(const struct qd_device_history *device, const void *object,
				       qd_unchanged_fn *is_unchanged)
{
	const void *current = object ?: &device->dev->info;
	struct qd_progress progress = { 0 };
	const struct qd_dev *sample_dev;

	qd_for_each(sample_dev, &device->samples) {
		const void *previous =
			sample_dev == device->dev ? nullptr : find_same_object(sample_dev, object);
		u64 interval_ns = get_interval(sample_dev, device->dev);

		if (sample_dev == device->dev ||
		    (!previous && !qd_is_sample_complete(sample_dev->sample)))
			continue;
		if (!previous || !is_unchanged(device->dev, current, sample_dev, previous)) {
			/*
			 * A change since a sample older than QD_MAX_SKEW_NS does not show current
			 * progress.
			 */
			progress.moving = !progress.stalled_ns && interval_ns <= QD_MAX_SKEW_NS;
			break;
		}
		if (interval_ns >= QD_MIN_STALL_NS && interval_ns > progress.stalled_ns) {
			progress.stalled_ns = interval_ns;
			progress.previous = previous;
		}
	}
	return progress;
}

static bool is_consumer_unchanged(const struct qd_queue *current, const struct qd_queue *previous)
{
	if (!current || !previous)
		return current == previous;
	return !current->ring.changing && current->ring.consumer == previous->ring.consumer;
}

/* On RC, retries rewind sq_psn, so use unacked_psn. */
static u32 get_sent_psn(const struct qd_qp *qp)
{
	return qp->type == QD_QPT_RC ? qp->unacked_psn : qp->sq_psn;
}

/* Fields from an adapter query are in one sample only, so both samples must have @field. */
#define field_changed(current, previous, field) \
	(qd_has(current, field) && qd_has(previous, field) && (current)->field != (previous)->field)

static u32 count_sent_packets(const struct qd_qp *current, const struct qd_qp *previous)
{
	bool moved = current->type == QD_QPT_RC ? field_changed(current, previous, unacked_psn) :
						  field_changed(current, previous, sq_psn);

	return moved ? (get_sent_psn(current) - get_sent_psn(previous)) & PSN_MASK : 0;
}

static u32 count_received_packets(const struct qd_qp *current, const struct qd_qp *previous)
{
	return field_changed(current, previous, rq_psn) ?
		       (current->rq_psn - previous->rq_psn) & PSN_MASK :
		       0;
}

static bool is_requester_unchanged(const struct qd_qp *current, const struct qd_qp *previous)
{
	return current->pid == previous->pid && !field_changed(current, previous, send_cqn) &&
	       !field_changed(current, previous, rqpn) &&
	       !field_changed(current, previous, initial_sq_psn) &&
	       !count_sent_packets(current, previous);
}

/*
 * Ring indices wrap and wr_ids repeat, so PSNs are compared first. Without PSNs, bytes_left shows
 * the progress of a long message.
 */
bool qd_is_send_unchanged(const struct qd_dev *, const void *current, const struct qd_dev *,
			  const void *previous)
{
	const struct qd_qp *qp = current, *previous_qp = previous;
	struct qd_entry a, b;

	if (!is_requester_unchanged(qp, previous_qp) ||
	    !qd_decode_entry_ref(qd_find_pending_send(qp), &a) ||
	    !qd_decode_entry_ref(qd_find_pending_send(previous_qp), &b))
		return false;
	return qd_find_queue(qp, QD_RING_SQ)->ring.consumer ==
		       qd_find_queue(previous_qp, QD_RING_SQ)->ring.consumer &&
	       a.wqe.slot == b.wqe.slot && a.wqe.wr_id == b.wqe.wr_id &&
	       a.wqe.wqe_counter == b.wqe.wqe_counter &&
	       (qd_has(previous_qp, unacked_psn) || a.wqe.bytes_left == b.wqe.bytes_left);
}

static bool is_ring_unchanged(const void *current, const void *previous, enum qd_ring_kind kind)
{
	const struct qd_queue *a = qd_find_queue(current, kind), *b = qd_find_queue(previous, kind);

	return is_consumer_unchanged(a, b) && (!a || a->ring.producer == b->ring.producer);
}

bool qd_is_traffic_unchanged(const struct qd_dev *, const void *current, const struct qd_dev *,
			     const void *previous)
{
	return is_requester_unchanged(current, previous) &&
	       !count_received_packets(current, previous) &&
	       is_ring_unchanged(current, previous, QD_RING_SQ) &&
	       is_ring_unchanged(current, previous, QD_RING_RQ);
}

/* After a reconnect, the PSNs of a QP are unrelated to the previous ones. */
static bool is_same_connection(const struct qd_qp *current, const struct qd_qp *previous)
{
	return current->pid == previous->pid && current->state == previous->state &&
	       !field_changed(current, previous, rqpn) &&
	       !field_changed(current, previous, initial_sq_psn) &&
	       !field_changed(current, previous, initial_rq_psn);
}

struct qd_traffic qd_compute_traffic(const struct qd_dev *previous_dev, const struct qd_qp *qp)
{
	const struct qd_qp *previous =
		previous_dev ? find_same_object(previous_dev, (const void *)qp) : nullptr;
	struct qd_traffic traffic = {
		.moved = previous && !qd_is_traffic_unchanged(nullptr, qp, previous_dev, previous)
	};

	if (!previous || !is_same_connection(qp, previous))
		return traffic;
	traffic.sent.value = count_sent_packets(qp, previous);
	traffic.sent.has_value = qp->type == QD_QPT_RC ? qd_has(qp, unacked_psn) :
							 qd_has(qp, sq_psn);
	if (qd_is_pairable(qp) && qd_has(qp, rq_psn))
		traffic.received =
			(struct qd_optional_u32){ count_received_packets(qp, previous), true };
	return traffic;
}

/* Whether enough packets passed for the CQ's consumer index to wrap to the same value. */
static bool may_have_wrapped(const struct qd_dev *dev, const struct qd_dev *previous_dev,
			     const struct qd_queue *previous_queue, const struct qd_cqe *oldest)
{
	const struct qd_qp *current = qd_find_referenced_object(dev, QD_REC_QP, oldest, lqpn);
	const struct qd_qp *previous =
		qd_find_referenced_object(previous_dev, QD_REC_QP, oldest, lqpn);
	u32 packets = current && previous ? count_sent_packets(current, previous) +
						    count_received_packets(current, previous) :
					    0;

	return packets && previous_queue->live_count + packets > previous_queue->ring.slots;
}

bool qd_is_cq_unchanged(const struct qd_dev *dev, const void *current,
			const struct qd_dev *previous_dev, const void *previous)
{
	const struct qd_queue *queue = qd_find_queue(current, QD_RING_CQ);
	const struct qd_queue *previous_queue = qd_find_queue(previous, QD_RING_CQ);
	const struct qd_cq *cq = current, *previous_cq = previous;
	struct qd_entry a, b;

	if (!is_consumer_unchanged(queue, previous_queue) || !queue || !queue->live_count ||
	    !previous_queue->live_count || field_changed(cq, previous_cq, events_read))
		return false;
	qd_decode_entry_ref((struct qd_entry_ref){ queue, queue->entries }, &a);
	qd_decode_entry_ref((struct qd_entry_ref){ previous_queue, previous_queue->entries }, &b);
	return a.cqe.lqpn == b.cqe.lqpn && a.cqe.wr_id == b.cqe.wr_id &&
	       a.cqe.wqe_counter == b.cqe.wqe_counter &&
	       !may_have_wrapped(dev, previous_dev, previous_queue, &a.cqe);
}
