// SPDX-License-Identifier: GPL-2.0
#include "memory.h"

#include "model/memory.h"
#include "render/labels.h"
#include "render/member_field.h"

/* A lower bound of 0 carries no information, so it is written as null. */
static void write_size(struct qd_json_writer *json, const char *key, u64 bytes,
		       const struct qd_memory_cost *cost)
{
	qd_json_write_optional(json, key, bytes || !cost->is_lower_bound, bytes);
}

static void write_cost(struct qd_json_writer *json, const struct qd_memory_cost *cost)
{
	write_size(json, "struct_bytes", cost->structs, cost);
	write_size(json, "ring_bytes", cost->rings, cost);
	write_size(json, "buffer_bytes", cost->buffers, cost);
	write_size(json, "total_bytes", qd_get_total_bytes(cost), cost);
	write_size(json, "pinned_bytes", cost->pinned, cost);
	qd_json_write_number(json, "mapped_bytes", cost->mapped);
	qd_json_write_bool(json, "lower_bound", cost->is_lower_bound);
}

static void write_account(struct qd_json_writer *json, const struct qd_memory_account *account)
{
	for (unsigned int type = QD_FIRST_OBJECT; type <= QD_LAST_OBJECT; type++) {
		char key[32];

		snprintf(key, sizeof(key), "%ss", qd_find_schema(type)->name);
		qd_json_write_number(json, key, account->object_counts[type - QD_FIRST_OBJECT]);
	}
	write_cost(json, &account->cost);
}

#define write_member(json, name, record, field) \
	qd_json_write_field_as(json, #field, qd_get_member_field(name, record, field), record)

/* These fields are in the common header of all objects, so @object may have any object type. */
static void write_owner_fields(struct qd_json_writer *json, const struct qd_qp *object)
{
	write_member(json, qp, object, pid);
	write_member(json, qp, object, comm);
	write_member(json, qp, object, kernel);
}

static void write_owner(struct qd_json_writer *json, const struct qd_memory_account *account)
{
	static const struct qd_owner empty_record;
	const struct qd_owner *process = account->process ?: &empty_record;

	qd_json_begin_object(json, nullptr);
	write_owner_fields(json, (const void *)account->object);
	write_member(json, owner, process, cgroup);
	write_account(json, account);
	write_member(json, owner, process, vm_pin_bytes);
	write_member(json, owner, process, memlock_bytes);
	write_member(json, owner, process, memlock_unlimited);
	write_member(json, owner, process, memlock_exempt);
	qd_json_end_object(json);
}

static void write_cgroup(struct qd_json_writer *json, const struct qd_memory_account *account)
{
	qd_json_begin_object(json, nullptr);
	qd_json_write_string(json, "cgroup", account->cgroup);
	write_account(json, account);
	qd_json_end_object(json);
}

static void write_qp(struct qd_json_writer *json, const struct qd_connection_cost *cost)
{
	static const struct qd_cm_id empty_record;
	const struct qd_cm_id *id = cost->cm_id ?: &empty_record;

	qd_json_begin_object(json, nullptr);
	qd_json_write_string(json, "device", cost->dev->info.name);
	write_member(json, qp, cost->qp, lqpn);
	write_owner_fields(json, cost->qp);
	write_member(json, cm_id, id, dst_addr);
	write_cost(json, &cost->exclusive);
	qd_json_write_number(json, "share_bytes", cost->shared_bytes);
	qd_json_end_object(json);
}

#define write_array(json, key, vector, write_item)             \
	do {                                                   \
		qd_json_begin_array(json, key);                \
		for (size_t i = 0; i < (vector)->count; i++)   \
			write_item(json, &(vector)->items[i]); \
		qd_json_end_array(json);                       \
	} while (0)

void qd_json_write_memory_view(struct qd_json_writer *json, const struct qd_show_context *show,
			       const struct qd_sample *sample)
{
	struct qd_memory_report report;

	qd_compute_memory_report(&report, sample, show->filter);
	qd_json_begin_object(json, "memory");
	qd_json_begin_object(json, "total");
	write_account(json, &report.total);
	qd_json_end_object(json);
	write_array(json, "owners", &report.owners, write_owner);
	write_array(json, "cgroups", &report.cgroups, write_cgroup);
	write_array(json, "qps", &report.qps, write_qp);
	qd_json_begin_array(json, "not_counted");
	for (const char *const *label = qd_uncounted_memory_labels; *label; label++)
		qd_json_write_string(json, nullptr, *label);
	qd_json_end_array(json);
	qd_json_end_object(json);
	qd_memory_report_free(&report);
}
