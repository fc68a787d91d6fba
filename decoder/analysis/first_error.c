// SPDX-License-Identifier: GPL-2.0
#include "first_error.h"

#include "endpoint.h"

constexpr u32 WQE_COUNTER_MASK = 0xffff;

static bool is_error(u32 status)
{
	return status != QD_WC_SUCCESS && status != QD_WC_WR_FLUSH_ERR;
}

static bool is_state_current(const struct qd_qp *qp)
{
	return qd_has(qp, state) && qp->state_source != QD_SOURCE_CACHED;
}

static bool may_have_failed(const struct qd_qp *qp)
{
	return qp->state == QD_QPS_ERR || qp->state == QD_QPS_SQE ||
	       (!is_state_current(qp) && !qd_is(qp, state, QD_QPS_RESET) &&
		qp->state != QD_QPS_INIT && !qp->stale_error_cqe);
}

/* A success after an error means that the QP was reset, or that its number was reused. */
static void record_completion(struct qd_qp_endpoint *endpoint, const struct qd_cqe *cqe,
			      struct qd_entry_ref ref)
{
	if (cqe->status == QD_WC_SUCCESS && endpoint->qp->state != QD_QPS_SQE)
		endpoint->error = (struct qd_entry_ref){ 0 };
	else if (is_error(cqe->status) && !endpoint->error.queue)
		endpoint->error = ref;
	endpoint->flushed = endpoint->qp->state != QD_QPS_SQE && cqe->status != QD_WC_SUCCESS;
}

static void scan_completions(const struct qd_device_history *device, const struct qd_cq *cq,
			     struct qd_blob (*get_entries)(const struct qd_queue *queue))
{
	const struct qd_queue *queue = qd_find_queue(cq, QD_RING_CQ);
	struct qd_entry entry;
	struct qd_entry_ref ref;

	qd_for_each_entry_ref(&ref, &entry, queue, get_entries(queue)) {
		struct qd_qp_endpoint *endpoint =
			entry.cqe.lqpn ? qd_find_endpoint(device, entry.cqe.lqpn) : nullptr;

		if (!endpoint || !may_have_failed(endpoint->qp))
			continue;
		/* Successes in the QP's other CQ are not ordered relative to the error. */
		if (entry.cqe.status != QD_WC_SUCCESS || !endpoint->error.queue ||
		    endpoint->error.queue == queue)
			record_completion(endpoint, &entry.cqe, ref);
	}
}

/* @scanned prevents a rescan of a CQ that several QPs share. */
static void scan_cq(const struct qd_device_history *device, u32 cqn, bool *scanned)
{
	qd_record_list found = qd_find_objects(device->dev, QD_REC_CQ, cqn);
	size_t index;

	if (!found.count)
		return;
	index = found.items - device->dev->tables[QD_REC_CQ].items;
	if (scanned[index])
		return;
	scanned[index] = true;
	scan_completions(device, found.items[0], qd_get_history_entries);
	scan_completions(device, found.items[0], qd_get_live_entries);
}

static bool is_completion_for(const struct qd_cqe *cqe, const struct qd_wqe *wqe)
{
	if (qd_has(cqe, wqe_counter) && qd_has(wqe, wqe_counter))
		return !((cqe->wqe_counter ^ wqe->wqe_counter) & WQE_COUNTER_MASK);
	return qd_has(cqe, wr_id) && qd_is(wqe, wr_id, cqe->wr_id);
}

static struct qd_entry_ref find_completed_wqe(const struct qd_queue *queue,
					      const struct qd_cqe *cqe)
{
	struct qd_entry_ref ref, found = { 0 };
	struct qd_entry entry;

	qd_for_each_entry_ref(&ref, &entry, queue, qd_get_all_entries(queue))
		if (is_completion_for(cqe, &entry.wqe))
			found = ref;
	return found;
}

/* An entry of an SRQ under one of the keys that is_completion_for() compares. */
struct receive_key {
	bool is_counter;
	u64 value;
	const u8 *data;
};

