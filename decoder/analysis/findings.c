// SPDX-License-Identifier: GPL-2.0
#include "findings.h"

#include "evidence.h"
#include "format.h"
#include "threads.h"
#include "timeline.h"

/* A cause with more fault sources than this is one finding: they likely run one program. */
constexpr u32 MAX_FINDINGS_PER_CAUSE = 8;

static bool matches_filter(const struct qd_filter *filter, const struct qd_diagnosis *diag)
{
	struct qd_endpoint_id peer = { 0 };

	if (diag->endpoint && diag->endpoint->peer)
		peer = qd_identify_qp(diag->endpoint->peer);
	return qd_endpoint_id_matches(filter, &diag->edge.waiting) ||
	       qd_endpoint_id_matches(filter, &diag->edge.at_fault) ||
	       qd_endpoint_id_matches(filter, &peer);
}

static int compare_hosts(const struct qd_host *a, const struct qd_host *b)
{
	if (a == b || !a || !b)
		return qd_compare_numbers(!a, !b);
	return strverscmp(qd_get_host_name(a), qd_get_host_name(b)) ?:
		       qd_compare_numbers((uintptr_t)a, (uintptr_t)b);
}

static int compare_owners(const struct qd_endpoint_id *a, const struct qd_endpoint_id *b)
{
	return qd_compare_numbers(a->pid, b->pid) ?:
		       a->pid			  ? 0 :
						    strcmp(a->comm ?: "", b->comm ?: "");
}

/* A fault source is a port, a process, or a host that was not captured. */
static int compare_fault_sources(const struct qd_endpoint_id *a, const struct qd_endpoint_id *b)
{
	return compare_hosts(a->host, b->host)			      ?:
		       qd_compare_addresses(&a->address, &b->address) ?:
		       qd_compare_numbers(a->port, b->port)	      ?:
		       a->port ? strcmp(qd_get_dev_name(a->dev), qd_get_dev_name(b->dev)) :
				 compare_owners(a, b);
}

static int compare_causes(const struct qd_diagnosis *a, const struct qd_diagnosis *b)
{
	return strcmp(a->edge.cause, b->edge.cause) ?: qd_compare_numbers(a->in_cycle, b->in_cycle);
}

static int compare_groups(const struct qd_diagnosis *a, const struct qd_diagnosis *b)
{
	return compare_causes(a, b) ?: compare_fault_sources(&a->edge.at_fault, &b->edge.at_fault);
}

static int compare_waits(const struct qd_diagnosis *a, const struct qd_diagnosis *b)
{
	return qd_compare_numbers(a->edge.depth, b->edge.depth)			 ?:
		       qd_compare_numbers(b->priority, a->priority)		 ?:
		       qd_compare_numbers(b->edge.proven, a->edge.proven)	 ?:
		       compare_hosts(a->edge.waiting.host, b->edge.waiting.host) ?:
		       qd_compare_numbers(a->edge.waiting.lqpn.value, b->edge.waiting.lqpn.value);
}

static int compare_roots(const void *left, const void *right)
{
	const struct qd_diagnosis *a = *(void *const *)left, *b = *(void *const *)right;

	return compare_groups(a, b) ?: compare_waits(a, b);
}

static int compare_edges(const void *left, const void *right)
{
	return compare_waits(*(void *const *)left, *(void *const *)right);
}

static struct qd_finding *add_finding(struct qd_report *report)
{
	return qd_append(&report->findings, qd_zalloc(sizeof(struct qd_finding)));
}

/* @roots have the same cause, and are sorted by fault source. */
static void group_by_fault_source(struct qd_report *report, struct qd_diagnosis **roots,
				  size_t count)
{
	struct qd_finding *finding = nullptr;
	size_t source_count = 1;

	for (size_t i = 1; i < count; i++)
		source_count += !!compare_groups(roots[i - 1], roots[i]);
	for (size_t i = 0; i < count; i++) {
		bool is_new_source = !i || compare_groups(roots[i - 1], roots[i]);

		if (!finding || (is_new_source && source_count <= MAX_FINDINGS_PER_CAUSE))
			finding = add_finding(report);
		finding->fault_source_count += is_new_source;
		finding->proven |= roots[i]->edge.proven;
		roots[i]->finding = finding;
		qd_append(&finding->affected, &roots[i]->edge);
	}
}

static void group_roots(struct qd_analysis *analysis)
{
	qd_diagnoses roots = { 0 };
	struct qd_diagnosis *diag;

	qd_for_each(diag, &analysis->diagnoses)
		diag->root->selected |= matches_filter(analysis->filter, diag);
	qd_for_each(diag, &analysis->diagnoses)
		if (diag->selected)
			qd_append(&roots, diag);
	qd_sort(&roots, compare_roots);
	for (size_t first = 0, end = 0; first < roots.count; first = end) {
		while (end < roots.count && !compare_causes(roots.items[first], roots.items[end]))
			end++;
		group_by_fault_source(analysis->report, roots.items + first, end - first);
	}
	free(roots.items);
}

