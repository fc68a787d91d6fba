/* SPDX-License-Identifier: GPL-2.0 */
/* The source of QP modify and destroy events. */
#ifndef QD_EVENTS_QP_EVENTS_H
#define QD_EVENTS_QP_EVENTS_H

#include "event_source.h"

extern const struct qd_event_source qd_qp_events;

#endif
