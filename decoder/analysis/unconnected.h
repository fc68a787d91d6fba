/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Detects connection setup over UD that does not complete. UCX exchanges the addresses of its RC QPs
 * in datagrams, and retransmits them without limit, so its UD QP moves while the job hangs.
 */
#ifndef QD_ANALYSIS_UNCONNECTED_H
#define QD_ANALYSIS_UNCONNECTED_H

#include "analysis.h"

/*
 * Appends to analysis->retransmitters each UD QP of @device that repeats one datagram while another
 * QP of its process stays in INIT, and counts it as paused instead of moving.
 */
void qd_find_retransmitters(struct qd_analysis *analysis, const struct qd_device_history *device);

#endif
