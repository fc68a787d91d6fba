// SPDX-License-Identifier: GPL-2.0
/* Hangs in which a message is not delivered to the peer QP. */
#include <unistd.h>

#include "scenario.h"

constexpr uint64_t STUCK_WR_ID = 0x2a;

/* Returns once the packet has been transmitted. */
static void post_unacknowledged_send(struct test_process *self)
{
	uint32_t psn;

	if (!self->is_sender)
		return;
	psn = query_qp_attributes(self->endpoint).sq_psn;
	post_send(self->endpoint, IBV_WR_SEND, STUCK_WR_ID, MESSAGE_BYTES);
	/* The mlx5 model advances sq_psn only when a packet is delivered. */
	if (self->adapter->port.link_layer != IBV_LINK_LAYER_INFINIBAND)
		WAIT_UNTIL(query_qp_attributes(self->endpoint).sq_psn != psn);
}

static void send_and_expect_status(struct test_process *self, enum ibv_wc_status status)
{
	if (!self->is_sender)
		return;
	post_send(self->endpoint, IBV_WR_SEND, STUCK_WR_ID, MESSAGE_BYTES);
	CHECK_TRUE(wait_for_cqe(self->endpoint->cq).status == status);
}

static void activate_and_post_receive(struct test_process *self)
{
	modify_qp_state(self->endpoint, IBV_QPS_RTS);
	if (!self->is_sender)
		post_recv(self->endpoint, 1, GRH_BYTES + MESSAGE_BYTES);
	wait_at_barrier(self);
}

static void create_with_short_timeout(struct test_process *self)
{
	exchange_addresses(self, nullptr);
	self->endpoint->attr.timeout = 12;
	self->endpoint->attr.retry_cnt = 2;
}

static void run_rq_empty(struct test_process *self)
{
	connect_qp(self, nullptr);
	post_unacknowledged_send(self);
}

static void run_rq_used_up(struct test_process *self)
{
	connect_qp(self, nullptr);
	transfer_messages(self, 5);
	post_unacknowledged_send(self);
}

static void run_srq_used_up(struct test_process *self)
{
	struct ibv_srq_init_attr init = { .attr = { .max_wr = 15, .max_sge = 1 } };
	struct endpoint_options options = { 0 };

	if (!self->is_sender)
		options.srq = CHECK_TRUE(ibv_create_srq(self->adapter->pd, &init));
	connect_qp(self, &options);
	if (!self->is_sender)
		CHECK_ZERO(ibv_modify_srq(options.srq, &(struct ibv_srq_attr){ .srq_limit = 1 },
					  IBV_SRQ_LIMIT));
	transfer_messages(self, 3);
	post_unacknowledged_send(self);
}

static void run_rq_reset(struct test_process *self)
{
	exchange_addresses(self, nullptr);
	activate_and_post_receive(self);
	if (!self->is_sender)
		modify_qp_state(self->endpoint, IBV_QPS_RESET);
	transition_qp(self, IBV_QPS_RTS);
	post_unacknowledged_send(self);
}

static void run_rnr_exceeded(struct test_process *self)
{
	exchange_addresses(self, nullptr);
	self->endpoint->attr.rnr_retry = 1;
	transition_qp(self, IBV_QPS_RTS);
	send_and_expect_status(self, IBV_WC_RNR_RETRY_EXC_ERR);
}

static void run_peer_in_reset(struct test_process *self)
{
	exchange_addresses(self, nullptr);
	transition_qp(self, self->is_sender ? IBV_QPS_RTS : IBV_QPS_RESET);
	post_unacknowledged_send(self);
}

static void run_peer_in_init(struct test_process *self)
{
	exchange_addresses(self, nullptr);
	transition_qp(self, self->is_sender ? IBV_QPS_RTS : IBV_QPS_INIT);
	post_unacknowledged_send(self);
}

static void run_peer_in_error(struct test_process *self)
{
	connect_qp(self, nullptr);
	transfer_messages(self, 2);
	transition_qp(self, self->is_sender ? IBV_QPS_RTS : IBV_QPS_ERR);
	post_unacknowledged_send(self);
}

static void run_peer_too_late(struct test_process *self)
{
	create_with_short_timeout(self);
	transition_qp(self, self->is_sender ? IBV_QPS_RTS : IBV_QPS_INIT);
	send_and_expect_status(self, IBV_WC_RETRY_EXC_ERR);
}

