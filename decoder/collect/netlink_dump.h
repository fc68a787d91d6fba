/* SPDX-License-Identifier: GPL-2.0 */
/* Builds a dump without the module, from the objects that RDMA netlink lists. It has no rings. */
#ifndef QD_COLLECT_NETLINK_DUMP_H
#define QD_COLLECT_NETLINK_DUMP_H

#include "child.h"

/* Always stores a valid dump in @dump. Returns 0, or a negative errno if objects are missing. */
int qd_collect_netlink_dump(struct qd_bytes *dump);

#endif
