// SPDX-License-Identifier: GPL-2.0
#include <rdma/ib_cm.h>
#include <rdma/iw_cm.h>
#include <rdma/rdma_cm.h>

#include "cm.h"
#include "target.h"

enum {
	ID_PRIVATE,
	ID,
	RES,
	STATE,
	QPN,
	TRANSPORT_ID
};

static const struct qd_field_spec field_specs[] = {
	[ID_PRIVATE] = { "rdma_id_private", "", QD_ANY_SIZE },
	[ID] = { "rdma_id_private", "id", sizeof(struct rdma_cm_id) },
	[RES] = { "rdma_id_private", "res", sizeof(struct rdma_restrack_entry) },
	[STATE] = { "rdma_id_private", "state", QD_INTEGER },
	[QPN] = { "rdma_id_private", "qp_num", QD_INTEGER },
	[TRANSPORT_ID] = { "rdma_id_private", "cm_id.ib", QD_POINTER },
};

static const struct qd_constant constants[] = {
	{ "RDMA_CM_CONNECT", QD_CM_CONNECT },
	{ "RDMA_CM_DESTROYING", QD_CM_DESTROYING },
	{},
};

QD_DEFINE_LAYOUT(qd_cm_layout, "rdma_cm", field_specs, constants);
static const struct qd_field_location *const fields = qd_cm_layout_fields;

enum {
	IW_ID,
	IW_STATE
};

static const struct qd_field_spec iw_field_specs[] = {
	[IW_ID] = { "iwcm_id_private", "id", sizeof(struct iw_cm_id) },
	[IW_STATE] = { "iwcm_id_private", "state", QD_INTEGER },
};

/* By enum iw_cm_state. MPA has a request and a reply, and TCP closes the connection. */
static const u8 iw_handshake_states[] = {
	QD_HS_IDLE, QD_HS_LISTEN, QD_HS_REQ_RCVD, QD_HS_REQ_SENT, QD_HS_ESTABLISHED, QD_HS_TIMEWAIT,
};

static const struct qd_constant iw_constants[] = {
	{ "IW_CM_STATE_CONN_RECV", 2 },
	{ "IW_CM_STATE_CLOSING", ARRAY_SIZE(iw_handshake_states) - 1 },
	{},
};

QD_DEFINE_LAYOUT(qd_iw_cm_layout, "iw_cm", iw_field_specs, iw_constants);
static const struct qd_field_location *const iw_fields = qd_iw_cm_layout_fields;

static_assert((int)QD_HS_SIDR_REQ_RCVD == (int)IB_CM_SIDR_REQ_RCVD);

static bool convert_address(const struct sockaddr_storage *address, struct qd_endpoint *endpoint)
{
	const struct sockaddr_in6 *v6 = (const void *)address;
	const struct sockaddr_in *v4 = (const void *)address;
	struct in6_addr ip = v6->sin6_addr;

	if (address->ss_family == AF_INET)
		ipv6_addr_set_v4mapped(v4->sin_addr.s_addr, &ip);
	else if (address->ss_family != AF_INET6)
		return false;
	memcpy(&endpoint->ip, &ip, sizeof(ip));
	memcpy(endpoint->port, &v4->sin_port, sizeof(endpoint->port));
	return true;
}

static void describe_public_fields(struct qd_cm_id *record, const struct rdma_cm_id *id)
{
	struct qd_endpoint endpoint;

	qd_set(record, ps, id->ps);
	qd_set(record, qp_type, id->qp_type);
	if (id->port_num)
		qd_set(record, port, id->port_num);
	if (convert_address(&id->route.addr.src_addr, &endpoint))
		qd_set(record, src_addr, endpoint);
	if (convert_address(&id->route.addr.dst_addr, &endpoint))
		qd_set(record, dst_addr, endpoint);
}

/* A failed connect frees the ib_cm_id before it clears cm_id.ib. */
static void describe_ib_handshake(struct qd_snapshot *snapshot, qd_addr_t id_private)
{
	qd_addr_t address = qd_load_field(fields, id_private, TRANSPORT_ID);
	struct ib_cm_id copy;

	if (qd_target_read(&copy, address, sizeof(copy)) &&
	    qd_to_address(copy.device) == snapshot->device.address &&
	    copy.state <= IB_CM_SIDR_REQ_RCVD &&
	    address == qd_load_field(fields, id_private, TRANSPORT_ID))
		qd_set(&snapshot->record.cm_id, handshake, copy.state);
}

/* cm_id.iw is in a union with cm_id.ib, and is freed in the same way. */
static void describe_iw_handshake(struct qd_snapshot *snapshot, qd_addr_t id_private)
{
	qd_addr_t address = qd_load_field(fields, id_private, TRANSPORT_ID);
	const struct iw_cm_id *id = qd_to_pointer(address);
	const struct ib_device *ib;
	u64 state;

	if (qd_layout_is_usable(&qd_iw_cm_layout) && qd_read_member(&ib, id, device) &&
	    qd_read_field(iw_fields, qd_get_container(iw_fields, address, IW_ID), IW_STATE,
			  &state) &&
	    qd_to_address(ib) == snapshot->device.address &&
	    state < ARRAY_SIZE(iw_handshake_states) &&
	    address == qd_load_field(fields, id_private, TRANSPORT_ID))
		qd_set(&snapshot->record.cm_id, handshake, iw_handshake_states[state]);
}

size_t qd_get_cm_struct_size(void)
{
	return qd_layout_is_usable(&qd_cm_layout) ? fields[ID_PRIVATE].size : 0;
}

const struct rdma_restrack_entry *qd_get_cm_restrack_entry(const void *id_private)
{
	return id_private + fields[RES].offset;
}

const struct ib_device *qd_describe_cm_id(struct qd_cm_id *record, const void *id_private)
{
	u32 qpn = qd_load_field(fields, qd_to_address(id_private), QPN);
	const struct rdma_cm_id *id = id_private + fields[ID].offset;

	describe_public_fields(record, id);
	qd_set(record, state, qd_load_field(fields, qd_to_address(id_private), STATE));
	if (qpn)
		qd_set(record, lqpn, qpn);
	return id->device;
}

void qd_describe_cm_object(struct qd_snapshot *snapshot)
{
	const struct ib_device *ib = qd_to_pointer(snapshot->device.address);
	struct qd_cm_id *record = &snapshot->record.cm_id;
	qd_addr_t id_private;

	if (!qd_layout_is_usable(&qd_cm_layout)) {
		qd_set(record, unavailable, QD_NO_LAYOUT);
		return;
	}
	id_private = qd_get_container(fields, snapshot->object.address, RES);
	qd_describe_cm_id(record, qd_to_pointer(id_private));
	if (rdma_cap_ib_cm(ib, rdma_start_port(ib)))
		describe_ib_handshake(snapshot, id_private);
	else if (rdma_cap_iw_cm(ib, rdma_start_port(ib)))
		describe_iw_handshake(snapshot, id_private);
}