static void destroy_receiver_qp(struct test_process *self)
{
	transition_qp(self, IBV_QPS_RTS);
	transfer_messages(self, 2);
	if (!self->is_sender) {
		endpoint_destroy(self->endpoint);
		self->id.is_destroyed = true;
	}
	wait_at_barrier(self);
}

static void run_peer_destroyed(struct test_process *self)
{
	exchange_addresses(self, nullptr);
	destroy_receiver_qp(self);
	post_unacknowledged_send(self);
}

/* The retries last 6 s, so that the first two messages succeed on a loaded host. */
static void run_peer_exited(struct test_process *self)
{
	exchange_addresses(self, nullptr);
	self->endpoint->attr.timeout = 18;
	self->endpoint->attr.retry_cnt = 5;
	destroy_receiver_qp(self);
	send_and_expect_status(self, IBV_WC_RETRY_EXC_ERR);
	report_ready(self);
	if (!self->is_sender)
		_exit(0);
}

static void run_wrong_qpn(struct test_process *self)
{
	exchange_addresses(self, nullptr);
	if (self->is_sender)
		self->endpoint->attr.dest_qp_num += 0x8000;
	activate_and_post_receive(self);
	post_unacknowledged_send(self);
}

/* dest_qp_num names a QP that is connected to a third QP. */
static void run_others_qpn(struct test_process *self)
{
	struct endpoint *other = endpoint_create(self->adapter, nullptr);
	uint32_t qpn;

	connect_endpoints(other, endpoint_create(self->adapter, nullptr));
	exchange_addresses(self, nullptr);
	exchange_data(self, &other->local.qpn, &qpn, sizeof(qpn));
	if (self->is_sender)
		self->endpoint->attr.dest_qp_num = qpn;
	activate_and_post_receive(self);
	post_unacknowledged_send(self);
}

static void run_wrong_address(struct test_process *self)
{
	exchange_addresses(self, nullptr);
	if (self->is_sender)
		self->endpoint->attr.ah_attr.grh.dgid.raw[15] = 99;
	activate_and_post_receive(self);
	post_unacknowledged_send(self);
}

static void send_from_psn(struct test_process *self, int offset)
{
	exchange_addresses(self, nullptr);
	if (self->is_sender)
		self->endpoint->attr.sq_psn += offset;
	activate_and_post_receive(self);
	post_unacknowledged_send(self);
}

static void run_psn_ahead(struct test_process *self)
{
	send_from_psn(self, 1000);
}

static void run_psn_behind(struct test_process *self)
{
	send_from_psn(self, -1000);
}

/* The sender resets its QP. The peer acknowledges the next PSN as a duplicate and drops it. */
static void run_psn_replayed(struct test_process *self)
{
	connect_qp(self, nullptr);
	transfer_messages(self, 5);
	if (self->is_sender)
		modify_qp_state(self->endpoint, IBV_QPS_RESET);
	activate_and_post_receive(self);
	send_and_expect_status(self, IBV_WC_SUCCESS);
}

static void write_with_mtu(struct test_process *self, enum ibv_mtu mtu)
{
	exchange_addresses(self, nullptr);
	if (self->is_sender)
		self->endpoint->attr.path_mtu = mtu;
	else
		self->endpoint->attr.path_mtu = IBV_MTU_512;
	transition_qp(self, IBV_QPS_RTS);
	if (!self->is_sender)
		return;
	post_send(self->endpoint, IBV_WR_RDMA_WRITE, STUCK_WR_ID, 4096);
	CHECK_TRUE(wait_for_cqe(self->endpoint->cq).status != IBV_WC_SUCCESS);
}

static void run_mtu_larger(struct test_process *self)
{
	write_with_mtu(self, IBV_MTU_1024);
}

static void run_mtu_smaller(struct test_process *self)
{
	write_with_mtu(self, IBV_MTU_256);
}

static void run_wrong_qkey(struct test_process *self)
{
	struct request request;

	exchange_addresses(self, &(struct endpoint_options){ .type = IBV_QPT_UD });
	activate_and_post_receive(self);
	if (!self->is_sender)
		return;
	request = init_request(self->endpoint, IBV_WR_SEND, STUCK_WR_ID, MESSAGE_BYTES);
	request.wr.wr.ud.remote_qkey = QKEY + 1;
	post_request(self->endpoint, &request);
	wait_for_successes(self->endpoint->cq, 1);
}

