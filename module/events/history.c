// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>
#include <linux/slab.h>

#include "history.h"
#include "live/devices.h"
#include "trace.h"

#define MAX_RING_SIZE SZ_1M

static unsigned int ring_size = 1024;
module_param_named(events, ring_size, uint, 0444);
MODULE_PARM_DESC(events,
		 "entries in each of the routine and notable event rings; 0 disables the history");

static struct event_ring {
	struct qd_event_entry *entries;
	u64 added_count;
	u64 lost_until_ns;
} rings[QD_HISTORY_RING_COUNT];

static DEFINE_RAW_SPINLOCK(rings_lock);
static u64 last_sequence, since_ns;

static struct qd_event_entry *get_ring_entry(const struct event_ring *ring, u64 position)
{
	return &ring->entries[position & (ring_size - 1)];
}

/* An overflowed CQ raises CQ_ERR for every completion, so identical async events are merged. */
static bool is_repeated_event(const struct qd_event_entry *last, const struct qd_event_entry *entry)
{
	const struct qd_event *a = &last->event, *b = &entry->event;

	return b->kind == QD_KIND_ASYNC && a->kind == QD_KIND_ASYNC && a->seq == last_sequence &&
	       a->async_event == b->async_event && a->ifindex == b->ifindex && a->port == b->port &&
	       a->lqpn == b->lqpn && a->cqn == b->cqn && a->srqn == b->srqn &&
	       b->uptime_ns - a->uptime_ns < NSEC_PER_SEC * 60;
}

static void append_entry(struct event_ring *ring, struct qd_event_entry *entry)
{
	struct qd_event_entry *slot = get_ring_entry(ring, ring->added_count++);

	ring->lost_until_ns = slot->event.uptime_ns;
	qd_set(&entry->event, seq, ++last_sequence);
	*slot = *entry;
}

void qd_history_add(struct qd_event_entry *entry)
{
	struct event_ring *ring = &rings[entry->event.notable];
	struct qd_event_entry *last;
	unsigned long flags;

	raw_spin_lock_irqsave(&rings_lock, flags);
	qd_set(&entry->event, uptime_ns, ktime_get_boottime_ns());
	last = get_ring_entry(ring, ring->added_count - 1);
	if (!is_repeated_event(last, entry))
		append_entry(ring, entry);
	else if (last->event.repeats < U32_MAX)
		qd_set(&last->event, repeats, last->event.repeats + 1);
	raw_spin_unlock_irqrestore(&rings_lock, flags);
	qd_trace_event(entry);
}

void qd_history_init_cursor(struct qd_history_cursor *cursor)
{
	*cursor = (struct qd_history_cursor){};
	raw_spin_lock_irq(&rings_lock);
	for (int i = 0; i < QD_HISTORY_RING_COUNT; i++)
		cursor->end[i] = rings[i].added_count;
	raw_spin_unlock_irq(&rings_lock);
}

/*
 * Returns the next entry of rings[@i], or NULL. Skips overwritten entries and counts them as lost.
 */
static const struct qd_event_entry *peek_next_entry(struct qd_history_cursor *cursor, int i)
{
	const struct event_ring *ring = &rings[i];
	u64 oldest =
		min(ring->added_count - min_t(u64, ring->added_count, ring_size), cursor->end[i]);

	if (cursor->next[i] < oldest) {
		cursor->lost[i] += oldest - cursor->next[i];
		cursor->lost_until_ns = max(cursor->lost_until_ns, ring->lost_until_ns);
		cursor->next[i] = oldest;
	}
	return cursor->next[i] < cursor->end[i] ? get_ring_entry(ring, cursor->next[i]) : NULL;
}

bool qd_history_read_next(struct qd_history_cursor *cursor)
{
	const struct qd_event_entry *routine, *notable, *next;
	struct qd_event_entry *entry = &cursor->entry;

	raw_spin_lock_irq(&rings_lock);
	routine = peek_next_entry(cursor, false);
	notable = peek_next_entry(cursor, true);
	next = routine && (!notable || routine->event.seq < notable->event.seq) ? routine : notable;
	if (next)
		*entry = *next;
	raw_spin_unlock_irq(&rings_lock);
	cursor->at_end = !next;
	if (!next)
		return false;
	cursor->next[entry->event.notable]++;
	if (entry->device[0]) {
		qd_disambiguate_device_name(entry->event.ifindex, entry->device);
		qd_set(&entry->event, device, entry->device);
	}
	if (entry->comm[0])
		qd_set(&entry->event, comm, entry->comm);
	return true;
}

void qd_history_get_counts(const struct qd_history_cursor *cursor, struct qd_history *history)
{
	qd_set(history, recorded, cursor->end[false] + cursor->end[true]);
	qd_set(history, lost, cursor->lost[false] + cursor->lost[true]);
	qd_set(history, lost_notable, cursor->lost[true]);
	if (since_ns)
		qd_set(history, since_ns, since_ns);
	if (history->lost)
		qd_set(history, lost_until_ns, cursor->lost_until_ns);
}

bool __init qd_history_init(void)
{
	struct qd_event_entry *entries;

	if (!ring_size)
		return false;
	ring_size = roundup_pow_of_two(min_t(unsigned int, ring_size, MAX_RING_SIZE));
	entries = kvcalloc(QD_HISTORY_RING_COUNT * ring_size, sizeof(*entries),
			   GFP_KERNEL | __GFP_NOWARN);
	if (!entries)
		return false;
	for (int i = 0; i < QD_HISTORY_RING_COUNT; i++)
		rings[i].entries = entries + i * ring_size;
	since_ns = ktime_get_boottime_ns();
	return true;
}

void qd_history_exit(void)
{
	kvfree(rings[0].entries);
}
