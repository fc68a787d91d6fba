// SPDX-License-Identifier: GPL-2.0
/* Rules for packets that do not reach the other port. */
#include "rules.h"

#include "analysis/endpoint.h"
#include "analysis/evidence.h"
#include "analysis/format.h"
#include "analysis/pairing.h"
#include "analysis/psn.h"
#include "analysis/rnr.h"

static bool are_gids_equal(const struct qd_gid *a, const struct qd_gid *b)
{
	return !memcmp(a, b, sizeof(*a));
}

static const struct qd_port_gid *find_source_gid(const struct qd_qp_endpoint *endpoint)
{
	const struct qd_port_gid *gid;

	qd_for_each(gid, &endpoint->device->dev->tables[QD_REC_PORT_GID])
		if (gid->port == endpoint->qp->port &&
		    qd_is(endpoint->qp, sgid_index, gid->gid_index))
			return gid;
	return nullptr;
}

/* An adapter reports only sgid_index. Returns nullptr if the source is unknown. */
static const struct qd_gid *get_source_address(const struct qd_qp_endpoint *endpoint)
{
	const struct qd_port_gid *entry;

	if (qd_has(endpoint->qp, sgid))
		return &endpoint->qp->sgid;
	entry = find_source_gid(endpoint);
	return entry && qd_has(entry, gid) ? &entry->gid : nullptr;
}

static bool do_gid_types_differ(const struct qd_qp_endpoint *endpoint)
{
	const struct qd_port_gid *local = find_source_gid(endpoint);
	const struct qd_port_gid *remote = find_source_gid(endpoint->peer);

	return local && remote && qd_has(local, type) && qd_has(remote, type) &&
	       local->type != remote->type;
}

/* A phrase that says why the source GID of a RoCE QP cannot reach its peer, or nullptr. */
static const char *get_source_gid_error(const struct qd_qp_endpoint *endpoint)
{
	const struct qd_gid *source = get_source_address(endpoint);
	const struct qd_port *port = qd_get_port(endpoint);
	const struct qd_qp *qp = endpoint->qp;

	if (!port || port->protocol != QD_PROTOCOL_ROCE || !source || !qd_has(qp, dgid) ||
	    qd_was_acked(endpoint))
		return nullptr;
	if (qd_gid_is_ipv4(source) != qd_gid_is_ipv4(&qp->dgid))
		return "one is IPv4 and the other IPv6";
	if (!qd_is_paired(endpoint))
		return nullptr;
	if (qd_has(qp, sgid) && qd_has(endpoint->peer->qp, dgid) &&
	    !are_gids_equal(&endpoint->peer->qp->dgid, source))
		return "the peer expects packets from another address of this port";
	return do_gid_types_differ(endpoint) ? "one is of RoCE v1 and the other of v2" : nullptr;
}

static struct qd_qp_endpoint *find_down_endpoint(struct qd_qp_endpoint *endpoint)
{
	struct qd_qp_endpoint *peer = endpoint->peer;

	if (qd_get_port_down_reason(qd_get_port(endpoint)))
		return endpoint;
	return peer && !endpoint->peer_assumed && qd_get_port_down_reason(qd_get_port(peer)) ?
		       peer :
		       nullptr;
}

/* A driver may fail the QP immediately if it cannot transmit on the local port. */
static bool match_local_port_failure(struct qd_diagnosis *diag)
{
	const struct qd_qp_endpoint *endpoint = diag->endpoint;

	diag->edge.proven = false;
	return qd_get_port_down_reason(qd_get_port(endpoint)) &&
	       (diag->symptom == QD_SYMPTOM_FLUSHED ||
		(endpoint->status == QD_WC_LOC_QP_OP_ERR && !endpoint->responder_error));
}

static bool match_path_down(struct qd_diagnosis *diag)
{
	struct qd_qp_endpoint *down = find_down_endpoint(diag->endpoint);

	if (!qd_is_pairable(diag->endpoint->qp) || qd_has_received_rnr(diag))
		return false;
	diag->edge.at_fault = qd_identify_port(down ?: diag->endpoint);
	if (diag->symptom & (QD_SYMPTOM_WC_ERROR | QD_SYMPTOM_FLUSHED))
		return match_local_port_failure(diag);
	if (diag->symptom == QD_SYMPTOM_IDLE) {
		diag->edge.proven = false;
		return down && qd_expects_message(diag->endpoint) &&
		       (down == diag->endpoint || qd_is_peer_capture_recent(diag->endpoint));
	}
	if (down)
		diag->edge.proven = down == diag->endpoint ||
				    qd_is_peer_capture_recent(diag->endpoint);
	/* Some adapters ignore the source GID and its type, so a mismatch alone is not enough. */
	return down || (((diag->edge.proven && !qd_may_be_transferring(diag)) ||
			 qd_was_never_acked(diag->endpoint)) &&
			get_source_gid_error(diag->endpoint));
}

