/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The host's hardware topology, from hwloc. Both functions clear the environment: call them in a
 * child.
 */
#ifndef QD_COLLECT_TOPOLOGY_H
#define QD_COLLECT_TOPOLOGY_H

#include <hwloc.h>

#include "child.h"

/* Loads CPUs, caches and NUMA nodes. Returns 0 or a negative errno. */
[[nodiscard]] int qd_load_topology(hwloc_topology_t *topology);

/* Prints hwloc's XML, with PCI devices. Ignores its argument. */
qd_collector qd_collect_topology;

#endif
