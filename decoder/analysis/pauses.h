/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A pause is a wait that a correct program causes too, such as completions that stay unpolled while
 * an MPI rank computes. It gives a note instead of a finding.
 */
#ifndef QD_ANALYSIS_PAUSES_H
#define QD_ANALYSIS_PAUSES_H

#include "analysis.h"

/*
 * Moves the diagnoses that are pauses, and the stalled sends that they explain, to analysis->pauses.
 * If the rule set has reports_pauses, those of a rule with QD_RULE_APPLICATION_TIMING stay.
 */
void qd_separate_pauses(struct qd_analysis *analysis);

#endif
