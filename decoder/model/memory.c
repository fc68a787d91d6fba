// SPDX-License-Identifier: GPL-2.0
#include "memory.h"

#include "qp.h"

static void add_cost(struct qd_memory_cost *to, const struct qd_memory_cost *cost)
{
	to->structs += cost->structs;
	to->rings += cost->rings;
	to->buffers += cost->buffers;
	to->pinned += cost->pinned;
	to->mapped += cost->mapped;
	to->is_lower_bound |= cost->is_lower_bound;
}

static void add_account(struct qd_memory_account *to, const struct qd_memory_account *from)
{
	add_cost(&to->cost, &from->cost);
	for (size_t i = 0; i < QD_OBJECT_TYPE_COUNT; i++)
		to->object_counts[i] += from->object_counts[i];
}

static int compare_owners(const void *left, const void *right)
{
	const struct qd_object *a = ((const struct qd_memory_account *)left)->object;
	const struct qd_object *b = ((const struct qd_memory_account *)right)->object;

	if (a->pid || b->pid)
		return qd_compare_numbers(a->pid, b->pid);
	return qd_compare_numbers(a->kernel, b->kernel) ?: strcmp(a->comm ?: "", b->comm ?: "");
}

static int compare_cgroups(const void *left, const void *right)
{
	const struct qd_memory_account *a = left, *b = right;

	return strcmp(a->cgroup, b->cgroup);
}

static int compare_sizes(const void *left, const void *right)
{
	const struct qd_memory_account *a = left, *b = right;

	return qd_compare_numbers(qd_get_total_bytes(&b->cost), qd_get_total_bytes(&a->cost)) ?:
		       compare_owners(a, b);
}

/* Merges the accounts that @compare finds equal and sorts by size. Returns the new count. */
static size_t merge_accounts(struct qd_memory_account *accounts, size_t count,
			     int (*compare)(const void *, const void *))
{
	size_t last_index = 0;

	if (!count)
		return 0;
	qsort(accounts, count, sizeof(*accounts), compare);
	for (size_t i = 1; i < count; i++) {
		if (compare(&accounts[last_index], &accounts[i]))
			accounts[++last_index] = accounts[i];
		else
			add_account(&accounts[last_index], &accounts[i]);
	}
	qsort(accounts, last_index + 1, sizeof(*accounts), compare_sizes);
	return last_index + 1;
}

/* Consecutive objects usually have one owner, so this leaves little for merge_accounts(). */
static void charge_owner(struct qd_memory_report *report, const struct qd_object *object,
			 const struct qd_memory_cost *cost)
{
	struct qd_memory_account account = { .object = object, .cost = *cost };
	size_t count = report->owners.count;

	account.object_counts[qd_get_record_type(object) - QD_FIRST_OBJECT] = 1;
	if (count && !compare_owners(&report->owners.items[count - 1], &account))
		add_account(&report->owners.items[count - 1], &account);
	else
		qd_append(&report->owners, account);
}

static void charge_owners(struct qd_memory_report *report, const struct qd_dev *dev,
			  const struct qd_dev_costs *costs, const struct qd_filter *filter)
{
	for (unsigned int type = QD_FIRST_OBJECT; type <= QD_LAST_OBJECT; type++)
		for (size_t i = 0; i < dev->tables[type].count; i++)
			if (qd_object_matches(filter, dev, dev->tables[type].items[i]))
				charge_owner(report, dev->tables[type].items[i],
					     &costs->by_type[type][i]);
}

static void sum_owners(struct qd_memory_report *report, const struct qd_sample *sample)
{
	report->owners.count =
		merge_accounts(report->owners.items, report->owners.count, compare_owners);
	for (size_t i = 0; i < report->owners.count; i++) {
		struct qd_memory_account *owner = &report->owners.items[i];

		owner->process = owner->object->pid ? qd_find_owner(sample, owner->object->pid) :
						      nullptr;
		owner->cgroup = owner->process ? owner->process->cgroup : nullptr;
		if (owner->cgroup)
			qd_append(&report->cgroups, *owner);
		add_account(&report->total, owner);
	}
	report->cgroups.count =
		merge_accounts(report->cgroups.items, report->cgroups.count, compare_cgroups);
}

static constexpr size_t NOT_FOUND = SIZE_MAX;

static size_t find_table_index(const struct qd_dev *dev, enum qd_record_type type, u32 id)
{
	qd_record_list found = qd_find_objects(dev, type, id);

	return found.count ? (size_t)(found.items - dev->tables[type].items) : NOT_FOUND;
}

/* Adds each MR's cost to its PD. */
static void charge_mrs_to_pds(const struct qd_dev *dev, struct qd_dev_costs *costs)
{
	const qd_record_list *mrs = &dev->tables[QD_REC_MR];

	for (size_t i = 0; i < mrs->count; i++) {
		const struct qd_mr *mr = mrs->items[i];
		size_t pd_index = qd_has(mr, pdn) ? find_table_index(dev, QD_REC_PD, mr->pdn) :
						    NOT_FOUND;

		if (pd_index != NOT_FOUND)
			add_cost(&costs->by_type[QD_REC_PD][pd_index],
				 &costs->by_type[QD_REC_MR][i]);
	}
}

