// SPDX-License-Identifier: GPL-2.0
/* Hangs in which a work request never starts, fails, or is unsignaled. */
#include "scenario.h"

constexpr uint64_t BAD_WR_ID = 0xbad;
constexpr uint32_t UNKNOWN_KEY = 0x7fff00;
constexpr unsigned int MAX_SEND_POLLS = 500; /* at least 10 s */

static struct request init_faulty_request(struct test_process *self, enum ibv_wr_opcode opcode)
{
	return init_request(self->endpoint, opcode, BAD_WR_ID, MESSAGE_BYTES);
}

/* rxe's library writes the WQE before the kernel rejects it. The error is ignored. */
static void run_send_in_rtr(struct test_process *self)
{
	struct ibv_send_wr *bad_wr;
	struct request request;

	exchange_addresses(self, nullptr);
	transition_qp(self, self->is_sender ? IBV_QPS_RTR : IBV_QPS_RTS);
	request = init_faulty_request(self, IBV_WR_RDMA_WRITE);
	request.wr.sg_list = &request.sge;
	if (self->is_sender)
		ibv_post_send(self->endpoint->qp, &request.wr, &bad_wr);
}

static void run_read_no_credit(struct test_process *self)
{
	exchange_addresses(self, nullptr);
	self->endpoint->attr.max_rd_atomic = 0;
	transition_qp(self, IBV_QPS_RTS);
	if (self->is_sender)
		post_send(self->endpoint, IBV_WR_RDMA_READ, BAD_WR_ID, MESSAGE_BYTES);
}

/* A retry rewinds sq_psn. The first loop is bounded because it can miss the advanced value. */
static void wait_for_retry(const struct endpoint *endpoint)
{
	for (unsigned int poll_count = 0;
	     poll_count < MAX_SEND_POLLS &&
	     query_qp_attributes(endpoint).sq_psn == endpoint->local.psn;)
		sleep_or_time_out(&poll_count, "the first packet");
	WAIT_UNTIL(query_qp_attributes(endpoint).sq_psn == endpoint->local.psn);
}

/* The first packet of a fenced READ is lost. On rxe, the fence then blocks its own retry. */
static void run_fenced(struct test_process *self)
{
	struct request request;

	exchange_addresses(self, nullptr);
	transition_qp(self, self->is_sender ? IBV_QPS_RTS : IBV_QPS_INIT);
	if (self->is_sender) {
		request = init_faulty_request(self, IBV_WR_RDMA_READ);
		request.wr.send_flags |= IBV_SEND_FENCE;
		post_request(self->endpoint, &request);
		wait_for_retry(self->endpoint);
	}
	wait_at_barrier(self);
	transition_qp(self, IBV_QPS_RTS);
}

static void post_and_expect_error(struct test_process *self, struct request *request)
{
	wait_at_barrier(self);
	if (!self->is_sender)
		return;
	post_request(self->endpoint, request);
	CHECK_TRUE(wait_for_cqe(self->endpoint->cq).status != IBV_WC_SUCCESS);
}

/* Two sends succeed before @request fails, and one write is flushed. All CQEs are polled. */
static void post_between_valid_requests(struct test_process *self, struct request *request)
{
	struct request next_request =
		init_request(self->endpoint, IBV_WR_RDMA_WRITE, BAD_WR_ID + 1, MESSAGE_BYTES);

	transfer_messages(self, 2);
	next_request.wr.sg_list = &next_request.sge;
	request->wr.next = &next_request.wr;
	post_and_expect_error(self, request);
	if (self->is_sender)
		CHECK_TRUE(wait_for_cqe(self->endpoint->cq).status == IBV_WC_WR_FLUSH_ERR);
}

static void run_lkey_unknown(struct test_process *self)
{
	struct request request;

	connect_qp(self, nullptr);
	request = init_faulty_request(self, IBV_WR_RDMA_WRITE);
	request.sge.lkey = UNKNOWN_KEY;
	post_between_valid_requests(self, &request);
}

static void run_lkey_bounds(struct test_process *self)
{
	struct request request;

	connect_qp(self, nullptr);
	request = init_faulty_request(self, IBV_WR_RDMA_WRITE);
	request.sge.addr += self->endpoint->mr->length - 1;
	post_between_valid_requests(self, &request);
}

static struct ibv_mr *register_second_mr(struct test_process *self, int access)
{
	return CHECK_TRUE(ibv_reg_mr(self->adapter->pd, self->endpoint->mr->addr,
				     self->endpoint->mr->length, access));
}

static void run_lkey_read_only(struct test_process *self)
{
	struct request request;

	connect_qp(self, nullptr);
	request = init_faulty_request(self, IBV_WR_RDMA_READ);
	request.sge.lkey = register_second_mr(self, 0)->lkey;
	post_between_valid_requests(self, &request);
}

static void write_with_rkey(struct test_process *self, uint32_t rkey)
{
	struct request request = init_faulty_request(self, IBV_WR_RDMA_WRITE);

	exchange_data(self, &rkey, &request.wr.wr.rdma.rkey, sizeof(rkey));
	post_between_valid_requests(self, &request);
}

