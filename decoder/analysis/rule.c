// SPDX-License-Identifier: GPL-2.0
#include "rule.h"

/* The most direct evidence of a wait comes first. */
/* clang-format off */
static const struct {
	enum qd_symptom symptom;
	u8 priority;
} priorities[] = {
	{ QD_SYMPTOM_SEND_STALLED,	120 },
	{ QD_SYMPTOM_RETRY_EXCEEDED,	110 },
	{ QD_SYMPTOM_WC_ERROR,		100 },
	{ QD_SYMPTOM_THREAD_BLOCKED,	90 },
	{ QD_SYMPTOM_CM_STALLED,	80 },
	{ QD_SYMPTOM_DESTROYING,	70 },
	{ QD_SYMPTOM_IDLE,		60 },
	{ QD_SYMPTOM_DATAGRAM,		50 },
	{ QD_SYMPTOM_CQ_PENDING,	40 },
	{ QD_SYMPTOM_FLUSHED,		30 },
	{ QD_SYMPTOM_DEVICE,		20 },
	{ QD_SYMPTOM_DISCARDED,		10 },
};
/* clang-format on */

u8 qd_get_symptom_priority(enum qd_symptom symptom)
{
	for (size_t i = 0; i < ARRAY_SIZE(priorities); i++)
		if (priorities[i].symptom == symptom)
			return priorities[i].priority;
	return 0;
}

void qd_blame_qp(struct qd_diagnosis *diag, struct qd_qp_endpoint *endpoint)
{
	diag->blamed = endpoint;
	diag->edge.at_fault = qd_identify_qp(endpoint);
}

void qd_blame_peer(struct qd_diagnosis *diag)
{
	diag->blamed = diag->endpoint->peer;
	diag->edge.at_fault = qd_identify_peer(diag->endpoint);
}

bool qd_is_peer_dump_stale(const struct qd_diagnosis *diag)
{
	const struct qd_qp_endpoint *endpoint = diag->endpoint;
	const struct qd_device_history *remote;

	if (!endpoint || !(diag->rule->flags & QD_RULE_USES_PEER_DUMP) ||
	    diag->symptom == QD_SYMPTOM_CQ_PENDING)
		return false;
	remote = endpoint->peer_device		    ?:
			 endpoint->unmatched_remote ? endpoint->unmatched_remote->device :
						      nullptr;
	return remote && llabs(qd_get_capture_skew(diag->device, remote)) > (s64)QD_MAX_SKEW_NS;
}

bool qd_relies_on_assumed_peer(const struct qd_diagnosis *diag)
{
	const struct qd_qp_endpoint *endpoint = diag->endpoint;

	return endpoint && endpoint->peer_assumed && diag->symptom != QD_SYMPTOM_CQ_PENDING &&
	       (diag->rule->flags & QD_RULE_USES_PEER_DUMP ||
		diag->edge.at_fault.dev == endpoint->peer_device->dev);
}
