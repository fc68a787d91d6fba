/* SPDX-License-Identifier: GPL-2.0 */
/* Adds the notes on what could not be collected about the owner processes. */
#ifndef QD_ANALYSIS_PROCESS_NOTES_H
#define QD_ANALYSIS_PROCESS_NOTES_H

#include "analysis.h"

void qd_add_process_notes(struct qd_analysis *analysis);

#endif
