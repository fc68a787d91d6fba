/* SPDX-License-Identifier: GPL-2.0 */
/* CPU usage of the owners' threads over half a second, and the NUMA layout of the host. */
#ifndef QD_COLLECT_CPU_H
#define QD_COLLECT_CPU_H

#include "supplement.h"

/* Returns 0, -ETIME if there are too many threads to measure, or another negative errno. */
int qd_collect_cpu(struct qd_supplement *supplement, struct qd_blob dump);

#endif
