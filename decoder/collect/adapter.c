// SPDX-License-Identifier: GPL-2.0
#include "adapter.h"

#include <infiniband/verbs.h>

#include "adapter_plan.h"
#include "gid_types.h"
#include "netns.h"
#include "nldev_fields.h"

/* Time for querying one device's QPs. The remaining QPs keep the state that the module read. */
constexpr unsigned int QP_QUERY_BUDGET_MS = 1500;

/* Each device is queried by separate children, so that a hung device does not block the others. */
struct device_query {
	struct qd_planned_device *device;
	u16 device_number; /* in the supplement */
	struct qd_child child, mtu_child, gid_child;
	bool is_last_sample; /* attributes that do not show progress are collected only then */
	int result;

	/* Used only in the child. */
	struct qd_nldev nldev;
	union qd_record reply;
	bool raw_unsupported;
	bool iwarp;
};

static int open_netlink(struct device_query *query, unsigned int budget_ms)
{
	qd_enter_device_netns(&query->device->info);
	return qd_nldev_open(&query->nldev, budget_ms);
}

static int handle_port(const struct qd_nl_attrs *attrs, void *context)
{
	const struct device_query *query = context;
	union qd_record reply = { .port = {} };

	qd_nl_fill_record(attrs, QD_REC_PORT, &reply);
	return qd_emit_record(query->device_number, &qd_port_schema, &reply);
}

/* Ports are queried before QPs, because a port query that hangs holds no QP lock. */
static int query_ports(const void *arg)
{
	struct device_query query = *(const struct device_query *)arg;
	struct qd_nl_request request = { .command = RDMA_NLDEV_CMD_PORT_GET,
					 .device = &query.device->info.ifindex };
	int err = open_netlink(&query, QD_ADAPTER_TIMEOUT_MS);

	for (size_t i = 0; !err && i < query.device->ports.count; i++) {
		request.port = &query.device->ports.items[i];
		err = qd_nldev_send_request(&query.nldev, &request, handle_port, &query);
	}
	return err;
}

static int handle_raw_qp(const struct qd_nl_attrs *attrs, void *context)
{
	const struct nlattr *raw = attrs->by_type[RDMA_NLDEV_ATTR_RES_RAW];
	struct device_query *query = context;

	if (!raw)
		return -EBADMSG;
	return query->device->decode_raw_qp((struct qd_blob){ mnl_attr_get_payload(raw),
							      mnl_attr_get_payload_len(raw) },
					    &query->reply.qp);
}

static int handle_qp(const struct qd_nl_attrs *attrs, void *context)
{
	struct device_query *query = context;

	qd_nl_fill_record(attrs, QD_REC_QP, &query->reply);
	if (query->iwarp)
		qd_nl_clear_iwarp_fields(&query->reply.qp);
	return 0;
}

static int send_qp_request(struct device_query *query, const struct qd_planned_qp *qp, bool raw)
{
	struct qd_nl_request request = {
		.command = raw ? RDMA_NLDEV_CMD_RES_QP_GET_RAW : RDMA_NLDEV_CMD_RES_QP_GET,
		.device = &query->device->info.ifindex,
		.port = &qp->port,
		.lqpn = &qp->lqpn,
	};

	return qd_nldev_send_request(&query->nldev, &request, raw ? handle_raw_qp : handle_qp,
				     query);
}

/*
 * The generic query overwrites the cached state that mlx5 validates ibv_modify_qp() against. If the
 * driver has a raw query, use the generic one only for a suspect QP whose raw query failed.
 */
static int fetch_qp_attributes(struct device_query *query, const struct qd_planned_qp *qp)
{
	int err = -EOPNOTSUPP;

	if (!query->device->decode_raw_qp)
		return send_qp_request(query, qp, false);
	if (!query->raw_unsupported)
		err = send_qp_request(query, qp, true);
	query->raw_unsupported = err == -EOPNOTSUPP;
	return err && qp->suspect ? send_qp_request(query, qp, false) : err;
}

/* Returns true if query->reply holds the QP's record. */
static bool query_qp(struct device_query *query, struct qd_planned_qp *qp)
{
	struct qd_qp *reply = &query->reply.qp;
	int err;

	qp->queried = true;
	*reply = (struct qd_qp){};
	qd_set(reply, lqpn, qp->lqpn);
	qd_set(reply, port, qp->port);
	qd_set(reply, type, qp->type);
	err = fetch_qp_attributes(query, qp) ?:
		      qd_emit_record(query->device_number, &qd_qp_schema, reply);

	/* -ENOENT: the QP was destroyed after the sample. */
	if (err && err != -ENOENT)
		query->result = err;
	return !err;
}

/* The peer may be on another device. Then a local QP with the same number is just queried early. */
static void query_qp_and_peer(struct device_query *query, struct qd_planned_qp *qp)
{
	struct qd_planned_qp *peer;

	if (!query_qp(query, qp) || !qd_has(&query->reply.qp, rqpn))
		return;
	peer = qd_find_planned_qp(query->device, query->reply.qp.rqpn);
	if (peer && !peer->queried) {
		peer->suspect = true;
		query_qp(query, peer);
	}
}

