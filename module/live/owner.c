// SPDX-License-Identifier: GPL-2.0
/*
 * A pid identifies an owner, so it is that of the initial namespace, whoever reads the file. A tid
 * only selects a thread in the reader's /proc, so it is that of the reader's namespace.
 */
#include <linux/cgroup.h>
#include <linux/pid_namespace.h>
#include <linux/sched/signal.h>

#include "compat/compat.h"
#include "owner.h"
#include "restrack.h"

/* The connection manager creates a QP on its user's behalf, but in that user's PD. */
static void copy_pd_owner_name(struct qd_snapshot *snapshot, u32 pdn)
{
	const struct ib_device *ib = qd_to_pointer(snapshot->device.address);
	struct rdma_restrack_entry *pd;

	if (!qd_restrack_find(ib, QD_REC_PD, &pdn, pdn, &pd) || !pd)
		return;
	if (rdma_is_kernel_res(pd) && pd->kern_name)
		strscpy(snapshot->comm, pd->kern_name, sizeof(snapshot->comm));
	rdma_restrack_put(pd);
}

static void describe_module(struct qd_snapshot *snapshot, const char *name)
{
	strscpy(snapshot->comm, name ?: "", sizeof(snapshot->comm));
	if (snapshot->type == QD_REC_QP && qd_has(&snapshot->record.qp, pdn))
		copy_pd_owner_name(snapshot, snapshot->record.qp.pdn);
}

/* A task that is stopped or in vfork() also has task->frozen set, so the order matters. */
static enum qd_task_state get_task_state(struct task_struct *task)
{
	unsigned int state = READ_ONCE(task->__state);

	if (task->flags & PF_EXITING)
		return QD_TASK_EXITING;
	if (state & __TASK_STOPPED)
		return QD_TASK_STOPPED;
	if (state & __TASK_TRACED)
		return QD_TASK_TRACED;
	if ((state & TASK_IDLE) == TASK_UNINTERRUPTIBLE)
		return QD_TASK_BLOCKED;
	if (qd_in_frozen_cgroup(task) || (state & TASK_FROZEN))
		return QD_TASK_FROZEN;
	return state == TASK_RUNNING ? QD_TASK_RUNNING : QD_TASK_SLEEPING;
}

/* Returns the object's creator or, if that has exited, the first thread that has not. */
static struct task_struct *select_live_thread(struct task_struct *creator,
					      struct task_struct *leader)
{
	struct task_struct *thread;

	if (!(creator->flags & PF_EXITING))
		return creator;
	for_each_thread(leader, thread)
		if (!(thread->flags & PF_EXITING))
			return thread;
	return leader;
}

static void describe_cgroup(struct qd_snapshot *snapshot, struct task_struct *task)
{
#ifdef CONFIG_CGROUPS
	int len = cgroup_path(task_dfl_cgroup(task), snapshot->cgroup, sizeof(snapshot->cgroup));

	if (len > 0 && len < (int)sizeof(snapshot->cgroup))
		qd_set(&snapshot->owner, cgroup, snapshot->cgroup);
#endif
}

static void describe_pinning(struct qd_owner *owner, struct task_struct *thread)
{
	unsigned long limit = task_rlimit(thread, RLIMIT_MEMLOCK);
	const struct cred *cred = __task_cred(thread);

	task_lock(thread);
	if (thread->mm)
		qd_set(owner, vm_pin_bytes, atomic64_read(&thread->mm->pinned_vm) << PAGE_SHIFT);
	task_unlock(thread);
	qd_set(owner, memlock_unlimited, limit == RLIM_INFINITY);
	if (!owner->memlock_unlimited)
		qd_set(owner, memlock_bytes, limit);
	qd_set(owner, memlock_exempt,
	       cred->user_ns == &init_user_ns && cap_raised(cred->cap_effective, CAP_IPC_LOCK));
}

/* The reader's number is 0 if the process is outside the reader's namespace. */
static void describe_namespace_pids(struct qd_owner *owner, struct task_struct *leader)
{
	struct pid *pid = task_tgid(leader);

	if (task_active_pid_ns(current) != &init_pid_ns)
		qd_set(owner, reader_pid, pid_vnr(pid));
	if (pid && pid->level)
		qd_set(owner, container_pid, pid->numbers[pid->level].nr);
}

static void describe_process(struct qd_snapshot *snapshot, struct task_struct *creator,
			     struct task_struct *leader)
{
	struct task_struct *thread = select_live_thread(creator, leader);
	struct qd_owner *owner = &snapshot->owner;

	*owner = (struct qd_owner){};
	qd_set(owner, pid, snapshot->record.object.pid);
	qd_set(owner, comm, snapshot->comm);
	describe_namespace_pids(owner, leader);
	describe_cgroup(snapshot, leader);
	qd_set(owner, task_state, get_task_state(thread));
	qd_set(owner, threads, get_nr_threads(leader));
	qd_set(owner, start_ns, leader->start_boottime);
	qd_set(owner, switches, READ_ONCE(thread->nvcsw) + READ_ONCE(thread->nivcsw));
	describe_pinning(owner, thread);
	snapshot->has_owner = true;
}

static bool test_and_set_pid_seen(struct qd_snapshot *snapshot, u32 pid)
{
	u32 *seen = &snapshot->seen_pids[pid % ARRAY_SIZE(snapshot->seen_pids)];
	bool was_seen = *seen == pid;

	*seen = pid;
	return was_seen;
}

struct task_struct *qd_get_group_leader(const struct task_struct *thread)
{
	return pid_task(READ_ONCE(thread->signal->pids[PIDTYPE_TGID]), PIDTYPE_TGID);
}

/* As task_pid_vnr(), with a fast path for the initial namespace, because it runs for each object. */
static pid_t get_pid_in_namespace(const struct pid_namespace *ns, struct task_struct *task)
{
	if (!task || !pid_alive(task))
		return 0;
	return ns == &init_pid_ns ? task->pid : task_pid_vnr(task);
}

/* If a child inherited the device's file, an object can outlive its creator, and has no pid. */
static void describe_task(struct qd_snapshot *snapshot, struct task_struct *creator)
{
	const struct pid_namespace *ns = ns_of_pid(task_pid(current));
	struct qd_object *object = &snapshot->record.object;
	struct task_struct *leader;
	pid_t pid, tid;

	rcu_read_lock();
	leader = qd_get_group_leader(creator);
	pid = get_pid_in_namespace(&init_pid_ns, leader);
	tid = get_pid_in_namespace(ns, creator);
	memcpy(snapshot->comm, (leader ?: creator)->comm, TASK_COMM_LEN);
	snapshot->comm[TASK_COMM_LEN - 1] = '\0';
	if (tid)
		qd_set(object, tid, tid);
	if (pid)
		qd_set(object, pid, pid);
	if (pid && (snapshot->flags & QD_SNAPSHOT_OWNER) && !test_and_set_pid_seen(snapshot, pid))
		describe_process(snapshot, creator, leader);
	rcu_read_unlock();
}

void qd_describe_owner(struct qd_snapshot *snapshot)
{
	const struct rdma_restrack_entry *res = snapshot->object.handle;

	snapshot->comm[0] = '\0';
	if (snapshot->object.kernel)
		describe_module(snapshot, res->kern_name);
	else if (res->task)
		describe_task(snapshot, res->task);
	if (snapshot->comm[0])
		qd_set(&snapshot->record.object, comm, snapshot->comm);
}
