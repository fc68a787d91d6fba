/* SPDX-License-Identifier: GPL-2.0 */
/* Selects the devices, ports and QPs of a dump that need an adapter query. */
#ifndef QD_COLLECT_ADAPTER_PLAN_H
#define QD_COLLECT_ADAPTER_PLAN_H

#include "drivers/driver.h"
#include "util/alloc.h"

struct qd_planned_qp {
	u32 lqpn;
	u32 port;
	u16 type;
	bool suspect; /* has outstanding sends, an error CQE or an unread async event */
	bool queried;
};

struct qd_planned_gid {
	u32 port;
	u32 index;
	u8 protocol; /* of the port */
};

struct qd_planned_device {
	struct qd_device info; /* strings point into the dump */
	qd_raw_qp_decoder *decode_raw_qp; /* nullptr if the driver has only the generic query */
	char kernel_name[64]; /* without the "@IFINDEX" that makes info.name unique on the host */
	bool needs_query; /* false for a software device whose QP states the module read */
	bool lacks_mtu;
	bool iwarp;

	QD_VECTOR(u32) ports;
	QD_VECTOR(struct qd_planned_gid) gids;
	QD_VECTOR(struct qd_planned_qp) qps; /* sorted by lqpn */
};

typedef QD_VECTOR(struct qd_planned_device) qd_query_plan;

/* Omits a device that has no GID and needs no query. */
qd_query_plan qd_build_query_plan(struct qd_blob dump);
void qd_query_plan_free(qd_query_plan *plan);

/* Returns nullptr if @device has no planned QP @lqpn. */
struct qd_planned_qp *qd_find_planned_qp(const struct qd_planned_device *device, u32 lqpn);

#endif