static int query_qps(const void *arg)
{
	struct device_query query = *(const struct device_query *)arg;
	struct qd_planned_qp *first = query.device->qps.items;
	struct qd_planned_qp *limit = first + query.device->qps.count;
	int err = open_netlink(&query, QP_QUERY_BUDGET_MS);

	if (err)
		return err;
	query.iwarp = query.device->iwarp || qd_is_iwarp(query.device->info.name);
	for (struct qd_planned_qp *qp = first; qp < limit && query.result != -ETIME; qp++)
		if (qp->suspect && !qp->queried)
			query_qp_and_peer(&query, qp);
	for (struct qd_planned_qp *qp = first; qp < limit && query.result != -ETIME; qp++)
		if (!qp->queried)
			query_qp(&query, qp);
	return query.result;
}

static struct ibv_context *open_device(const struct qd_planned_device *planned)
{
	qd_enter_device_netns(&planned->info);
	for (struct ibv_device **device = ibv_get_device_list(nullptr); device && *device; device++)
		if (!strcmp(ibv_get_device_name(*device), planned->kernel_name))
			return ibv_open_device(*device);
	return nullptr;
}

/* Neither netlink nor sysfs reports a port's MTU, so open the device with libibverbs. */
static int query_mtus(const void *arg)
{
	const struct device_query *query = arg;
	struct ibv_context *context = open_device(query->device);
	u32 port_number;

	if (!context)
		return -ENODEV;
	qd_for_each(port_number, &query->device->ports) {
		struct qd_port port = {};
		struct ibv_port_attr attr;

		if (ibv_query_port(context, port_number, &attr) || !attr.active_mtu)
			continue;
		qd_set(&port, port, port_number);
		qd_set(&port, active_mtu, 128 << attr.active_mtu);
		qd_emit_record(query->device_number, &qd_port_schema, &port);
	}
	return 0;
}

static int query_gid_types(const void *arg)
{
	const struct device_query *query = arg;

	return qd_emit_gid_types(query->device, query->device_number);
}

static bool needs_mtu(const struct qd_planned_device *device)
{
	struct qd_planned_qp qp;

	qd_for_each(qp, &device->qps)
		if (qp.suspect)
			return device->lacks_mtu;
	return false;
}

void qd_add_query_status(struct qd_supplement *supplement, u16 device, int result)
{
	struct qd_device record = {};

	if (result == -ETIMEDOUT)
		qd_set(&record, query, QD_QUERY_TIMED_OUT);
	else if (result == -ETIME || result == -EINTR)
		qd_set(&record, query, QD_QUERY_UNFINISHED);
	else
		qd_set(&record, query, result ? QD_QUERY_REFUSED : QD_QUERY_ANSWERED);
	qd_supplement_add(supplement, device, &qd_device_schema, &record);
}

static void start_port_query(struct device_query *query, struct qd_supplement *supplement)
{
	struct qd_device record = {};

	qd_set(&record, name, query->device->info.name);
	qd_supplement_add(supplement, query->device_number, &qd_device_schema, &record);
	if (query->is_last_sample && query->device->gids.count)
		qd_child_start(&query->gid_child, query_gid_types, query, QD_ADAPTER_TIMEOUT_MS);
	if (query->device->needs_query)
		qd_child_start(&query->child, query_ports, query, QD_ADAPTER_TIMEOUT_MS);
}

static void start_qp_query(struct device_query *query, struct qd_supplement *supplement)
{
	if (!query->device->needs_query)
		return;
	query->result = qd_supplement_finish_child(supplement, &query->child);
	if (query->result)
		return;
	qd_child_start(&query->child, query_qps, query, QP_QUERY_BUDGET_MS + QD_ADAPTER_TIMEOUT_MS);
	if (query->is_last_sample && needs_mtu(query->device))
		qd_child_start(&query->mtu_child, query_mtus, query, QD_ADAPTER_TIMEOUT_MS);
}

static void finish_query(struct device_query *query, struct qd_supplement *supplement)
{
	if (query->gid_child.pid)
		qd_supplement_finish_child(supplement, &query->gid_child);
	if (!query->device->needs_query)
		return;
	if (!query->result)
		query->result = qd_supplement_finish_child(supplement, &query->child);
	if (query->mtu_child.pid)
		qd_supplement_finish_child(supplement, &query->mtu_child);
	qd_add_query_status(supplement, query->device_number, query->result);
}

static int query_devices(struct qd_supplement *supplement, struct qd_blob dump, bool is_last_sample)
{
	qd_query_plan plan = qd_build_query_plan(dump);
	struct device_query *queries = qd_zalloc((plan.count + 1) * sizeof(*queries));
	int err = 0;

	for (size_t i = 0; i < plan.count; i++) {
		queries[i] = (struct device_query){ .device = &plan.items[i],
						    .device_number = i + 1,
						    .is_last_sample = is_last_sample };
		start_port_query(&queries[i], supplement);
	}
	for (size_t i = 0; i < plan.count; i++)
		start_qp_query(&queries[i], supplement);
	for (size_t i = 0; i < plan.count; i++) {
		finish_query(&queries[i], supplement);
		if (queries[i].result == -ETIMEDOUT)
			err = -ETIMEDOUT;
	}
	free(queries);
	qd_query_plan_free(&plan);
	return err;
}

int qd_collect_adapter_baseline(struct qd_supplement *supplement, struct qd_blob dump)
{
	return query_devices(supplement, dump, false);
}

int qd_collect_adapters(struct qd_supplement *supplement, struct qd_blob dump)
{
	return query_devices(supplement, dump, true);
}