static void explain_source_gid(const struct qd_diagnosis *diag, struct qd_finding *finding)
{
	const struct qd_qp *qp = diag->endpoint->qp;

	qd_set_summary(finding, "%s sends from a GID that cannot reach its peer.",
		       QD_OWNER(&diag->edge.waiting));
	qd_add_evidence(finding, "QP %u sends from %s (GID index %u) to %s, but %s.", qp->lqpn,
			QD_GID(get_source_address(diag->endpoint)), qp->sgid_index,
			QD_GID(&qp->dgid), get_source_gid_error(diag->endpoint));
	qd_add_wait_evidence(finding, diag);
	qd_set_advice(
		finding,
		"Give the program the GID index of the address that the peer sends to. 'ibv_devinfo -v' lists the GIDs.");
}

static void explain_path_down(const struct qd_diagnosis *diag, struct qd_finding *finding)
{
	const struct qd_qp_endpoint *down = find_down_endpoint(diag->endpoint);
	const struct qd_port *port = down ? qd_get_port(down) : nullptr;

	if (!port) {
		explain_source_gid(diag, finding);
		return;
	}
	qd_set_summary(finding, "Port %u of %s on %s cannot carry traffic: %s.", port->port,
		       qd_get_dev_name(down->device->dev), qd_get_host_name(down->device->host),
		       qd_get_port_down_reason(port));
	if (port->netdev && port->bond)
		qd_add_evidence(finding, "The port's network interface is %s, a member of %s.",
				port->netdev, port->bond);
	else if (port->netdev)
		qd_add_evidence(finding, "The port's network interface is %s.", port->netdev);
	qd_add_wait_evidence(finding, diag);
	qd_set_advice(
		finding,
		"Bring the link up: check 'rdma link' and 'ip link' on %s, the cable and the switch port. A QP that has failed meanwhile must connect again.",
		qd_get_host_name(down->device->host));
}

const struct qd_rule qd_path_down_rule = {
	.cause = "path-down",
	.symptoms = QD_SYMPTOMS_NO_ACK | QD_SYMPTOM_IDLE | QD_SYMPTOM_WC_ERROR | QD_SYMPTOM_FLUSHED,
	.match = match_path_down,
	.explain = explain_path_down,
};

/* No earlier rule found a fault at either end, so suspect the network. */
static bool match_packet_loss(struct qd_diagnosis *diag)
{
	const struct qd_qp_endpoint *endpoint = diag->endpoint, *peer = endpoint->peer;

	if (!diag->edge.proven || !qd_is_paired(endpoint) || peer->device == endpoint->device ||
	    qd_may_be_transferring(diag) ||
	    (qd_peer_may_lack_receive(diag) && !qd_was_send_delivered(diag)))
		return false;
	diag->edge.at_fault = qd_identify_port(endpoint);
	diag->edge.proven = false;
	return qd_has(peer->qp, state) && peer->qp->state_source != QD_SOURCE_CACHED;
}

static void explain_packet_loss(const struct qd_diagnosis *diag, struct qd_finding *finding)
{
	const struct qd_qp *qp = diag->endpoint->qp, *peer = diag->endpoint->peer->qp;
	struct qd_address address = qd_get_destination(diag->endpoint);
	struct qd_endpoint_id peer_id = qd_identify_peer(diag->endpoint);
	enum qd_psn_relation relation = qd_compare_psns(diag->endpoint);

	qd_set_summary(finding, "Packets are lost between %s and %s.",
		       QD_OWNER(&diag->edge.waiting), QD_OWNER(&peer_id));
	qd_add_wait_evidence(finding, diag);
	qd_add_evidence(finding, "Both ports are up, and QP %u at %s is connected to this one.",
			peer->lqpn, QD_ADDRESS(&address));
	if (relation == QD_PSN_EQUAL || relation == QD_PSN_IN_FLIGHT)
		qd_add_evidence(
			finding,
			relation == QD_PSN_EQUAL ?
				"The packet with PSN %u has not reached it." :
				"It has received PSN %u, so it is the acknowledgements that are lost.",
			qp->unacked_psn);
	qd_set_advice(
		finding,
		"Check the network from this port to %s: ping with full-sized packets, the routes, a firewall (RoCE v2 is UDP port 4791), and the switches' MTU and flow control.",
		QD_ADDRESS(&address));
}

const struct qd_rule qd_packet_loss_rule = {
	.cause = "path-down",
	.symptoms = QD_SYMPTOMS_NO_ACK,
	.flags = QD_RULE_USES_PEER_DUMP,
	.match = match_packet_loss,
	.explain = explain_packet_loss,
};
