/* SPDX-License-Identifier: GPL-2.0 */
/* The source of port events, device events and device removals. */
#ifndef QD_EVENTS_DEVICE_EVENTS_H
#define QD_EVENTS_DEVICE_EVENTS_H

#include <rdma/ib_verbs.h>

#include "event_source.h"

extern const struct qd_event_source qd_device_events;

/* Records an async event of an object, a port or a device. */
void qd_record_async_event(const struct ib_event *event);

#endif
