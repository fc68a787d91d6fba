/* SPDX-License-Identifier: GPL-2.0 */
/* Verbs helpers for test programs, on any RDMA device. Every function exits on failure. */
#ifndef TESTS_LIB_VERBS_H
#define TESTS_LIB_VERBS_H

#include <stdint.h>

#include <infiniband/verbs.h>

#include "check.h"

/* Every buffer is filled with this pattern, which count_leaks() searches for. */
#define PAYLOAD "PaYlOaD!"

constexpr uint32_t QKEY = 0x11112222;
constexpr uint32_t GRH_BYTES = 40;
constexpr unsigned int ACCESS_ALL = IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE |
				    IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_ATOMIC;

/* An open device, with a PD and the attributes of port 1. */
struct adapter {
	const char *name;
	struct ibv_context *context;
	struct ibv_pd *pd;
	struct ibv_port_attr port;
	union ibv_gid gid; /* on RoCE, the first IPv4 GID, if there is one */
	int gid_index;
};

/* A member that is zero has the default given in brackets. */
struct endpoint_options {
	enum ibv_qp_type type; /* [RC] */
	uint32_t sq_depth, rq_depth; /* [15] */
	uint32_t cq_depth; /* [sq_depth + rq_depth] */
	uint32_t max_sges; /* [1] */
	uint32_t inline_bytes;
	size_t buffer_size; /* of the MR [4096] */
	void *buffer; /* [a new buffer] */
	struct ibv_cq *cq; /* [a new CQ] */
	struct ibv_cq *recv_cq; /* [cq] */
	struct ibv_srq *srq;
	uint64_t send_ops; /* IBV_QP_EX_WITH_*, for ibv_wr_*() */
	bool with_channel; /* gives the new CQ a completion channel */
	bool signal_all;
};

/* What a peer needs to connect. It has no pointers, so it can be sent to another process. */
struct address {
	union ibv_gid gid;
	uint64_t buffer;
	uint32_t rkey, qpn, psn;
	uint16_t lid;
};

/* A QP with its CQ and MR. */
struct endpoint {
	struct adapter *adapter;
	struct ibv_qp *qp;
	struct ibv_cq *cq;
	struct ibv_mr *mr;
	struct ibv_ah *ah; /* of a UD QP */
	struct rdma_cm_id *id; /* if rdma_cm connected it */
	struct ibv_qp_cap cap;
	struct ibv_qp_attr attr; /* input of modify_qp_state(); a test may change it first */
	struct address local, remote;
	bool owns_cq, owns_buffer;
};

/* A send work request. post_request() points wr.sg_list to @sge unless it is already set. */
struct request {
	struct ibv_send_wr wr;
	struct ibv_sge sge;
};

/* If @name is null, opens $QD_DEVICE, or the first device if that is not set. */
[[nodiscard]] struct adapter *adapter_open(const char *name);
bool is_iwarp(const struct adapter *adapter);

/* Allocates @size bytes filled with PAYLOAD. */
[[nodiscard]] void *alloc_payload(size_t size);

/* Leaves the QP in RESET. @options may be null. */
struct endpoint *endpoint_create(struct adapter *adapter, const struct endpoint_options *options);
void endpoint_destroy(struct endpoint *endpoint);

/* Sets endpoint->remote and endpoint->attr.ah_attr: by GID on RoCE, by LID on InfiniBand. */
void set_remote_address(struct endpoint *endpoint, const struct address *remote);

/* For a @state up to RTS, passes through the intermediate states first. */
void modify_qp_state(struct endpoint *endpoint, enum ibv_qp_state state);

/* Connects two endpoints of one process and moves them to RTS. Uses rdma_cm on iWARP. */
void connect_endpoints(struct endpoint *a, struct endpoint *b);

/* Returns a signaled request. Its local and remote addresses are the starts of the buffers. */
[[nodiscard]] struct request init_request(const struct endpoint *endpoint,
					  enum ibv_wr_opcode opcode, uint64_t wr_id,
					  uint32_t length);
void post_request(struct endpoint *endpoint, struct request *request);
void post_send(struct endpoint *endpoint, enum ibv_wr_opcode opcode, uint64_t wr_id,
	       uint32_t length);

/* Fills @sges with lengths @length, @length + 1, ..., 256 bytes apart in @endpoint's buffer. */
void init_sges(const struct endpoint *endpoint, struct ibv_sge *sges, int count, uint32_t length);

/* These post to the SRQ if the QP has one. */
void post_recv_request(struct endpoint *endpoint, struct ibv_recv_wr *wr);
void post_recv(struct endpoint *endpoint, uint64_t wr_id, uint32_t length);

/* Calls ibv_query_qp(). On rxe, sq_psn is the PSN of the next packet. */
[[nodiscard]] struct ibv_qp_attr query_qp_attributes(const struct endpoint *endpoint);

/* Polls one completion, of any status. */
struct ibv_wc wait_for_cqe(struct ibv_cq *cq);

/* Polls @count completions, and exits unless all have IBV_WC_SUCCESS. */
void wait_for_successes(struct ibv_cq *cq, unsigned int count);

/*
 * Sleeps once in a polling loop and increments *@attempts, which starts at 0. After about two
 * minutes, exits with a message that names @condition.
 */
void sleep_or_time_out(unsigned int *attempts, const char *condition);

/* @condition must not depend on the output of rdma-qdump, or a wrong output would be retried. */
#define WAIT_UNTIL(condition)                                      \
	do {                                                       \
		for (unsigned int attempts_ = 0; !(condition);)    \
			sleep_or_time_out(&attempts_, #condition); \
	} while (0)

#endif
