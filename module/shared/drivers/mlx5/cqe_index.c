// SPDX-License-Identifier: GPL-2.0
/*
 * Thousands of QPs may share one deep CQ. A snapshot therefore keeps an index of each such CQ, and
 * reads every CQE once: new ones as they arrive, and old ones only as far back as needed.
 */
#include "cqe_index.h"

#include "cache.h"
#include "cq.h"
#include "fields.h"
#include "reset_mark.h"
#include "shared/snapshot/core_objects.h"

#define FIRST_SCAN_SLOTS 16
#define MAX_SCAN_SLOTS BIT(18) /* bounds how long the QP stays acquired */
#define SHORT_SCAN_SLOTS 128
#define MIN_SHARED_CQ_USERS 32 /* with fewer, scanning again is cheaper than keeping an index */
#define MAX_UNKNOWN_QUEUES 4096 /* destroyed, or forged by the application: bounds the memory */

static u32 make_key(u32 qpn, enum qd_ring_kind kind)
{
	return qpn * 2 + (kind == QD_RING_RQ);
}

static bool is_before(u32 position, u32 other)
{
	return (s32)(position - other) < 0;
}

static struct qd_mlx5_cqe_summary *find_summary(struct qd_mlx5_cq_index *index, u32 key)
{
	struct qd_map_node *node = qd_map_find(&index->summaries, key);

	return node ? container_of(node, struct qd_mlx5_cqe_summary, node) : NULL;
}

static struct qd_mlx5_cqe_summary *add_summary(struct qd_mlx5_cq_index *index, u32 key)
{
	struct qd_mlx5_cqe_summary *summary =
		index->scan.capacity ? qd_target_alloc(sizeof(*summary)) : NULL;

	if (!summary) {
		index->scan.incomplete = true;
		return NULL;
	}
	index->scan.capacity--;
	qd_map_insert(&index->summaries, key, &summary->node);
	return summary;
}

static void record_result(struct qd_mlx5_cqe_summary *summary, u32 position, bool failed)
{
	if (summary->has_result && is_before(position, summary->result_position))
		return;
	summary->has_result = true;
	summary->result_position = position;
	summary->result_failed = failed;
}

static void index_cqe(struct qd_mlx5_cq_index *index, u32 position, const struct qd_mlx5_cqe *cqe)
{
	int kind = qd_mlx5_get_cqe_queue(cqe->op_own);
	bool failed = qd_mlx5_get_cqe_type(cqe->op_own) >= MLX5_CQE_REQ_ERR, is_newest;
	struct qd_mlx5_cqe_summary *summary;

	if (kind < 0 || cqe->page_fault || index->scan.incomplete)
		return;
	summary = find_summary(index, make_key(cqe->qpn, kind));
	is_newest = !summary || !is_before(position, summary->position);
	summary = summary ?: add_summary(index, make_key(cqe->qpn, kind));
	if (!summary)
		return;
	if (!failed || cqe->syndrome != MLX5_CQE_SYNDROME_WR_FLUSH_ERR)
		record_result(summary, position, failed);
	if (!is_newest)
		return;
	summary->position = position;
	summary->counter = cqe->counter + (kind == QD_RING_RQ ? cqe->slot_count - 1 : 0);
	summary->opcode = cqe->opcode;
	summary->failed = failed;
}

/* The doorbell record of a CQ that may overrun does not limit how far the adapter has advanced. */
static bool update_last_fingerprint(struct qd_mlx5_cq_index *index, u32 previous_end)
{
	struct qd_mlx5_ring *ring = &index->scan.ring;
	u64 expected = index->scan.last_fingerprint;

	index->scan.last_fingerprint = qd_mlx5_read_cqe_fingerprint(ring, index->scan.end - 1);
	return qd_mlx5_read_cqe_fingerprint(ring, previous_end - 1) == expected;
}

/* Fails if the adapter has advanced by a whole ring since the last scan, or past scan.limit. */
static bool scan_newer_cqes(struct qd_mlx5_cq_index *index)
{
	struct qd_mlx5_ring *ring = &index->scan.ring;
	u32 wrap_position = index->scan.end + ring->slot_count, count = 0;
	u32 polled =
		index->scan.end + sign_extend32(qd_mlx5_read_doorbell(ring) - index->scan.end, 23);
	struct qd_mlx5_cqe cqe;

	while (is_before(index->scan.end, wrap_position) &&
	       (cqe = qd_mlx5_peek_cqe(ring, index->scan.end)).slot_count) {
		if (++count > index->scan.limit)
			return false;
		index_cqe(index, index->scan.end, &cqe);
		index->scan.end += cqe.slot_count;
	}
	if (index->scan.may_overrun)
		return update_last_fingerprint(index, wrap_position - ring->slot_count);
	return !is_before(index->scan.end, polled) && is_before(polled, wrap_position);
}

