/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the resets and destroys in the event history that discarded outstanding sends. */
#ifndef QD_ANALYSIS_DISCARDS_H
#define QD_ANALYSIS_DISCARDS_H

#include "topology.h"

typedef QD_VECTOR(const struct qd_event *) qd_discards;

/*
 * Appends the last discard of each process on @device. Skips a process that discards sends
 * repeatedly, or that has had an event within QD_MIN_STALL_NS of the sample.
 */
void qd_find_discards(const struct qd_device_history *device, qd_discards *discards);

#endif
