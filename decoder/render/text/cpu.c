// SPDX-License-Identifier: GPL-2.0
#include "cpu.h"

#include "format.h"
#include "model/cpu.h"
#include "render/labels.h"
#include "table.h"

/* Cycles, instructions, cache references and cache misses, for user and for kernel mode. */
static constexpr size_t COUNTERS_PER_MODE = 4;

static const char *const resource_labels[] = {
	[QD_RESOURCE_IRQ] = "interrupts",
	[QD_RESOURCE_THREAD] = "threads",
	[QD_RESOURCE_RING] = "rings",
	[QD_RESOURCE_MR] = "MRs",
};

static void put_count_status(struct qd_buf *buf, enum qd_count_status status)
{
	for (const char *c = qd_get_value_name(&qd_value_type_count_status, status) ?: "unknown";
	     *c; c++)
		qd_putc(buf, *c == '-' ? ' ' : *c);
}

static void add_count_cell(struct qd_text_table *table, const struct qd_counter_estimate *count)
{
	struct qd_buf *cell =
		qd_table_begin_cell(table, count->status ? QD_STYLE_DIM : QD_STYLE_PLAIN);

	if (count->status)
		put_count_status(cell, count->status);
	else
		qd_putf(cell, "%s%llu", count->percent < 100 ? "~" : "", count->value);
}

static void add_percent_cell(struct qd_text_table *table, u64 ns, u64 interval_ns)
{
	struct qd_buf *cell = qd_table_begin_cell(table, QD_STYLE_PLAIN);

	if (interval_ns)
		qd_putf(cell, "%.0f%%",
			100.0 * (double)min_t(u64, ns, interval_ns) / (double)interval_ns);
}

static void add_thread_cells(struct qd_text_table *table, const struct qd_thread_usage *usage)
{
	qd_table_add_member(table, thread_usage, usage, pid);
	qd_table_add_member(table, thread_usage, usage, tid);
	qd_table_add_member(table, thread_usage, usage, comm);
}

static void print_section(const struct qd_show_context *show, struct qd_text_table *table)
{
	if (table->row_count)
		putc('\n', show->out);
	qd_table_print(table, &show->terminal);
}

static void print_threads(const struct qd_show_context *show, const struct qd_cpu_report *report)
{
	struct qd_text_table table;
	struct qd_thread_cost cost;

	qd_table_init(
		&table,
		">PID >TID THREAD DOES >TIME >USER >KERNEL >SWITCHES >SLEEPS >CPU >NODE >L3 ALLOWED");
	qd_for_each(cost, &report->costs) {
		const struct qd_thread_usage *usage = cost.usage;
		bool spinning = cost.pattern == QD_SCHED_SPINNING;

		add_thread_cells(&table, usage);
		qd_puts(qd_table_begin_cell(&table, spinning ? QD_STYLE_WARNING : QD_STYLE_PLAIN),
			qd_get_scheduling_label(&cost));
		add_percent_cell(&table, cost.cpu_ns, usage->interval_ns);
		add_percent_cell(&table, usage->user_ns, usage->interval_ns);
		add_percent_cell(&table, usage->kernel_ns, usage->interval_ns);
		add_count_cell(&table, &cost.counts[QD_COUNT_SWITCHES]);
		qd_table_add_member(&table, thread_usage, usage, sleeps);
		qd_table_add_member(&table, thread_usage, usage, last_cpu);
		qd_table_add_member(&table, thread_usage, usage, last_numa_node);
		qd_table_add_member(&table, thread_usage, usage, last_l3_cache);
		qd_table_add_member(&table, thread_usage, usage, cpus);
	}
	print_section(show, &table);
}

/*
 * Returns the status that all hardware counters of all threads share. If they differ, returns
 * QD_COUNT_STATUS_COUNTED.
 */
static enum qd_count_status get_common_count_status(const struct qd_cpu_report *report)
{
	enum qd_count_status status = report->costs.items[0].counts[QD_COUNT_USER_CYCLES].status;
	struct qd_thread_cost cost;

	qd_for_each(cost, &report->costs)
		for (size_t i = QD_COUNT_USER_CYCLES; i < QD_COUNTER_COUNT; i++)
			if (cost.counts[i].status != status)
				return QD_COUNT_STATUS_COUNTED;
	return status;
}

static void add_counter_row(struct qd_text_table *table, const struct qd_thread_cost *cost,
			    const char *mode, enum qd_counter first_counter)
{
	add_thread_cells(table, cost->usage);
	qd_table_add_text(table, mode);
	for (size_t i = 0; i < COUNTERS_PER_MODE; i++)
		add_count_cell(table, &cost->counts[first_counter + i]);
}

