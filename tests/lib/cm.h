/* SPDX-License-Identifier: GPL-2.0 */
/* Connection setup through rdma_cm. Each id has a separate event channel. */
#ifndef TESTS_LIB_CM_H
#define TESTS_LIB_CM_H

#include <rdma/rdma_cma.h>

#include "verbs.h"

/* Listens on a free port of @adapter's IPv4 address. The id's route.addr.src_sin has both. */
[[nodiscard]] struct rdma_cm_id *cm_listen(const struct adapter *adapter);

/* Waits for the next event on @id's channel, which must be of @type. Returns the event's id. */
struct rdma_cm_id *cm_expect_event(struct rdma_cm_id *id, enum rdma_cm_event_type type);

/* Each sets endpoint->id and returns without waiting for RDMA_CM_EVENT_ESTABLISHED. */
void cm_request_connection(struct endpoint *endpoint, struct sockaddr_in listener);
void cm_accept_connection(struct endpoint *endpoint, struct rdma_cm_id *listener);

/* Connects two endpoints of one process. */
void cm_connect_endpoints(struct endpoint *client, struct endpoint *server);

/* Destroys the id and its channel. */
void cm_destroy_id(struct rdma_cm_id *id);

#endif
