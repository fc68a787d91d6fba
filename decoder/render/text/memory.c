// SPDX-License-Identifier: GPL-2.0
#include "memory.h"

#include "format.h"
#include "model/memory.h"
#include "render/labels.h"
#include "table.h"

static constexpr size_t MAX_QP_ROWS = 10; /* without --all */

#define COST_HEADINGS ">STRUCTS >RINGS >BUFFERS >TOTAL"
#define ACCOUNT_HEADINGS ">QPS >CQS >SRQS >MRS " COST_HEADINGS " >PINNED"

static void add_size_cell(struct qd_text_table *table, enum qd_style style, u64 bytes,
			  bool is_lower_bound)
{
	struct qd_buf *cell = qd_table_begin_cell(table, style);

	if (is_lower_bound)
		qd_puts(cell, bytes ? ">=" : "?");
	if (bytes)
		qd_put_size(cell, bytes);
}

static void add_cost_cells(struct qd_text_table *table, const struct qd_memory_cost *cost)
{
	add_size_cell(table, QD_STYLE_PLAIN, cost->structs, cost->is_lower_bound);
	add_size_cell(table, QD_STYLE_PLAIN, cost->rings, cost->is_lower_bound);
	add_size_cell(table, QD_STYLE_PLAIN, cost->buffers, cost->is_lower_bound);
	add_size_cell(table, QD_STYLE_BOLD, qd_get_total_bytes(cost), cost->is_lower_bound);
}

static void add_account_cells(struct qd_text_table *table, const struct qd_memory_account *account)
{
	for (unsigned int type = QD_REC_QP; type <= QD_REC_MR; type++) {
		struct qd_buf *cell = qd_table_begin_cell(table, QD_STYLE_PLAIN);

		if (account->object_counts[type - QD_FIRST_OBJECT])
			qd_put_dec(cell, account->object_counts[type - QD_FIRST_OBJECT]);
	}
	add_cost_cells(table, &account->cost);
	add_size_cell(table, QD_STYLE_PLAIN, account->cost.pinned, account->cost.is_lower_bound);
}

/* The kernel checks VmPin, not the PINNED column, against RLIMIT_MEMLOCK. */
static void add_memlock_cells(struct qd_text_table *table, const struct qd_owner *process)
{
	static const struct qd_owner unknown_owner;
	const struct qd_owner *owner = process ?: &unknown_owner;
	bool limit_applies = qd_has(owner, memlock_bytes) && !owner->memlock_exempt;
	double used_fraction = (double)owner->vm_pin_bytes / (double)(owner->memlock_bytes ?: 1);
	struct qd_buf *cell;

	add_size_cell(table, QD_STYLE_PLAIN, owner->vm_pin_bytes, false);
	cell = qd_table_begin_cell(table, limit_applies && used_fraction >= 0.9 ? QD_STYLE_ERROR :
										  QD_STYLE_PLAIN);
	if (owner->memlock_unlimited)
		qd_puts(cell, "unlimited");
	else if (qd_has(owner, memlock_bytes))
		qd_put_size(cell, owner->memlock_bytes);
	if (limit_applies && qd_has(owner, vm_pin_bytes) && owner->memlock_bytes)
		qd_putf(cell, " (%.0f%% used)", 100 * used_fraction);
	else if (!limit_applies && qd_has(owner, memlock_bytes))
		qd_puts(cell, " (exempt)");
}

static void print_owners(const struct qd_show_context *show, const struct qd_memory_report *report)
{
	struct qd_memory_account owner;
	struct qd_text_table table;

	putc('\n', show->out);
	qd_table_init(&table, "OWNER " ACCOUNT_HEADINGS " >MAPPED >VMPIN MEMLOCK");
	qd_for_each(owner, &report->owners) {
		qd_put_owner(qd_table_begin_cell(&table, QD_STYLE_PLAIN), report->sample,
			     owner.object);
		add_account_cells(&table, &owner);
		add_size_cell(&table, QD_STYLE_PLAIN, owner.cost.mapped, false);
		add_memlock_cells(&table, owner.process);
	}
	qd_puts(qd_table_begin_cell(&table, QD_STYLE_BOLD), "total");
	add_account_cells(&table, &report->total);
	add_size_cell(&table, QD_STYLE_PLAIN, report->total.cost.mapped, false);
	add_memlock_cells(&table, nullptr);
	qd_table_print(&table, &show->terminal);
}

