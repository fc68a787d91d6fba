/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The state and stacks of an owner's threads. The decoder reads them from /proc for a supplement.
 */
#ifndef QD_SHARED_FORMAT_RECORDS_THREAD_H
#define QD_SHARED_FORMAT_RECORDS_THREAD_H

/* A stack is a list of function names, innermost first, with this separator. */
#define QD_STACK_SEPARATOR ";"

/* clang-format off */
#define QD_THREAD_FIELDS(X, T) \
	X(T, 1, pid,		u32,	dec,		0) \
	X(T, 2, tid,		u32,	dec,		0) \
	X(T, 3, comm,		qd_str,	name,		0) \
	X(T, 4, task_state,	u8,	task_state,	0) \
	X(T, 5, switches,	u64,	dec,		0) /* count of context switches */ \
	X(T, 6, on_futex,	bool,	flag,		QD_FIELD_OMIT_ZERO) /* lock or condvar */ \
	X(T, 7, call,		qd_str,	text,		0) /* of libibverbs or librdmacm */ \
	X(T, 8, user_stack,	qd_str,	stack,		0) \
	X(T, 9, kernel_stack,	qd_str,	text,		0) \
	X(T, 89, public_frames,	u64,	hex,		QD_FIELD_DUMP_ONLY) /* mask of user_stack */ \
	/* For a running thread, user_stack is the most typical of its samples. */ \
	X(T, 85, sampling,	u8,	count_status,	0) \
	X(T, 86, samples,	u32,	dec,		0) \
	X(T, 87, kernel_samples, u32,	dec,		0) /* of those, in kernel mode */
/* clang-format on */

#endif
