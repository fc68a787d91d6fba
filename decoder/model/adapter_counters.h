/* SPDX-License-Identifier: GPL-2.0 */
/* Checks a QP's rings against the counters from the adapter's query. */
#ifndef QD_MODEL_ADAPTER_COUNTERS_H
#define QD_MODEL_ADAPTER_COUNTERS_H

#include "model.h"

/*
 * A reader that has no reset mark may take a CQE from before a QP's reset for a completion. Makes
 * the window unknown for each ring of @qp that counts more as complete than the adapter has executed.
 */
void qd_check_adapter_counters(const struct qd_qp *qp);

#endif
