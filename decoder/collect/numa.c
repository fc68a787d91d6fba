// SPDX-License-Identifier: GPL-2.0
#include "numa.h"

#include <dirent.h>

#include "sysfs.h"
#include "util/alloc.h"
#include "util/record_iterator.h"

QD_DEFINE_RECORD(cpus, QD_CPUS_FIELDS);

/*
 * Returns the objects of @type that contain any of @cpus: nodes by OS index, caches by hwloc's
 * logical index.
 */
static hwloc_bitmap_t find_intersecting_objects(hwloc_topology_t topology,
						hwloc_const_cpuset_t cpus, hwloc_obj_type_t type)
{
	hwloc_bitmap_t indices = qd_check_allocation(hwloc_bitmap_alloc());

	for (hwloc_obj_t object = nullptr;
	     (object = hwloc_get_next_obj_by_type(topology, type, object));)
		if (hwloc_bitmap_intersects(object->cpuset, cpus))
			hwloc_bitmap_set(indices, type == HWLOC_OBJ_NUMANODE ?
							  object->os_index :
							  object->logical_index);
	return indices;
}

static const char *format_bitmap(hwloc_const_bitmap_t set)
{
	char *text;

	return hwloc_bitmap_list_asprintf(&text, set) < 0 ? "" : text;
}

/* @record starts with QD_CPUS_FIELDS. */
static void set_cpu_fields(hwloc_topology_t topology, hwloc_const_cpuset_t cpus, void *record)
{
	hwloc_bitmap_t nodes = find_intersecting_objects(topology, cpus, HWLOC_OBJ_NUMANODE);
	hwloc_bitmap_t caches = find_intersecting_objects(topology, cpus, HWLOC_OBJ_L3CACHE);
	struct qd_cpus *fields = record;

	if (!hwloc_bitmap_iszero(cpus))
		qd_set(fields, cpus, format_bitmap(cpus));
	if (!hwloc_bitmap_iszero(nodes))
		qd_set(fields, numa_nodes, format_bitmap(nodes));
	if (hwloc_bitmap_weight(nodes) == 1)
		qd_set(fields, numa_node, hwloc_bitmap_first(nodes));
	if (!hwloc_bitmap_iszero(caches))
		qd_set(fields, l3_caches, format_bitmap(caches));
}

static void set_cpu_fields_from_list(hwloc_topology_t topology, const char *list, void *record)
{
	hwloc_bitmap_t cpus = qd_check_allocation(hwloc_bitmap_alloc());

	if (!list || hwloc_bitmap_list_sscanf(cpus, list))
		return;
	hwloc_bitmap_and(cpus, cpus, hwloc_topology_get_topology_cpuset(topology));
	set_cpu_fields(topology, cpus, record);
}

void qd_set_thread_affinity_fields(hwloc_topology_t topology, struct qd_thread_usage *usage,
				   const char *cpus)
{
	struct qd_cpus last = {};

	set_cpu_fields_from_list(topology, cpus, usage);
	if (qd_has(usage, last_cpu))
		set_cpu_fields_from_list(topology, qd_asprintf("%u", usage->last_cpu), &last);
	if (qd_has(&last, numa_node))
		qd_set(usage, last_numa_node, last.numa_node);
	if (last.l3_caches)
		qd_set(usage, last_l3_cache, atoi(last.l3_caches));
}

static void emit_node(hwloc_topology_t topology, hwloc_obj_t object)
{
	struct qd_numa_node node = {};

	set_cpu_fields(topology, object->cpuset, &node);
	qd_set(&node, numa_node, object->os_index);
	if (object->attr->numanode.local_memory)
		qd_set(&node, bytes, object->attr->numanode.local_memory);
	qd_emit_record(0, &qd_numa_node_schema, &node);
}

static void emit_cache(hwloc_topology_t topology, hwloc_obj_t object)
{
	struct qd_l3_cache cache = {};

	set_cpu_fields(topology, object->cpuset, &cache);
	if (object->attr->cache.size)
		qd_set(&cache, bytes, object->attr->cache.size);
	qd_emit_record(0, &qd_l3_cache_schema, &cache);
}

/* /proc/irq has no entry for a vector that the driver has not requested. */
static void emit_irq(hwloc_topology_t topology, const char *device, u32 number)
{
	char *cpus = qd_read_text(qd_asprintf("/proc/irq/%u/effective_affinity_list", number));
	struct qd_irq irq = {};

	if (!cpus)
		return;
	set_cpu_fields_from_list(topology, cpus, &irq);
	qd_set(&irq, device, device);
	qd_set(&irq, irq, number);
	qd_emit_record(0, &qd_irq_schema, &irq);
}

static void emit_irqs(hwloc_topology_t topology, const char *device)
{
	struct dirent **vectors;
	int count = scandir(qd_asprintf(QD_RDMA_CLASS "/%s/device/msi_irqs", device), &vectors,
			    nullptr, versionsort);

	for (int i = 0; i < count; i++)
		if (vectors[i]->d_name[0] != '.')
			emit_irq(topology, device, atoi(vectors[i]->d_name));
}

void qd_emit_numa_layout(hwloc_topology_t topology, struct qd_blob dump)
{
	struct qd_dump_iterator iterator = { .rest = dump };
	struct qd_device device;
	hwloc_obj_t object = nullptr;

	while ((object = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_NUMANODE, object)))
		emit_node(topology, object);
	while ((object = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_L3CACHE, object)))
		emit_cache(topology, object);
	while (qd_find_next_dump_record(&iterator, &qd_device_schema, &device))
		if (device.name)
			emit_irqs(topology, device.name);
}
