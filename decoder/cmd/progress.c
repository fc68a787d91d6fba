// SPDX-License-Identifier: GPL-2.0
#include "progress.h"

#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

#include "shared/format/print.h"

#define CLEAR_LINE "\033[K"

static const char *_Atomic current_label;
static const size_t *_Atomic current_count;
static sig_atomic_t line_visible;

static void write_stderr(const void *text, size_t len)
{
	int saved_errno = errno;

	line_visible = write(STDERR_FILENO, text, len) > 0;
	errno = saved_errno;
}

/* Ends with a carriage return, so that an error message overwrites the line. */
static void handle_alarm(int)
{
	const size_t *count = current_count;
	u8 bytes[128];
	struct qd_buf line = qd_buf_wrap(bytes, sizeof(bytes));

	qd_puts(&line, current_label);
	if (count) {
		qd_puts(&line, ": ");
		qd_put_dec(&line, *count);
	}
	qd_puts(&line, CLEAR_LINE "\r");
	write_stderr(line.data, line.len);
}

void qd_progress_show(const char *label, const size_t *count)
{
	const struct itimerval timer = { .it_value.tv_sec = 1, .it_interval.tv_usec = 200000 };
	bool running = current_label;

	current_count = count;
	current_label = label;
	if (running || !isatty(STDERR_FILENO))
		return;
	sigaction(SIGALRM,
		  &(struct sigaction){ .sa_handler = handle_alarm, .sa_flags = SA_RESTART },
		  nullptr);
	setitimer(ITIMER_REAL, &timer, nullptr);
}

void qd_progress_end(void)
{
	setitimer(ITIMER_REAL, &(struct itimerval){}, nullptr);
	if (line_visible)
		write_stderr(CLEAR_LINE, strlen(CLEAR_LINE));
	line_visible = false;
	current_label = nullptr;
}
