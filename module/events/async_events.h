/* SPDX-License-Identifier: GPL-2.0 */
/* The source of async events of QPs, CQs and SRQs. */
#ifndef QD_EVENTS_ASYNC_EVENTS_H
#define QD_EVENTS_ASYNC_EVENTS_H

#include <rdma/ib_verbs.h>

#include "event_source.h"

extern const struct qd_event_source qd_async_events;

/*
 * Schedules work that probes the event handlers of the kernel-owned @qp, its CQs and its SRQ. Does
 * not sleep.
 */
void qd_probe_qp_handlers(const struct ib_qp *qp);

#endif
