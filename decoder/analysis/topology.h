/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The devices, QP endpoints and threads of a model. qd_topology_init() creates them, and the passes
 * in first_error.c, pairing.c and threads.c fill in the members that name those files.
 */
#ifndef QD_ANALYSIS_TOPOLOGY_H
#define QD_ANALYSIS_TOPOLOGY_H

#include "drivers/capabilities.h"
#include "ring.h"
#include "util/clock.h"

/* Samples closer together than this do not prove a stall. */
constexpr u64 QD_MIN_STALL_NS = 100 * QD_NSEC_PER_MSEC;

/* Samples further apart than this do not describe the same situation. */
constexpr u64 QD_MAX_SKEW_NS = 60 * QD_NSEC_PER_SEC;

/* One device, in every sample that has it. */
struct qd_device_history {
	const struct qd_topology *topology;
	const struct qd_host *host;
	const struct qd_dev *dev; /* in the sample that qd_select_sample() returns */
	const struct qd_capabilities *capabilities;

	QD_VECTOR(const struct qd_dev *) samples; /* newest first, including @dev */
	struct qd_qp_endpoint *endpoints; /* parallel to the QP table of @dev */

	/* threads.c: a thread of @host that is blocked in a destroy call, or nullptr */
	const struct qd_thread *destroying_thread;
};

/* One end of a connection, or a datagram QP. */
struct qd_qp_endpoint {
	const struct qd_qp *qp;
	const struct qd_device_history *device;
	const struct qd_cm_id *cm_id;

	/* The first failed request, else the pending send, else the last datagram. */
	struct qd_entry_ref work;

	/* pairing.c */
	const struct qd_device_history *peer_device; /* has the destination address */
	struct qd_qp_endpoint *peer; /* the destination QP */
	struct qd_qp_endpoint *unmatched_remote; /* a QP that sends to this one, but is not @peer */
	bool peer_assumed; /* @peer_device has the destination LID, but may be in another subnet */
	bool peer_ambiguous; /* two subnets each have a plausible peer, so neither is used */

	/* psn.c */
	bool was_reset; /* the history has a move to RESET since the QP was created */

	/* first_error.c */
	struct qd_entry_ref error; /* the CQE of the first error */
	u8 status; /* of the first error, or QD_WC_SUCCESS */
	bool responder_error; /* the first error occurred on the responder side */
	bool flushed; /* the QP is in ERR, even if its cached state differs */

	/* evaluate.c */
	u8 report_status; /* enum qd_qp_status */
	struct qd_diagnosis *qp_diagnosis;
	struct qd_diagnosis *cq_diagnosis; /* of the CQ that holds its unpolled completions */
};

struct qd_topology {
	const struct qd_model *model;

	QD_VECTOR(struct qd_device_history *) devices;
	QD_VECTOR(struct qd_address_entry) addresses; /* pairing.c */
	QD_VECTOR(struct qd_connection_entry) connections; /* pairing.c */
	QD_VECTOR(struct qd_thread_state) threads; /* threads.c */
	struct qd_arena arena;
	bool has_duplicate_lids; /* pairing.c: among ports that no field places in different subnets */
};

#define qd_for_each_endpoint(endpoint, device)                                          \
	for ((endpoint) = (device)->endpoints;                                          \
	     (endpoint) < (device)->endpoints + (device)->dev->tables[QD_REC_QP].count; \
	     (endpoint)++)

void qd_topology_init(struct qd_topology *topology, const struct qd_model *model);
void qd_topology_free(struct qd_topology *topology);

/* The sample of @host that is diagnosed. The others only show progress. */
const struct qd_sample *qd_select_sample(const struct qd_host *host);

struct qd_qp_endpoint *qd_find_endpoint(const struct qd_device_history *device, u32 lqpn);

/* A @number of 0 matches the only port of a single-port device. */
const struct qd_port *qd_find_port(const struct qd_dev *dev, u32 number);

/* Whether the dump of @device is complete and covers all devices of its host. */
bool qd_lists_all_objects(const struct qd_device_history *device);

/* The capture time of @b minus that of @a, in nanoseconds, by each host's own clock. */
s64 qd_get_capture_skew(const struct qd_device_history *a, const struct qd_device_history *b);

/* Whether @endpoint and its peer have each other as their destination. */
static inline bool qd_is_paired(const struct qd_qp_endpoint *endpoint)
{
	return endpoint->peer && endpoint->peer->peer == endpoint;
}

#endif
