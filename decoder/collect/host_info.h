/* SPDX-License-Identifier: GPL-2.0 */
/* Collectors for a bundle's text members: versions, and device attributes from sysfs. */
#ifndef QD_COLLECT_HOST_INFO_H
#define QD_COLLECT_HOST_INFO_H

#include "child.h"

/* Each ignores its argument and prints "name: value" lines. A sysfs value's name is its path. */
qd_collector qd_collect_versions;
qd_collector qd_collect_ports;
qd_collector qd_collect_gids;
qd_collector qd_collect_counters;
qd_collector qd_collect_pci;

#endif
