// SPDX-License-Identifier: GPL-2.0
#include "child.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "util/clock.h"

constexpr unsigned int POLL_INTERVAL_US = 2000;
constexpr unsigned int MAX_CLOCK_STEP_MS = 100;

/* Killed but not yet reaped. A long-running watch must not accumulate zombies. */
static pid_t abandoned_pids[64];

static volatile sig_atomic_t cancelled;

void qd_cancel_children(bool cancel)
{
	cancelled = cancel;
}

bool qd_are_children_cancelled(void)
{
	return cancelled;
}

u64 qd_get_monotonic_ms(void)
{
	return qd_get_clock_ns(CLOCK_MONOTONIC) / QD_NSEC_PER_MSEC;
}

/*
 * The clock for deadlines. It advances by at most MAX_CLOCK_STEP_MS per call, so that a paused
 * machine or a stopped process group does not make the children time out.
 */
static u64 get_deadline_clock_ms(void)
{
	static u64 last_ms, total_ms;
	u64 now_ms = qd_get_monotonic_ms();

	total_ms += min_t(u64, now_ms - last_ms, MAX_CLOCK_STEP_MS);
	last_ms = now_ms;
	return total_ms;
}

static void reap_abandoned(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(abandoned_pids); i++)
		if (abandoned_pids[i] && waitpid(abandoned_pids[i], nullptr, WNOHANG))
			abandoned_pids[i] = 0;
}

static void abandon_child(pid_t pid)
{
	size_t i = 0;

	kill(pid, SIGKILL);
	while (i < ARRAY_SIZE(abandoned_pids) - 1 && abandoned_pids[i])
		i++;
	abandoned_pids[i] = pid;
}

/* Close inherited files: a reader of our output sees EOF only when every process has closed it. */
static int redirect_files(int output_fd)
{
	int null_fd;

	if (dup2(output_fd, STDOUT_FILENO) < 0)
		return -errno;
	null_fd = open("/dev/null", O_RDWR);
	if (null_fd < 0 || dup2(null_fd, STDIN_FILENO) < 0 || dup2(null_fd, STDERR_FILENO) < 0)
		return -errno;
	closefrom(STDERR_FILENO + 1);
	__fpurge(stdout);
	setvbuf(stdout, nullptr, _IONBF, 0);
	return 0;
}

[[noreturn]] static void run_collector(int output_fd, qd_collector *collector, const void *arg)
{
	int err = redirect_files(output_fd);

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){ QD_CHILD_OUTPUT_MAX, QD_CHILD_OUTPUT_MAX });
	/*
	 * A core file would contain memory read from other processes. Both calls are needed:
	 * RLIMIT_CORE does not apply to a piped core_pattern, and exec resets the dumpable flag.
	 */
	prctl(PR_SET_DUMPABLE, 0);
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
	if (!err)
		err = collector(arg);
	_exit(-err);
}

void qd_child_start(struct qd_child *child, qd_collector *collector, const void *arg,
		    unsigned int timeout_ms)
{
	/* If SIGCHLD was inherited as ignored, the kernel would discard the exit status. */
	signal(SIGCHLD, SIG_DFL);
	reap_abandoned();
	*child = (struct qd_child){
		.output_fd = memfd_create("collected", MFD_CLOEXEC),
		.deadline_ms = get_deadline_clock_ms() + timeout_ms,
	};
	child->pid = child->output_fd < 0 ? -1 : fork();
	if (child->pid < 0)
		child->error = -errno;
	if (!child->pid)
		run_collector(child->output_fd, collector, arg);
}

static int wait_for_child(const struct qd_child *child)
{
	pid_t reaped_pid;
	int status;

	while (!(reaped_pid = waitpid(child->pid, &status, WNOHANG))) {
		if (cancelled || get_deadline_clock_ms() >= child->deadline_ms) {
			abandon_child(child->pid);
			return cancelled ? -EINTR : -ETIMEDOUT;
		}
		usleep(POLL_INTERVAL_US);
	}
	if (reaped_pid < 0)
		return -errno;
	return WIFEXITED(status) ? -WEXITSTATUS(status) : -ECANCELED;
}

static int read_output(int fd, struct qd_bytes *output)
{
	struct stat info;
	ssize_t len;

	if (fstat(fd, &info))
		return -errno;
	output->data = malloc(info.st_size + 1);
	if (!output->data)
		return -ENOMEM;
	len = pread(fd, output->data, info.st_size, 0);
	if (len < 0)
		return -errno;
	output->len = len;
	return 0;
}

int qd_child_finish(struct qd_child *child, struct qd_bytes *output)
{
	int result = child->error ? child->error : wait_for_child(child);
	int err;

	*output = (struct qd_bytes){};
	if (child->output_fd < 0)
		return result;
	err = read_output(child->output_fd, output);
	close(child->output_fd);
	return result ? result : err;
}

int qd_child_run(qd_collector *collector, const void *arg, unsigned int timeout_ms,
		 struct qd_bytes *output)
{
	struct qd_child child;

	qd_child_start(&child, collector, arg, timeout_ms);
	return qd_child_finish(&child, output);
}

const char *qd_format_child_error(int result)
{
	switch (result) {
	case -ETIMEDOUT:
		return "no response before the deadline";
	case -ETIME:
		return "time budget exceeded";
	case -EINTR:
		return "interrupted";
	case -ECANCELED:
		return "killed by a signal";
	default:
		return strerror(-result);
	}
}