/* Built on first use: thousands of failed QPs may share one deep SRQ. */
struct srq_index {
	QD_VECTOR(struct receive_key) keys;
	bool has_counters, built;
};

/* Of equal keys, the last entry in the dump comes first. */
static int compare_receive_keys(const void *left, const void *right)
{
	const struct receive_key *a = left, *b = right;

	return qd_compare_numbers(a->is_counter, b->is_counter) ?:
		       qd_compare_numbers(a->value, b->value)	?:
		       qd_compare_numbers((uintptr_t)b->data, (uintptr_t)a->data);
}

static void build_srq_index(struct srq_index *index, const struct qd_queue *queue)
{
	struct qd_entry_ref ref;
	struct qd_entry entry;

	qd_for_each_entry_ref(&ref, &entry, queue, qd_get_all_entries(queue)) {
		struct receive_key counter = { true, entry.wqe.wqe_counter & WQE_COUNTER_MASK,
					       ref.data };
		struct receive_key wr_id = { false, entry.wqe.wr_id, ref.data };

		index->has_counters |= qd_has(&entry.wqe, wqe_counter);
		if (qd_has(&entry.wqe, wqe_counter))
			qd_append(&index->keys, counter);
		if (qd_has(&entry.wqe, wr_id))
			qd_append(&index->keys, wr_id);
	}
	qd_sort(&index->keys, compare_receive_keys);
	index->built = true;
}

static struct qd_entry_ref find_srq_entry(struct srq_index *index, const struct qd_queue *queue,
					  const struct qd_cqe *cqe)
{
	struct receive_key key = { .data = queue->entries + qd_get_all_entries(queue).len };
	const struct receive_key *keys;
	size_t position;

	if (!index->built)
		build_srq_index(index, queue);
	key.is_counter = index->has_counters && qd_has(cqe, wqe_counter);
	key.value = key.is_counter ? cqe->wqe_counter & WQE_COUNTER_MASK : cqe->wr_id;
	keys = index->keys.items;
	qd_lower_bound(position, index->keys.count,
		       compare_receive_keys(&keys[position], &key) < 0);
	if ((!key.is_counter && !qd_has(cqe, wr_id)) || position == index->keys.count ||
	    keys[position].is_counter != key.is_counter || keys[position].value != key.value)
		return (struct qd_entry_ref){ 0 };
	return (struct qd_entry_ref){ queue, keys[position].data };
}

/* @srq_indexes is parallel to the SRQ table of the device. */
static struct qd_entry_ref find_completed_receive(const struct qd_qp_endpoint *endpoint,
						  const struct qd_cqe *cqe,
						  struct srq_index *srq_indexes)
{
	const struct qd_queue *queue = qd_get_receive_queue(endpoint);
	const struct qd_dev *dev = endpoint->device->dev;
	qd_record_list srq;

	if (!queue || !qd_has(endpoint->qp, srqn))
		return find_completed_wqe(queue, cqe);
	srq = qd_find_objects(dev, QD_REC_SRQ, endpoint->qp->srqn);
	return find_srq_entry(&srq_indexes[srq.items - dev->tables[QD_REC_SRQ].items], queue, cqe);
}

static bool find_wqe_error(struct qd_qp_endpoint *endpoint)
{
	const struct qd_queue *sq = qd_find_queue(endpoint->qp, QD_RING_SQ);
	struct qd_entry entry;
	struct qd_entry_ref ref;

	qd_for_each_entry_ref(&ref, &entry, sq, qd_get_all_entries(sq)) {
		if (!is_error(entry.wqe.status))
			continue;
		endpoint->status = min_t(u32, entry.wqe.status, UINT8_MAX);
		endpoint->work = ref;
		return true;
	}
	return false;
}

