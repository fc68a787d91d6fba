/* SPDX-License-Identifier: GPL-2.0 */
/* NUMA nodes, caches and interrupt affinity. Call these only in a child: they never free memory. */
#ifndef QD_COLLECT_NUMA_H
#define QD_COLLECT_NUMA_H

#include "supplement.h"
#include "topology.h"

/* Emits a record for each NUMA node, each L3 cache, and each interrupt of the devices in @dump. */
void qd_emit_numa_layout(hwloc_topology_t topology, struct qd_blob dump);

/*
 * Sets the affinity fields of @usage from the CPU list @cpus, and the node and cache of its
 * last_cpu.
 */
void qd_set_thread_affinity_fields(hwloc_topology_t topology, struct qd_thread_usage *usage,
				   const char *cpus);

#endif
