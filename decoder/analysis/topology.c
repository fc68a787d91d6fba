// SPDX-License-Identifier: GPL-2.0
#include "topology.h"

/* A truncated dump lacks objects, so prefer a recent complete one. */
const struct qd_sample *qd_select_sample(const struct qd_host *host)
{
	const struct qd_sample *newest = host->newest;

	for (size_t i = host->samples.count; i--;) {
		const struct qd_sample *sample = host->samples.items[i];

		if (qd_is_sample_complete(sample) &&
		    sample->header.one_device == newest->header.one_device &&
		    newest->header.uptime_ns - sample->header.uptime_ns <= QD_MAX_SKEW_NS)
			return sample;
	}
	return newest;
}

static void add_samples(struct qd_device_history *device)
{
	for (size_t i = device->host->samples.count; i--;) {
		const struct qd_sample *sample = device->host->samples.items[i];
		const struct qd_dev *sample_dev =
			sample == device->dev->sample ? device->dev :
							qd_find_dev(sample, device->dev->info.name);

		if (sample_dev)
			qd_append(&device->samples, sample_dev);
	}
}

static void add_endpoints(struct qd_topology *topology, struct qd_device_history *device)
{
	const qd_record_list *qps = &device->dev->tables[QD_REC_QP];
	const struct qd_cm_id *id;

	device->endpoints =
		qd_arena_alloc(&topology->arena, (qps->count + 1) * sizeof(*device->endpoints));
	for (size_t i = 0; i < qps->count; i++) {
		device->endpoints[i].qp = qps->items[i];
		device->endpoints[i].device = device;
		device->endpoints[i].work = qd_find_pending_send(qps->items[i]);
	}
	qd_for_each(id, &device->dev->tables[QD_REC_CM_ID]) {
		struct qd_qp_endpoint *endpoint = id->lqpn ? qd_find_endpoint(device, id->lqpn) :
							     nullptr;

		if (endpoint)
			endpoint->cm_id = id;
	}
}

static void add_device(struct qd_topology *topology, const struct qd_host *host,
		       const struct qd_dev *dev)
{
	struct qd_device_history *device = qd_arena_alloc(&topology->arena, sizeof(*device));

	*device = (struct qd_device_history){ .topology = topology,
					      .host = host,
					      .dev = dev,
					      .capabilities = qd_get_capabilities(&dev->info) };
	add_samples(device);
	add_endpoints(topology, device);

	qd_append(&topology->devices, device);
}

void qd_topology_init(struct qd_topology *topology, const struct qd_model *model)
{
	const struct qd_host *host;
	const struct qd_dev *dev;

	*topology = (struct qd_topology){ .model = model };
	qd_for_each(host, &model->hosts) {
		const struct qd_sample *sample = qd_select_sample(host);

		qd_for_each(dev, &sample->devs)
			add_device(topology, host, dev);
	}
}

void qd_topology_free(struct qd_topology *topology)
{
	struct qd_device_history *device;

	qd_for_each(device, &topology->devices)
		free(device->samples.items);
	free(topology->devices.items);
	free(topology->addresses.items);
	free(topology->connections.items);
	free(topology->threads.items);
	qd_arena_free(&topology->arena);
}

struct qd_qp_endpoint *qd_find_endpoint(const struct qd_device_history *device, u32 lqpn)
{
	qd_record_list found = qd_find_objects(device->dev, QD_REC_QP, lqpn);

	return found.count ?
		       &device->endpoints[found.items - device->dev->tables[QD_REC_QP].items] :
		       nullptr;
}

const struct qd_port *qd_find_port(const struct qd_dev *dev, u32 number)
{
	const qd_record_list *ports = &dev->tables[QD_REC_PORT];
	const struct qd_port *port;

	if (!number && ports->count == 1)
		return ports->items[0];
	qd_for_each(port, ports)
		if (port->port == number)
			return port;
	return nullptr;
}

bool qd_lists_all_objects(const struct qd_device_history *device)
{
	return qd_is_sample_complete(device->dev->sample) &&
	       !device->dev->sample->header.one_device;
}

s64 qd_get_capture_skew(const struct qd_device_history *a, const struct qd_device_history *b)
{
	return (s64)(b->dev->sample->header.time_ns - a->dev->sample->header.time_ns);
}
