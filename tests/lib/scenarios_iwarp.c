// SPDX-License-Identifier: GPL-2.0
/*
 * Scenarios specific to iWARP. A SEND or WRITE completes once TCP accepts it, and the peer closes
 * the connection if it cannot place the data. The sender sees a success, and then its QP fails.
 */
#include <unistd.h>

#include "scenario.h"
#include "cm.h"

constexpr uint64_t BAD_WR_ID = 0xbad;
constexpr uint32_t UNKNOWN_KEY = 0x7fff00;

/* The sender polls both of its completions, and keeps waiting for a reply. */
static void post_and_expect_disconnect(struct test_process *self, struct request *request)
{
	struct ibv_wc completion;

	if (self->is_sender)
		post_recv(self->endpoint, 1, MESSAGE_BYTES);
	wait_at_barrier(self);
	if (self->is_sender)
		post_request(self->endpoint, request);
	cm_expect_event(self->endpoint->id, RDMA_CM_EVENT_DISCONNECTED);
	for (int remaining = 2; self->is_sender && remaining; remaining--)
		WAIT_UNTIL(ibv_poll_cq(self->endpoint->cq, 1, &completion) == 1);
}

static struct request connect_and_init_request(struct test_process *self,
					       const struct endpoint_options *options,
					       enum ibv_wr_opcode opcode)
{
	connect_qp(self, options);
	transfer_messages(self, 2);
	return init_request(self->endpoint, opcode, BAD_WR_ID, MESSAGE_BYTES);
}

static void run_no_receive(struct test_process *self)
{
	struct request request = connect_and_init_request(self, nullptr, IBV_WR_SEND);

	post_and_expect_disconnect(self, &request);
}

static void run_no_shared_receive(struct test_process *self)
{
	struct ibv_srq_init_attr init = { .attr = { .max_wr = 15, .max_sge = 1 } };
	struct endpoint_options options = { 0 };
	struct request request;

	if (!self->is_sender)
		options.srq = CHECK_TRUE(ibv_create_srq(self->adapter->pd, &init));
	request = connect_and_init_request(self, &options, IBV_WR_SEND);
	post_and_expect_disconnect(self, &request);
}

static void run_short_receive(struct test_process *self)
{
	struct request request = connect_and_init_request(self, nullptr, IBV_WR_SEND);

	if (!self->is_sender)
		post_recv(self->endpoint, BAD_WR_ID, MESSAGE_BYTES / 2);
	post_and_expect_disconnect(self, &request);
}

static void run_receive_key(struct test_process *self)
{
	struct request request = connect_and_init_request(self, nullptr, IBV_WR_SEND);

	if (!self->is_sender) {
		self->endpoint->mr->lkey = UNKNOWN_KEY;
		post_recv(self->endpoint, BAD_WR_ID, MESSAGE_BYTES);
	}
	post_and_expect_disconnect(self, &request);
}

/* siw closes the connection, but the QP stays in RTS and is not flushed. */
static void run_send_key(struct test_process *self)
{
	struct request request = connect_and_init_request(self, nullptr, IBV_WR_SEND);

	request.sge.lkey = UNKNOWN_KEY;
	if (self->is_sender) {
		post_request(self->endpoint, &request);
		CHECK_TRUE(wait_for_cqe(self->endpoint->cq).status != IBV_WC_SUCCESS);
	}
	cm_expect_event(self->endpoint->id, RDMA_CM_EVENT_DISCONNECTED);
}

static void use_unknown_rkey(struct test_process *self, enum ibv_wr_opcode opcode)
{
	struct request request = connect_and_init_request(self, nullptr, opcode);

	request.wr.wr.rdma.rkey = UNKNOWN_KEY;
	post_and_expect_disconnect(self, &request);
}

static void run_write_key(struct test_process *self)
{
	use_unknown_rkey(self, IBV_WR_RDMA_WRITE);
}

static void run_read_key(struct test_process *self)
{
	use_unknown_rkey(self, IBV_WR_RDMA_READ);
}

