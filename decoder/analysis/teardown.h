/* SPDX-License-Identifier: GPL-2.0 */
/* Distinguishes a slow teardown from one that makes no progress. */
#ifndef QD_ANALYSIS_TEARDOWN_H
#define QD_ANALYSIS_TEARDOWN_H

#include "topology.h"

/* A healthy destroy or device removal can take seconds, but not this long. */
constexpr u64 QD_TEARDOWN_TIMEOUT_NS = 10 * QD_NSEC_PER_SEC;

/* Whether @host has fewer objects than in the sample before: other destroys have completed. */
bool qd_is_teardown_advancing(const struct qd_host *host);

/* Whether a destroy of QP @lqpn began within @interval_ns before the diagnosed sample. */
bool qd_has_recent_destroy(const struct qd_device_history *device, u32 lqpn, u64 interval_ns);

/* The time since the removal of @device began, or 0 if the history does not have it. */
u64 qd_get_removal_age(const struct qd_device_history *device);

#endif
