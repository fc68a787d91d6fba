// SPDX-License-Identifier: GPL-2.0
#include "scenario.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "cm.h"
#include "daemon.h"

#define PROGRESS_DIRECTORY "/run/stage"

/* "why" starts its samples 1 s apart, and copying the first one takes part of that. */
constexpr long STALL_THRESHOLD_MS = 750;

void exchange_data(struct test_process *self, const void *local, void *remote, size_t size)
{
	if (send(self->peer_fd, local, size, MSG_NOSIGNAL) != size ||
	    recv(self->peer_fd, remote, size, MSG_WAITALL) != size)
		errx(1, "the peer process has exited");
}

void wait_at_barrier(struct test_process *self)
{
	char byte = 0;

	exchange_data(self, &byte, &byte, sizeof(byte));
}

void exchange_addresses(struct test_process *self, const struct endpoint_options *options)
{
	struct address remote;

	self->endpoint = endpoint_create(self->adapter, options);
	/* 0 selects the longest delay, 655 ms, so dozens of hangs cost little CPU time. */
	if (self->scenario->cause)
		self->endpoint->attr.min_rnr_timer = 0;
	self->id.lqpn = self->endpoint->local.qpn;
	exchange_data(self, &self->endpoint->local, &remote, sizeof(remote));
	set_remote_address(self->endpoint, &remote);
}

void transition_qp(struct test_process *self, enum ibv_qp_state state)
{
	modify_qp_state(self->endpoint, state);
	wait_at_barrier(self);
}

static void connect_through_cm(struct test_process *self)
{
	struct rdma_cm_id *listener = cm_listen(self->adapter);
	struct sockaddr_in address;

	exchange_data(self, &listener->route.addr.src_sin, &address, sizeof(address));
	if (self->is_sender)
		cm_request_connection(self->endpoint, address);
	else
		cm_accept_connection(self->endpoint, listener);
	cm_expect_event(self->endpoint->id, RDMA_CM_EVENT_ESTABLISHED);
	cm_destroy_id(listener);
	wait_at_barrier(self);
}

void connect_qp(struct test_process *self, const struct endpoint_options *options)
{
	exchange_addresses(self, options);
	if (is_iwarp(self->adapter))
		connect_through_cm(self);
	else
		transition_qp(self, IBV_QPS_RTS);
}

void transfer_messages(struct test_process *self, unsigned int message_count)
{
	for (unsigned int i = 0; !self->is_sender && i < message_count; i++)
		post_recv(self->endpoint, i, GRH_BYTES + MESSAGE_BYTES);
	wait_at_barrier(self);
	for (unsigned int i = 0; self->is_sender && i < message_count; i++)
		post_send(self->endpoint, IBV_WR_SEND, i, MESSAGE_BYTES);
	wait_for_successes(self->endpoint->cq, message_count);
	wait_at_barrier(self);
}

static void close_report_pipe(struct test_process *self)
{
	close(self->report_fd);
	self->report_fd = -1;
}

void report_ready(struct test_process *self)
{
	struct ready_report report = { self->scenario, self->is_sender, self->id, self->id };

	if (self->report_fd < 0)
		return;
	exchange_data(self, &self->id, self->is_sender ? &report.receiver : &report.sender,
		      sizeof(self->id));
	CHECK_TRUE(write(self->report_fd, &report, sizeof(report)) == sizeof(report));
	close_report_pipe(self);
}

void report_ready_when(struct test_process *self, bool (*is_ready)(int pid))
{
	signal(SIGCHLD, SIG_IGN);
	if (!fork_with_pdeathsig()) {
		WAIT_UNTIL(is_ready(self->id.pid));
		report_ready(self);
		_exit(0);
	}
	close_report_pipe(self);
}

void wait_for_trigger(struct test_process *self)
{
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGUSR1);
	CHECK_ZERO(sigprocmask(SIG_BLOCK, &signals, nullptr));
	report_ready(self);
	CHECK_ZERO(sigwait(&signals, &(int){ 0 }));
}

static long get_time_ms(void)
{
	struct timespec now;

	CHECK_ZERO(clock_gettime(CLOCK_MONOTONIC, &now));
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static int create_progress_file(const struct test_process *self)
{
	char path[PATH_MAX];
	int fd;

	CHECK_TRUE(!mkdir(PROGRESS_DIRECTORY, 0755) || errno == EEXIST);
	snprintf(path, sizeof(path), PROGRESS_DIRECTORY "/%s.%d", self->scenario->name,
		 self->id.pid);
	fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644);
	CHECK_TRUE(fd >= 0);
	return fd;
}

void record_progress(const struct test_process *self)
{
	static unsigned int step_count, stall_count;
	static long previous_ms;
	static int fd = -1;
	long now_ms = get_time_ms();
	char line[32];
	int length;

	if (fd < 0)
		fd = create_progress_file(self);
	else if (now_ms - previous_ms >= STALL_THRESHOLD_MS)
		stall_count++;
	previous_ms = now_ms;
	length = snprintf(line, sizeof(line), "%10u %10u\n", ++step_count, stall_count);
	CHECK_TRUE(pwrite(fd, line, length, 0) == length);
}
