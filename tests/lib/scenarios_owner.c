// SPDX-License-Identifier: GPL-2.0
/* Hangs in which the adapter has done its work, and the owner process does not respond. */
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "scenario.h"
#include "cm.h"
#include "daemon.h"
#include "blocking.h"

#define FROZEN_CGROUP "/sys/fs/cgroup/frozen"

static const struct endpoint_options with_channel = { .with_channel = true };

static void send_without_receiver_poll(struct test_process *self, unsigned int message_count)
{
	for (unsigned int i = 0; !self->is_sender && i < message_count; i++)
		post_recv(self->endpoint, i, MESSAGE_BYTES);
	wait_at_barrier(self);
	for (unsigned int i = 0; self->is_sender && i < message_count; i++) {
		post_send(self->endpoint, IBV_WR_SEND, i, MESSAGE_BYTES);
		wait_for_successes(self->endpoint->cq, 1);
	}
	wait_at_barrier(self);
}

static void run_recv_unpolled(struct test_process *self)
{
	connect_qp(self, nullptr);
	transfer_messages(self, 2);
	send_without_receiver_poll(self, 3);
}

/* The sender polls its receive CQ for the completion of a send. */
static void run_wrong_cq_polled(struct test_process *self)
{
	struct ibv_cq *cq =
		CHECK_TRUE(ibv_create_cq(self->adapter->context, 15, nullptr, nullptr, 0));
	struct ibv_wc completion;

	connect_qp(self, &(struct endpoint_options){ .recv_cq = cq });
	if (!self->is_sender) {
		post_recv(self->endpoint, 1, MESSAGE_BYTES);
		wait_for_successes(cq, 1);
		return;
	}
	post_send(self->endpoint, IBV_WR_SEND, 1, MESSAGE_BYTES);
	report_ready(self);
	while (!ibv_poll_cq(cq, 1, &completion))
		usleep(100000);
}

static void arm_receiver(struct test_process *self, bool solicited_only)
{
	if (!self->is_sender)
		CHECK_ZERO(ibv_req_notify_cq(self->endpoint->cq, solicited_only));
}

static void block_receiver(struct test_process *self, void (*block_on_cq)(struct ibv_cq *cq))
{
	if (self->is_sender)
		return;
	report_ready_when(self, is_task_sleeping);
	block_on_cq(self->endpoint->cq);
	errx(1, "unexpected CQ event");
}

static void consume_one_event(struct test_process *self)
{
	connect_qp(self, &with_channel);
	arm_receiver(self, false);
	transfer_messages(self, 1);
	if (!self->is_sender)
		block_in_read(self->endpoint->cq);
}

static void miss_second_event(struct test_process *self, void (*block_on_cq)(struct ibv_cq *cq))
{
	consume_one_event(self);
	if (!self->is_sender)
		ibv_ack_cq_events(self->endpoint->cq, 1);
	send_without_receiver_poll(self, 1);
	block_receiver(self, block_on_cq);
}

static void run_not_rearmed(struct test_process *self)
{
	miss_second_event(self, block_in_read);
}

static void run_unarmed_poll(struct test_process *self)
{
	miss_second_event(self, block_in_poll);
}

static void run_unarmed_epoll(struct test_process *self)
{
	miss_second_event(self, block_in_epoll);
}

static void run_armed_late(struct test_process *self)
{
	connect_qp(self, &with_channel);
	send_without_receiver_poll(self, 1);
	arm_receiver(self, false);
	block_receiver(self, block_in_read);
}

static void run_solicited_only(struct test_process *self)
{
	connect_qp(self, &with_channel);
	arm_receiver(self, true);
	send_without_receiver_poll(self, 1);
	block_receiver(self, block_in_read);
}

static void run_recv_overflow(struct test_process *self)
{
	connect_qp(self, &(struct endpoint_options){ .cq_depth = 3 });
	send_without_receiver_poll(self, self->endpoint->cq->cqe);
	if (!self->is_sender)
		post_recv(self->endpoint, 9, MESSAGE_BYTES);
	wait_at_barrier(self);
	if (self->is_sender)
		post_send(self->endpoint, IBV_WR_SEND, 9, MESSAGE_BYTES);
	else
		wait_until_readable(self->adapter->context->async_fd);
}

/* The sender polls the CQEs that fit in the CQ. The last one was lost. */
static void run_send_overflow(struct test_process *self)
{
	connect_qp(self, &(struct endpoint_options){ .cq_depth = 3 });
	if (!self->is_sender)
		return;
	for (int i = 0; i <= self->endpoint->cq->cqe; i++)
		post_send(self->endpoint, IBV_WR_RDMA_WRITE, i, MESSAGE_BYTES);
	wait_until_readable(self->adapter->context->async_fd);
	wait_for_successes(self->endpoint->cq, self->endpoint->cq->cqe);
}

static void run_unacked_event(struct test_process *self)
{
	consume_one_event(self);
	CHECK_ZERO(ibv_destroy_qp(self->endpoint->qp));
	self->id.lqpn = 0;
	if (self->is_sender)
		return;
	report_ready_when(self, is_task_sleeping);
	CHECK_ZERO(ibv_destroy_cq(self->endpoint->cq));
	errx(1, "ibv_destroy_cq() returned, expected it to block");
}

/* Returns the listener in the receiver. The sender blocks. */
static struct rdma_cm_id *request_connection(struct test_process *self)
{
	struct rdma_cm_id *listener = self->is_sender ? nullptr : cm_listen(self->adapter);
	struct sockaddr_in address = { 0 };