static void print_counters(const struct qd_show_context *show, const struct qd_cpu_report *report)
{
	enum qd_count_status common_status = get_common_count_status(report);
	struct qd_text_table table;
	struct qd_thread_cost cost;

	QD_LINE(line);

	qd_putf(&line, "Over %.2f s.", (double)report->costs.items[0].usage->interval_ns / 1e9);
	if (common_status) {
		qd_puts(&line, " Cycles, instructions, cache references and misses: ");
		put_count_status(&line, common_status);
	}
	qd_print_line(&show->terminal, QD_STYLE_DIM, &line);
	qd_table_init(&table,
		      ">PID >TID THREAD MODE >CYCLES >INSTRUCTIONS >CACHE-REFS >CACHE-MISSES");
	qd_for_each(cost, &report->costs) {
		if (common_status || cost.pattern == QD_SCHED_SLEEPING)
			continue;
		add_counter_row(&table, &cost, "user", QD_COUNT_USER_CYCLES);
		add_counter_row(&table, &cost, "kernel", QD_COUNT_KERNEL_CYCLES);
	}
	print_section(show, &table);
}

static void add_size_cell(struct qd_text_table *table, u64 bytes)
{
	struct qd_buf *cell = qd_table_begin_cell(table, QD_STYLE_PLAIN);

	if (bytes)
		qd_put_size(cell, bytes);
}

static void print_numa_nodes(const struct qd_show_context *show, const struct qd_sample *sample)
{
	const struct qd_numa_node *node;
	const struct qd_dev *dev;
	struct qd_text_table table;

	qd_table_init(&table, ">NODE CPUS L3 >MEMORY ADAPTERS");
	qd_for_each(node, &sample->tables[QD_REC_NUMA_NODE]) {
		const char *separator = "";
		struct qd_buf *cell;

		qd_table_add_member(&table, numa_node, node, numa_node);
		qd_table_add_member(&table, numa_node, node, cpus);
		qd_table_add_member(&table, numa_node, node, l3_caches);
		add_size_cell(&table, node->bytes);
		cell = qd_table_begin_cell(&table, QD_STYLE_PLAIN);
		qd_for_each_dev(dev, show->filter, sample) {
			if (!qd_is(&dev->info, numa_node, node->numa_node))
				continue;
			qd_puts(cell, separator);
			qd_put_escaped(cell, qd_get_dev_name(dev));
			separator = " ";
		}
	}
	print_section(show, &table);
}

static void print_caches(const struct qd_show_context *show, const struct qd_sample *sample)
{
	const struct qd_l3_cache *cache;
	struct qd_text_table table;

	qd_table_init(&table, ">L3 CPUS NODES >SIZE");
	qd_for_each(cache, &sample->tables[QD_REC_L3_CACHE]) {
		qd_table_add_member(&table, l3_cache, cache, l3_caches);
		qd_table_add_member(&table, l3_cache, cache, cpus);
		qd_table_add_member(&table, l3_cache, cache, numa_nodes);
		add_size_cell(&table, cache->bytes);
	}
	print_section(show, &table);
}

static void print_placements(const struct qd_show_context *show, const struct qd_cpu_report *report)
{
	struct qd_numa_placement placement;
	bool has_mismatch = false;
	struct qd_text_table table;
	struct qd_buf *cell;

	qd_table_init(&table, "DEVICE OWNER WHAT >COUNT >NODE MISMATCH");
	qd_for_each(placement, &report->placements) {
		qd_table_add_text(&table, qd_get_dev_name(placement.dev));
		cell = qd_table_begin_cell(&table, QD_STYLE_PLAIN);
		if (placement.owner)
			qd_put_owner(cell, placement.dev->sample, placement.owner);
		qd_table_add_text(&table, resource_labels[placement.resource]);
		qd_table_add_number(&table, placement.count);
		if (placement.node.has_value)
			qd_table_add_number(&table, placement.node.value);
		else
			qd_table_add_text(&table, "unknown");
		cell = qd_table_begin_cell(&table, QD_STYLE_ERROR);
		if (placement.preferred_node.has_value)
			qd_putf(cell, "%s on node %u",
				qd_has(&placement.dev->info, numa_node) ? "the adapter is" :
									  "its threads are",
				placement.preferred_node.value);
		has_mismatch |= placement.preferred_node.has_value && placement.owner &&
				placement.owner->pid;
	}
	print_section(show, &table);
	if (has_mismatch)
		fputs("To bind a program to node N: numactl --cpunodebind=N --membind=N PROGRAM\n",
		      show->out);
}

void qd_print_cpu_view(const struct qd_show_context *show, const struct qd_sample *sample)
{
	struct qd_cpu_report report;

	qd_compute_cpu_report(&report, sample, show->filter);
	if (report.costs.count) {
		print_threads(show, &report);
		print_counters(show, &report);
	} else if (sample->tables[QD_REC_NUMA_NODE].count) {
		fputs("\nNo thread of a process with RDMA objects was measured.\n", show->out);
	} else {
		fputs("\nThis dump has no thread measurements; 'rdma-qdump capture' records them.\n",
		      show->out);
	}
	print_numa_nodes(show, sample);
	print_caches(show, sample);
	print_placements(show, &report);
	qd_cpu_report_free(&report);
}
