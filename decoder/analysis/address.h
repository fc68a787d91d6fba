/* SPDX-License-Identifier: GPL-2.0 */
/* The address of a port on any fabric. */
#ifndef QD_ANALYSIS_ADDRESS_H
#define QD_ANALYSIS_ADDRESS_H

#include "model/model.h"

enum qd_address_kind {
	QD_ADDRESS_NONE,
	QD_ADDRESS_GID,
	QD_ADDRESS_LID,
	QD_ADDRESS_IP
};

struct qd_address {
	enum qd_address_kind kind;
	union {
		struct qd_gid gid; /* also holds an IP address */
		u32 lid;
	};
};

/* A GID or LID of zero gives QD_ADDRESS_NONE. */
struct qd_address qd_make_address(enum qd_address_kind kind, const struct qd_gid *gid);
struct qd_address qd_make_gid_address(const struct qd_gid *gid);
struct qd_address qd_make_lid_address(u32 lid);

int qd_compare_addresses(const struct qd_address *a, const struct qd_address *b);

#endif
