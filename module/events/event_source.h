/* SPDX-License-Identifier: GPL-2.0 */
/* A source of events. Each source works even if the others fail to start. */
#ifndef QD_EVENTS_EVENT_SOURCE_H
#define QD_EVENTS_EVENT_SOURCE_H

#include "shared/format/record.h"

struct qd_event_source {
	void (*start)(void);
	void (*stop)(void);
	/* Adds missed calls to history->missed, and failed probes to history->unrecorded. */
	void (*report_losses)(struct qd_history *history);
};

#endif
