/* SPDX-License-Identifier: GPL-2.0 */
/* Driver-independent access to rings and their work requests. */
#ifndef QD_ANALYSIS_RING_H
#define QD_ANALYSIS_RING_H

#include "model/model.h"

/* A ring entry that is decoded on demand. */
struct qd_entry_ref {
	const struct qd_queue *queue; /* nullptr if there is no entry */
	const u8 *data;
};

static inline bool qd_is_queue_readable(const struct qd_queue *queue)
{
	if (!queue || queue->ring.unavailable || queue->ring.window == QD_ACCURACY_UNKNOWN)
		return false;
	/* A ring with an outstanding count but no live entries must not be treated as empty. */
	return queue->live_count || !queue->ring.outstanding || queue->ring.changing;
}

static inline bool qd_is_queue_empty(const struct qd_queue *queue)
{
	return qd_is_queue_readable(queue) && qd_is(&queue->ring, outstanding, 0);
}

/* The live entries, followed by the consumed ones. */
static inline struct qd_blob qd_get_all_entries(const struct qd_queue *queue)
{
	struct qd_blob live = qd_get_live_entries(queue);

	return (struct qd_blob){ live.data, live.len + qd_get_history_entries(queue).len };
}

/* If @ref is empty, marks every field of @entry absent and returns false. */
bool qd_decode_entry_ref(struct qd_entry_ref ref, struct qd_entry *entry);

/* Like qd_for_each_entry(), but also sets *@ref to each entry. */
#define qd_for_each_entry_ref(ref, entry, source_queue, entries)              \
	for (struct qd_blob rest_ = ((ref)->queue = (source_queue), entries); \
	     qd_decode_next_entry(&rest_, ref, entry);)
bool qd_decode_next_entry(struct qd_blob *rest, struct qd_entry_ref *ref, struct qd_entry *entry);

struct qd_entry_ref qd_find_newest_entry(const struct qd_queue *queue, struct qd_blob entries);

/* The oldest send of @qp that is known to be incomplete. */
struct qd_entry_ref qd_find_pending_send(const struct qd_qp *qp);

bool qd_is_signaled(const struct qd_qp *qp, const struct qd_wqe *wqe);
bool qd_consumes_receive(const struct qd_wqe *wqe);
bool qd_needs_response(const struct qd_wqe *wqe); /* a READ or an atomic */

/* The QD_ACCESS_REMOTE_* flag that @wqe needs at the responder, or 0. */
u32 qd_get_remote_access(const struct qd_wqe *wqe);

#endif
