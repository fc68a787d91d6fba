/* SPDX-License-Identifier: GPL-2.0 */
/* The source of RDMA CM events. */
#ifndef QD_EVENTS_CM_EVENTS_H
#define QD_EVENTS_CM_EVENTS_H

#include "event_source.h"

extern const struct qd_event_source qd_cm_events;

#endif
