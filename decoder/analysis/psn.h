/* SPDX-License-Identifier: GPL-2.0 */
/* What packet sequence numbers show about a connection. */
#ifndef QD_ANALYSIS_PSN_H
#define QD_ANALYSIS_PSN_H

#include "rule.h"

enum qd_psn_relation {
	QD_PSN_UNKNOWN,
	QD_PSN_EQUAL, /* the peer expects the oldest unacknowledged packet */
	QD_PSN_IN_FLIGHT, /* it has received packets that are not acknowledged yet */
	QD_PSN_AHEAD, /* it expects a PSN beyond all outstanding packets */
	QD_PSN_BEHIND,
};

/* Sets was_reset in the endpoints of @device. */
void qd_find_reset_qps(const struct qd_device_history *device);

/* Compares the peer's rq_psn with the unacked_psn of @endpoint, whenever each was read. */
enum qd_psn_relation qd_compare_psns(const struct qd_qp_endpoint *endpoint);

/* Whether both samples have the same unacked_psn for the QP of @diag. */
bool qd_is_unacked_psn_stable(const struct qd_diagnosis *diag);

/* Whether the stalled send has reached the peer, so that only its acknowledgement is missing. */
bool qd_was_send_delivered(const struct qd_diagnosis *diag);

/* Whether the stalled send may just outlast the interval: it is long, and no PSNs show a stall. */
bool qd_may_be_transferring(const struct qd_diagnosis *diag);

#endif
