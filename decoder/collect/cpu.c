// SPDX-License-Identifier: GPL-2.0
#include "cpu.h"

#include <linux/perf_event.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "numa.h"
#include "procfs.h"
#include "util/clock.h"

constexpr unsigned int INTERVAL_US = 500000;
constexpr unsigned int OPEN_BUDGET_MS = 1500; /* for opening all perf events */
constexpr unsigned int TIMEOUT_MS = 5000;
constexpr unsigned int RESERVED_FDS = 16;

/* Field numbers in /proc/PID/stat. */
constexpr unsigned int STAT_USER_TIME = 14;
constexpr unsigned int STAT_KERNEL_TIME = 15;
constexpr unsigned int STAT_CPU = 39;

#define SOFTWARE(name) .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_##name
#define HARDWARE(name) .type = PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_##name
#define IN_USER .exclude_kernel = 1, .exclude_hv = 1
#define IN_KERNEL .exclude_user = 1, .exclude_hv = 1

/* The events are not grouped, so the kernel multiplexes them on a CPU with too few counters. */
static const struct perf_event_attr events[] = {
	[QD_COUNT_TIME] = { SOFTWARE(TASK_CLOCK) },
	[QD_COUNT_SWITCHES] = { SOFTWARE(CONTEXT_SWITCHES) },
	[QD_COUNT_USER_CYCLES] = { HARDWARE(CPU_CYCLES), IN_USER },
	[QD_COUNT_USER_INSTRUCTIONS] = { HARDWARE(INSTRUCTIONS), IN_USER },
	[QD_COUNT_USER_REFERENCES] = { HARDWARE(CACHE_REFERENCES), IN_USER },
	[QD_COUNT_USER_MISSES] = { HARDWARE(CACHE_MISSES), IN_USER },
	[QD_COUNT_KERNEL_CYCLES] = { HARDWARE(CPU_CYCLES), IN_KERNEL },
	[QD_COUNT_KERNEL_INSTRUCTIONS] = { HARDWARE(INSTRUCTIONS), IN_KERNEL },
	[QD_COUNT_KERNEL_REFERENCES] = { HARDWARE(CACHE_REFERENCES), IN_KERNEL },
	[QD_COUNT_KERNEL_MISSES] = { HARDWARE(CACHE_MISSES), IN_KERNEL },
};

/* The layout that read() returns for our read_format. */
struct perf_value {
	u64 value, enabled_ns, running_ns;
};

/* A thread's cumulative counters at one time. */
struct usage_sample {
	struct qd_thread thread;
	char comm[QD_COMM_MAX];
	char *cpus;
	u64 time_ns, user_ticks, kernel_ticks, sleeps, preemptions, cpu;
	struct perf_value counts[ARRAY_SIZE(events)];
};

struct thread_counters {
	u32 pid, local_pid, tid;
	int fds[ARRAY_SIZE(events)]; /* or a negative errno */
	struct usage_sample first, last;
	bool complete; /* both samples were read */
};

typedef QD_VECTOR(struct thread_counters) thread_counters_vector;

