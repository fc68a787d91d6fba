/* SPDX-License-Identifier: GPL-2.0 */
/* Copies and scrubs a ring of the acquired object, one bounded chunk at a time. */
#ifndef QD_SHARED_SNAPSHOT_RING_CHUNK_H
#define QD_SHARED_SNAPSHOT_RING_CHUNK_H

#include "state.h"

void qd_clear_chunk(struct qd_ring_chunk *chunk, enum qd_ring_kind kind);

/* Locates the ring, and copies its first entries if snapshot->flags requests them. */
void qd_read_first_chunk(struct qd_snapshot *snapshot, struct qd_ring_chunk *chunk);
enum qd_unavailable_reason qd_read_next_chunk(struct qd_snapshot *snapshot,
					      struct qd_ring_chunk *chunk);

/* Drops the chunk's entries, and ends its ring as unavailable for @reason. */
void qd_discard_chunk(struct qd_ring_chunk *chunk, enum qd_unavailable_reason reason);

static inline struct qd_blob qd_get_chunk_entries(const struct qd_ring_chunk *chunk)
{
	return (struct qd_blob){ chunk->entries.data, chunk->entries.len };
}

#endif
