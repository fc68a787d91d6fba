/* SPDX-License-Identifier: GPL-2.0 */
/* Finds each QP's peer: by GID, else by LID within a subnet, else by CM id addresses. */
#ifndef QD_ANALYSIS_PAIRING_H
#define QD_ANALYSIS_PAIRING_H

#include "address.h"
#include "topology.h"

void qd_pair_endpoints(struct qd_topology *topology);

/* The address that @endpoint sends to, from its path attributes or else its CM id. */
struct qd_address qd_get_destination(const struct qd_qp_endpoint *endpoint);

/* The device that @from reaches at @address. nullptr if none or several have it. */
const struct qd_device_history *qd_find_device_by_address(const struct qd_device_history *from,
							  const struct qd_address *address);

/* The CM id at the other end of @id, or nullptr. On success, sets *@device to its device. */
const struct qd_cm_id *qd_find_remote_cm_id(const struct qd_device_history *from,
					    const struct qd_cm_id *id,
					    const struct qd_device_history **device);

#endif
