// SPDX-License-Identifier: GPL-2.0
/* Healthy controls: correct programs, in states that resemble a hang. */
#include <signal.h>
#include <unistd.h>

#include "scenario.h"
#include "cm.h"
#include "blocking.h"

constexpr int WINDOW_SIZE = 8;

/* Sleeps, so that completions stay unpolled without using the emulated CPU. */
static void simulate_computation(void)
{
	usleep(20000);
}

static void post_receives(struct test_process *self)
{
	for (int i = 0; !self->is_sender && i < WINDOW_SIZE; i++)
		post_recv(self->endpoint, i, GRH_BYTES + MESSAGE_BYTES);
	wait_at_barrier(self);
}

static void post_window(struct test_process *self, int count, int signal_interval)
{
	for (int i = 0; i < count; i++) {
		struct request request =
			init_request(self->endpoint, IBV_WR_SEND, i, MESSAGE_BYTES);

		if (i % signal_interval != signal_interval - 1)
			request.wr.send_flags = 0;
		post_request(self->endpoint, &request);
	}
}

static void run_idle(struct test_process *self)
{
	connect_qp(self, nullptr);
	transfer_messages(self, 3);
	post_receives(self);
}

static void run_never_used(struct test_process *self)
{
	exchange_addresses(self, nullptr);
	transition_qp(self, self->is_sender ? IBV_QPS_INIT : IBV_QPS_RESET);
}

static void run_idle_in_rtr(struct test_process *self)
{
	exchange_addresses(self, nullptr);
	transition_qp(self, self->is_sender ? IBV_QPS_RTS : IBV_QPS_RTR);
	transfer_messages(self, 3);
}

static void run_idle_datagrams(struct test_process *self)
{
	connect_qp(self, &(struct endpoint_options){ .type = IBV_QPT_UD });
	transfer_messages(self, 3);
	post_receives(self);
}

static void run_idle_sleeper(struct test_process *self)
{
	connect_qp(self, &(struct endpoint_options){ .with_channel = true });
	transfer_messages(self, 3);
	post_receives(self);
	CHECK_ZERO(ibv_req_notify_cq(self->endpoint->cq, 0));
	report_ready_when(self, is_task_sleeping);
	block_in_read(self->endpoint->cq);
}

static void run_unsignaled_tail(struct test_process *self)
{
	connect_qp(self, nullptr);
	post_receives(self);
	if (self->is_sender)
		post_window(self, 7, 4);
	wait_for_successes(self->endpoint->cq, self->is_sender ? 1 : 7);
}

/* An orderly shutdown: moves the QP to ERR and polls the flushed receives. */
static void run_drained(struct test_process *self)
{
	run_idle(self);
	transition_qp(self, IBV_QPS_ERR);
	for (int i = 0; !self->is_sender && i < WINDOW_SIZE; i++)
		CHECK_TRUE(wait_for_cqe(self->endpoint->cq).status == IBV_WC_WR_FLUSH_ERR);
}

static void repost_completed_receives(struct test_process *self)
{
	struct ibv_wc completion;

	while (ibv_poll_cq(self->endpoint->cq, 1, &completion) == 1) {
		CHECK_TRUE(completion.status == IBV_WC_SUCCESS);
		post_recv(self->endpoint, completion.wr_id, MESSAGE_BYTES);
	}
}

/* Only the sender is counted, because it cannot complete a step without the receiver. */
static void count_step(struct test_process *self)
{
	if (self->is_sender)
		record_progress(self);
	report_ready(self);
}

/* There is no flow control, so the sender often gets an RNR NAK. */
static void stream_messages(struct test_process *self, int signal_interval)
{
	connect_qp(self, nullptr);
	post_receives(self);
	if (self->is_sender)
		post_window(self, WINDOW_SIZE, signal_interval);
	for (;;) {
		count_step(self);
		simulate_computation();
		if (self->is_sender) {
			wait_for_successes(self->endpoint->cq, WINDOW_SIZE / signal_interval);
			post_window(self, WINDOW_SIZE, signal_interval);
		} else {
			repost_completed_receives(self);
		}
	}
}

static void run_streaming(struct test_process *self)
{
	stream_messages(self, 1);
}

static void run_selective(struct test_process *self)
{
	stream_messages(self, WINDOW_SIZE);
}

static void run_event_driven(struct test_process *self)
{
	connect_qp(self, &(struct endpoint_options){ .with_channel = true });
	post_receives(self);
	count_step(self);
	while (self->is_sender) {
		post_window(self, WINDOW_SIZE / 2, 1);
		wait_for_successes(self->endpoint->cq, WINDOW_SIZE / 2);
		count_step(self);
		simulate_computation();
	}
	for (;;) {
		CHECK_ZERO(ibv_req_notify_cq(self->endpoint->cq, 0));
		repost_completed_receives(self);
		block_in_read(self->endpoint->cq);
		ibv_ack_cq_events(self->endpoint->cq, 1);
	}
}

static void run_churn(struct test_process *self)
{
	for (;;) {
		count_step(self);
		connect_qp(self, nullptr);
		count_step(self);
		transfer_messages(self, 2);
		count_step(self);
		endpoint_destroy(self->endpoint);
		simulate_computation();
	}
}

/* Returns true in both processes if either has SIGTERM pending. */
static bool is_stop_requested(struct test_process *self)
{
	bool local, remote;
	sigset_t pending;

	CHECK_ZERO(sigpending(&pending));
	local = sigismember(&pending, SIGTERM);
	exchange_data(self, &local, &remote, sizeof(local));
	return local || remote;
}

/* Stops between connections: siw_cep_put() can warn if a listener dies during a handshake. */
static void run_cm_churn(struct test_process *self)
{
	struct rdma_cm_id *listener = cm_listen(self->adapter);
	struct sockaddr_in address;

	exchange_data(self, &listener->route.addr.src_sin, &address, sizeof(address));
	while (!is_stop_requested(self)) {
		count_step(self);
		self->endpoint = endpoint_create(self->adapter, nullptr);
		if (self->is_sender)
			cm_request_connection(self->endpoint, address);
		else
			cm_accept_connection(self->endpoint, listener);
		cm_expect_event(self->endpoint->id, RDMA_CM_EVENT_ESTABLISHED);
		count_step(self);
		transfer_messages(self, 2);
		count_step(self);
		CHECK_ZERO(rdma_disconnect(self->endpoint->id));
		cm_expect_event(self->endpoint->id, RDMA_CM_EVENT_DISCONNECTED);
		endpoint_destroy(self->endpoint);
		simulate_computation();
	}
	cm_destroy_id(listener);
	_exit(0);
}

/* clang-format off */
const struct scenario healthy_scenarios[] = {
	{ "idle",            run_idle },
	{ "never-used",      run_never_used },
	{ "idle-in-rtr",     run_idle_in_rtr },
	{ "idle-datagrams",  run_idle_datagrams },
	{ "idle-sleeper",    run_idle_sleeper },
	{ "unsignaled-tail", run_unsignaled_tail },
	{ "drained",         run_drained },
	{ "streaming",       run_streaming },
	{ "selective",       run_selective },
	{ "event-driven",    run_event_driven },
	{ "churn",           run_churn },
	{ "cm-churn",        run_cm_churn, .handles_sigterm = true },
	{}
};
/* clang-format on */
