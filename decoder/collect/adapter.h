/* SPDX-License-Identifier: GPL-2.0 */
/* Queries for state that only the adapter has: port and QP state, peers and hardware indices. */
#ifndef QD_COLLECT_ADAPTER_H
#define QD_COLLECT_ADAPTER_H

#include "supplement.h"

/* A device with a request pending for this long is reported as not responding. */
constexpr unsigned int QD_ADAPTER_TIMEOUT_MS = 3000;

/*
 * Queries the adapters for the fields that @dump lacks, and adds them to @supplement with each
 * device's query status. Returns 0, or -ETIMEDOUT if a device did not respond.
 */
int qd_collect_adapters(struct qd_supplement *supplement, struct qd_blob dump);

/* The same for a first sample, whose PSNs show later whether a QP moved. Omits MTUs and GID types. */
int qd_collect_adapter_baseline(struct qd_supplement *supplement, struct qd_blob dump);

/* Adds the query status of @device. @result is that of the child that sent the netlink requests. */
void qd_add_query_status(struct qd_supplement *supplement, u16 device, int result);

#endif