static void run_write_bounds(struct test_process *self)
{
	struct request request = connect_and_init_request(self, nullptr, IBV_WR_RDMA_WRITE);

	request.wr.wr.rdma.remote_addr += self->endpoint->mr->length - 1;
	post_and_expect_disconnect(self, &request);
}

/* The library writes the WQE before the kernel rejects it. The error is ignored. */
static void run_unconnected(struct test_process *self)
{
	struct ibv_send_wr *bad_wr;
	struct request request;

	exchange_addresses(self, nullptr);
	request = init_request(self->endpoint, IBV_WR_SEND, BAD_WR_ID, MESSAGE_BYTES);
	request.wr.sg_list = &request.sge;
	if (self->is_sender)
		ibv_post_send(self->endpoint->qp, &request.wr, &bad_wr);
}

/* siw times the request out after 5 s, without an event for the listener. */
static void run_ignored(struct test_process *self)
{
	struct rdma_cm_id *listener = cm_listen(self->adapter);
	struct sockaddr_in address;

	exchange_data(self, &listener->route.addr.src_sin, &address, sizeof(address));
	if (self->is_sender)
		cm_request_connection(endpoint_create(self->adapter, nullptr), address);
	else
		cm_expect_event(listener, RDMA_CM_EVENT_CONNECT_REQUEST);
}

/* Posts after the suite has taken the link down. Only a READ needs a response to complete. */
static void run_reads_lost(struct test_process *self)
{
	connect_qp(self, nullptr);
	transfer_messages(self, 1);
	wait_for_trigger(self);
	if (self->is_sender)
		post_send(self->endpoint, IBV_WR_RDMA_READ, BAD_WR_ID, MESSAGE_BYTES);
	record_progress(self);
}

/* iWARP has no RNR retry, so each process posts a receive before it sends. */
static void run_ping_pong(struct test_process *self)
{
	connect_qp(self, nullptr);
	post_recv(self->endpoint, 1, MESSAGE_BYTES);
	wait_at_barrier(self);
	record_progress(self);
	report_ready(self);
	if (self->is_sender)
		post_send(self->endpoint, IBV_WR_SEND, 2, MESSAGE_BYTES);
	for (;;) {
		while (wait_for_cqe(self->endpoint->cq).opcode != IBV_WC_RECV)
			;
		post_recv(self->endpoint, 1, MESSAGE_BYTES);
		post_send(self->endpoint, IBV_WR_RDMA_READ, 3, MESSAGE_BYTES);
		post_send(self->endpoint, IBV_WR_SEND, 2, MESSAGE_BYTES);
		record_progress(self);
		usleep(20000);
	}
}

/* clang-format off */
const struct scenario iwarp_scenarios[] = {
	{ "iw-no-receive",   run_no_receive,        "no-receive-posted", SENDER, RECEIVER },
	{ "iw-srq-empty",    run_no_shared_receive, "no-receive-posted", SENDER, RECEIVER },
	{ "iw-recv-short",   run_short_receive,     "receive-too-small", ANY_ROLE, RECEIVER },
	{ "iw-recv-lkey",    run_receive_key,       "bad-key",           ANY_ROLE, RECEIVER },
	{ "iw-send-lkey",    run_send_key,          "bad-key",           SENDER, SENDER },
	{ "iw-write-rkey",   run_write_key,         "bad-key",           SENDER, SENDER },
	{ "iw-read-rkey",    run_read_key,          "bad-key",           SENDER, SENDER },
	{ "iw-write-bounds", run_write_bounds,      "bad-key",           SENDER, SENDER },
	{ "iw-ignored",      run_ignored,           "cm-unanswered",     SENDER, RECEIVER },
	{ "iw-unconnected",  run_unconnected,       "qp-not-sending",    SENDER, SENDER },
	{}
};

const struct scenario iwarp_traffic_scenarios[] = {
	{ "iw-reads-lost", run_reads_lost, "path-down", SENDER, RECEIVER },
	{ "iw-ping-pong",  run_ping_pong },
	{}
};
/* clang-format on */