static void run_rkey_stale(struct test_process *self)
{
	struct ibv_mr *mr;
	uint32_t rkey;

	connect_qp(self, nullptr);
	mr = register_second_mr(self, ACCESS_ALL);
	rkey = mr->rkey;
	CHECK_ZERO(ibv_dereg_mr(mr));
	write_with_rkey(self, rkey);
}

static void run_rkey_read_only(struct test_process *self)
{
	connect_qp(self, nullptr);
	write_with_rkey(self, register_second_mr(self, IBV_ACCESS_REMOTE_READ)->rkey);
}

static void run_rkey_bounds(struct test_process *self)
{
	struct request request;

	connect_qp(self, nullptr);
	request = init_faulty_request(self, IBV_WR_RDMA_WRITE);
	request.wr.wr.rdma.remote_addr += self->endpoint->mr->length - 1;
	post_between_valid_requests(self, &request);
}

static void run_recv_lkey(struct test_process *self)
{
	struct request request;

	connect_qp(self, nullptr);
	request = init_faulty_request(self, IBV_WR_SEND);
	if (!self->is_sender) {
		self->endpoint->mr->lkey = UNKNOWN_KEY;
		post_recv(self->endpoint, BAD_WR_ID, MESSAGE_BYTES);
	}
	post_and_expect_error(self, &request);
}

static void run_recv_short(struct test_process *self)
{
	struct request request;

	connect_qp(self, nullptr);
	transfer_messages(self, 2);
	request = init_faulty_request(self, IBV_WR_SEND);
	if (!self->is_sender) {
		post_recv(self->endpoint, BAD_WR_ID, MESSAGE_BYTES / 2);
		post_recv(self->endpoint, BAD_WR_ID + 1, MESSAGE_BYTES);
	}
	post_and_expect_error(self, &request);
}

/* The receive has no space for the GRH. Linux 6.1 fails it; 6.12 drops the packet silently. */
static void run_recv_no_grh(struct test_process *self)
{
	connect_qp(self, &(struct endpoint_options){ .type = IBV_QPT_UD });
	if (!self->is_sender)
		post_recv(self->endpoint, BAD_WR_ID, MESSAGE_BYTES);
	wait_at_barrier(self);
	if (!self->is_sender)
		return;
	post_send(self->endpoint, IBV_WR_SEND, 1, MESSAGE_BYTES);
	wait_for_successes(self->endpoint->cq, 1);
}

static void run_read_refused(struct test_process *self)
{
	struct request request;

	exchange_addresses(self, nullptr);
	self->endpoint->attr.max_dest_rd_atomic = 0;
	transition_qp(self, IBV_QPS_RTS);
	request = init_faulty_request(self, IBV_WR_RDMA_READ);
	post_between_valid_requests(self, &request);
}

static void run_read_on_uc(struct test_process *self)
{
	struct request request;

	connect_qp(self, &(struct endpoint_options){ .type = IBV_QPT_UC });
	request = init_faulty_request(self, IBV_WR_RDMA_READ);
	post_and_expect_error(self, &request);
}

static void run_unsignaled(struct test_process *self)
{
	const int message_count = 4;

	connect_qp(self, nullptr);
	for (int i = 0; !self->is_sender && i < message_count + 1; i++)
		post_recv(self->endpoint, i, MESSAGE_BYTES);
	wait_at_barrier(self);
	for (int i = 0; self->is_sender && i < message_count; i++) {
		struct request request =
			init_request(self->endpoint, IBV_WR_SEND, i, MESSAGE_BYTES);

		request.wr.send_flags = 0;
		post_request(self->endpoint, &request);
	}
	if (!self->is_sender)
		wait_for_successes(self->endpoint->cq, message_count);
}

/* clang-format off */
const struct scenario work_scenarios[] = {
	{ "send-in-rtr",    run_send_in_rtr,    "qp-not-sending",    SENDER, SENDER },
	{ "read-no-credit", run_read_no_credit, "qp-not-sending",    SENDER, SENDER },
	{ "fenced",         run_fenced,         "qp-not-sending",    SENDER, SENDER },
	{ "lkey-unknown",   run_lkey_unknown,   "bad-key",           SENDER, SENDER },
	{ "lkey-bounds",    run_lkey_bounds,    "bad-key",           SENDER, SENDER },
	{ "lkey-read-only", run_lkey_read_only, "bad-key",           SENDER, SENDER },
	{ "rkey-stale",     run_rkey_stale,     "bad-key",           SENDER, SENDER },
	{ "rkey-read-only", run_rkey_read_only, "bad-key",           SENDER, SENDER },
	{ "rkey-bounds",    run_rkey_bounds,    "bad-key",           SENDER, SENDER },
	{ "recv-lkey",      run_recv_lkey,      "bad-key",           ANY_ROLE, RECEIVER },
	{ "recv-short",     run_recv_short,     "receive-too-small", ANY_ROLE, RECEIVER },
	{ "recv-no-grh",    run_recv_no_grh,    "receive-too-small", RECEIVER, RECEIVER },
	{ "read-refused",   run_read_refused,   "work-error",        SENDER, SENDER },
	{ "read-on-uc",     run_read_on_uc,     "work-error",        SENDER, SENDER },
	{ "unsignaled",     run_unsignaled,     "unsignaled",        SENDER, SENDER },
	{}
};
/* clang-format on */
