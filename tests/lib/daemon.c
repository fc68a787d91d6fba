// SPDX-License-Identifier: GPL-2.0
#include "daemon.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "check.h"

static int ready_fd = -1;

static int flush_and_fork(void)
{
	int pid;

	fflush(nullptr);
	pid = fork();
	CHECK_TRUE(pid >= 0);
	return pid;
}

void daemonize(void)
{
	int pipe_fds[2];
	char byte;

	CHECK_ZERO(pipe2(pipe_fds, O_CLOEXEC));
	if (flush_and_fork()) {
		close(pipe_fds[1]);
		_exit(read(pipe_fds[0], &byte, 1) != 1);
	}
	close(pipe_fds[0]);
	ready_fd = pipe_fds[1];
}

void notify_ready(void)
{
	CHECK_TRUE(freopen("/dev/null", "w", stdout));
	CHECK_TRUE(write(ready_fd, "", 1) == 1);
}

int fork_with_pdeathsig(void)
{
	int pid = flush_and_fork();

	if (!pid)
		CHECK_ZERO(prctl(PR_SET_PDEATHSIG, SIGKILL));
	return pid;
}

void sleep_forever(void)
{
	for (;;)
		pause();
}
