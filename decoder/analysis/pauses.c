// SPDX-License-Identifier: GPL-2.0
#include "pauses.h"

#include "endpoint.h"
#include "rnr.h"

/*
 * The receiver posts its receives again when it polls their completions. If the driver shows neither
 * RNR waits nor the receive count, such a send looks unacknowledged for an unknown reason.
 */
static bool waits_for_paused_receiver(const struct qd_diagnosis *diag)
{
	if (diag->symptom != QD_SYMPTOM_SEND_STALLED || !diag->blamed ||
	    !diag->blamed->cq_diagnosis || !diag->blamed->cq_diagnosis->is_pause ||
	    !qd_is_peer_capture_recent(diag->endpoint))
		return false;
	return diag->rule->flags & QD_RULE_APPLICATION_TIMING ||
	       (diag->edge.fault_unattributed && qd_peer_may_lack_receive(diag));
}

static void mark_paused(const struct qd_diagnosis *diag)
{
	struct qd_qp_endpoint *endpoint = diag->endpoint;

	if (!endpoint || !diag->progress.stalled_ns || diag->symptom == QD_SYMPTOM_IDLE)
		return;
	if (diag->symptom == QD_SYMPTOM_SEND_STALLED || endpoint->report_status == QD_QP_IDLE)
		endpoint->report_status = QD_QP_PAUSED;
}

static bool is_separated(const struct qd_analysis *analysis, const struct qd_diagnosis *diag)
{
	return diag && diag->is_pause &&
	       !(analysis->rules->reports_pauses && diag->rule->flags & QD_RULE_APPLICATION_TIMING);
}

static void unlink_pauses(const struct qd_analysis *analysis,
			  const struct qd_device_history *device)
{
	struct qd_qp_endpoint *endpoint;

	qd_for_each_endpoint(endpoint, device) {
		if (is_separated(analysis, endpoint->qp_diagnosis))
			endpoint->qp_diagnosis = nullptr;
		if (is_separated(analysis, endpoint->cq_diagnosis))
			endpoint->cq_diagnosis = nullptr;
	}
}

void qd_separate_pauses(struct qd_analysis *analysis)
{
	const struct qd_device_history *device;
	qd_diagnoses *diagnoses = &analysis->diagnoses;
	size_t kept_count = 0;

	for (size_t i = 0; i < diagnoses->count; i++) {
		struct qd_diagnosis *diag = diagnoses->items[i];

		diag->is_pause |= waits_for_paused_receiver(diag);
		if (is_separated(analysis, diag))
			mark_paused(qd_append(&analysis->pauses, diag));
		else
			diagnoses->items[kept_count++] = diag;
	}
	diagnoses->count = kept_count;
	if (analysis->pauses.count)
		qd_for_each(device, &analysis->topology.devices)
			unlink_pauses(analysis, device);
}
