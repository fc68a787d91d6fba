// SPDX-License-Identifier: GPL-2.0
/*
 * QP modify and destroy events. The probes run on function entry, where the caller keeps the QP
 * alive. Preemption is disabled, which also makes them RCU read-side sections, so the driver
 * readers must not sleep.
 */
#include <linux/hash.h>
#include <linux/ptrace.h>

#include "async_events.h"
#include "history.h"
#include "live/kprobes.h"
#include "live/reset_marks.h"
#include "live/snapshots.h"
#include "qp_events.h"
#include "shared/format/event.h"
#include "shared/snapshot/ring_chunk.h"

#define ERR_REQUEST_HASH_BITS 10

/* struct qd_snapshot is too large for the stack or for a per-CPU variable. */
static struct qd_snapshot snapshot_pool[4];
static unsigned long snapshots_in_use;

/*
 * A lossy hash table of QPs that their owner moved to ERR, as on any disconnect. Their SQs need not
 * be searched for an error status.
 */
static const struct ib_qp *err_requests[BIT(ERR_REQUEST_HASH_BITS)];

static const struct ib_qp **get_err_request_slot(const struct ib_qp *qp)
{
	return &err_requests[hash_ptr(qp, ERR_REQUEST_HASH_BITS)];
}

static void inspect_send_wqe(struct qd_event *event, const struct qd_qp *qp,
			     const struct qd_wqe *wqe)
{
	if (!event->signaled && wqe->live && (qp->sq_sig_all || (wqe->flags & QD_SEND_SIGNALED))) {
		qd_set(event, signaled, true);
		if (qd_has(wqe, opcode))
			qd_set(event, opcode, wqe->opcode);
		if (qd_has(wqe, wr_id))
			qd_set(event, wr_id, wqe->wr_id);
	}
	if (qp->state == QD_QPS_ERR && wqe->status && wqe->status != QD_WC_WR_FLUSH_ERR)
		qd_set(event, status, wqe->status);
}

static void inspect_send_chunk(struct qd_event *event, struct qd_snapshot *snapshot,
			       const struct qd_ring_chunk *chunk)
{
	struct qd_blob remaining = qd_get_chunk_entries(chunk);

	while (qd_parse_next_entry(&remaining, &chunk->cursor.ring, &snapshot->slot.entry) > 0)
		inspect_send_wqe(event, &snapshot->record.qp, &snapshot->slot.entry.wqe);
}

/* Reads at most two chunks of the SQ: the oldest live entries, and the newest consumed ones. */
static void inspect_send_queue(struct qd_event *event, struct qd_snapshot *snapshot)
{
	const struct qd_qp *qp = &snapshot->record.qp;
	struct qd_ring_chunk *chunk = &snapshot->chunks[0];
	struct qd_ring_cursor *cursor = &chunk->cursor;
	u32 skip_count;

	qd_snapshot_read_sends(snapshot);
	if (qd_has(qp, rqpn))
		qd_set(event, rqpn, qp->rqpn);
	if (event->from == QD_QPS_ERR && qp->recv_status)
		qd_set(event, status, qp->recv_status);
	inspect_send_chunk(event, snapshot, chunk);
	if (event->discarded_sends && !cursor->ring.unavailable && !cursor->live.remaining)
		qd_set(event, signaled, event->signaled);
	if (!cursor->ring.more || event->from != QD_QPS_ERR)
		return;
	skip_count = cursor->history.remaining -
		     min_t(u32, cursor->history.remaining, QD_CHUNK_MAX_ENTRIES);
	cursor->history.next += skip_count;
	cursor->history.remaining -= skip_count;
	cursor->live.remaining = 0;
	if (!qd_read_next_chunk(snapshot, chunk))
		inspect_send_chunk(event, snapshot, chunk);
}

static void set_previous_state(struct qd_event *event, const struct qd_qp *qp)
{
	if (!qd_has(qp, state))
		return;
	qd_set(event, from, qp->state);
	qd_set(event, from_source, qp->state_source);
}

static void count_discarded_wqes(struct qd_event *event, struct qd_snapshot *snapshot)
{
	const struct qd_ring *sq = &snapshot->chunks[0].cursor.ring;
	const struct qd_ring *rq = &snapshot->chunks[1].cursor.ring;
	const struct ib_qp *qp = qd_to_pointer(snapshot->object.address);
	bool has_failed;

	qd_snapshot_read_indices(snapshot);
	set_previous_state(event, &snapshot->record.qp);
	has_failed = event->from == QD_QPS_ERR && READ_ONCE(*get_err_request_slot(qp)) != qp;
	if (sq->unavailable)
		qd_set(event, unavailable, sq->unavailable);
	if (qd_has(sq, outstanding)) {
		qd_set(event, discarded_sends, sq->outstanding);
		qd_set(event, window, sq->window);
	}
	if (qd_has(rq, outstanding) && rq->window <= sq->window)
		qd_set(event, discarded_recvs, rq->outstanding);
	if (!sq->unavailable && (has_failed || sq->outstanding))
		inspect_send_queue(event, snapshot);
	if (event->discarded_sends && qp->send_cq)
		qd_set(event, send_cqn, qp->send_cq->res.id);
}

/* The spin is short: a holder cannot be preempted, and kprobes do not nest. */
static struct qd_snapshot *acquire_snapshot(void)
{
	unsigned int i = 0;

