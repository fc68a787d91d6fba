/* SPDX-License-Identifier: GPL-2.0 */
/* Samples the live host: the module's dumps and their supplements, all in the dump format. */
#ifndef QD_COLLECT_SAMPLES_H
#define QD_COLLECT_SAMPLES_H

#include "child.h"
#include "shared/format/value_type.h"

constexpr unsigned int QD_SAMPLE_INTERVAL_MS = 1000;

/* Selects the supplements to collect. */
enum qd_supplement_flags : unsigned int {
	QD_COLLECT_DIAGNOSIS = 1,
	QD_COLLECT_CPU = 2,
};

/* A dump or a supplement. */
struct qd_stream {
	const char *name; /* a file name, such as "sample1.qdump" */
	struct qd_blob bytes; /* valid only during the callback */
	int error; /* a negative errno if the stream is incomplete, else 0 */
};

/* Returns false to stop sampling, after it has printed an error. */
typedef bool qd_stream_fn(const struct qd_stream *stream, void *context);

/*
 * Takes two samples @interval_ms apart, and passes each sample and supplement to @callback as soon
 * as it is collected. Returns false after printing an error.
 */
[[nodiscard]] bool qd_collect_sample_pair(unsigned int flags, unsigned int interval_ms,
					  qd_stream_fn *callback, void *context);

/* Like qd_collect_sample_pair(), but takes only the second sample. */
[[nodiscard]] bool qd_collect_sample(unsigned int flags, qd_stream_fn *callback, void *context);

/* Reads the file "glance", the smallest dump that the rules can analyze. Collects no supplement. */
[[nodiscard]] bool qd_read_brief_dump(struct qd_bytes *dump);

/* @deadline_ms is a qd_get_monotonic_ms() time. Returns early if the children are cancelled. */
void qd_sleep_until(u64 deadline_ms);

/* For a host without the module: one sample from RDMA netlink, with every supplement. */
[[nodiscard]] bool qd_collect_netlink_sample(qd_stream_fn *callback, void *context);

#endif