	exchange_data(self, listener ? &listener->route.addr.src_sin : &address, &address,
		      sizeof(address));
	if (listener)
		return listener;
	self->endpoint = endpoint_create(self->adapter, nullptr);
	cm_request_connection(self->endpoint, address);
	report_ready_when(self, is_task_sleeping);
	cm_expect_event(self->endpoint->id, RDMA_CM_EVENT_ESTABLISHED);
	errx(1, "the connection was established unexpectedly");
}

static void run_request_unread(struct test_process *self)
{
	wait_until_readable(request_connection(self)->channel->fd);
}

static void run_request_ignored(struct test_process *self)
{
	cm_expect_event(request_connection(self), RDMA_CM_EVENT_CONNECT_REQUEST);
}

static bool is_stopped(int pid)
{
	return read_task_state(pid) == 'T';
}

static bool is_blocked(int pid)
{
	return read_task_state(pid) == 'D';
}

static bool is_frozen(int pid)
{
	FILE *events = fopen(FROZEN_CGROUP "/cgroup.events", "r");
	int populated = 0, frozen = 0;

	if (!events)
		return false;
	CHECK_TRUE(fscanf(events, "populated %d frozen %d", &populated, &frozen) == 2);
	fclose(events);
	return populated && frozen;
}

static void write_file(const char *path, const char *text)
{
	FILE *file = CHECK_TRUE(fopen(path, "w"));

	fputs(text, file);
	CHECK_ZERO(fclose(file));
}

/* Sends one more message than there are receives. Returns true in the receiver. */
static bool exhaust_receives(struct test_process *self)
{
	connect_qp(self, nullptr);
	send_without_receiver_poll(self, 3);
	if (self->is_sender)
		post_send(self->endpoint, IBV_WR_SEND, 3, MESSAGE_BYTES);
	return !self->is_sender;
}

static void stop_process(struct test_process *self)
{
	report_ready_when(self, is_stopped);
	raise(SIGSTOP);
}

static void run_stopped(struct test_process *self)
{
	if (exhaust_receives(self))
		stop_process(self);
}

/* The request has arrived, and its sender waits for the reply. */
static void run_stopped_server(struct test_process *self)
{
	connect_qp(self, nullptr);
	post_recv(self->endpoint, 9, MESSAGE_BYTES);
	send_without_receiver_poll(self, 1);
	if (!self->is_sender)
		stop_process(self);
}

static void run_frozen(struct test_process *self)
{
	if (!exhaust_receives(self))
		return;
	CHECK_TRUE(!mkdir(FROZEN_CGROUP, 0755) || errno == EEXIST);
	report_ready_when(self, is_frozen);
	write_file(FROZEN_CGROUP "/cgroup.freeze", "1");
	write_file(FROZEN_CGROUP "/cgroup.procs", "0");
}

/* A vfork() parent stays in D state until its child exits, but remains killable. */
static void run_blocked(struct test_process *self)
{
	if (!exhaust_receives(self))
		return;
	report_ready_when(self, is_blocked);
	if (!syscall(SYS_clone, CLONE_VFORK | SIGCHLD, 0, 0, 0, 0)) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		sleep_forever();
	}
}

#define GET_CQ_EVENT "ibv_get_cq_event"
#define GET_CM_EVENT "rdma_get_cm_event"

/* clang-format off */
const struct scenario owner_scenarios[] = {
	{ "recv-unpolled",   run_recv_unpolled,   "cq-not-polled",   RECEIVER, RECEIVER },
	{ "wrong-cq-polled", run_wrong_cq_polled, "cq-not-polled",   SENDER, SENDER },
	{ "not-rearmed",     run_not_rearmed,     "missed-cq-event", RECEIVER, RECEIVER,
	  GET_CQ_EVENT },
	{ "unarmed-poll",    run_unarmed_poll,    "missed-cq-event", RECEIVER, RECEIVER },
	{ "unarmed-epoll",   run_unarmed_epoll,   "missed-cq-event", RECEIVER, RECEIVER },
	{ "armed-late",      run_armed_late,      "missed-cq-event", RECEIVER, RECEIVER,
	  GET_CQ_EVENT },
	{ "solicited-only",  run_solicited_only,  "missed-cq-event", RECEIVER, RECEIVER,
	  GET_CQ_EVENT },
	{ "recv-overflow",   run_recv_overflow,   "cq-overflow",     ANY_ROLE, RECEIVER },
	{ "send-overflow",   run_send_overflow,   "cq-overflow",     SENDER, SENDER },
	{ "request-unread",  run_request_unread,  "cm-unanswered",   SENDER, RECEIVER,
	  GET_CM_EVENT },
	{ "request-ignored", run_request_ignored, "cm-unanswered",   SENDER, RECEIVER,
	  GET_CM_EVENT },
	{ "stopped",         run_stopped,         "owner-stopped",   SENDER, RECEIVER },
	{ "stopped-server",  run_stopped_server,  "owner-stopped",   SENDER, RECEIVER },
	{ "frozen",          run_frozen,          "owner-stopped",   SENDER, RECEIVER },
	{ "blocked",         run_blocked,         "owner-stopped",   SENDER, RECEIVER },
	{}
};

/* These need user stacks. Stage them with few other processes, or unwinding times out. */
const struct scenario stack_scenarios[] = {
	{ "unacked-event", run_unacked_event, "unacked-events", RECEIVER, RECEIVER,
	  "ibv_destroy_cq" },
	{}
};
/* clang-format on */