	while (test_and_set_bit_lock(i, &snapshots_in_use)) {
		i = (i + 1) % ARRAY_SIZE(snapshot_pool);
		cpu_relax();
	}
	return &snapshot_pool[i];
}

static void release_snapshot(struct qd_snapshot *snapshot)
{
	qd_snapshot_free_cache(snapshot);
	clear_bit_unlock(snapshot - snapshot_pool, &snapshots_in_use);
}

/* Reads the driver's state of @qp before the probed call changes it. */
static void read_previous_state(struct qd_event *event, const struct ib_qp *qp, bool discards_wqes)
{
	struct qd_snapshot *snapshot = acquire_snapshot();
	enum qd_unavailable_reason reason;

	reason = qd_snapshot_probed_qp(snapshot, qp);
	if (reason)
		qd_set(event, unavailable, reason);
	else
		set_previous_state(event, &snapshot->record.qp);
	/* Both calls may allocate memory, which can sleep on PREEMPT_RT. */
	if (!reason && !IS_ENABLED(CONFIG_PREEMPT_RT)) {
		if (discards_wqes)
			count_discarded_wqes(event, snapshot);
		else if (qd_is(event, from, QD_QPS_RESET) && event->to == QD_QPS_INIT)
			qd_update_reset_mark(snapshot);
	}
	release_snapshot(snapshot);
}

static void record_qp_event(struct qd_event_entry *entry)
{
	struct qd_event *event = &entry->event;

	if (event->error || event->status || qd_event_lost_completion(event))
		qd_set(event, notable, true);
	qd_history_add(entry);
}

static int on_modify_entry(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct ib_qp *qp = qd_get_argument(regs, 0);
	const struct ib_qp_attr *attr = qd_get_argument(regs, 1);
	int mask = regs_get_kernel_argument(regs, 2);
	struct qd_event_entry *entry = (void *)instance->data;
	struct qd_event *event = &entry->event;

	qd_event_entry_init_qp(entry, QD_KIND_MODIFY, qp);
	if (mask & IB_QP_STATE)
		qd_set(event, to, attr->qp_state);
	read_previous_state(event, qp, qd_is(event, to, QD_QPS_RESET));
	if (mask & IB_QP_DEST_QPN)
		qd_set(event, rqpn, attr->dest_qp_num);
	if (event->to == QD_QPS_ERR && event->from != QD_QPS_ERR)
		WRITE_ONCE(*get_err_request_slot(qp), qp);
	else if (event->to == QD_QPS_INIT && READ_ONCE(*get_err_request_slot(qp)) == qp)
		WRITE_ONCE(*get_err_request_slot(qp), NULL);
	if (event->kernel)
		qd_probe_qp_handlers(qp);
	return 0;
}

static int on_modify_return(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct qd_event_entry *entry = (void *)instance->data;
	struct qd_event *event = &entry->event;
	int err = regs_return_value(regs);

	if (err) {
		qd_set(event, error, abs(err));
		qd_unset(event, discarded_sends);
		qd_unset(event, discarded_recvs);
		qd_unset(event, signaled);
	}
	if (err || qd_has(event, to))
		record_qp_event(entry);
	return 0;
}

/* Records on entry, so that a destroy that never returns is also in the history. */
static int on_destroy_entry(struct kprobe *kp, struct pt_regs *regs)
{
	const struct ib_qp *qp = qd_get_argument(regs, 0);
	bool is_busy = atomic_read(&qp->usecnt);
	struct qd_event_entry entry;

	/* Closing a handle to a shared XRC QP does not destroy the QP. */
	if (qp->real_qp != qp)
		return 0;
	qd_event_entry_init_qp(&entry, QD_KIND_DESTROY, qp);
	if (current->flags & PF_EXITING)
		qd_set(&entry.event, exiting, true);
	if (is_busy)
		qd_set(&entry.event, error, EBUSY);
	read_previous_state(&entry.event, qp, !is_busy);
	if (!is_busy)
		qd_remove_reset_mark(qp);
	record_qp_event(&entry);
	return 0;
}

/*
 * Both exported modify functions call _ib_modify_qp(). So does ib_drain_qp(), which inlines them.
 */
static struct qd_probe modify_probe =
	QD_KRETPROBE("_ib_modify_qp", on_modify_entry, on_modify_return, struct qd_event_entry);
static struct qd_probe destroy_probe = QD_KPROBE("ib_destroy_qp_user", on_destroy_entry);

static void start_qp_events(void)
{
	qd_register_probe(&modify_probe);
	qd_register_probe(&destroy_probe);
}

static void stop_qp_events(void)
{
	qd_unregister_probe(&destroy_probe);
	qd_unregister_probe(&modify_probe);
	qd_remove_all_reset_marks();
}

static void report_qp_losses(struct qd_history *history)
{
	history->missed +=
		qd_count_missed_calls(&modify_probe) + qd_count_missed_calls(&destroy_probe);
	if (!modify_probe.registered)
		history->unrecorded |= QD_FROM_MODIFY | QD_FROM_KERNEL_ASYNC;
	if (!destroy_probe.registered)
		history->unrecorded |= QD_FROM_DESTROY;
}

const struct qd_event_source qd_qp_events = {
	.start = start_qp_events,
	.stop = stop_qp_events,
	.report_losses = report_qp_losses,
};
