// SPDX-License-Identifier: GPL-2.0
#include "blocking.h"

#include <poll.h>
#include <stdio.h>
#include <sys/epoll.h>

void block_in_read(struct ibv_cq *cq)
{
	void *context;

	CHECK_ZERO(ibv_get_cq_event(cq->channel, &cq, &context));
}

void wait_until_readable(int fd)
{
	CHECK_TRUE(poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, -1) == 1);
}

void block_in_poll(struct ibv_cq *cq)
{
	wait_until_readable(cq->channel->fd);
}

void block_in_epoll(struct ibv_cq *cq)
{
	struct epoll_event event = { .events = EPOLLIN };
	int epoll = epoll_create1(0);

	CHECK_ZERO(epoll_ctl(epoll, EPOLL_CTL_ADD, cq->channel->fd, &event));
	CHECK_TRUE(epoll_wait(epoll, &event, 1, -1) == 1);
}

char read_task_state(int tid)
{
	char path[32], state;
	FILE *file;

	snprintf(path, sizeof(path), "/proc/%d/stat", tid);
	file = CHECK_TRUE(fopen(path, "r"));
	CHECK_TRUE(fscanf(file, "%*[^)]) %c", &state) == 1);
	fclose(file);
	return state;
}

bool is_task_sleeping(int tid)
{
	return read_task_state(tid) == 'S';
}