static bool find_cqe_error(struct qd_qp_endpoint *endpoint, struct srq_index *srq_indexes)
{
	const struct qd_cqe *cqe;
	struct qd_entry entry;

	if (!qd_decode_entry_ref(endpoint->error, &entry))
		return false;
	cqe = &entry.cqe;
	endpoint->status = min_t(u32, cqe->status, UINT8_MAX);
	endpoint->responder_error = qd_has(cqe, queue) ? cqe->queue != QD_RING_SQ :
							 endpoint->qp->recv_status == cqe->status;
	if (!endpoint->responder_error)
		endpoint->work = find_completed_wqe(qd_find_queue(endpoint->qp, QD_RING_SQ), cqe);
	if (endpoint->responder_error || (!endpoint->work.queue && !qd_has(cqe, queue))) {
		endpoint->work = find_completed_receive(endpoint, cqe, srq_indexes);
		endpoint->responder_error |= !!endpoint->work.queue;
	}
	return true;
}

/* An invalid request that consumes no receive generates no CQE at the responder. */
static void find_responder_error(struct qd_qp_endpoint *endpoint)
{
	const struct qd_qp *qp = endpoint->qp;

	if (is_error(qp->recv_status))
		endpoint->status = qp->recv_status;
	else if (qp->async_events & BIT(QD_EVENT_QP_ACCESS_ERR))
		endpoint->status = QD_WC_REM_ACCESS_ERR;
	else if (qp->async_events & BIT(QD_EVENT_QP_REQ_ERR))
		endpoint->status = QD_WC_REM_INV_REQ_ERR;
	else if (qd_has(qp, terminate) && qp->terminate != QD_TERM_LOCAL)
		endpoint->status = QD_WC_FATAL_ERR;
	endpoint->responder_error = endpoint->status != QD_WC_SUCCESS;
	if (!endpoint->status && qp->async_events & BIT(QD_EVENT_QP_FATAL))
		endpoint->status = QD_WC_FATAL_ERR;
}

static void find_first_error(struct qd_qp_endpoint *endpoint, struct srq_index *srq_indexes)
{
	struct qd_entry_ref pending = endpoint->work;

	endpoint->work = (struct qd_entry_ref){ 0 };
	if (!find_wqe_error(endpoint) && !find_cqe_error(endpoint, srq_indexes))
		find_responder_error(endpoint);
	if (endpoint->status)
		endpoint->flushed = endpoint->qp->state != QD_QPS_SQE;
	else
		endpoint->work = pending;
}

void qd_find_first_errors(const struct qd_device_history *device)
{
	bool *scanned = qd_zalloc(device->dev->tables[QD_REC_CQ].count + 1);
	size_t srq_count = device->dev->tables[QD_REC_SRQ].count;
	struct srq_index *srq_indexes = qd_zalloc((srq_count + 1) * sizeof(*srq_indexes));
	struct qd_qp_endpoint *endpoint;

	qd_for_each_endpoint(endpoint, device) {
		if (!may_have_failed(endpoint->qp))
			continue;
		scan_cq(device, endpoint->qp->send_cqn, scanned);
		scan_cq(device, endpoint->qp->recv_cqn, scanned);
		find_first_error(endpoint, srq_indexes);
	}
	for (size_t i = 0; i < srq_count; i++)
		free(srq_indexes[i].keys.items);
	free(srq_indexes);
	free(scanned);
}

/* When an iWARP peer terminates the connection, a send in progress fails as a side effect. */
static bool is_secondary_error(const struct qd_qp_endpoint *endpoint)
{
	return endpoint->status == QD_WC_LOC_QP_OP_ERR && !endpoint->responder_error &&
	       !qd_has(endpoint->qp, terminate) && qd_is_paired(endpoint) &&
	       endpoint->peer->status && qd_has(endpoint->peer->qp, terminate);
}

void qd_clear_secondary_errors(const struct qd_topology *topology)
{
	const struct qd_device_history *device;
	struct qd_qp_endpoint *endpoint;

	qd_for_each(device, &topology->devices)
		qd_for_each_endpoint(endpoint, device)
			if (is_secondary_error(endpoint))
				endpoint->status = QD_WC_SUCCESS;
}
