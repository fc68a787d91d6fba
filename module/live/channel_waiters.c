// SPDX-License-Identifier: GPL-2.0
#include <linux/poll.h>
#include <linux/wait.h>

#include "channel_waiters.h"
#include "list.h"
#include "target.h"

#define MAX_WAITERS 64 /* a longer wait queue is reported at this length */

/* clang-format off */
#define FIELDS(F) \
	F(EPOLL_WAIT,		"eppoll_entry",	"wait", sizeof(struct wait_queue_entry)) \
	F(EPOLL_ITEM,		"eppoll_entry",	"base", QD_POINTER) \
	F(EPOLL_INSTANCE,	"eppoll_entry",	"base->ep", QD_POINTER) \
	F(EPOLL_WAITERS,	"eppoll_entry",	"base->ep->wq.head", sizeof(struct list_head))

enum { FIELDS(QD_FIELD_INDEX) };
static const struct qd_field_spec field_specs[] = { FIELDS(QD_FIELD_SPEC) };
/* clang-format on */

QD_DEFINE_LAYOUT(qd_epoll_layout, QD_BUILT_IN, field_specs, NULL);
static const struct qd_field_location *const fields = qd_epoll_layout_fields;

struct waiting_threads {
	struct qd_symbol_cache *symbols;
	const struct task_struct *first;
	u32 count;
	bool unknown;
};

static void add_thread(struct waiting_threads *threads, const struct task_struct *task)
{
	if (!threads->count++)
		threads->first = task;
}

/* Copies the next entry of a wait queue. Returns its address, or 0 at the end. */
static qd_addr_t read_next_waiter(struct qd_list_walk *walk, struct wait_queue_entry *copy)
{
	qd_addr_t waiter;

	if (!qd_advance_list_walk(walk))
		return 0;
	waiter = walk->node - offsetof(struct wait_queue_entry, entry);
	walk->torn |= !qd_target_read(copy, waiter, sizeof(*copy));
	return walk->torn ? 0 : waiter;
}

/* An epoll instance is always on the channel's wait queue. Count its threads in epoll_wait(). */
static void add_epoll_threads(struct waiting_threads *threads, qd_addr_t waiter)
{
	qd_addr_t entry = qd_get_container(fields, waiter, EPOLL_WAIT);
	qd_addr_t item = qd_read_pointer(fields, entry, EPOLL_ITEM);
	qd_addr_t instance = qd_read_pointer(fields, item, EPOLL_INSTANCE);
	struct qd_list_walk walk = qd_begin_list_walk(
		qd_get_field_address(fields, instance, EPOLL_WAITERS), MAX_WAITERS);
	struct wait_queue_entry copy;

	while (read_next_waiter(&walk, &copy))
		add_thread(threads, copy.private);
	threads->unknown |= walk.torn;
}

static void add_waiter(struct waiting_threads *threads, qd_addr_t waiter,
		       const struct wait_queue_entry *copy)
{
	const char *callback = qd_get_function_name(threads->symbols, qd_to_address(copy->func)) ?:
												   "";
	const struct poll_wqueues *poll = copy->private;
	const struct task_struct *task;

	if (copy->func == autoremove_wake_function)
		add_thread(threads, copy->private);
	else if (!strcmp(callback, "pollwake") && qd_read_member(&task, poll, polling_task))
		add_thread(threads, task);
	else if (!strcmp(callback, "ep_poll_callback") && qd_layout_is_usable(&qd_epoll_layout))
		add_epoll_threads(threads, waiter);
	else
		threads->unknown = true; /* such as io_uring */
}

/* Returns the tid in the caller's pid namespace, or 0 if @task is no longer a task. */
static pid_t find_tid(const struct task_struct *task)
{
	struct pid *pid;
	pid_t tid;

	if (!qd_read_member(&tid, task, pid))
		return 0;
	rcu_read_lock();
	pid = find_pid_ns(tid, &init_pid_ns);
	tid = pid_task(pid, PIDTYPE_PID) == task ? pid_vnr(pid) : 0;
	rcu_read_unlock();
	return tid;
}

void qd_describe_channel_waiters(struct qd_snapshot *snapshot, qd_addr_t wait_list)
{
	struct qd_list_walk walk = qd_begin_list_walk(wait_list, MAX_WAITERS);
	struct waiting_threads threads = { .symbols = &snapshot->symbols };
	struct wait_queue_entry copy;
	qd_addr_t waiter;
	pid_t tid;

	while ((waiter = read_next_waiter(&walk, &copy)))
		add_waiter(&threads, waiter, &copy);
	if (walk.torn || threads.unknown)
		return;
	qd_set(&snapshot->record.cq, sleepers, threads.count);
	tid = find_tid(threads.first);
	if (tid)
		qd_set(&snapshot->record.cq, sleeper_tid, tid);
}
