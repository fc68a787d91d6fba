/* SPDX-License-Identifier: GPL-2.0 */
/* The entry point of the analysis, which runs each pass over a model. */
#ifndef QD_ANALYSIS_DIAGNOSE_H
#define QD_ANALYSIS_DIAGNOSE_H

#include "report.h"

struct qd_rule_set;

/*
 * Applies @rules to all of @model. @report gets the findings that involve something that matches
 * @filter, and must be released with qd_report_free().
 */
void qd_diagnose_model(struct qd_report *report, const struct qd_model *model,
		       const struct qd_filter *filter, const struct qd_rule_set *rules);

#endif
