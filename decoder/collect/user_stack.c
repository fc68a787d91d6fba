// SPDX-License-Identifier: GPL-2.0
#include "user_stack.h"

#include <sys/syscall.h>
#include <unistd.h>

#include "perf_sampler.h"
#include "procfs.h"

constexpr unsigned int SAMPLE_COUNT = 16;
constexpr unsigned int ROUNDS_WITHOUT_PERF = 20; /* to catch a thread between two short sleeps */

/* The samples of one thread. */
struct profile {
	struct qd_stack_request *request;
	struct qd_perf_sampler sampler;
	int open_error;
	struct qd_stack stacks[SAMPLE_COUNT];
	unsigned int count, kernel_count;
	bool was_asleep; /* @request has the stack of its sleep */
};

/* Returns the number of outermost frames that @a and @b share. */
static unsigned int count_shared_frames(const struct qd_stack *a, const struct qd_stack *b)
{
	unsigned int count = 0;

	while (count < a->depth && count < b->depth &&
	       a->functions[a->depth - 1 - count] == b->functions[b->depth - 1 - count])
		count++;
	return count;
}

/* "syscall" contains "running", or the system call number, its arguments, sp and pc. */
bool qd_read_sleeping_stack(struct qd_unwinder *unwinder, struct qd_stack_request *request)
{
	struct qd_thread *thread = request->thread;
	char text[QD_TASK_FILE_MAX], text_after[QD_TASK_FILE_MAX];
	char *pc = strrchr(qd_read_task_file(thread, "syscall", text), ' ');
	char *sp = pc ? memrchr(text, ' ', pc - text) : nullptr;
	struct qd_stack stacks[2];

	if (!sp)
		return !*text;
	/* A thread can wake and return to the same call unnoticed, so two reads must also agree. */
	for (size_t i = 0; i < ARRAY_SIZE(stacks); i++)
		qd_unwind_stack(unwinder, thread->tid, strtoull(sp, nullptr, 16),
				strtoull(pc, nullptr, 16), &stacks[i]);
	if (strcmp(text, qd_read_task_file(thread, "syscall", text_after)) != 0 ||
	    stacks[0].depth != stacks[1].depth ||
	    count_shared_frames(&stacks[0], &stacks[1]) != stacks[0].depth)
		return false;
	qd_set(thread, on_futex, strtol(text, nullptr, 10) == SYS_futex);
	request->stack = stacks[0];
	return true;
}

/* Returns true once @profile is complete. A thread that mostly sleeps yields few samples. */
static bool update_profile(struct qd_unwinder *unwinder, struct profile *profile,
			   unsigned int round)
{
	struct qd_user_sample sample;

	while (profile->count < SAMPLE_COUNT && qd_perf_sampler_read(&profile->sampler, &sample)) {
		qd_unwind_sample(unwinder, profile->request->thread->tid, &sample,
				 &profile->stacks[profile->count++]);
		profile->kernel_count += sample.in_kernel;
	}
	if (profile->count < SAMPLE_COUNT && !profile->was_asleep)
		profile->was_asleep = qd_read_sleeping_stack(unwinder, profile->request);
	if (profile->count < SAMPLE_COUNT && !profile->was_asleep)
		return profile->open_error && round >= ROUNDS_WITHOUT_PERF;
	qd_perf_sampler_close(&profile->sampler);
	return true;
}

/* The sample that shares the most frames with the others. Its call is kept if all are in it. */
static struct qd_stack select_typical_stack(const struct profile *profile)
{
	const struct qd_stack *stacks = profile->stacks;
	struct qd_stack best = stacks[0];
	unsigned int best_score = 0;

	for (unsigned int i = 0; i < profile->count; i++) {
		unsigned int score = 0;

		for (unsigned int j = 0; j < profile->count; j++)
			score += i == j ? 0 : count_shared_frames(&stacks[i], &stacks[j]);
		if (score > best_score) {
			best_score = score;
			best = stacks[i];
		}
	}
	for (unsigned int i = 0; i < profile->count; i++)
		if (stacks[i].call != best.call)
			best.call = nullptr;
	return best;
}

static enum qd_count_status get_sampling_status(const struct profile *profile)
{
	int err = -profile->open_error;

	if (err == EACCES || err == EPERM)
		return QD_COUNT_STATUS_NOT_PERMITTED;
	/* ESRCH is an exited thread, and the other two are exhausted resources. */
	if (err && err != ESRCH && err != EMFILE && err != ENOMEM)
		return QD_COUNT_STATUS_NOT_SUPPORTED;
	return profile->count ? QD_COUNT_STATUS_COUNTED : QD_COUNT_STATUS_NOT_COUNTED;
}

static void finish_profile(struct profile *profile)
{
	struct qd_thread *thread = profile->request->thread;

	qd_perf_sampler_close(&profile->sampler);
	if (profile->was_asleep)
		return;
	qd_set(thread, sampling, get_sampling_status(profile));
	if (!profile->count)
		return;
	profile->request->stack = select_typical_stack(profile);
	qd_set(thread, samples, profile->count);
	if (profile->sampler.includes_kernel)
		qd_set(thread, kernel_samples, profile->kernel_count);
}

void qd_sample_stacks(struct qd_unwinder *unwinder, struct qd_stack_request *requests, size_t count,
		      unsigned int timeout_ms)
{
	struct profile *profiles = qd_zalloc(count * sizeof(*profiles));
	u64 deadline_ms = qd_get_monotonic_ms() + timeout_ms;
	bool done = !timeout_ms;

	for (size_t i = 0; i < count; i++) {
		profiles[i].request = &requests[i];
		if (!done)
			profiles[i].open_error =
				qd_perf_sampler_open(&profiles[i].sampler, requests[i].thread->tid);
	}
	for (unsigned int round = 1; !done; round++) {
		bool complete = true;

		usleep(QD_SAMPLE_PERIOD_MS * 1000);
		/* Read the clock first, so that what was sampled by the deadline is used. */
		done = qd_get_monotonic_ms() >= deadline_ms;
		for (size_t i = 0; i < count; i++)
			complete &= update_profile(unwinder, &profiles[i], round);
		done |= complete;
	}
	for (size_t i = 0; i < count; i++)
		finish_profile(&profiles[i]);
	free(profiles);
}
