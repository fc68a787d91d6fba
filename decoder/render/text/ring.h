/* SPDX-License-Identifier: GPL-2.0 */
/* A ring as text: its occupancy, a diagram of its slots, and its entries. */
#ifndef QD_RENDER_TEXT_RING_H
#define QD_RENDER_TEXT_RING_H

#include "render/context.h"

/*
 * Example: "[..###>....]". Slot 0 is at the left; '#' is live, and '>' is the next entry to be
 * sent. The diagram has at most @width cells.
 */
void qd_put_ring_diagram(struct qd_buf *buf, const struct qd_queue *queue, unsigned int width);

/* Examples: "SEND 64 B", "RETRY_EXC_ERR of QP 17". */
void qd_put_entry_summary(struct qd_buf *buf, const struct qd_entry *entry);

void qd_print_ring(const struct qd_show_context *show, const struct qd_dev *dev, const void *object,
		   enum qd_ring_kind kind);

#endif
