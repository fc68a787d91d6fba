/* SPDX-License-Identifier: GPL-2.0 */
/* Samples the user registers and stack of a running thread, without stopping or tracing it. */
#ifndef QD_COLLECT_PERF_SAMPLER_H
#define QD_COLLECT_PERF_SAMPLER_H

#include "unwind.h"

constexpr unsigned int QD_SAMPLE_PERIOD_MS = 5; /* of the thread's CPU time */

struct qd_perf_sampler {
	struct perf_event_mmap_page *ring; /* nullptr if the sampler is closed */
	bool includes_kernel; /* the thread is sampled in kernel mode too */
};

/* Returns 0 or a negative errno. */
[[nodiscard]] int qd_perf_sampler_open(struct qd_perf_sampler *sampler, pid_t tid);
void qd_perf_sampler_close(struct qd_perf_sampler *sampler);

/* Returns false if no sample is ready. @sample is valid until the next call, for any sampler. */
bool qd_perf_sampler_read(struct qd_perf_sampler *sampler, struct qd_user_sample *sample);

#endif
