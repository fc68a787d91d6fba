// SPDX-License-Identifier: GPL-2.0
#include "ring.h"

#include "entries.h"
#include "format.h"
#include "model/queue_status.h"

static constexpr unsigned int DIAGRAM_WIDTH = 48;

static const struct {
	const char *title;
	const char *live_state;
} ring_labels[] = {
	[QD_RING_SQ] = { "Send queue", "outstanding" },
	[QD_RING_RQ] = { "Receive queue", "posted" },
	[QD_RING_CQ] = { "Completions", "unpolled" },
	[QD_RING_SRQ] = { "Shared receives", "posted" },
};

static bool has_indices(const struct qd_ring *ring)
{
	return ring->slots && qd_has(ring, producer) && qd_has(ring, consumer);
}

/* Returns @slot's offset from the consumer index. Some drivers' indices are free-running. */
static u64 get_consumer_offset(const struct qd_ring *ring, u32 slot)
{
	return ((u64)slot % ring->slots + ring->slots - ring->consumer % ring->slots) % ring->slots;
}

/*
 * Returns the diagram character for slots [@first, @end). If producer equals consumer and entries
 * are outstanding, the ring is full.
 */
static char get_diagram_char(const struct qd_ring *ring, u32 first, u32 end)
{
	u64 live_slots =
		ring->outstanding ? get_consumer_offset(ring, ring->producer) ?: ring->slots : 0;
	u32 consumer = ring->consumer % ring->slots, next = ring->next % ring->slots;

	if (qd_has(ring, next) && get_consumer_offset(ring, next) < live_slots && next >= first &&
	    next < end)
		return '>';
	if (get_consumer_offset(ring, first) < live_slots ||
	    (live_slots && consumer >= first && consumer < end))
		return '#';
	return '.';
}

void qd_put_ring_diagram(struct qd_buf *buf, const struct qd_queue *queue, unsigned int width)
{
	struct qd_ring ring;

	if (!qd_is_occupancy_known(queue) || !queue->ring.size)
		return;
	ring = queue->ring;
	if (!has_indices(&ring)) {
		ring.slots = ring.size;
		ring.consumer = 0;
		ring.producer = min_t(u32, ring.outstanding, ring.size);
		qd_unset(&ring, next);
	}
	width = min_t(u32, width, ring.slots);
	qd_putc(buf, '[');
	for (u64 i = 0; i < width; i++)
		qd_putc(buf, get_diagram_char(&ring, i * ring.slots / width,
					      (i + 1) * ring.slots / width));
	qd_putc(buf, ']');
}

void qd_put_entry_summary(struct qd_buf *buf, const struct qd_entry *entry)
{
	const struct qd_wqe *wqe = &entry->wqe;
	const struct qd_cqe *cqe = &entry->cqe;
	bool is_cqe = entry->schema == &qd_cqe_schema;

	if (is_cqe && cqe->status)
		qd_put_integer(buf, &qd_value_type_wc_status, cqe->status);
	else if (is_cqe && qd_has(cqe, opcode))
		qd_put_integer(buf, &qd_value_type_wc_opcode, cqe->opcode);
	else if (!is_cqe && qd_has(wqe, opcode))
		qd_put_integer(buf, &qd_value_type_wr_opcode, wqe->opcode);
	else
		qd_puts(buf, "an entry");
	if (is_cqe && qd_has(cqe, lqpn)) {
		qd_puts(buf, " of QP ");
		qd_put_dec(buf, cqe->lqpn);
	} else if (!is_cqe && qd_has(wqe, length)) {
		qd_putc(buf, ' ');
		qd_put_size(buf, wqe->length);
	}
}

static void put_ring_state(struct qd_buf *line, const struct qd_queue *queue,
			   enum qd_unavailable_reason reason)
{
	if (qd_is_occupancy_known(queue)) {
		qd_putf(line, "%s%u",
			queue->ring.window && queue->ring.outstanding ? "at most " : "",
			queue->ring.outstanding);
		if (qd_has(&queue->ring, size))
			qd_putf(line, " of %u", queue->ring.size);
		qd_putf(line, " %s", ring_labels[queue->ring.kind].live_state);
		if (queue->ring.outstanding && queue->ring.outstanding == queue->ring.size)
			qd_puts(line, ", full");
		if (reason)
			qd_putf(line, "; not all shown, because %s",
				qd_describe_unavailable_reason(reason));
	} else if (reason == QD_USES_SRQ || reason == QD_NO_RING) {
		qd_putf(line, "none, %s", qd_describe_unavailable_reason(reason));
	} else if (reason || !queue) {
		qd_putf(line, "not shown, because %s", qd_describe_unavailable_reason(reason));
	} else {
		qd_putf(line, "which entries are %s is not known",
			ring_labels[queue->ring.kind].live_state);
	}
	if (queue && queue->ring.changing)
		qd_puts(line, " (its indices changed during the read)");
}

static void print_diagram(const struct qd_show_context *show, const struct qd_queue *queue)
{
	const struct qd_ring *ring = &queue->ring;

	QD_LINE(line);

	qd_puts(&line, "    ");
	qd_put_ring_diagram(&line, queue, DIAGRAM_WIDTH);
	qd_write_styled(&show->terminal, ring->outstanding ? QD_STYLE_WARNING : QD_STYLE_PLAIN,
			line.data, line.len);
	line.len = 0;
	if (qd_has(ring, consumer))
		qd_putf(&line, "  consumer %u", ring->consumer);
	if (qd_has(ring, next))
		qd_putf(&line, "  next %u", ring->next);
	if (qd_has(ring, producer))
		qd_putf(&line, "  producer %u", ring->producer);
	qd_print_line(&show->terminal, QD_STYLE_DIM, &line);
}

void qd_print_ring(const struct qd_show_context *show, const struct qd_dev *dev, const void *object,
		   enum qd_ring_kind kind)
{
	const struct qd_queue *queue = qd_find_queue(object, kind);

	QD_LINE(line);

	qd_print_styled(&show->terminal, QD_STYLE_BOLD, "\n  %s: ", ring_labels[kind].title);
	put_ring_state(&line, queue, qd_get_queue_unavailable_reason(object, queue));
	qd_print_line(&show->terminal, QD_STYLE_PLAIN, &line);
	if (!queue)
		return;
	if (qd_is_occupancy_known(queue) || qd_has(&queue->ring, producer))
		print_diagram(show, queue);
	qd_print_entries(show, dev, queue);
}
