// SPDX-License-Identifier: GPL-2.0
#include "ring.h"

bool qd_decode_next_entry(struct qd_blob *rest, struct qd_entry_ref *ref, struct qd_entry *entry)
{
	ref->data = rest->data;
	return rest->len && qd_parse_next_entry(rest, &ref->queue->ring, entry) > 0;
}

bool qd_decode_entry_ref(struct qd_entry_ref ref, struct qd_entry *entry)
{
	struct qd_blob rest = qd_get_all_entries(ref.queue);

	if (!ref.queue) {
		qd_entry_clear(entry, &(struct qd_ring){ 0 });
		return false;
	}
	rest.len -= ref.data - rest.data;
	rest.data = ref.data;
	return qd_decode_next_entry(&rest, &ref, entry);
}

struct qd_entry_ref qd_find_newest_entry(const struct qd_queue *queue, struct qd_blob entries)
{
	struct qd_entry_ref newest = { 0 };
	struct qd_blob fields;

	for (const u8 *data = entries.data; qd_parse_next_record(&entries, &fields) > 0;
	     data = entries.data)
		newest = (struct qd_entry_ref){ queue, data };
	return newest;
}

bool qd_is_signaled(const struct qd_qp *qp, const struct qd_wqe *wqe)
{
	return qp->sq_sig_all || wqe->flags & QD_SEND_SIGNALED;
}

bool qd_consumes_receive(const struct qd_wqe *wqe)
{
	return qd_is(wqe, opcode, QD_WR_SEND) || wqe->opcode == QD_WR_SEND_WITH_IMM ||
	       wqe->opcode == QD_WR_SEND_WITH_INV || wqe->opcode == QD_WR_RDMA_WRITE_WITH_IMM;
}

bool qd_needs_response(const struct qd_wqe *wqe)
{
	return wqe->opcode == QD_WR_RDMA_READ || wqe->opcode == QD_WR_CMP_AND_SWP ||
	       wqe->opcode == QD_WR_FETCH_AND_ADD ||
	       (wqe->opcode >= QD_WR_RDMA_READ_WITH_INV &&
		wqe->opcode <= QD_WR_MASKED_FETCH_AND_ADD);
}

u32 qd_get_remote_access(const struct qd_wqe *wqe)
{
	if (!qd_has(wqe, opcode))
		return 0;
	switch (wqe->opcode) {
	case QD_WR_RDMA_WRITE:
	case QD_WR_RDMA_WRITE_WITH_IMM:
	case QD_WR_ATOMIC_WRITE:
		return QD_ACCESS_REMOTE_WRITE;
	case QD_WR_RDMA_READ:
	case QD_WR_RDMA_READ_WITH_INV:
		return QD_ACCESS_REMOTE_READ;
	default:
		return qd_needs_response(wqe) ? QD_ACCESS_REMOTE_ATOMIC : 0;
	}
}

/* If the outstanding count is only an upper bound, unsignaled sends may have completed. */
struct qd_entry_ref qd_find_pending_send(const struct qd_qp *qp)
{
	const struct qd_queue *sq = qd_find_queue(qp, QD_RING_SQ);
	struct qd_entry entry;
	struct qd_entry_ref ref;

	if (!qd_is_queue_readable(sq))
		return (struct qd_entry_ref){ 0 };
	qd_for_each_entry_ref(&ref, &entry, sq, qd_get_live_entries(sq))
		if (sq->ring.window == QD_ACCURACY_EXACT || qd_is_signaled(qp, &entry.wqe))
			return ref;
	return (struct qd_entry_ref){ 0 };
}
