/* SPDX-License-Identifier: GPL-2.0 */
/* Text formatting that all views share. Every qd_put_*() function escapes strings from the dump. */
#ifndef QD_RENDER_TEXT_FORMAT_H
#define QD_RENDER_TEXT_FORMAT_H

#include "model/model.h"
#include "shared/format/print.h"
#include "terminal.h"

/* Declares @name, a struct qd_buf with stack storage for one line. */
#define QD_LINE(name)          \
	u8 name##_bytes[2048]; \
	struct qd_buf name = qd_buf_wrap(name##_bytes, sizeof(name##_bytes))

[[gnu::format(printf, 2, 3)]] void qd_putf(struct qd_buf *buf, const char *format, ...);

/* Prints @line and a newline, then clears @line. */
void qd_print_line(const struct qd_terminal *terminal, enum qd_style style, struct qd_buf *line);

/*
 * Prints the visible fields of @record as name=value, wrapped to the terminal's width.
 * @skipped_names is a space-separated list of fields to omit.
 */
void qd_print_fields(const struct qd_terminal *terminal, const struct qd_schema *schema,
		     const void *record, const char *skipped_names);

/* Returns whether the space-separated @list contains @name. */
bool qd_is_listed(const char *list, const char *name);

const char *qd_get_type_label(enum qd_record_type type); /* "QP" */

/* Returns a clause that can follow "because". */
const char *qd_describe_unavailable_reason(enum qd_unavailable_reason reason);

void qd_put_size(struct qd_buf *buf, u64 bytes); /* "4 KiB" */

/* "app[412]", "app[412] rank 3" or "[nvme_rdma]". @sample has the ranks. */
void qd_put_owner(struct qd_buf *buf, const struct qd_sample *sample, const void *record);

void qd_put_peer(struct qd_buf *buf, const struct qd_qp *qp); /* "18@192.0.2.2" */

/*
 * Puts outstanding/size, such as "3/15" or "?/15"; "SRQ" for a QP that uses one; nothing if there
 * is no ring.
 */
void qd_put_occupancy(struct qd_buf *buf, const struct qd_queue *queue);

#endif
