/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Links each diagnosis to the one that blocks it. Each has at most one blocker, so every path ends
 * at a root or in a cycle.
 */
#ifndef QD_ANALYSIS_WAIT_GRAPH_H
#define QD_ANALYSIS_WAIT_GRAPH_H

#include "analysis.h"

/* Sets edge.blocked_by, edge.depth and root in every diagnosis. */
void qd_build_wait_graph(struct qd_analysis *analysis);

#endif