static void charge_cm_ids_to_qps(struct qd_connection_cost *qps, const struct qd_dev *dev,
				 const struct qd_dev_costs *costs)
{
	const qd_record_list *ids = &dev->tables[QD_REC_CM_ID];

	for (size_t i = 0; i < ids->count; i++) {
		const struct qd_cm_id *id = ids->items[i];
		size_t qp_index = qd_has(id, lqpn) ? find_table_index(dev, QD_REC_QP, id->lqpn) :
						     NOT_FOUND;

		if (qp_index == NOT_FOUND)
			continue;
		qps[qp_index].cm_id = id;
		add_cost(&qps[qp_index].exclusive, &costs->by_type[QD_REC_CM_ID][i]);
	}
}

/* The objects that a QP uses and the dump contains. */
struct used_objects {
	struct {
		enum qd_record_type type;
		u32 table_index;
	} items[QD_MAX_QP_REFS];
	u32 count;
};

/* For each object type, how many QPs use each object of the table. */
typedef u32 *user_counts[QD_LAST_OBJECT + 1];

static void count_qp_as_user(const struct qd_dev *dev, const struct qd_qp *qp,
			     struct used_objects *used, user_counts users)
{
	struct qd_qp_refs refs = qd_get_qp_refs(qp);

	for (size_t i = 0; i < refs.count; i++) {
		enum qd_record_type type = refs.items[i].type;
		size_t index = find_table_index(dev, type, refs.items[i].id);

		if (index == NOT_FOUND)
			continue;
		users[type][index]++;
		used->items[used->count].type = type;
		used->items[used->count++].table_index = index;
	}
}

static void charge_qp(struct qd_connection_cost *qp, const struct used_objects *used,
		      const struct qd_dev_costs *costs, user_counts users)
{
	for (size_t i = 0; i < used->count; i++) {
		enum qd_record_type type = used->items[i].type;
		size_t index = used->items[i].table_index;

		if (users[type][index] == 1)
			add_cost(&qp->exclusive, &costs->by_type[type][index]);
		else
			qp->shared_bytes += qd_get_total_bytes(&costs->by_type[type][index]) /
					    users[type][index];
	}
}

static void charge_qps(struct qd_connection_cost *qps, const struct qd_dev *dev,
		       struct qd_dev_costs *costs)
{
	size_t count = dev->tables[QD_REC_QP].count;
	struct used_objects *used = qd_zalloc(count * sizeof(*used));
	user_counts users = {};

	for (size_t type = QD_FIRST_OBJECT; type <= QD_LAST_OBJECT; type++)
		users[type] = qd_zalloc(dev->tables[type].count * sizeof(u32));
	for (size_t i = 0; i < count; i++) {
		qps[i] = (struct qd_connection_cost){ dev, dev->tables[QD_REC_QP].items[i],
						      .exclusive = costs->by_type[QD_REC_QP][i] };
		count_qp_as_user(dev, qps[i].qp, &used[i], users);
	}
	charge_mrs_to_pds(dev, costs);
	charge_cm_ids_to_qps(qps, dev, costs);
	for (size_t i = 0; i < count; i++)
		charge_qp(&qps[i], &used[i], costs, users);
	for (size_t type = QD_FIRST_OBJECT; type <= QD_LAST_OBJECT; type++)
		free(users[type]);
	free(used);
}

/* Shared objects are divided among all QPs of @dev, including those that @filter omits. */
static void add_qps(struct qd_memory_report *report, const struct qd_dev *dev,
		    struct qd_dev_costs *costs, const struct qd_filter *filter)
{
	size_t count = dev->tables[QD_REC_QP].count;
	struct qd_connection_cost *qps;

	if (!count)
		return;
	qd_reserve(&report->qps, count);
	qps = report->qps.items + report->qps.count;
	charge_qps(qps, dev, costs);
	for (size_t i = 0; i < count; i++)
		if (qd_object_matches(filter, dev, qps[i].qp))
			report->qps.items[report->qps.count++] = qps[i];
}

void qd_compute_memory_report(struct qd_memory_report *report, const struct qd_sample *sample,
			      const struct qd_filter *filter)
{
	struct qd_dev_costs *costs = qd_compute_object_costs(sample);

	*report = (struct qd_memory_report){ .sample = sample };
	for (size_t i = 0; i < sample->devs.count; i++) {
		if (!qd_dev_matches(filter, sample->devs.items[i]))
			continue;
		charge_owners(report, sample->devs.items[i], &costs[i], filter);
		add_qps(report, sample->devs.items[i], &costs[i], filter);
	}
	sum_owners(report, sample);
	qd_object_costs_free(costs, sample);
}

void qd_memory_report_free(struct qd_memory_report *report)
{
	free(report->owners.items);
	free(report->cgroups.items);
	free(report->qps.items);
}
