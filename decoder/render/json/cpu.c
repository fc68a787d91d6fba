// SPDX-License-Identifier: GPL-2.0
#include "cpu.h"

#include "model/cpu.h"
#include "render/labels.h"

static const char *const resource_names[] = {
	[QD_RESOURCE_IRQ] = "interrupts",
	[QD_RESOURCE_THREAD] = "threads",
	[QD_RESOURCE_RING] = "rings",
	[QD_RESOURCE_MR] = "mrs",
};

static void write_thread_cost(struct qd_json_writer *json, const struct qd_thread_cost *cost)
{
	qd_json_begin_object(json, nullptr);
	qd_json_write_fields(json, &qd_thread_usage_schema, cost->usage);
	qd_json_write_string(json, "does", qd_get_scheduling_label(cost));
	qd_json_write_number(json, "cpu_ns", cost->cpu_ns);
	qd_json_begin_object(json, "counters");
	for (size_t i = 0; i < QD_COUNTER_COUNT; i++) {
		const struct qd_counter_estimate *estimate = &cost->counts[i];

		qd_json_begin_object(json, qd_get_value_name(&qd_value_type_counter, i));
		qd_json_write_integer(json, "status", &qd_value_type_count_status,
				      estimate->status);
		qd_json_write_optional(json, "value", !estimate->status, estimate->value);
		qd_json_write_optional(json, "counted_percent", !estimate->status,
				       estimate->percent);
		qd_json_end_object(json);
	}
	qd_json_end_object(json);
	qd_json_end_object(json);
}

static void write_placement(struct qd_json_writer *json, const struct qd_numa_placement *placement)
{
	const struct qd_object *owner = placement->owner;

	qd_json_begin_object(json, nullptr);
	qd_json_write_string(json, "device", placement->dev->info.name);
	qd_json_write_optional(json, "pid", owner && owner->pid, owner ? owner->pid : 0);
	qd_json_write_string(json, "comm", owner ? owner->comm : nullptr);
	qd_json_write_string(json, "what", resource_names[placement->resource]);
	qd_json_write_number(json, "count", placement->count);
	qd_json_write_optional(json, "numa_node", placement->node.has_value, placement->node.value);
	qd_json_write_optional(json, "better_numa_node", placement->preferred_node.has_value,
			       placement->preferred_node.value);
	qd_json_end_object(json);
}

void qd_json_write_cpu_view(struct qd_json_writer *json, const struct qd_show_context *show,
			    const struct qd_sample *sample)
{
	struct qd_numa_placement placement;
	struct qd_cpu_report report;
	struct qd_thread_cost cost;

	qd_compute_cpu_report(&report, sample, show->filter);
	qd_json_begin_object(json, "cpu");
	qd_json_write_optional(json, "l3_bytes", report.l3_bytes, report.l3_bytes);
	qd_json_begin_array(json, "threads");
	qd_for_each(cost, &report.costs)
		write_thread_cost(json, &cost);
	qd_json_end_array(json);
	qd_json_begin_array(json, "placements");
	qd_for_each(placement, &report.placements)
		write_placement(json, &placement);
	qd_json_end_array(json);
	qd_json_end_object(json);
	qd_cpu_report_free(&report);
}
