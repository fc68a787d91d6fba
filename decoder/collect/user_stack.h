/* SPDX-License-Identifier: GPL-2.0 */
/* Gets the user stacks of a process's threads, whether they sleep or run. Call it in a child. */
#ifndef QD_COLLECT_USER_STACK_H
#define QD_COLLECT_USER_STACK_H

#include "shared/format/record.h"
#include "unwind.h"

constexpr size_t QD_MAX_SAMPLED_THREADS = 64; /* at one time; each has a ring buffer */

/* Of @thread, pid and tid are inputs. The outputs are on_futex, and the fields on sampling. */
struct qd_stack_request {
	struct qd_thread *thread;
	struct qd_stack stack;
};

/* Returns false if the thread was running, or ran meanwhile: it then needs to be sampled. */
bool qd_read_sleeping_stack(struct qd_unwinder *unwinder, struct qd_stack_request *request);

/* Samples up to QD_MAX_SAMPLED_THREADS threads together, for at most @timeout_ms. */
void qd_sample_stacks(struct qd_unwinder *unwinder, struct qd_stack_request *requests, size_t count,
		      unsigned int timeout_ms);

#endif
