/* SPDX-License-Identifier: GPL-2.0 */
/* Writes a report's summary, its QP counts, and notes on what the rules could not diagnose. */
#ifndef QD_ANALYSIS_NOTES_H
#define QD_ANALYSIS_NOTES_H

#include "analysis.h"

/* Call it after qd_group_findings(). */
void qd_add_notes(struct qd_analysis *analysis);

#endif
