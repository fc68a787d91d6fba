// SPDX-License-Identifier: GPL-2.0
#include "threads.h"

#include <stdio.h>
#include <stdlib.h>

#include "jobs.h"
#include "procfs.h"
#include "user_stack.h"
#include "util/alloc.h"
#include "util/record_iterator.h"

constexpr size_t STACK_TEXT_MAX = 2048;
constexpr size_t SYMBOL_NAME_MAX = 120;

constexpr unsigned int TIMEOUT_MS = 4000;
constexpr unsigned int SAMPLING_END_MS = 3000; /* since the child started */
constexpr unsigned int BATCH_TIMEOUT_MS = 500;
constexpr size_t MAX_WORKERS = 16; /* a process whose mmap_lock is held blocks only one */

/* A thread record and the storage for its strings. */
struct thread_sample {
	struct qd_thread thread;
	char comm[QD_COMM_MAX];
	char call[SYMBOL_NAME_MAX];
	char user_stack[STACK_TEXT_MAX];
	char kernel_stack[STACK_TEXT_MAX];
};

/* Excludes suffixes such as ".isra.0", "@GLIBC_2.2.5" and "+0x10". */
static int get_symbol_length(const char *name)
{
	return min_t(size_t, strcspn(name, "\n+.@ " QD_STACK_SEPARATOR), SYMBOL_NAME_MAX - 1);
}

static void append_function(char stack[STACK_TEXT_MAX], const char *name)
{
	size_t len = strlen(stack);

	/* An empty first name would shift the frames against public_frames. */
	if (!get_symbol_length(name))
		name = "?";
	if (len + SYMBOL_NAME_MAX < STACK_TEXT_MAX)
		sprintf(stack + len, "%s%.*s", len ? QD_STACK_SEPARATOR : "",
			get_symbol_length(name), name);
}

static void read_kernel_stack(struct thread_sample *sample)
{
	char text[QD_TASK_FILE_MAX];
	const char *cursor = qd_read_task_file(&sample->thread, "stack", text);

	/* The kernel prints the address of a function that has no symbol. */
	while ((cursor = strstr(cursor, ">] "))) {
		cursor += strlen(">] ");
		append_function(sample->kernel_stack, strncmp(cursor, "0x", 2) ? cursor : "?");
	}
	if (*sample->kernel_stack)
		qd_set(&sample->thread, kernel_stack, sample->kernel_stack);
}

static void store_user_stack(struct thread_sample *sample, struct qd_stack *stack)
{
	while (stack->depth && !stack->functions[stack->depth - 1])
		stack->depth--;
	for (unsigned int i = 0; i < stack->depth; i++)
		append_function(sample->user_stack, stack->functions[i] ?: "?");
	if (stack->depth)
		qd_set(&sample->thread, user_stack, sample->user_stack);
	if (stack->public_frames)
		qd_set(&sample->thread, public_frames, stack->public_frames);
	if (!stack->call)
		return;
	snprintf(sample->call, sizeof(sample->call), "%.*s", get_symbol_length(stack->call),
		 stack->call);
	qd_set(&sample->thread, call, sample->call);
}

/* Returns false if the thread has exited. */
static bool read_thread_state(struct thread_sample *sample, const struct qd_process *owner,
			      pid_t tid)
{
	char text[QD_TASK_FILE_MAX];

	*sample = (struct thread_sample){};
	qd_set(&sample->thread, pid, owner->local_pid);
	qd_set(&sample->thread, tid, tid);
	if (!qd_parse_status(qd_read_task_file(&sample->thread, "status", text), &sample->thread,
			     sample->comm))
		return false;
	if (sample->thread.task_state != QD_TASK_RUNNING)
		read_kernel_stack(sample);
	return true;
}

static void emit_thread(struct thread_sample *sample, const struct qd_process *owner,
			struct qd_stack *stack)
{
	store_user_stack(sample, stack);
	qd_set(&sample->thread, pid, owner->pid);
	qd_emit_record(0, &qd_thread_schema, &sample->thread);
}

/* Threads of one process that are sampled together. */
struct batch {
	const struct qd_process *owner;
	size_t count;
	pid_t tids[QD_MAX_SAMPLED_THREADS];
};

typedef QD_VECTOR(struct batch) batch_vector;

static void defer_thread(batch_vector *batches, const struct qd_process *owner, pid_t tid)
{
	struct batch *last;

	if (!batches->count || batches->items[batches->count - 1].owner != owner ||
	    batches->items[batches->count - 1].count == QD_MAX_SAMPLED_THREADS)
		qd_append(batches, ((struct batch){ .owner = owner }));
	last = &batches->items[batches->count - 1];
	last->tids[last->count++] = tid;
}

