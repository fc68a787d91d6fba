// SPDX-License-Identifier: GPL-2.0
#include "samples.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "adapter.h"
#include "cpu.h"
#include "netlink_dump.h"
#include "threads.h"
#include "debugfs.h"
#include "util/alloc.h"
#include "util/message.h"

constexpr size_t READ_SIZE = 1 << 20;

typedef QD_VECTOR(u8) byte_vector;

/*
 * Collected in table order. User stacks take longest, so they are collected between the samples.
 * The thread states after the second sample show whether a thread has run since. The adapters
 * are queried with both samples, because only their PSNs show the progress of a long message.
 */
static const struct {
	unsigned int sample;
	enum qd_supplement_flags flag;
	const char *name;
	int (*collect)(struct qd_supplement *supplement, struct qd_blob dump);
} supplements[] = {
	{ 1, QD_COLLECT_DIAGNOSIS, "sample1-adapters.qdump", qd_collect_adapter_baseline },
	{ 1, QD_COLLECT_DIAGNOSIS, "sample1-stacks.qdump", qd_collect_user_stacks },
	{ 2, QD_COLLECT_DIAGNOSIS, "sample2-threads.qdump", qd_collect_threads },
	{ 2, QD_COLLECT_CPU, "sample2-cpu.qdump", qd_collect_cpu },
	{ 2, QD_COLLECT_DIAGNOSIS, "sample2-adapters.qdump", qd_collect_adapters },
};

struct sampler {
	unsigned int flags;
	qd_stream_fn *callback;
	void *context;
	byte_vector dump;
};

static bool read_dump(int fd, const char *path, void *context)
{
	byte_vector *dump = context;
	ssize_t len;

	for (dump->count = 0;; dump->count += len) {
		qd_reserve(dump, READ_SIZE);
		len = read(fd, dump->items + dump->count, READ_SIZE);
		if (len <= 0)
			break;
	}
	if (len < 0)
		qd_print_error("%s: %s", path, strerror(errno));
	return !len;
}

static bool collect_supplement(struct sampler *sampler, size_t index, struct qd_blob dump)
{
	struct qd_stream stream = { .name = supplements[index].name };
	struct qd_supplement supplement;
	struct qd_bytes bytes;
	bool ok;

	qd_supplement_begin(&supplement, dump);
	stream.error = supplements[index].collect(&supplement, dump);
	bytes = qd_supplement_end(&supplement);
	stream.bytes = (struct qd_blob){ bytes.data, bytes.len };
	ok = sampler->callback(&stream, sampler->context);
	free(bytes.data);
	return ok;
}

static bool collect_sample(struct sampler *sampler, unsigned int number, const char *name)
{
	struct qd_stream stream = { .name = name };
	bool ok;

	/* Driver structs are shown only for the last sample. */
	if (!qd_open_live_dumps(nullptr, nullptr, number == 2, read_dump, &sampler->dump))
		return false;
	stream.bytes = (struct qd_blob){ sampler->dump.items, sampler->dump.count };
	ok = sampler->callback(&stream, sampler->context);
	for (size_t i = 0; ok && i < ARRAY_SIZE(supplements); i++)
		if (supplements[i].sample == number && supplements[i].flag & sampler->flags)
			ok = collect_supplement(sampler, i, stream.bytes);
	return ok;
}

void qd_sleep_until(u64 deadline_ms)
{
	for (u64 now_ms;
	     (now_ms = qd_get_monotonic_ms()) < deadline_ms && !qd_are_children_cancelled();)
		poll(nullptr, 0, deadline_ms - now_ms);
}

bool qd_collect_sample_pair(unsigned int flags, unsigned int interval_ms, qd_stream_fn *callback,
			    void *context)
{
	struct sampler sampler = { .flags = flags, .callback = callback, .context = context };
	u64 deadline_ms = qd_get_monotonic_ms() + interval_ms;
	bool ok = collect_sample(&sampler, 1, "sample1.qdump");

	/* Even if the first sample overran, leave time between the two thread samples. */
	if (ok)
		qd_sleep_until(max_t(u64, deadline_ms, qd_get_monotonic_ms() + interval_ms / 4));
	ok = ok && collect_sample(&sampler, 2, "sample2.qdump");
	free(sampler.dump.items);
	return ok;
}

bool qd_collect_sample(unsigned int flags, qd_stream_fn *callback, void *context)
{
	struct sampler sampler = { .flags = flags, .callback = callback, .context = context };
	bool ok = collect_sample(&sampler, 2, "sample2.qdump");

	free(sampler.dump.items);
	return ok;
}

bool qd_read_brief_dump(struct qd_bytes *dump)
{
	int fd = open(QD_BRIEF_DUMP_PATH, O_RDONLY | O_CLOEXEC);
	byte_vector bytes = {};
	bool ok = fd >= 0 && read_dump(fd, QD_BRIEF_DUMP_PATH, &bytes);

	if (fd >= 0)
		close(fd);
	if (ok)
		*dump = (struct qd_bytes){ bytes.items, bytes.count };
	else
		free(bytes.items);
	return ok;
}

bool qd_collect_netlink_sample(qd_stream_fn *callback, void *context)
{
	struct sampler sampler = { .callback = callback, .context = context };
	struct qd_stream stream = { .name = "netlink.qdump" };
	struct qd_bytes dump;
	bool ok;

	stream.error = qd_collect_netlink_dump(&dump);
	stream.bytes = (struct qd_blob){ dump.data, dump.len };
	ok = callback(&stream, context);
	for (size_t i = 0; ok && i < ARRAY_SIZE(supplements); i++)
		if (supplements[i].collect != qd_collect_adapter_baseline)
			ok = collect_supplement(&sampler, i, stream.bytes);
	free(dump.data);
	return ok;
}
