/* SPDX-License-Identifier: GPL-2.0 */
/* Groups the root diagnoses into findings: one for each cause and fault source. */
#ifndef QD_ANALYSIS_FINDINGS_H
#define QD_ANALYSIS_FINDINGS_H

#include "analysis.h"

/* Call it after qd_build_wait_graph(). */
void qd_group_findings(struct qd_analysis *analysis);

#endif