/* Doubles the scanned range. It reads forwards, as scatterlists and compression sessions require. */
static void scan_older_cqes(struct qd_mlx5_cq_index *index)
{
	u32 end = index->scan.start, count = max_t(u32, index->scan.end - end, FIRST_SCAN_SLOTS);
	struct qd_mlx5_cqe cqe;

	index->scan.start -= min_t(u32, count, end - index->scan.min_position);
	for (u32 position = index->scan.start; is_before(position, end);
	     position += cqe.slot_count ?: 1) {
		cqe = qd_mlx5_peek_cqe(&index->scan.ring, position);
		if (cqe.slot_count) {
			index_cqe(index, position, &cqe);
		} else if (!index->scan.has_invalid ||
			   is_before(index->scan.newest_invalid_position, position)) {
			index->scan.newest_invalid_position = position;
			index->scan.has_invalid = true;
		}
	}
}

/* A kernel user's polled CQEs are not needed, because the driver's own tail accounts for them. */
static void set_min_position(struct qd_mlx5_cq_index *index, u32 consumer)
{
	struct qd_mlx5_ring *ring = &index->scan.ring;
	u32 unpolled = min_t(u32, index->scan.end - consumer, ring->slot_count);
	bool never_wrapped = qd_mlx5_cq_never_wrapped(ring, index->scan.end);
	u32 polled = never_wrapped ? consumer : ring->slot_count - unpolled;
	u32 unscanned = index->scan.start - consumer + (ring->kernel ? 0 : polled);

	index->scan.min_position = index->scan.start - min_t(u32, unscanned, index->scan.limit);
	index->scan.covers_all_cqes = (ring->kernel || never_wrapped) &&
				      unscanned <= index->scan.limit;
}

/* In a ring of at most scan.limit slots, that position would alias an earlier slot. */
static bool has_long_backlog(struct qd_mlx5_cq_index *index, u32 consumer)
{
	return index->scan.ring.slot_count > index->scan.limit &&
	       qd_mlx5_peek_cqe(&index->scan.ring, consumer + index->scan.limit).slot_count;
}

/* A backlog longer than scan.limit is scanned from its end, as polled CQEs are. */
static bool rebuild_index(const struct qd_snapshot *snapshot, struct qd_mlx5_cq_index *index,
			  qd_addr_t cq, u32 user_count)
{
	bool short_scan = snapshot->flags & QD_SNAPSHOT_SHORT_SCAN;
	struct qd_mlx5_ring *ring = &index->scan.ring;
	u32 consumer, skipped = 0;

	qd_mlx5_clear_index(index);
	if (qd_mlx5_open_cq(&snapshot->device, cq, ring))
		return false;
	index->scan.limit = short_scan ? SHORT_SCAN_SLOTS : MAX_SCAN_SLOTS;
	index->scan.capacity = 2 * user_count + MAX_UNKNOWN_QUEUES;
	index->scan.may_overrun = qd_mlx5_cq_may_overrun(&snapshot->device, cq, ring);
	if (qd_mlx5_find_cq_position(ring, index->scan.may_overrun, &consumer) ==
	    QD_MLX5_NO_POSITION)
		return false;
	if (has_long_backlog(index, consumer) &&
	    (short_scan || !qd_mlx5_count_unpolled(ring, consumer, &skipped)))
		return false;
	index->scan.end = consumer + skipped;
	index->scan.start = index->scan.end;
	if (index->scan.may_overrun)
		index->scan.last_fingerprint =
			qd_mlx5_read_cqe_fingerprint(ring, index->scan.end - 1);
	if (!scan_newer_cqes(index))
		return false;
	set_min_position(index, consumer);
	index->scan.cq = cq;
	return true;
}

static struct qd_mlx5_cq_index *select_index(struct qd_mlx5_cache *cache, u32 cq_id, u32 user_count,
					     bool is_send_cq)
{
	struct qd_map_node *node = qd_map_find(&cache->shared_cqs, cq_id);
	struct qd_mlx5_cq_index *index;

	if (node)
		return container_of(node, struct qd_mlx5_cq_index, node);
	if (user_count < MIN_SHARED_CQ_USERS)
		return is_send_cq ? &cache->last_send_cq : &cache->last_recv_cq;
	index = qd_target_alloc(sizeof(*index));
	if (index)
		qd_map_insert(&cache->shared_cqs, cq_id, &index->node);
	return index;
}

/* @cq is not pinned: a QP's destroy releases its CQs before the QP leaves the source. */
static struct qd_mlx5_cq_index *update_index(struct qd_snapshot *snapshot, qd_addr_t cq)
{
	struct qd_mlx5_cache *cache = qd_mlx5_get_cache(snapshot);
	struct qd_mlx5_cq_index *index;
	u64 id, user_count;

