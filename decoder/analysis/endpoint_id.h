/* SPDX-License-Identifier: GPL-2.0 */
/* Identifies the process, QP, port or host that waits or is at fault. */
#ifndef QD_ANALYSIS_ENDPOINT_ID_H
#define QD_ANALYSIS_ENDPOINT_ID_H

#include "address.h"
#include "model/filter.h"

struct qd_device_history;
struct qd_qp_endpoint;

/* Any member may be unknown. It points into the model only, so it outlives the topology. */
struct qd_endpoint_id {
	const struct qd_host *host; /* nullptr if the host was not captured */
	const struct qd_dev *dev;
	const char *comm;
	u32 pid; /* 0 if there is no process, as for a kernel user */
	u32 port; /* nonzero if this identifies a port */
	struct qd_optional_u32 lqpn;
	struct qd_address address; /* set if @host is nullptr */
};

/* If @object is nullptr, identifies @device. */
struct qd_endpoint_id qd_identify_object(const struct qd_device_history *device,
					 const void *object);
struct qd_endpoint_id qd_identify_qp(const struct qd_qp_endpoint *endpoint);
struct qd_endpoint_id qd_identify_port(const struct qd_qp_endpoint *endpoint);

/* Identifies @device, or @address if @device is nullptr. */
struct qd_endpoint_id qd_identify_address(const struct qd_device_history *device,
					  const struct qd_address *address);

/* Identifies the destination of @endpoint, whether or not it was captured. */
struct qd_endpoint_id qd_identify_peer(const struct qd_qp_endpoint *endpoint);

/* The record of the process, which has its rank and job, or nullptr. */
const struct qd_owner *qd_find_endpoint_owner(const struct qd_endpoint_id *id);

bool qd_endpoint_id_matches(const struct qd_filter *filter, const struct qd_endpoint_id *id);

#endif
