/* SPDX-License-Identifier: GPL-2.0 */
/* The state that the passes of qd_diagnose_model() share. */
#ifndef QD_ANALYSIS_ANALYSIS_H
#define QD_ANALYSIS_ANALYSIS_H

#include "rule.h"

typedef QD_VECTOR(struct qd_diagnosis *) qd_diagnoses;

struct qd_analysis {
	struct qd_report *report;
	const struct qd_filter *filter;
	const struct qd_rule_set *rules;
	struct qd_topology topology;
	qd_diagnoses diagnoses; /* allocated from report->arena */
	qd_diagnoses pauses; /* moved out of @diagnoses by qd_separate_pauses() */

	QD_VECTOR(const struct qd_qp_endpoint *) retransmitters; /* unconnected.c */
};

#endif
