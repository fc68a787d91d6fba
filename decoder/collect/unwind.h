/* SPDX-License-Identifier: GPL-2.0 */
/* Unwinds the user stack of a thread, without stopping or tracing it. */
#ifndef QD_COLLECT_UNWIND_H
#define QD_COLLECT_UNWIND_H

#include <sys/types.h>

#include "shared/base.h"

constexpr unsigned int QD_STACK_DEPTH = 32;

/* Innermost frame first. The names are valid until the unwinder is closed. */
struct qd_stack {
	unsigned int depth;
	const char *functions[QD_STACK_DEPTH]; /* nullptr for a frame without a symbol */
	u32 public_frames; /* a bit for each function of MPI, UCX, libfabric or NCCL */
	const char *call; /* the outermost function of libibverbs or librdmacm */
};

/* The user-mode state of a thread at one instant. */
struct qd_user_sample {
	u64 pc;
	u64 registers[32]; /* by DWARF number */
	unsigned int register_count;
	const u8 *stack; /* a copy, from the stack pointer up */
	size_t stack_len;
	bool in_kernel;
};

struct qd_unwinder;

/*
 * Returns an unwinder for the process of @tid, or nullptr. This and qd_unwind_stack() can block on
 * the process's mmap_lock, so call them in a child.
 */
struct qd_unwinder *qd_unwinder_open(pid_t tid);
void qd_unwind_stack(struct qd_unwinder *unwinder, pid_t tid, u64 sp, u64 pc,
		     struct qd_stack *stack);
void qd_unwind_sample(struct qd_unwinder *unwinder, pid_t tid, const struct qd_user_sample *sample,
		      struct qd_stack *stack);
void qd_unwinder_close(struct qd_unwinder *unwinder);

#endif
