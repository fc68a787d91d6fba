/* SPDX-License-Identifier: GPL-2.0 */
/* In exclusive mode, netlink and sysfs show an RDMA device only in its own network namespace. */
#ifndef QD_COLLECT_NETNS_H
#define QD_COLLECT_NETNS_H

#include "shared/format/record.h"

/*
 * Moves the calling child into the network namespace of @device. Returns false if it stays where it
 * is: it is there already, or the namespace is unknown or cannot be entered.
 */
bool qd_enter_device_netns(const struct qd_device *device);

/* Like qd_enter_device_netns(), and returns a descriptor of a sysfs root for it, or -1. */
int qd_open_device_sysfs(const struct qd_device *device);

#endif