static void print_cgroups(const struct qd_show_context *show, const struct qd_memory_report *report)
{
	struct qd_memory_account cgroup;
	struct qd_text_table table;

	if (!report->cgroups.count)
		return;
	putc('\n', show->out);
	qd_table_init(&table, "CGROUP " ACCOUNT_HEADINGS);
	qd_for_each(cgroup, &report->cgroups) {
		qd_put_escaped(qd_table_begin_cell(&table, QD_STYLE_PLAIN), cgroup.cgroup);
		add_account_cells(&table, &cgroup);
	}
	qd_table_print(&table, &show->terminal);
}

static int compare_costs_descending(const void *left, const void *right)
{
	const struct qd_connection_cost *a = *(void *const *)left, *b = *(void *const *)right;

	return qd_compare_numbers(qd_get_total_bytes(&b->exclusive) + b->shared_bytes, qd_get_total_bytes(&a->exclusive) + a->shared_bytes) ?:
		       qd_compare_numbers(a, b);
}

static void add_qp_row(struct qd_text_table *table, const struct qd_connection_cost *cost)
{
	const struct qd_cm_id *id = cost->cm_id;

	qd_put_escaped(qd_table_begin_cell(table, QD_STYLE_PLAIN), qd_get_dev_name(cost->dev));
	qd_table_add_number(table, cost->qp->lqpn);
	qd_put_owner(qd_table_begin_cell(table, QD_STYLE_PLAIN), cost->dev->sample, cost->qp);
	if (id && qd_has(id, dst_addr))
		qd_table_add_member(table, cm_id, id, dst_addr);
	else
		qd_put_peer(qd_table_begin_cell(table, QD_STYLE_PLAIN), cost->qp);
	add_cost_cells(table, &cost->exclusive);
	add_size_cell(table, QD_STYLE_PLAIN, cost->shared_bytes, false);
}

static void print_qps(const struct qd_show_context *show, const struct qd_memory_report *report)
{
	size_t count = report->qps.count;
	size_t row_count = show->all ? count : min_t(size_t, count, MAX_QP_ROWS);
	qd_record_list sorted_costs = {};
	struct qd_text_table table;

	if (!count)
		return;
	for (size_t i = 0; i < count; i++)
		qd_append(&sorted_costs, &report->qps.items[i]);
	qd_sort(&sorted_costs, compare_costs_descending);
	putc('\n', show->out);
	qd_table_init(&table, "DEVICE >QP OWNER PEER " COST_HEADINGS " >+SHARE");
	for (size_t i = 0; i < row_count; i++)
		add_qp_row(&table, sorted_costs.items[i]);
	qd_table_print(&table, &show->terminal);
	if (row_count < count)
		qd_print_styled(&show->terminal, QD_STYLE_DIM,
				"and %zu more, no larger; --all lists them\n", count - row_count);
	free(sorted_costs.items);
}

static void print_notes(const struct qd_show_context *show, const struct qd_sample *sample,
			const struct qd_memory_report *report)
{
	putc('\n', show->out);
	if (report->total.cost.is_lower_bound)
		qd_print_styled(
			&show->terminal, QD_STYLE_WARNING,
			"Some sizes are unknown, so '>=' marks a lower bound. See 'show device'.\n");
	if (sample->header.partial)
		qd_print_styled(
			&show->terminal, QD_STYLE_WARNING,
			"This dump is partial, so a shared object may be attributed to a single QP.\n");
	qd_print_styled(&show->terminal, QD_STYLE_DIM, "Not counted:\n");
	for (const char *const *label = qd_uncounted_memory_labels; *label; label++)
		qd_print_styled(&show->terminal, QD_STYLE_DIM, "  %s\n", *label);
}

void qd_print_memory_view(const struct qd_show_context *show, const struct qd_sample *sample)
{
	struct qd_memory_report report;

	qd_compute_memory_report(&report, sample, show->filter);
	print_owners(show, &report);
	print_cgroups(show, &report);
	print_qps(show, &report);
	print_notes(show, sample, &report);
	qd_memory_report_free(&report);
}
