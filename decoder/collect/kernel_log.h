/* SPDX-License-Identifier: GPL-2.0 */
/* Filters the kernel log for a bundle. */
#ifndef QD_COLLECT_KERNEL_LOG_H
#define QD_COLLECT_KERNEL_LOG_H

#include "child.h"

/* Prints the lines about RDMA, with kernel addresses masked. Ignores its argument. */
qd_collector qd_collect_kernel_log;

#endif