static int open_counter(size_t counter, pid_t tid)
{
	struct perf_event_attr attr = events[counter];
	int fd;

	attr.size = sizeof(attr);
	attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	fd = syscall(SYS_perf_event_open, &attr, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
	return fd < 0 ? -errno : fd;
}

/* Raises RLIMIT_NOFILE, and returns the number of threads whose counters fit in it. */
static size_t raise_file_limit(void)
{
	struct rlimit limit;

	getrlimit(RLIMIT_NOFILE, &limit);
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
	return (limit.rlim_max - RESERVED_FDS) / ARRAY_SIZE(events);
}

/* Returns false if the file limit or OPEN_BUDGET_MS left some threads without counters. */
static bool open_all_counters(thread_counters_vector *threads, struct qd_blob dump)
{
	qd_processes processes = qd_find_processes(dump);
	u64 deadline_ms = qd_get_monotonic_ms() + OPEN_BUDGET_MS;
	size_t max_threads = raise_file_limit();
	struct qd_process process;
	pid_t tid;

	qd_for_each(process, &processes) {
		qd_tids tids = qd_list_threads(&process);

		qd_for_each(tid, &tids) {
			struct thread_counters counters = { .pid = process.pid,
							    .local_pid = process.local_pid,
							    .tid = tid };

			if (threads->count == max_threads || qd_get_monotonic_ms() > deadline_ms)
				return false;
			for (size_t i = 0; i < ARRAY_SIZE(events); i++)
				counters.fds[i] = open_counter(i, tid);
			qd_append(threads, counters);
		}
	}
	return true;
}

static bool read_procfs_usage(struct usage_sample *sample)
{
	char text[QD_TASK_FILE_MAX];
	const char *cpus;

	qd_read_task_file(&sample->thread, "status", text);
	if (!qd_parse_status(text, &sample->thread, sample->comm))
		return false;
	sample->sleeps = qd_parse_voluntary_switches(text);
	sample->preemptions = qd_parse_involuntary_switches(text);
	cpus = qd_find_status_value(text, "\nCpus_allowed_list:\t");
	sample->cpus = qd_check_allocation(strndup(cpus, strcspn(cpus, "\n")));
	qd_read_task_file(&sample->thread, "stat", text);
	return qd_parse_stat_field(text, STAT_USER_TIME, &sample->user_ticks) &&
	       qd_parse_stat_field(text, STAT_KERNEL_TIME, &sample->kernel_ticks) &&
	       qd_parse_stat_field(text, STAT_CPU, &sample->cpu);
}

static bool read_usage_sample(struct thread_counters *counters, struct usage_sample *sample)
{
	sample->thread = (struct qd_thread){ .pid = counters->local_pid, .tid = counters->tid };
	sample->time_ns = qd_get_clock_ns(CLOCK_MONOTONIC);
	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		if (counters->fds[i] >= 0 &&
		    read(counters->fds[i], &sample->counts[i], sizeof(struct perf_value)) !=
			    sizeof(struct perf_value))
			counters->fds[i] = -EIO;
	return read_procfs_usage(sample);
}

static void emit_usage(hwloc_topology_t topology, const struct thread_counters *counters)
{
	const struct usage_sample *first = &counters->first, *last = &counters->last;
	struct qd_thread_usage usage = {};

	qd_set(&usage, pid, counters->pid);
	qd_set(&usage, tid, counters->tid);
	qd_set(&usage, comm, last->comm);
	qd_set(&usage, task_state, last->thread.task_state);
	qd_set(&usage, interval_ns, last->time_ns - first->time_ns);
	qd_set(&usage, user_ns, (last->user_ticks - first->user_ticks) * qd_get_clock_tick_ns());
	qd_set(&usage, kernel_ns,
	       (last->kernel_ticks - first->kernel_ticks) * qd_get_clock_tick_ns());
	qd_set(&usage, sleeps, last->sleeps - first->sleeps);
	qd_set(&usage, preemptions, last->preemptions - first->preemptions);
	qd_set(&usage, last_cpu, last->cpu);
	qd_set_thread_affinity_fields(topology, &usage, last->cpus);
	qd_emit_record(0, &qd_thread_usage_schema, &usage);
}

static enum qd_count_status get_count_status(int fd)
{
	if (fd == -ENOENT || fd == -EOPNOTSUPP || fd == -ENODEV || fd == -EINVAL)
		return QD_COUNT_STATUS_NOT_SUPPORTED;
	if (fd == -EACCES || fd == -EPERM)
		return QD_COUNT_STATUS_NOT_PERMITTED;
	return fd < 0 ? QD_COUNT_STATUS_NOT_COUNTED : QD_COUNT_STATUS_COUNTED;
}

static void emit_count(const struct thread_counters *counters, size_t counter)
{
	const struct perf_value *first = &counters->first.counts[counter];
	const struct perf_value *last = &counters->last.counts[counter];
	struct qd_perf_count count = {};

	qd_set(&count, tid, counters->tid);
	qd_set(&count, counter, counter);
	qd_set(&count, status, get_count_status(counters->fds[counter]));
	if (count.status == QD_COUNT_STATUS_COUNTED) {
		qd_set(&count, value, last->value - first->value);
		qd_set(&count, enabled_ns, last->enabled_ns - first->enabled_ns);
		qd_set(&count, running_ns, last->running_ns - first->running_ns);
	}
	qd_emit_record(0, &qd_perf_count_schema, &count);
}

static void measure_threads(hwloc_topology_t topology, thread_counters_vector *threads)
{
	struct thread_counters *counters, *end = threads->items + threads->count;

	for (counters = threads->items; counters < end; counters++)
		counters->complete = read_usage_sample(counters, &counters->first);
	usleep(INTERVAL_US);
	for (counters = threads->items; counters < end; counters++)
		counters->complete &= read_usage_sample(counters, &counters->last);
	for (counters = threads->items; counters < end; counters++) {
		if (!counters->complete)
			continue;
		emit_usage(topology, counters);
		for (size_t i = 0; i < ARRAY_SIZE(events); i++)
			emit_count(counters, i);
	}
}

/* Runs in a child, whose exit closes the counters. */
static int collect_cpu_usage(const void *arg)
{
	const struct qd_blob *dump = arg;
	thread_counters_vector threads = {};
	hwloc_topology_t topology;
	int err = qd_load_topology(&topology);

	if (err)
		return err;
	qd_emit_numa_layout(topology, *dump);
	err = open_all_counters(&threads, *dump) ? 0 : -ETIME;
	if (threads.count)
		measure_threads(topology, &threads);
	free(threads.items);
	return ferror(stdout) ? -EIO : err;
}

int qd_collect_cpu(struct qd_supplement *supplement, struct qd_blob dump)
{
	struct qd_child child;

	qd_child_start(&child, collect_cpu_usage, &dump, TIMEOUT_MS);
	return qd_supplement_finish_child(supplement, &child);
}
