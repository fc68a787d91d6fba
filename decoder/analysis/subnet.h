/* SPDX-License-Identifier: GPL-2.0 */
/* Whether two InfiniBand ports share a subnet. A LID is unique only within one. */
#ifndef QD_ANALYSIS_SUBNET_H
#define QD_ANALYSIS_SUBNET_H

#include "topology.h"

struct qd_port_ref {
	const struct qd_device_history *device;
	const struct qd_port *port; /* nullptr if unknown */
};

/* In increasing order of certainty. */
enum qd_subnet_match {
	QD_SUBNET_DIFFERENT,
	QD_SUBNET_POSSIBLE,
	QD_SUBNET_LIKELY,
	QD_SUBNET_SAME,
};

enum qd_subnet_match qd_match_subnets(struct qd_port_ref a, struct qd_port_ref b);

#endif
