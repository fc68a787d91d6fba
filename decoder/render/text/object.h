/* SPDX-License-Identifier: GPL-2.0 */
/* One object as text: a one-line status, or all its fields and rings. */
#ifndef QD_RENDER_TEXT_OBJECT_H
#define QD_RENDER_TEXT_OBJECT_H

#include "model/queue_status.h"
#include "render/context.h"

enum qd_style qd_get_status_style(enum qd_queue_status status);

/* Example: "SEND 64 B, waits for RNR_TIMER". Puts nothing for an idle object. */
void qd_put_status_detail(struct qd_buf *buf, const void *object);

/* Prints an empty line, then the title, owner, fields and rings of @object. */
void qd_print_object(const struct qd_show_context *show, const struct qd_dev *dev,
		     const void *object);

/* Calls qd_print_object() for @qp, its SRQ, its CQs and its CM id. */
void qd_print_qp_and_queues(const struct qd_show_context *show, const struct qd_dev *dev,
			    const struct qd_qp *qp);

#endif
