/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Runs a collector in a child process with a timeout, because any system call can block forever on
 * a host with a hung adapter. The child inherits no open file, and is abandoned if SIGKILL does not
 * end it.
 */
#ifndef QD_COLLECT_CHILD_H
#define QD_COLLECT_CHILD_H

#include <sys/types.h>

#include "shared/base.h"

constexpr size_t QD_CHILD_OUTPUT_MAX = 512 << 20;

/* A heap buffer. The owner frees @data. */
struct qd_bytes {
	u8 *data;
	size_t len;
};

/*
 * Writes to standard output, which is unbuffered, and returns 0 or a negative errno. It may call
 * exec instead of returning.
 */
typedef int qd_collector(const void *arg);

struct qd_child {
	pid_t pid;
	int output_fd; /* a memfd */
	int error;
	u64 deadline_ms;
};

u64 qd_get_monotonic_ms(void);

/* Children run concurrently. Call qd_child_finish() on each; it also reports a failure to start. */
void qd_child_start(struct qd_child *child, qd_collector *collector, const void *arg,
		    unsigned int timeout_ms);

/*
 * Waits for @child and stores its output in @output, even on failure. Returns the collector's
 * result (the negated exit status), -ETIMEDOUT at the deadline, or -ECANCELED if a signal killed
 * the child.
 */
[[nodiscard]] int qd_child_finish(struct qd_child *child, struct qd_bytes *output);

[[nodiscard]] int qd_child_run(qd_collector *collector, const void *arg, unsigned int timeout_ms,
			       struct qd_bytes *output);

/* Returns a static message for a nonzero @result of qd_child_finish(). */
const char *qd_format_child_error(int result);

/*
 * Async-signal-safe. After @cancel is set, qd_child_finish() kills a running child and returns
 * -EINTR.
 */
void qd_cancel_children(bool cancel);
bool qd_are_children_cancelled(void);

#endif
