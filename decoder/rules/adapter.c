// SPDX-License-Identifier: GPL-2.0
/* Rule for an adapter whose query timed out. */
#include "rules.h"

#include "analysis/evidence.h"

static bool match_adapter_silent(struct qd_diagnosis *diag)
{
	diag->edge.proven = true;
	return qd_is(&diag->device->dev->info, query, QD_QUERY_TIMED_OUT);
}

static void explain_adapter_silent(const struct qd_diagnosis *diag, struct qd_finding *finding)
{
	qd_set_summary(finding, "The adapter %s on %s does not answer.",
		       qd_get_dev_name(diag->device->dev), qd_get_host_name(diag->device->host));
	qd_add_evidence(finding,
			"A query timed out after seconds; it normally takes milliseconds.");
	qd_add_evidence(
		finding,
		"States that it did not report come from the driver's cache, and may be stale.");
	qd_set_advice(
		finding,
		"Its firmware is hung, or its driver is waiting for it. Any call that creates, modifies or destroys an object will block too, as will 'rdma res'. See dmesg for command timeouts and health reports. Before a reset, capture the state for the vendor:");
	finding->command = qd_asprintf("sudo rdma-qdump capture --firmware");
}

const struct qd_rule qd_adapter_silent_rule = {
	.cause = "adapter-silent",
	.symptoms = QD_SYMPTOM_DEVICE,
	.match = match_adapter_silent,
	.explain = explain_adapter_silent,
};
