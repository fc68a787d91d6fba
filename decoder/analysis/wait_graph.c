// SPDX-License-Identifier: GPL-2.0
#include "wait_graph.h"

static int compare_processes(const struct qd_endpoint_id *a, const struct qd_endpoint_id *b)
{
	return qd_compare_numbers((uintptr_t)a->host, (uintptr_t)b->host) ?:
		       qd_compare_numbers(a->pid, b->pid);
}

static int compare_blockers(const void *left, const void *right)
{
	const struct qd_diagnosis *a = *(void *const *)left, *b = *(void *const *)right;

	return compare_processes(&a->edge.waiting, &b->edge.waiting)	  ?:
		       qd_compare_numbers(b->edge.proven, a->edge.proven) ?:
		       qd_compare_numbers(b->priority, a->priority)	  ?:
		       qd_compare_numbers(a->edge.waiting.lqpn.value, b->edge.waiting.lqpn.value);
}

/* Whether @diag can keep the waiting process from doing other work. */
static bool blocks_process(const struct qd_diagnosis *diag)
{
	return diag->edge.waiting.pid && !(diag->rule->flags & QD_RULE_NONBLOCKING) &&
	       (diag->edge.proven ||
		!(diag->symptom & (QD_SYMPTOM_IDLE | QD_SYMPTOM_DATAGRAM | QD_SYMPTOM_CQ_PENDING)));
}

static struct qd_diagnosis *find_process_blocker(const qd_diagnoses *blockers,
						 const struct qd_endpoint_id *process)
{
	struct qd_diagnosis *const *all = blockers->items;
	size_t index;

	qd_lower_bound(index, blockers->count,
		       compare_processes(&all[index]->edge.waiting, process) < 0);
	return index < blockers->count && !compare_processes(&all[index]->edge.waiting, process) ?
		       all[index] :
		       nullptr;
}

/*
 * Unpolled completions are expected if their QP has failed, or if its peer has reported the same
 * cause.
 */
static struct qd_diagnosis *find_duplicate_diagnosis(const struct qd_diagnosis *diag)
{
	const struct qd_qp_endpoint *endpoint = diag->endpoint;
	struct qd_diagnosis *waiter;

	if (diag->symptom != QD_SYMPTOM_CQ_PENDING || !endpoint)
		return nullptr;
	if (diag->rule->flags & QD_RULE_FOLLOWS_QP)
		return endpoint->status ? endpoint->qp_diagnosis : nullptr;
	waiter = qd_is_paired(endpoint) ? endpoint->peer->qp_diagnosis : nullptr;
	return waiter && waiter->rule == diag->rule ? waiter : nullptr;
}

/* Prefers a diagnosis of the QP at fault. If it has none, returns the one that blocks its owner. */
static struct qd_diagnosis *find_blocker(const struct qd_diagnosis *diag,
					 const qd_diagnoses *blockers)
{
	const struct qd_qp_endpoint *blamed = diag->blamed;

	if (diag->rule->flags & QD_RULE_FOLLOWS_QP)
		return diag->endpoint ? diag->endpoint->qp_diagnosis : nullptr;
	if (!(diag->rule->flags & QD_RULE_FOLLOWS_DEPENDENCY))
		return nullptr;
	if (blamed && blamed->qp_diagnosis && blamed->status)
		return blamed->qp_diagnosis;
	if (blamed && blamed->cq_diagnosis)
		return blamed->cq_diagnosis;
	if (blamed && blamed->qp_diagnosis &&
	    blamed->qp_diagnosis->symptom == QD_SYMPTOM_SEND_STALLED)
		return blamed->qp_diagnosis;
	if (!compare_processes(&diag->edge.waiting, &diag->edge.at_fault))
		return nullptr;
	return find_process_blocker(blockers, &diag->edge.at_fault);
}

static struct qd_diagnosis *get_blocker(const struct qd_diagnosis *diag)
{
	return qd_to_diagnosis(diag->edge.blocked_by);
}

/* The root of a cycle is its diagnosis with the highest priority. */
static void close_cycle(struct qd_diagnosis *first)
{
	struct qd_diagnosis *root = first, *diag = first;

	do {
		diag->in_cycle = true;
		if (diag->priority > root->priority)
			root = diag;
		diag = get_blocker(diag);
	} while (diag != first);
	root->root = root;
}

static void find_root(struct qd_diagnosis *start)
{
	struct qd_diagnosis *diag = start;

	for (; !diag->root && !diag->on_path && get_blocker(diag); diag = get_blocker(diag))
		diag->on_path = true;
	if (!diag->root && diag->on_path)
		close_cycle(diag);
	else if (!diag->root)
		diag->root = diag;
}

static void assign_roots(struct qd_diagnosis *start)
{
	struct qd_diagnosis *resolved = start;
	u32 steps = 0;

	for (; !resolved->root; resolved = get_blocker(resolved))
		steps++;
	for (struct qd_diagnosis *diag = start; diag != resolved; diag = get_blocker(diag)) {
		diag->root = resolved->root;
		diag->edge.depth = resolved->edge.depth + steps--;
	}
}

void qd_build_wait_graph(struct qd_analysis *analysis)
{
	qd_diagnoses blockers = { 0 };
	struct qd_diagnosis *diag;

	qd_for_each(diag, &analysis->diagnoses)
		if (blocks_process(diag))
			qd_append(&blockers, diag);
	qd_sort(&blockers, compare_blockers);
	qd_for_each(diag, &analysis->diagnoses) {
		struct qd_diagnosis *duplicate = find_duplicate_diagnosis(diag);
		struct qd_diagnosis *blocker = duplicate ?: find_blocker(diag, &blockers);

		diag->is_duplicate = duplicate;
		diag->edge.blocked_by = blocker && blocker != diag ? &blocker->edge : nullptr;
	}
	free(blockers.items);
	qd_for_each(diag, &analysis->diagnoses) {
		if (!diag->root && !diag->in_cycle)
			find_root(diag);
		assign_roots(diag);
	}
}
