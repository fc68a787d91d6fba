/* SPDX-License-Identifier: GPL-2.0 */
/* Detects whether a driver may have begun to free what an acquired object points to. */
#ifndef QD_LIVE_LIFETIME_H
#define QD_LIVE_LIFETIME_H

#include "shared/snapshot/state.h"

/*
 * A destroy cannot finish while the object is acquired, so QD_AVAILABLE after a copy means that
 * nothing was freed before or during it. Otherwise returns QD_IN_DESTROY, or
 * QD_DESTROY_PROBE_MISSING if that cannot be determined.
 */
enum qd_unavailable_reason qd_check_lifetime(const struct qd_snapshot *snapshot);

/* Whether @res is in restrack already, although its create call has not finished. */
bool qd_is_being_created(const struct rdma_restrack_entry *res);

#endif
