/* SPDX-License-Identifier: GPL-2.0 */
/* Collects the events of both ends of a finding, and of their ports. */
#ifndef QD_ANALYSIS_TIMELINE_H
#define QD_ANALYSIS_TIMELINE_H

#include "report.h"

/* Sets finding->timeline and finding->timeline_complete. */
void qd_add_timeline(struct qd_finding *finding);

#endif
