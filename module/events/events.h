/* SPDX-License-Identifier: GPL-2.0 */
/* Starts and stops all event sources, and reports what they did not record. */
#ifndef QD_EVENTS_EVENTS_H
#define QD_EVENTS_EVENTS_H

#include "history.h"

void qd_events_init(void);
void qd_events_exit(void);

/* Fills @history with the counts of recorded, lost and missed events. @cursor is at its end. */
void qd_get_history_summary(const struct qd_history_cursor *cursor, struct qd_history *history);

#endif
