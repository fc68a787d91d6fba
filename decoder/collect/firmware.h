/* SPDX-License-Identifier: GPL-2.0 */
/* Lists the ethtool and devlink commands that dump the firmware state of the RDMA adapters. */
#ifndef QD_COLLECT_FIRMWARE_H
#define QD_COLLECT_FIRMWARE_H

#include "util/alloc.h"

struct qd_firmware_dump {
	char *member_name; /* member name in the bundle */
	char *argv[8];
};

typedef QD_VECTOR(struct qd_firmware_dump) qd_firmware_dumps;

/*
 * Takes no dump. It runs only "devlink health show", for at most @timeout_ms, to list the
 * reporters.
 */
qd_firmware_dumps qd_list_firmware_dumps(unsigned int timeout_ms);
void qd_firmware_dumps_free(qd_firmware_dumps *dumps);

#endif
