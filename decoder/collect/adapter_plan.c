// SPDX-License-Identifier: GPL-2.0
#include "adapter_plan.h"

#include <stdio.h>

#include "shared/format/entry.h"
#include "util/record_iterator.h"

/* Scan state. A dump stores devices consecutively, and each ring after its object. */
struct scan {
	qd_query_plan plan;
	struct qd_planned_device device;
	u8 protocol; /* of the latest port, which its GIDs follow */
	u32 lqpn;
	struct qd_ring ring;

	QD_VECTOR(u32) suspects;
};

static int compare_qps(const void *a, const void *b)
{
	return qd_compare_numbers(((const struct qd_planned_qp *)a)->lqpn,
				  ((const struct qd_planned_qp *)b)->lqpn);
}

struct qd_planned_qp *qd_find_planned_qp(const struct qd_planned_device *device, u32 lqpn)
{
	if (!device->qps.count)
		return nullptr;
	return bsearch(&(struct qd_planned_qp){ .lqpn = lqpn }, device->qps.items,
		       device->qps.count, sizeof(*device->qps.items), compare_qps);
}

/* Query hardware even if it has no QP: an application may be blocked creating its first one. */
static bool should_query_device(const struct qd_planned_device *device)
{
	return qd_has(&device->info, ifindex) && !device->info.unregistering &&
	       (device->qps.count || device->info.parent);
}

static void free_device(struct qd_planned_device *device)
{
	free(device->ports.items);
	free(device->gids.items);
	free(device->qps.items);
}

static void end_device(struct scan *scan)
{
	struct qd_planned_device *device = &scan->device;
	u32 lqpn;

	device->needs_query = should_query_device(device);
	if (device->needs_query || (device->gids.count && !device->info.unregistering)) {
		qd_sort(&device->qps, compare_qps);
		qd_for_each(lqpn, &scan->suspects)
			if (qd_find_planned_qp(device, lqpn))
				qd_find_planned_qp(device, lqpn)->suspect = true;
		qd_append(&scan->plan, *device);
	} else {
		free_device(device);
	}
	*device = (struct qd_planned_device){};
	scan->suspects.count = 0;
}

static void begin_device(struct scan *scan, const struct qd_device *info)
{
	const struct qd_decoder_driver *driver = qd_find_decoder_driver(info->driver);

	end_device(scan);
	scan->device.info = *info;
	snprintf(scan->device.kernel_name, sizeof(scan->device.kernel_name), "%s",
		 info->name ?: "");
	*strchrnul(scan->device.kernel_name, '@') = '\0';
	scan->device.decode_raw_qp = driver ? driver->decode_raw_qp : nullptr;
}

/*
 * Netlink looks a QP up by port, and a QP that never left RESET has none. Management QPs are
 * wrappers, and raw packet and driver-specific QPs have no peer.
 */
static bool can_query_qp(const struct qd_qp *qp)
{
	return qp->port && !qp->in_destroy &&
	       (qp->type == QD_QPT_RC || qp->type == QD_QPT_UC || qp->type == QD_QPT_UD ||
		qp->type == QD_QPT_XRC_INI || qp->type == QD_QPT_XRC_TGT);
}

static bool needs_query(const struct qd_planned_device *device, const struct qd_qp *qp)
{
	return !qd_has(qp, state) || qp->state_source == QD_SOURCE_CACHED ||
	       (qp->state_source != QD_SOURCE_READ && device->decode_raw_qp);
}

static void add_qp(struct scan *scan, const struct qd_qp *qp)
{
	struct qd_planned_qp planned = {
		.lqpn = qp->lqpn, .port = qp->port, .type = qp->type, .suspect = qp->async_events
	};

	scan->lqpn = qp->lqpn;
	if (can_query_qp(qp) && needs_query(&scan->device, qp))
		qd_append(&scan->device.qps, planned);
}

static void add_gid(struct scan *scan, const struct qd_port_gid *gid)
{
	if (scan->protocol == QD_PROTOCOL_ROCE || scan->protocol == QD_PROTOCOL_IB)
		qd_append(&scan->device.gids,
			  ((struct qd_planned_gid){ gid->port, gid->gid_index, scan->protocol }));
}

static void add_ring(struct scan *scan, const struct qd_ring *ring)
{
	if (!ring->piece)
		scan->ring = *ring;
	if (ring->kind == QD_RING_SQ && (ring->outstanding || ring->window == QD_ACCURACY_UNKNOWN))
		qd_append(&scan->suspects, scan->lqpn);
}

static void add_completion(struct scan *scan, struct qd_blob record)
{
	struct qd_entry entry;

	if (qd_parse_next_entry(&record, &scan->ring, &entry) > 0 && entry.cqe.status)
		qd_append(&scan->suspects, entry.cqe.lqpn);
}

static void add_record(struct scan *scan, const struct qd_encoded_record *encoded)
{
	union qd_record record;

	if (qd_decode_record(encoded, &record))
		return;
	if (encoded->type == QD_REC_DEVICE) {
		begin_device(scan, &record.device);
	} else if (encoded->type == QD_REC_PORT) {
		qd_append(&scan->device.ports, record.port.port);
		scan->device.lacks_mtu |= !qd_has(&record.port, active_mtu);
		scan->device.iwarp |= record.port.protocol == QD_PROTOCOL_IWARP;
		scan->protocol = record.port.protocol;
	} else if (encoded->type == QD_REC_PORT_GID) {
		add_gid(scan, &record.port_gid);
	} else if (encoded->type == QD_REC_QP) {
		add_qp(scan, &record.qp);
	} else {
		add_ring(scan, &record.ring);
	}
}

qd_query_plan qd_build_query_plan(struct qd_blob dump)
{
	struct qd_dump_iterator iterator = { .rest = dump };
	struct qd_encoded_record record;
	struct scan scan = {};

	while (qd_get_next_dump_record(&iterator, &record)) {
		if (record.type == QD_REC_DEVICE || record.type == QD_REC_PORT ||
		    record.type == QD_REC_PORT_GID || record.type == QD_REC_QP ||
		    (record.type == QD_REC_RING && scan.device.qps.count))
			add_record(&scan, &record);
		else if (record.type == QD_REC_CQE && scan.device.qps.count)
			add_completion(&scan, record.bytes);
	}
	end_device(&scan);
	free(scan.suspects.items);
	return scan.plan;
}

void qd_query_plan_free(qd_query_plan *plan)
{
	for (size_t i = 0; i < plan->count; i++)
		free_device(&plan->items[i]);
	free(plan->items);
}