/* The next GID index belongs to a subnet that the peer is not on. */
static void run_wrong_source(struct test_process *self)
{
	exchange_addresses(self, nullptr);
	if (self->is_sender)
		self->endpoint->attr.ah_attr.grh.sgid_index++;
	activate_and_post_receive(self);
	post_unacknowledged_send(self);
}

/* Needs two hosts: loopback ignores the link MTU. Some kernels fail the send, others retry. */
static void run_mtu_over_link(struct test_process *self)
{
	struct ibv_wc completion;

	exchange_addresses(self, nullptr);
	CHECK_TRUE(self->adapter->port.active_mtu < IBV_MTU_4096);
	self->endpoint->attr.path_mtu = IBV_MTU_4096;
	transition_qp(self, IBV_QPS_RTS);
	if (!self->is_sender)
		return;
	post_send(self->endpoint, IBV_WR_RDMA_WRITE, STUCK_WR_ID, 4096);
	WAIT_UNTIL(ibv_poll_cq(self->endpoint->cq, 1, &completion) ||
		   query_qp_attributes(self->endpoint).sq_psn != self->endpoint->local.psn);
}

/* Both processes post a write after the suite has taken the receiver's link down. */
static void run_link_lost(struct test_process *self)
{
	struct ibv_wc completion;

	connect_qp(self, nullptr);
	transfer_messages(self, 2);
	wait_for_trigger(self);
	post_send(self->endpoint, IBV_WR_RDMA_WRITE, STUCK_WR_ID, MESSAGE_BYTES);
	record_progress(self);
	while (!ibv_poll_cq(self->endpoint->cq, 1, &completion))
		usleep(10000);
	CHECK_TRUE(completion.status != IBV_WC_SUCCESS);
}

/* clang-format off */
const struct scenario peer_scenarios[] = {
	{ "rq-empty",       run_rq_empty,       "no-receive-posted", SENDER, RECEIVER },
	{ "rq-used-up",     run_rq_used_up,     "no-receive-posted", SENDER, RECEIVER },
	{ "srq-used-up",    run_srq_used_up,    "no-receive-posted", SENDER, RECEIVER },
	{ "rq-reset",       run_rq_reset,       "no-receive-posted", SENDER, RECEIVER },
	{ "rnr-exceeded",   run_rnr_exceeded,   "no-receive-posted", SENDER, RECEIVER },
	{ "peer-in-reset",  run_peer_in_reset,  "peer-not-ready",    SENDER, RECEIVER },
	{ "peer-in-init",   run_peer_in_init,   "peer-not-ready",    SENDER, RECEIVER },
	{ "peer-in-error",  run_peer_in_error,  "peer-not-ready",    SENDER, RECEIVER },
	{ "peer-too-late",  run_peer_too_late,  "peer-not-ready",    SENDER, RECEIVER },
	{ "peer-destroyed", run_peer_destroyed, "peer-gone",         SENDER, RECEIVER },
	{ "peer-exited",    run_peer_exited,    "peer-gone",         SENDER, RECEIVER },
	{ "wrong-qpn",      run_wrong_qpn,      "wrong-peer",        SENDER, SENDER },
	{ "others-qpn",     run_others_qpn,     "wrong-peer",        SENDER, SENDER },
	{ "wrong-address",  run_wrong_address,  "wrong-peer",        SENDER, SENDER },
	{ "psn-ahead",      run_psn_ahead,      "psn-mismatch",      SENDER, ANY_ROLE },
	{ "psn-behind",     run_psn_behind,     "psn-mismatch",      ANY_ROLE, ANY_ROLE },
	{ "psn-replayed",   run_psn_replayed,   "psn-mismatch",      ANY_ROLE, ANY_ROLE },
	{ "mtu-larger",     run_mtu_larger,     "mtu-mismatch",      SENDER, ANY_ROLE },
	{ "mtu-smaller",    run_mtu_smaller,    "mtu-mismatch",      SENDER, ANY_ROLE },
	{ "wrong-qkey",     run_wrong_qkey,     "qkey-mismatch",     RECEIVER, SENDER },
	{ "wrong-source",   run_wrong_source,   "path-down",         SENDER, SENDER },
	{}
};

const struct scenario link_scenarios[] = {
	{ "mtu-over-link", run_mtu_over_link, "mtu-mismatch", SENDER, ANY_ROLE },
	{ "link-lost",     run_link_lost,     "path-down",    ANY_ROLE, RECEIVER },
	{}
};
/* clang-format on */