	if (!cache || !qd_read_core(cq, CORE_CQ_ID, &id) ||
	    !qd_read_core(cq, CORE_CQ_USERS, &user_count))
		return NULL;
	index = select_index(cache, id, user_count, cq == qd_get_ring_cq(snapshot, QD_RING_SQ));
	if (!index)
		return NULL;
	if (index->scan.cq == cq && index->scan.cq_id == id &&
	    qd_mlx5_revalidate_cq(&snapshot->device, cq, &index->scan.ring) &&
	    scan_newer_cqes(index))
		return index;
	if (!rebuild_index(snapshot, index, cq, user_count))
		return NULL;
	index->scan.cq_id = id;
	return index;
}

/* Returns the number in the queue's CQEs. For QP 0 it differs from the core's qp_num. */
static u32 get_queue_number(const struct qd_snapshot *snapshot, enum qd_ring_kind kind)
{
	if (is_raw_qp(snapshot))
		return qd_load_object(snapshot, kind == QD_RING_SQ ? RAW_SQN : RAW_RQN);
	return qd_load_object(snapshot, QP_NUMBER);
}

static bool can_scan_older(const struct qd_mlx5_cq_index *index)
{
	return index->scan.start != index->scan.min_position && !index->scan.incomplete;
}

/* libmlx5 and the driver remove a QP's unpolled CQEs when they reset or destroy it. */
static bool is_unpolled(const struct qd_mlx5_cq_index *index, u32 position)
{
	return !index->scan.may_overrun &&
	       sign_extend32(position - qd_mlx5_read_doorbell(&index->scan.ring), 23) >= 0;
}

static struct qd_mlx5_evidence get_evidence(const struct qd_snapshot *snapshot,
					    enum qd_ring_kind kind, struct qd_mlx5_cq_index *index,
					    const struct qd_mlx5_cqe_summary *summary)
{
	enum qd_mlx5_cqe_origin origin = qd_mlx5_find_cqe_origin(
		snapshot, kind, &index->scan.ring, summary->position, index->scan.end);
	struct qd_mlx5_evidence evidence = { .stale = origin == QD_MLX5_BEFORE_RESET };

	if (!summary->failed)
		return evidence;
	evidence.failed = true;
	evidence.flushed = !summary->has_result || summary->result_position != summary->position;
	evidence.unpolled = is_unpolled(index, summary->position);
	evidence.since_reset = evidence.unpolled || origin == QD_MLX5_SINCE_RESET;
	while (!evidence.since_reset && !evidence.stale && !summary->has_result &&
	       can_scan_older(index))
		scan_older_cqes(index);
	evidence.has_cause = summary->result_failed;
	return evidence;
}

static struct qd_mlx5_newest_cqe describe_summary(const struct qd_mlx5_cq_index *index,
						  const struct qd_mlx5_cqe_summary *summary,
						  struct qd_mlx5_evidence evidence)
{
	struct qd_mlx5_newest_cqe result = {
		.status = QD_MLX5_NEWEST_FOUND,
		.may_be_stale = index->scan.has_invalid &&
				is_before(summary->position, index->scan.newest_invalid_position),
		.evidence = evidence,
		.opcode = summary->opcode,
		.counter = summary->counter,
	};

	if (evidence.stale)
		qd_mlx5_ignore_stale_cqe(&result);
	return result;
}

struct qd_mlx5_newest_cqe qd_mlx5_find_newest_cqe(struct qd_snapshot *snapshot,
						  enum qd_ring_kind kind)
{
	struct qd_mlx5_newest_cqe result = { .status = QD_MLX5_NEWEST_UNKNOWN };
	u32 key = make_key(get_queue_number(snapshot, kind), kind);
	qd_addr_t cq = qd_get_ring_cq(snapshot, kind);
	struct qd_mlx5_cq_index *index = update_index(snapshot, cq);
	const struct qd_mlx5_cqe_summary *summary;
	struct qd_mlx5_evidence evidence = {};

	if (!index)
		return result;
	while (!(summary = find_summary(index, key)) && can_scan_older(index))
		scan_older_cqes(index);
	if (summary)
		evidence = get_evidence(snapshot, kind, index, summary);
	if (index->scan.incomplete ||
	    !qd_mlx5_revalidate_cq(&snapshot->device, cq, &index->scan.ring))
		return result;
	if (summary)
		return describe_summary(index, summary, evidence);
	if (index->scan.covers_all_cqes && !index->scan.has_invalid)
		result.status = QD_MLX5_NEWEST_NONE;
	return result;
}

/* If the newest CQE is from before the reset, there has been none since. */
void qd_mlx5_ignore_stale_cqe(struct qd_mlx5_newest_cqe *cqe)
{
	cqe->status = cqe->may_be_stale ? QD_MLX5_NEWEST_UNKNOWN : QD_MLX5_NEWEST_NONE;
	cqe->evidence.stale = true;
}
