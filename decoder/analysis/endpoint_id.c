// SPDX-License-Identifier: GPL-2.0
#include "endpoint_id.h"

#include "pairing.h"
#include "topology.h"

struct qd_endpoint_id qd_identify_object(const struct qd_device_history *device, const void *object)
{
	struct qd_endpoint_id id = { .host = device->host, .dev = device->dev };
	const union qd_record *record = object;

	if (!object)
		return id;
	id.pid = record->object.kernel ? 0 : record->object.pid;
	id.comm = id.pid || record->object.kernel ? record->object.comm : nullptr;
	if (qd_get_record_type(object) == QD_REC_QP)
		id.lqpn = (struct qd_optional_u32){ record->qp.lqpn, true };
	else if (qd_get_record_type(object) == QD_REC_CM_ID && record->cm_id.lqpn)
		id.lqpn = (struct qd_optional_u32){ record->cm_id.lqpn, true };
	return id;
}

struct qd_endpoint_id qd_identify_qp(const struct qd_qp_endpoint *endpoint)
{
	return qd_identify_object(endpoint->device, endpoint->qp);
}

struct qd_endpoint_id qd_identify_port(const struct qd_qp_endpoint *endpoint)
{
	struct qd_endpoint_id id = qd_identify_qp(endpoint);

	id.port = endpoint->qp->port ?: 1;
	return id;
}

struct qd_endpoint_id qd_identify_address(const struct qd_device_history *device,
					  const struct qd_address *address)
{
	return device ? qd_identify_object(device, nullptr) :
			(struct qd_endpoint_id){ .address = *address };
}

struct qd_endpoint_id qd_identify_peer(const struct qd_qp_endpoint *endpoint)
{
	struct qd_address address = qd_get_destination(endpoint);
	struct qd_endpoint_id id;

	if (endpoint->peer)
		return qd_identify_qp(endpoint->peer);
	id = qd_identify_address(endpoint->peer_device, &address);
	id.lqpn = (struct qd_optional_u32){ endpoint->qp->rqpn, endpoint->qp->rqpn != 0 };
	return id;
}

static const struct qd_sample *get_sample(const struct qd_endpoint_id *id)
{
	return id->dev ? id->dev->sample : qd_select_sample(id->host);
}

const struct qd_owner *qd_find_endpoint_owner(const struct qd_endpoint_id *id)
{
	return id->host && id->pid ? qd_find_owner(get_sample(id), id->pid) : nullptr;
}

bool qd_endpoint_id_matches(const struct qd_filter *filter, const struct qd_endpoint_id *id)
{
	return id->host && qd_host_matches(filter, id->host) &&
	       (!filter->device || (id->dev && qd_dev_matches(filter, id->dev))) &&
	       qd_process_matches(filter, get_sample(id), id->pid) &&
	       (!filter->qpn.has_value ||
		(id->lqpn.has_value && id->lqpn.value == filter->qpn.value));
}
