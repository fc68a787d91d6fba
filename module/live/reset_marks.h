/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps the struct qd_reset_mark of each QP whose reader makes one. No call sleeps. */
#ifndef QD_LIVE_RESET_MARKS_H
#define QD_LIVE_RESET_MARKS_H

#include <rdma/ib_verbs.h>

#include "shared/snapshot/state.h"

/* Replaces the mark of the QP that qd_snapshot_probed_qp() has put in @snapshot. */
void qd_update_reset_mark(struct qd_snapshot *snapshot);
void qd_remove_reset_mark(const struct ib_qp *qp);
void qd_remove_all_reset_marks(void);

bool qd_read_reset_mark(const struct qd_snapshot *snapshot, struct qd_reset_mark *mark);

#endif