static void add_caveats(struct qd_finding *finding, const struct qd_diagnosis *diag)
{
	const struct qd_device_history *peer = diag->endpoint ? diag->endpoint->peer_device :
								nullptr;

	if (peer && qd_is_peer_dump_stale(diag))
		qd_add_evidence(finding,
				"But %s was captured %s %s %s, and may have changed since.",
				qd_get_host_name(peer->host),
				QD_DURATION(llabs(qd_get_capture_skew(diag->device, peer))),
				qd_get_capture_skew(diag->device, peer) < 0 ? "before" : "after",
				qd_get_host_name(diag->device->host));
	if (!finding->proven && !diag->progress.stalled_ns &&
	    !(diag->endpoint && diag->endpoint->status))
		qd_add_evidence(
			finding,
			"There is only one sample, in which a busy queue can look the same. A second sample would confirm it.");
}

static void trace_cycle(struct qd_finding *finding)
{
	const struct qd_wait_edge *edge = finding->edge;

	do {
		qd_append(&finding->cycle, edge);
		edge = edge->blocked_by;
	} while (edge != finding->edge);
}

static void add_threads(struct qd_finding *finding, const struct qd_topology *topology)
{
	const struct qd_endpoint_id *at_fault = &finding->edge->at_fault,
				    *waiting = &finding->edge->waiting;

	if (at_fault->pid)
		qd_add_stack_groups(&finding->threads, topology, at_fault->host, at_fault->pid);
	if (waiting->pid && (waiting->host != at_fault->host || waiting->pid != at_fault->pid))
		qd_add_stack_groups(&finding->threads, topology, waiting->host, waiting->pid);
}

static void format_finding(struct qd_finding *finding, const struct qd_topology *topology)
{
	struct qd_entry work;
	const struct qd_diagnosis *diag;

	qd_sort(&finding->affected, compare_edges);
	qd_sort(&finding->consequences, compare_edges);
	finding->edge = finding->affected.items[0];
	diag = qd_to_diagnosis(finding->edge);
	if (diag->endpoint && diag->symptom != QD_SYMPTOM_CQ_PENDING &&
	    qd_decode_entry_ref(diag->endpoint->work, &work))
		finding->work = memcpy(qd_zalloc(sizeof(work)), &work, sizeof(work));
	diag->rule->explain(diag, finding);
	add_caveats(finding, diag);
	if (diag->in_cycle)
		trace_cycle(finding);
	add_threads(finding, topology);
	qd_add_timeline(finding);
}

static size_t count_edges(const struct qd_finding *finding)
{
	return finding->affected.count + finding->consequences.count;
}

static int compare_findings(const void *left, const void *right)
{
	const struct qd_finding *a = *(void *const *)left, *b = *(void *const *)right;

	return qd_compare_numbers(b->proven, a->proven)					 ?:
		       qd_compare_numbers(count_edges(b), count_edges(a))		 ?:
		       compare_waits(qd_to_diagnosis(a->edge), qd_to_diagnosis(b->edge)) ?:
		       strcmp(a->edge->cause, b->edge->cause);
}

static void mark_involved(struct qd_qp_endpoint *endpoint)
{
	if (endpoint)
		endpoint->report_status = QD_QP_INVOLVED;
}

static int compare_blamed_processes(const void *left, const void *right)
{
	const struct qd_endpoint_id *a = *(void *const *)left, *b = *(void *const *)right;

	return qd_compare_numbers((uintptr_t)a->host, (uintptr_t)b->host) ?:
		       qd_compare_numbers(a->pid, b->pid);
}

typedef QD_VECTOR(const struct qd_endpoint_id *) process_list;

static void mark_idle_qps(const struct qd_device_history *device, const process_list *processes)
{
	struct qd_qp_endpoint *endpoint;

	qd_for_each_endpoint(endpoint, device) {
		const struct qd_endpoint_id *key =
			&(struct qd_endpoint_id){ .host = device->host, .pid = endpoint->qp->pid };

		if (endpoint->report_status == QD_QP_IDLE &&
		    bsearch(&key, processes->items, processes->count, sizeof(key),
			    compare_blamed_processes))
			mark_involved(endpoint);
	}
}

/* Without this, the other QPs of a stopped process would give a note that nothing waits for it. */
static void mark_blamed_processes(const struct qd_analysis *analysis)
{
	const struct qd_device_history *device;
	const struct qd_diagnosis *diag;
	process_list processes = { 0 };

	qd_for_each(diag, &analysis->diagnoses)
		if (diag->rule->flags & QD_RULE_BLAMES_PROCESS)
			qd_append(&processes, &diag->edge.at_fault);
	qd_sort(&processes, compare_blamed_processes);
	if (processes.count)
		qd_for_each(device, &analysis->topology.devices)
			mark_idle_qps(device, &processes);
	free(processes.items);
}

void qd_group_findings(struct qd_analysis *analysis)
{
	struct qd_finding *finding;
	struct qd_diagnosis *diag;

	group_roots(analysis);
	mark_blamed_processes(analysis);
	qd_for_each(diag, &analysis->diagnoses) {
		mark_involved(diag->endpoint);
		mark_involved(diag->blamed);
		if (diag != diag->root && !diag->is_duplicate && diag->root->finding)
			qd_append(&diag->root->finding->consequences, &diag->edge);
	}
	qd_for_each(finding, &analysis->report->findings)
		format_finding(finding, &analysis->topology);
	qd_sort(&analysis->report->findings, compare_findings);
}
