/* SPDX-License-Identifier: GPL-2.0 */
/* The most recent events, in rings of a fixed size. */
#ifndef QD_EVENTS_HISTORY_H
#define QD_EVENTS_HISTORY_H

#include "event_entry.h"

/* Indexed by event.notable, so that routine events cannot overwrite notable ones. */
#define QD_HISTORY_RING_COUNT 2

/* Iterates over the events that existed when it was initialized. */
struct qd_history_cursor {
	u64 next[QD_HISTORY_RING_COUNT];
	u64 end[QD_HISTORY_RING_COUNT];
	u64 lost[QD_HISTORY_RING_COUNT];
	u64 lost_until_ns;
	bool at_end;
	struct qd_event_entry entry;
};

/* Returns false if the history is disabled or cannot be allocated. */
bool qd_history_init(void);
void qd_history_exit(void);

/* Sets the time and sequence number of @entry, stores it and traces it. Not for NMI context. */
void qd_history_add(struct qd_event_entry *entry);

void qd_history_init_cursor(struct qd_history_cursor *cursor);

/* Copies the next event, oldest first, to cursor->entry. Returns false at the end. */
bool qd_history_read_next(struct qd_history_cursor *cursor);

/* Sets the counts of recorded events, and of those overwritten before @cursor reached them. */
void qd_history_get_counts(const struct qd_history_cursor *cursor, struct qd_history *history);

#endif
