// SPDX-License-Identifier: GPL-2.0
#include "cm.h"

#include <ifaddrs.h>
#include <net/if.h>
#include <string.h>

constexpr int RESOLVE_TIMEOUT_MS = 30000;

static struct rdma_cm_id *create_id(void)
{
	struct rdma_cm_id *id;

	CHECK_ZERO(
		rdma_create_id(CHECK_TRUE(rdma_create_event_channel()), &id, nullptr, RDMA_PS_TCP));
	return id;
}

void cm_destroy_id(struct rdma_cm_id *id)
{
	struct rdma_event_channel *channel = id->channel;

	CHECK_ZERO(rdma_destroy_id(id));
	rdma_destroy_event_channel(channel);
}

/* Returns an id bound to @interface's address, or null if that does not belong to @adapter. */
static struct rdma_cm_id *bind_to_interface(const struct adapter *adapter,
					    const struct ifaddrs *interface)
{
	struct rdma_cm_id *id;

	if (!interface->ifa_addr || interface->ifa_addr->sa_family != AF_INET ||
	    interface->ifa_flags & IFF_LOOPBACK)
		return nullptr;
	id = create_id();
	if (!rdma_bind_addr(id, interface->ifa_addr) && id->verbs &&
	    !strcmp(ibv_get_device_name(id->verbs->device), adapter->name))
		return id;
	cm_destroy_id(id);
	return nullptr;
}

struct rdma_cm_id *cm_listen(const struct adapter *adapter)
{
	struct rdma_cm_id *id = nullptr;
	struct ifaddrs *interfaces;

	CHECK_ZERO(getifaddrs(&interfaces));
	for (const struct ifaddrs *entry = interfaces; entry && !id; entry = entry->ifa_next)
		id = bind_to_interface(adapter, entry);
	freeifaddrs(interfaces);
	if (!id)
		errx(1, "%s has no IPv4 address", adapter->name);
	CHECK_ZERO(rdma_listen(id, 16));
	return id;
}

struct rdma_cm_id *cm_expect_event(struct rdma_cm_id *id, enum rdma_cm_event_type type)
{
	struct rdma_cm_event *event;

	CHECK_ZERO(rdma_get_cm_event(id->channel, &event));
	if (event->event != type)
		errx(1, "got %s (%d), expected %s", rdma_event_str(event->event), event->status,
		     rdma_event_str(type));
	id = event->id;
	CHECK_ZERO(rdma_ack_cm_event(event));
	return id;
}

/* Moves the QP to INIT and attaches it to @id. librdmacm makes the later transitions. */
static void attach_qp(struct endpoint *endpoint, struct rdma_cm_id *id)
{
	struct ibv_qp_attr attr = { .qp_state = IBV_QPS_INIT };
	int mask;

	CHECK_ZERO(rdma_init_qp_attr(id, &attr, &mask));
	CHECK_ZERO(ibv_modify_qp(endpoint->qp, &attr, mask));
	id->qp = endpoint->qp;
	endpoint->id = id;
}

static struct rdma_conn_param get_conn_param(const struct endpoint *endpoint)
{
	return (struct rdma_conn_param){
		.responder_resources = endpoint->attr.max_dest_rd_atomic,
		.initiator_depth = endpoint->attr.max_rd_atomic,
		.retry_count = endpoint->attr.retry_cnt,
		.rnr_retry_count = endpoint->attr.rnr_retry,
	};
}

void cm_request_connection(struct endpoint *endpoint, struct sockaddr_in listener)
{
	struct rdma_conn_param parameters = get_conn_param(endpoint);
	struct rdma_cm_id *id = create_id();

	CHECK_ZERO(
		rdma_resolve_addr(id, nullptr, (struct sockaddr *)&listener, RESOLVE_TIMEOUT_MS));
	cm_expect_event(id, RDMA_CM_EVENT_ADDR_RESOLVED);
	CHECK_ZERO(rdma_resolve_route(id, RESOLVE_TIMEOUT_MS));
	cm_expect_event(id, RDMA_CM_EVENT_ROUTE_RESOLVED);
	attach_qp(endpoint, id);
	CHECK_ZERO(rdma_connect(id, &parameters));
}

void cm_accept_connection(struct endpoint *endpoint, struct rdma_cm_id *listener)
{
	struct rdma_cm_id *id = cm_expect_event(listener, RDMA_CM_EVENT_CONNECT_REQUEST);
	struct rdma_conn_param parameters = get_conn_param(endpoint);

	CHECK_ZERO(rdma_migrate_id(id, CHECK_TRUE(rdma_create_event_channel())));
	attach_qp(endpoint, id);
	CHECK_ZERO(rdma_accept(id, &parameters));
}

void cm_connect_endpoints(struct endpoint *client, struct endpoint *server)
{
	struct rdma_cm_id *listener = cm_listen(server->adapter);

	cm_request_connection(client, listener->route.addr.src_sin);
	cm_accept_connection(server, listener);
	cm_expect_event(client->id, RDMA_CM_EVENT_ESTABLISHED);
	cm_expect_event(server->id, RDMA_CM_EVENT_ESTABLISHED);
	cm_destroy_id(listener);
}
