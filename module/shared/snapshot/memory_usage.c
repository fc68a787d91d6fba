// SPDX-License-Identifier: GPL-2.0
#include "memory_usage.h"

#include "umem.h"

void qd_add_allocation(struct qd_snapshot *snapshot, u64 size)
{
	struct qd_object *object = &snapshot->record.object;

	if (size)
		qd_set(object, extra_bytes, object->extra_bytes + qd_target_round_allocation(size));
}

static qd_addr_t read_umem_pointer(const struct qd_snapshot *snapshot, unsigned int umem_field)
{
	return qd_read_pointer(snapshot->device.fields, snapshot->object.address, umem_field);
}

/* Reregistration or a resize may replace the umem, so its pointer is read again afterwards. */
static bool add_umem(struct qd_snapshot *snapshot, unsigned int umem_field,
		     struct qd_umem_usage *usage)
{
	qd_addr_t address = read_umem_pointer(snapshot, umem_field);

	if (!qd_umem_get_usage(usage, address, snapshot->device.address) ||
	    address != read_umem_pointer(snapshot, umem_field))
		return false;
	qd_add_allocation(snapshot, usage->struct_bytes);
	qd_add_allocation(snapshot, usage->sg_list_bytes);
	return true;
}

void qd_add_pinned_ring(struct qd_snapshot *snapshot, unsigned int umem_field)
{
	struct qd_object *object = &snapshot->record.object;
	struct qd_umem_usage usage;

	if (!snapshot->object.kernel && add_umem(snapshot, umem_field, &usage))
		qd_set(object, pinned_rings, object->pinned_rings + usage.pinned_bytes);
}

static void set_mr_node(struct qd_snapshot *snapshot, unsigned int umem_field)
{
	qd_addr_t address = read_umem_pointer(snapshot, umem_field);
	struct qd_umem umem;
	int node;

	if (qd_umem_open(&umem, address, snapshot->device.address))
		return;
	node = qd_umem_get_node(&umem, 0);
	if (node != QD_NO_NODE && address == read_umem_pointer(snapshot, umem_field))
		qd_set(&snapshot->record.mr, numa_node, node);
}

void qd_describe_mr_memory(struct qd_snapshot *snapshot, unsigned int umem_field)
{
	struct qd_mr *mr = &snapshot->record.mr;
	struct qd_umem_usage usage;

	if (mr->type != QD_MRT_USER || !add_umem(snapshot, umem_field, &usage))
		return;
	qd_set(mr, pinned_bytes, usage.pinned_bytes);
	set_mr_node(snapshot, umem_field);
	if (usage.user_address == mr->iova)
		return;
	qd_set(mr, iova_chosen, true);
	qd_set(mr, user_address, usage.user_address);
}
