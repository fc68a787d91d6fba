/* SPDX-License-Identifier: GPL-2.0 */
/* Driver-independent properties of one QP endpoint and its port. */
#ifndef QD_ANALYSIS_ENDPOINT_H
#define QD_ANALYSIS_ENDPOINT_H

#include "topology.h"

constexpr int QD_STATE_UNKNOWN = -1;
constexpr u32 QD_MTU_MIN = 256;

/* An enum qd_qp_state, or QD_STATE_UNKNOWN. Error completions override a cached state. */
int qd_get_qp_state(const struct qd_qp_endpoint *endpoint);

/* Whether the QP has reached RTR and is not in ERR. */
bool qd_can_receive(const struct qd_qp_endpoint *endpoint);

/* Whether @qp is RC or UC. XRC is not paired: its receives are on an SRQ that each send names. */
bool qd_is_pairable(const struct qd_qp *qp);

/* The QP's SRQ if it has one, else its RQ. */
const struct qd_queue *qd_get_receive_queue(const struct qd_qp_endpoint *endpoint);

/* Whether the QP can receive, and has receives posted on its RQ. */
bool qd_expects_message(const struct qd_qp_endpoint *endpoint);

/* False if the initial or the unacknowledged PSN is unknown. */
bool qd_was_never_acked(const struct qd_qp_endpoint *endpoint);

/* Whether a send is known to have been acknowledged, which proves that the peer was correct. */
bool qd_was_acked(const struct qd_qp_endpoint *endpoint);

/* Whether the peer's host was captured within QD_MAX_SKEW_NS of this one. */
bool qd_is_peer_capture_recent(const struct qd_qp_endpoint *endpoint);

const struct qd_port *qd_get_port(const struct qd_qp_endpoint *endpoint); /* nullptr if unknown */
u32 qd_get_port_mtu(const struct qd_qp_endpoint *endpoint); /* 0 if unknown */
bool qd_is_iwarp_endpoint(const struct qd_qp_endpoint *endpoint);

/* A phrase that says why @port cannot carry traffic. nullptr if it can, or if @port is nullptr. */
const char *qd_get_port_down_reason(const struct qd_port *port);

/* The driver's capabilities, applied to this QP. See struct qd_capabilities. */
bool qd_reports_rnr_wait(const struct qd_qp_endpoint *endpoint);
bool qd_has_current_rq_psn(const struct qd_qp_endpoint *endpoint);

#endif
