// SPDX-License-Identifier: GPL-2.0
#include "endpoint.h"

#include "model/qp.h"

constexpr u32 MAX_MTU = 4096;
constexpr u32 ROCE_HEADER_BYTES = 44; /* minimum: IPv4, UDP, BTH and ICRC */

int qd_get_qp_state(const struct qd_qp_endpoint *endpoint)
{
	if (endpoint->flushed)
		return QD_QPS_ERR;
	return qd_has(endpoint->qp, state) ? endpoint->qp->state : QD_STATE_UNKNOWN;
}

bool qd_can_receive(const struct qd_qp_endpoint *endpoint)
{
	return qd_get_qp_state(endpoint) >= QD_QPS_RTR && qd_get_qp_state(endpoint) < QD_QPS_ERR;
}

bool qd_is_pairable(const struct qd_qp *qp)
{
	return qd_is_connected_qp(qp) && !qd_is_xrc_qp(qp);
}

const struct qd_queue *qd_get_receive_queue(const struct qd_qp_endpoint *endpoint)
{
	if (qd_has(endpoint->qp, srqn))
		return qd_find_queue(qd_find_object(endpoint->device->dev, QD_REC_SRQ,
						    endpoint->qp->srqn),
				     QD_RING_SRQ);
	return qd_find_queue(endpoint->qp, QD_RING_RQ);
}

/* An SRQ is ignored: its receives serve all its QPs, so they do not imply this peer. */
bool qd_expects_message(const struct qd_qp_endpoint *endpoint)
{
	const struct qd_queue *rq = qd_find_queue(endpoint->qp, QD_RING_RQ);

	return qd_can_receive(endpoint) && qd_is_queue_readable(rq) && rq->live_count;
}

bool qd_was_never_acked(const struct qd_qp_endpoint *endpoint)
{
	const struct qd_qp *qp = endpoint->qp;

	return qd_has(qp, initial_sq_psn) && qd_is(qp, unacked_psn, qp->initial_sq_psn);
}

/* Without the initial PSN, the evidence is a request that completed before any error. */
bool qd_was_acked(const struct qd_qp_endpoint *endpoint)
{
	const struct qd_qp *qp = endpoint->qp;
	const struct qd_queue *sq = qd_find_queue(qp, QD_RING_SQ);
	struct qd_entry error;

	if (qd_has(qp, initial_sq_psn) && qd_has(qp, unacked_psn))
		return !qd_was_never_acked(endpoint);
	if (qp->type != QD_QPT_RC)
		return false;
	if (qd_get_qp_state(endpoint) != QD_QPS_ERR)
		return qd_is_queue_readable(sq) && sq->ring.consumer;
	return !endpoint->responder_error && qd_decode_entry_ref(endpoint->error, &error) &&
	       error.cqe.wqe_counter;
}

bool qd_is_peer_capture_recent(const struct qd_qp_endpoint *endpoint)
{
	return endpoint->peer_device &&
	       llabs(qd_get_capture_skew(endpoint->device, endpoint->peer_device)) <=
		       (s64)QD_MAX_SKEW_NS;
}

u32 qd_get_port_mtu(const struct qd_qp_endpoint *endpoint)
{
	const struct qd_port *port = qd_get_port(endpoint);
	u32 mtu = MAX_MTU;

	if (!port || port->active_mtu)
		return port ? port->active_mtu : 0;
	if (port->protocol != QD_PROTOCOL_ROCE || !port->netdev_mtu)
		return 0;
	while (mtu > QD_MTU_MIN && mtu + ROCE_HEADER_BYTES > port->netdev_mtu)
		mtu /= 2;
	return mtu;
}

const struct qd_port *qd_get_port(const struct qd_qp_endpoint *endpoint)
{
	return qd_find_port(endpoint->device->dev, endpoint->qp->port);
}

/*
 * A driver that offloads a bond follows the bond's state, not that of the member that it reports.
 * If it is unknown whether there is a bond, an active port state decides.
 */
static const char *get_netdev_down_reason(const struct qd_port *port)
{
	if (qd_is(port, state, QD_PORT_ACTIVE) && !qd_has(port, bonded))
		return nullptr;
	if (qd_is(port, bond_up, false))
		return "its bond is down";
	if (qd_is(port, bond_carrier, false))
		return "its bond has no carrier";
	if (port->bonded)
		return nullptr;
	if (qd_is(port, netdev_up, false))
		return "its network interface is down";
	return qd_is(port, carrier, false) ? "its network interface has no carrier" : nullptr;
}

const char *qd_get_port_down_reason(const struct qd_port *port)
{
	if (!port)
		return nullptr;
	if (get_netdev_down_reason(port))
		return get_netdev_down_reason(port);
	if (qd_is(port, state, QD_PORT_DOWN))
		return "its link is down";
	if (qd_is(port, state, QD_PORT_INIT) || qd_is(port, state, QD_PORT_ARMED))
		return "no subnet manager has made it active";
	return nullptr;
}

bool qd_is_iwarp_endpoint(const struct qd_qp_endpoint *endpoint)
{
	const struct qd_port *port = qd_get_port(endpoint);

	return port && port->protocol == QD_PROTOCOL_IWARP;
}

/* @has_marker is the field test that QD_SUPPORT_PER_QP calls for. */
static bool is_supported(enum qd_support support, const struct qd_qp *qp, bool has_marker)
{
	if (support == QD_SUPPORT_PER_QP)
		return has_marker;
	return support == QD_SUPPORT_RC && qp->type == QD_QPT_RC;
}

bool qd_reports_rnr_wait(const struct qd_qp_endpoint *endpoint)
{
	const struct qd_qp *qp = endpoint->qp;

	return is_supported(endpoint->device->capabilities->rnr_wait, qp,
			    qd_has(qp, rnr_timer_running));
}

bool qd_has_current_rq_psn(const struct qd_qp_endpoint *endpoint)
{
	const struct qd_qp *qp = endpoint->qp;

	return qd_has(qp, rq_psn) &&
	       is_supported(endpoint->device->capabilities->current_rq_psn, qp, qd_has(qp, msn));
}
