// SPDX-License-Identifier: GPL-2.0
#include "stop_state.h"

#include "threads.h"

static bool is_stopped(u8 state)
{
	return state == QD_TASK_STOPPED || state == QD_TASK_TRACED || state == QD_TASK_FROZEN;
}

static bool is_creator_blocked(const struct qd_device_history *device,
			       const struct qd_object *object)
{
	size_t count, index;
	const struct qd_thread_state *all =
		qd_find_process_threads(device->topology, device->host, object->pid, &count);

	qd_lower_bound(index, count, all[index].thread->tid < object->tid);
	return index < count && all[index].thread->tid == object->tid &&
	       all[index].thread->task_state == QD_TASK_BLOCKED && all[index].stalled_ns;
}

static const struct qd_owner *find_previous_owner(const struct qd_device_history *device, u32 pid)
{
	const struct qd_owner *previous = nullptr;
	const struct qd_dev *sample_dev;

	qd_for_each(sample_dev, &device->samples)
		if (!previous && sample_dev != device->dev)
			previous = qd_find_owner(sample_dev->sample, pid);
	return previous;
}

/*
 * Tracing stops and D state are usually brief, so they count only if the process did not run
 * between the samples.
 */
int qd_get_owner_stop_state(const struct qd_device_history *device, const void *object)
{
	const struct qd_owner *owner, *previous;
	const struct qd_object *common = object;

	owner = common->kernel ? nullptr : qd_find_owner(device->dev->sample, common->pid);
	if (!owner)
		return 0;
	if (!is_stopped(owner->task_state) && owner->task_state != QD_TASK_BLOCKED)
		return is_creator_blocked(device, common) ? QD_TASK_BLOCKED : 0;
	previous = find_previous_owner(device, common->pid);
	if (previous && previous->switches == owner->switches &&
	    previous->task_state == owner->task_state)
		return owner->task_state;
	if (previous && owner->task_state == QD_TASK_TRACED)
		return 0;
	return is_stopped(owner->task_state) ? owner->task_state : 0;
}

/* A thread in nanosleep() resumes without any event. */
static bool may_be_working(const struct qd_thread *thread, u32 creator_tid)
{
	return thread->task_state == QD_TASK_RUNNING ||
	       (thread->tid == creator_tid && thread->kernel_stack &&
		strstr(thread->kernel_stack, "nanosleep"));
}

/* An owner record describes the creating thread. Library threads wake up on timers of their own. */
bool qd_is_owner_waiting(const struct qd_device_history *device, const void *object)
{
	const struct qd_object *common = object;
	const struct qd_owner *owner = qd_find_owner(device->dev->sample, common->pid);
	const struct qd_owner *previous = find_previous_owner(device, common->pid);
	const struct qd_thread_state *threads;
	size_t count;

	if (common->kernel || !owner || owner->task_state != QD_TASK_SLEEPING ||
	    (previous && previous->switches != owner->switches))
		return false;
	threads = qd_find_process_threads(device->topology, device->host, common->pid, &count);
	for (size_t i = 0; i < count; i++)
		if (may_be_working(threads[i].thread, common->tid ?: common->pid))
			return false;
	return count || owner->threads <= 1;
}

const char *qd_describe_stop_state(int state)
{
	if (state == QD_TASK_TRACED)
		return "held by a debugger";
	if (state == QD_TASK_BLOCKED)
		return "blocked in the kernel (D state)";
	return state == QD_TASK_FROZEN ? "frozen" : "stopped";
}