/* Adds the threads that run to @deferred instead. If that is nullptr, reads no user stack. */
static void emit_process(const struct qd_process *owner, batch_vector *deferred)
{
	struct qd_unwinder *unwinder = nullptr;
	qd_tids tids = qd_list_threads(owner);
	pid_t tid;

	if (deferred)
		qd_emit_job(owner, &tids);
	qd_for_each(tid, &tids) {
		struct thread_sample sample;
		struct qd_stack_request request = { .thread = &sample.thread };
		bool is_running;

		if (!read_thread_state(&sample, owner, tid))
			continue;
		is_running = sample.thread.task_state == QD_TASK_RUNNING;
		if (deferred && !is_running && !unwinder)
			unwinder = qd_unwinder_open(tid);
		if (deferred &&
		    (is_running || (unwinder && !qd_read_sleeping_stack(unwinder, &request))))
			defer_thread(deferred, owner, tid);
		else
			emit_thread(&sample, owner, &request.stack);
	}
	qd_unwinder_close(unwinder);
	free(tids.items);
}

static void emit_batch(const struct batch *batch, unsigned int timeout_ms)
{
	struct thread_sample *samples = qd_zalloc(batch->count * sizeof(*samples));
	struct qd_stack_request requests[QD_MAX_SAMPLED_THREADS] = {};
	struct qd_unwinder *unwinder = nullptr;
	size_t count = 0;

	for (size_t i = 0; i < batch->count; i++) {
		requests[count].thread = &samples[count].thread;
		count += read_thread_state(&samples[count], batch->owner, batch->tids[i]);
	}
	if (count && timeout_ms)
		unwinder = qd_unwinder_open(samples[0].thread.tid);
	if (count)
		qd_sample_stacks(unwinder, requests, count, unwinder ? timeout_ms : 0);
	for (size_t i = 0; i < count; i++)
		emit_thread(&samples[i], batch->owner, &requests[i].stack);
	qd_unwinder_close(unwinder);
	free(samples);
}

/* The batches share the time until @deadline_ms. */
static void emit_batches(const batch_vector *batches, u64 deadline_ms)
{
	for (size_t i = 0; i < batches->count; i++) {
		u64 remaining_ms = max_t(s64, deadline_ms - qd_get_monotonic_ms(), 0);

		emit_batch(&batches->items[i],
			   min_t(u64, remaining_ms / (batches->count - i), BATCH_TIMEOUT_MS));
	}
}

/* One child's owners: every MAX_WORKERS-th, starting at index @first. */
struct worker_partition {
	const qd_processes *owners;
	size_t first;
	bool user_stacks;
};

/* Sampling takes time, so it comes after all the threads that sleep. */
static int emit_partition(const void *arg)
{
	const struct worker_partition *partition = arg;
	u64 deadline_ms = qd_get_monotonic_ms() + SAMPLING_END_MS;
	batch_vector batches = {};

	for (size_t i = partition->first; i < partition->owners->count; i += MAX_WORKERS)
		emit_process(&partition->owners->items[i],
			     partition->user_stacks ? &batches : nullptr);
	emit_batches(&batches, deadline_ms);
	free(batches.items);
	return ferror(stdout) ? -EIO : 0;
}

static int compare_priority(const void *left, const void *right)
{
	const struct qd_process *a = left, *b = right;

	return qd_compare_numbers(a->has_qp, b->has_qp) ?: qd_compare_numbers(a->pid, b->pid);
}

/*
 * The children may time out, so put processes without a QP first: the stack is the only evidence
 * about them.
 */
static void sort_owners_by_priority(qd_processes *owners, struct qd_blob dump)
{
	struct qd_dump_iterator iterator = { .rest = dump };
	struct qd_qp qp;
	size_t index;

	while (qd_find_next_dump_record(&iterator, &qd_qp_schema, &qp)) {
		qd_lower_bound(index, owners->count, (u32)owners->items[index].pid < qp.pid);
		if (index < owners->count && (u32)owners->items[index].pid == qp.pid)
			owners->items[index].has_qp = true;
	}
	qd_sort(owners, compare_priority);
}

static int collect_thread_records(struct qd_supplement *supplement, struct qd_blob dump,
				  bool user_stacks)
{
	qd_processes owners = qd_find_processes(dump);
	size_t count = min_t(size_t, owners.count, MAX_WORKERS);
	struct qd_child children[MAX_WORKERS];
	int err = 0;

	if (user_stacks && owners.count > MAX_WORKERS)
		sort_owners_by_priority(&owners, dump);
	for (size_t i = 0; i < count; i++)
		qd_child_start(&children[i], emit_partition,
			       &(struct worker_partition){ &owners, i, user_stacks }, TIMEOUT_MS);
	for (size_t i = 0; i < count; i++)
		err = qd_supplement_finish_child(supplement, &children[i]) ?: err;
	free(owners.items);
	return err;
}

int qd_collect_threads(struct qd_supplement *supplement, struct qd_blob dump)
{
	return collect_thread_records(supplement, dump, false);
}

int qd_collect_user_stacks(struct qd_supplement *supplement, struct qd_blob dump)
{
	return collect_thread_records(supplement, dump, true);
}
