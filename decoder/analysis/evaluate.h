/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the symptoms in a topology, and tries the rules on each. */
#ifndef QD_ANALYSIS_EVALUATE_H
#define QD_ANALYSIS_EVALUATE_H

#include "analysis.h"

/* Adds a diagnosis for each symptom that a rule matches, and sets each report_status. */
void qd_evaluate_rules(struct qd_analysis *analysis);

#endif
