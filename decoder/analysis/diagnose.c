// SPDX-License-Identifier: GPL-2.0
#include "diagnose.h"

#include "analysis.h"
#include "evaluate.h"
#include "findings.h"
#include "first_error.h"
#include "notes.h"
#include "pairing.h"
#include "pauses.h"
#include "process_notes.h"
#include "psn.h"
#include "rule.h"
#include "threads.h"
#include "topology.h"
#include "wait_graph.h"

static void build_topology(struct qd_topology *topology, const struct qd_model *model)
{
	const struct qd_device_history *device;

	qd_topology_init(topology, model);
	qd_for_each(device, &topology->devices) {
		qd_find_first_errors(device);
		qd_find_reset_qps(device);
	}
	qd_pair_endpoints(topology);
	qd_clear_secondary_errors(topology);
	qd_index_threads(topology);
}

void qd_diagnose_model(struct qd_report *report, const struct qd_model *model,
		       const struct qd_filter *filter, const struct qd_rule_set *rules)
{
	struct qd_analysis analysis = { .report = report, .filter = filter, .rules = rules };

	*report = (struct qd_report){ 0 };
	build_topology(&analysis.topology, model);
	qd_evaluate_rules(&analysis);
	qd_separate_pauses(&analysis);
	qd_build_wait_graph(&analysis);
	qd_group_findings(&analysis);
	qd_add_notes(&analysis);
	qd_add_process_notes(&analysis);
	free(analysis.diagnoses.items);
	free(analysis.pauses.items);
	free(analysis.retransmitters.items);
	qd_topology_free(&analysis.topology);
}
