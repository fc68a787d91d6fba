// SPDX-License-Identifier: GPL-2.0
/* Healthy controls: the queue patterns of MPI libraries while their program computes. */
#include <unistd.h>

#include "scenario.h"

constexpr unsigned int MESSAGE_COUNT = 4;

/* Sleeps instead of spinning, so that it uses no emulated CPU time. */
[[noreturn]] static void simulate_compute_phase(struct test_process *self)
{
	report_ready(self);
	for (;;)
		sleep(3600);
}

static void post_receives(struct test_process *self, unsigned int count)
{
	for (unsigned int i = 0; i < count; i++)
		post_recv(self->endpoint, i, GRH_BYTES + MESSAGE_BYTES);
	wait_at_barrier(self);
}

static void send_messages(struct test_process *self, unsigned int count)
{
	for (unsigned int i = 0; self->is_sender && i < count; i++) {
		post_send(self->endpoint, IBV_WR_SEND, i, MESSAGE_BYTES);
		wait_for_successes(self->endpoint->cq, 1);
	}
}

/* Messages arrive while the receiver does not poll, and receives remain. */
static void run_late_poll(struct test_process *self)
{
	connect_qp(self, nullptr);
	post_receives(self, 2 * MESSAGE_COUNT);
	send_messages(self, MESSAGE_COUNT);
}

/* The messages use every receive, and the next one gets RNR NAKs. */
static void run_backpressure(struct test_process *self)
{
	exchange_addresses(self, nullptr);
	self->endpoint->attr.min_rnr_timer = 0; /* 655 ms */
	transition_qp(self, IBV_QPS_RTS);
	post_receives(self, MESSAGE_COUNT);
	send_messages(self, MESSAGE_COUNT);
	if (self->is_sender)
		post_send(self->endpoint, IBV_WR_SEND, MESSAGE_COUNT, MESSAGE_BYTES);
	else
		simulate_compute_phase(self);
}

/* The sender polls its completions only when it needs SQ slots. */
static void run_late_send_poll(struct test_process *self)
{
	connect_qp(self, nullptr);
	for (unsigned int i = 0; self->is_sender && i < MESSAGE_COUNT; i++)
		post_send(self->endpoint, IBV_WR_RDMA_WRITE, i, MESSAGE_BYTES);
}

/* As in UCX: a separate send CQ, posted receives, and no signaled send yet. */
static void run_rarely_signaled(struct test_process *self)
{
	struct ibv_cq *recv_cq =
		CHECK_TRUE(ibv_create_cq(self->adapter->context, 15, nullptr, nullptr, 0));

	connect_qp(self, &(struct endpoint_options){ .recv_cq = recv_cq });
	post_receives(self, 2 * MESSAGE_COUNT);
	for (unsigned int i = 0; i < MESSAGE_COUNT; i++) {
		struct request request =
			init_request(self->endpoint, IBV_WR_SEND, i, MESSAGE_BYTES);

		request.wr.send_flags = 0;
		post_request(self->endpoint, &request);
	}
	wait_for_successes(recv_cq, MESSAGE_COUNT);
}

/* As in UCX's connection setup: an RC QP stays in INIT, and a datagram is never answered. */
static void run_ud_retransmit(struct test_process *self)
{
	connect_qp(self, &(struct endpoint_options){ .type = IBV_QPT_UD });
	if (!self->is_sender)
		return;
	modify_qp_state(endpoint_create(self->adapter, nullptr), IBV_QPS_INIT);
	for (;; usleep(200000)) {
		send_messages(self, MESSAGE_COUNT);
		report_ready(self);
	}
}

/* clang-format off */
const struct scenario pause_scenarios[] = {
	{ "late-poll",       run_late_poll },
	{ "backpressure",    run_backpressure },
	{ "late-send-poll",  run_late_send_poll },
	{ "rarely-signaled", run_rarely_signaled },
	{ "ud-retransmit",   run_ud_retransmit },
	{}
};
/* clang-format on */
