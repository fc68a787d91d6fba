/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds the first error of each failed QP. Its live rings are empty by then, and all later work is
 * flushed. Depending on the driver, the status is in a consumed WQE, in a CQE or in the QP.
 */
#ifndef QD_ANALYSIS_FIRST_ERROR_H
#define QD_ANALYSIS_FIRST_ERROR_H

#include "topology.h"

void qd_find_first_errors(const struct qd_device_history *device);

/* Clears errors that only result from the peer's error. Call it after qd_pair_endpoints(). */
void qd_clear_secondary_errors(const struct qd_topology *topology);

#endif
