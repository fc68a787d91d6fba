// SPDX-License-Identifier: GPL-2.0
#include "threads.h"

constexpr u32 MAX_GROUPS_PER_PROCESS = 64;
constexpr u32 MIN_SPIN_SAMPLES = 8;

struct thread_sample {
	const struct qd_thread *thread;
	u64 uptime_ns;
};

/* Groups the samples by thread, newest first. */
static int compare_samples(const void *left, const void *right)
{
	const struct thread_sample *a = left, *b = right;

	return qd_compare_numbers(a->thread->pid, b->thread->pid)	  ?:
		       qd_compare_numbers(a->thread->tid, b->thread->tid) ?:
		       qd_compare_numbers(b->uptime_ns, a->uptime_ns);
}

/*
 * A destroy that works, even in a loop over many objects, spends most of its time in the kernel.
 * A few samples of any thread land in an interrupt handler.
 */
bool qd_is_spinning_in_destroy(const struct qd_thread *thread)
{
	return thread->task_state == QD_TASK_RUNNING && thread->samples >= MIN_SPIN_SAMPLES &&
	       qd_has(thread, kernel_samples) &&
	       thread->kernel_samples <= thread->samples / MIN_SPIN_SAMPLES && thread->call &&
	       (strstr(thread->call, "_destroy_") || strstr(thread->call, "_dereg_") ||
		strstr(thread->call, "_dealloc_") || strstr(thread->call, "_close_device"));
}

/* User stacks are collected once for two samples, so prefer the record that has one. */
static struct qd_thread_state merge_samples(const struct qd_host *host,
					    const struct thread_sample *newest, size_t count)
{
	struct qd_thread_state state = { .host = host, .thread = newest->thread };

	if (count > 1 && !newest->thread->user_stack && newest[1].thread->user_stack)
		state.thread = newest[1].thread;
	if (state.thread != newest->thread && qd_is_spinning_in_destroy(state.thread) &&
	    newest->thread->task_state == QD_TASK_RUNNING)
		state.stalled_ns = newest->uptime_ns - newest[1].uptime_ns;
	for (size_t i = 1; i < count && qd_has(newest->thread, switches); i++) {
		if (newest[i].thread->switches != newest->thread->switches ||
		    newest[i].thread->task_state == QD_TASK_RUNNING)
			break;
		state.stalled_ns = newest->uptime_ns - newest[i].uptime_ns;
	}
	return state;
}

static void add_host_threads(struct qd_topology *topology, const struct qd_host *host)
{
	QD_VECTOR(struct thread_sample) all = { 0 };
	const struct qd_sample *sample;
	const struct qd_thread *thread;
	u64 last_ns = 0;

	qd_for_each(sample, &host->samples) {
		qd_for_each(thread, &sample->tables[QD_REC_THREAD]) {
			last_ns = sample->header.uptime_ns;
			qd_append(&all, ((struct thread_sample){ thread, last_ns }));
		}
	}
	qd_sort(&all, compare_samples);
	for (size_t first = 0, end = 0; first < all.count; first = end) {
		while (end < all.count &&
		       all.items[end].thread->tid == all.items[first].thread->tid)
			end++;
		if (all.items[first].uptime_ns == last_ns &&
		    last_ns + QD_MAX_SKEW_NS >= host->newest->header.uptime_ns)
			qd_append(&topology->threads,
				  merge_samples(host, all.items + first, end - first));
	}
	free(all.items);
}

static int compare_process(const struct qd_thread_state *state, const struct qd_host *host, u32 pid)
{
	return qd_compare_numbers((uintptr_t)state->host, (uintptr_t)host) ?:
		       qd_compare_numbers(state->thread->pid, pid);
}

static int compare_states(const void *left, const void *right)
{
	const struct qd_thread_state *a = left, *b = right;

	return compare_process(a, b->host, b->thread->pid) ?:
		       qd_compare_numbers(a->thread->tid, b->thread->tid);
}

bool qd_is_blocked_in_destroy(const struct qd_thread *thread)
{
	const char *stack = thread->kernel_stack;

	return thread->task_state == QD_TASK_BLOCKED && stack &&
	       (strstr(stack, "uverbs_destroy") || strstr(stack, "destroy_hw") ||
		strstr(stack, "ucma_destroy"));
}

/*
 * An object in destroy no longer has an owner, but a kernel stack can identify the caller, unless
 * several processes are stalled in a destroy.
 */
static const struct qd_thread *find_destroying_thread(const struct qd_topology *topology,
						      const struct qd_host *host)
{
	const struct qd_thread_state *all = topology->threads.items;
	const struct qd_thread *found = nullptr;
	size_t index;

	qd_lower_bound(index, topology->threads.count, compare_process(&all[index], host, 0) < 0);
	for (; index < topology->threads.count && all[index].host == host; index++) {
		if (!all[index].stalled_ns || !qd_is_blocked_in_destroy(all[index].thread))
			continue;
		if (found && found->pid != all[index].thread->pid)
			return nullptr;
		found = all[index].thread;
	}
	return found;
}

void qd_index_threads(struct qd_topology *topology)
{
	const struct qd_host *host;
	struct qd_device_history *device;

	qd_for_each(host, &topology->model->hosts)
		add_host_threads(topology, host);
	qd_sort(&topology->threads, compare_states);
	qd_for_each(device, &topology->devices)
		device->destroying_thread = find_destroying_thread(topology, device->host);
}

const struct qd_thread_state *qd_find_process_threads(const struct qd_topology *topology,
						      const struct qd_host *host, u32 pid,
						      size_t *count)
{
	const struct qd_thread_state *all = topology->threads.items;
	size_t first, end;

	qd_lower_bound(first, topology->threads.count, compare_process(&all[first], host, pid) < 0);
	qd_lower_bound(end, topology->threads.count, compare_process(&all[end], host, pid) <= 0);
	*count = end - first;
	return *count ? all + first : nullptr;
}

static bool have_same_stack(const struct qd_thread *a, const struct qd_thread *b)
{
	return a->task_state == b->task_state && a->user_stack == b->user_stack &&
	       a->kernel_stack == b->kernel_stack;
}

static void add_thread(qd_stack_groups *threads, size_t first, const struct qd_thread_state *state)
{
	for (size_t i = first; i < threads->count; i++) {
		if (have_same_stack(threads->items[i].thread, state->thread)) {
			threads->items[i].count++;
			return;
		}
	}
	if (threads->count - first < MAX_GROUPS_PER_PROCESS)
		qd_append(threads, ((struct qd_stack_group){ state->host, state->thread, 1 }));
}

static bool is_prioritized(const struct qd_thread *thread)
{
	return thread->call || thread->task_state == QD_TASK_BLOCKED;
}

/* Threads in an RDMA library call or in D state come first. */
void qd_add_stack_groups(qd_stack_groups *threads, const struct qd_topology *topology,
			 const struct qd_host *host, u32 pid)
{
	size_t count, first = threads->count;
	const struct qd_thread_state *all = qd_find_process_threads(topology, host, pid, &count);

	for (int prioritized = 1; prioritized >= 0; prioritized--)
		for (size_t i = 0; i < count; i++)
			if (is_prioritized(all[i].thread) == prioritized)
				add_thread(threads, first, &all[i]);
}
