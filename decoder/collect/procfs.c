// SPDX-License-Identifier: GPL-2.0
#include "procfs.h"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include "util/record_iterator.h"

constexpr unsigned int THREADS_MAX = 4096; /* per process */

/* Field numbers in /proc/PID/stat. */
constexpr unsigned int STAT_COMM = 2;
constexpr unsigned int STAT_START_TIME = 22;

char *qd_read_task_file(const struct qd_thread *thread, const char *name,
			char text[QD_TASK_FILE_MAX])
{
	ssize_t len = 0;
	int fd;

	snprintf(text, QD_TASK_FILE_MAX, "/proc/%u/task/%u/%s", thread->pid, thread->tid, name);
	fd = open(text, O_RDONLY | O_CLOEXEC);
	if (fd >= 0) {
		len = read(fd, text, QD_TASK_FILE_MAX - 1);
		close(fd);
	}
	text[len > 0 ? len : 0] = '\0';
	return text;
}

bool qd_parse_stat_field(const char *stat, unsigned int field, u64 *value)
{
	const char *cursor = strrchr(stat, ')');

	for (unsigned int i = STAT_COMM; cursor && i < field; i++)
		cursor = strchr(cursor + 1, ' ');
	*value = cursor ? strtoull(cursor, nullptr, 10) : 0;
	return cursor;
}

u64 qd_get_clock_tick_ns(void)
{
	return 1000000000 / sysconf(_SC_CLK_TCK);
}

const char *qd_find_status_value(const char *status, const char *key)
{
	const char *line = strstr(status, key);

	return line ? line + strlen(key) : "";
}

u64 qd_parse_voluntary_switches(const char *status)
{
	return strtoull(qd_find_status_value(status, "\nvoluntary_ctxt_switches:"), nullptr, 10);
}

u64 qd_parse_involuntary_switches(const char *status)
{
	return strtoull(qd_find_status_value(status, "\nnonvoluntary_ctxt_switches:"), nullptr, 10);
}

bool qd_parse_status(const char *status, struct qd_thread *thread, char comm[QD_COMM_MAX])
{
	static const u8 states[] = {
		QD_TASK_RUNNING, QD_TASK_SLEEPING, QD_TASK_SLEEPING, QD_TASK_BLOCKED,
		QD_TASK_STOPPED, QD_TASK_TRACED,   QD_TASK_EXITING,  QD_TASK_EXITING,
	};
	static const char letters[] = "RSIDTtZX";
	const char *letter = strchrnul(letters, *qd_find_status_value(status, "\nState:\t"));

	if (sscanf(status, "Name:\t%63[^\n]", comm) == 1)
		qd_set(thread, comm, comm);
	if (!*letter)
		return false;
	qd_set(thread, task_state, states[letter - letters]);
	qd_set(thread, switches,
	       qd_parse_voluntary_switches(status) + qd_parse_involuntary_switches(status));
	return true;
}

/* Compare start times: the pid may have been reused, or /proc may be of another pid namespace. */
static bool is_same_process(const struct qd_process *process)
{
	struct qd_thread leader = { .pid = process->local_pid, .tid = process->local_pid };
	char text[QD_TASK_FILE_MAX];
	u64 start_ticks;

	return qd_parse_stat_field(qd_read_task_file(&leader, "stat", text), STAT_START_TIME,
				   &start_ticks) &&
	       (!process->start_ns || start_ticks == process->start_ns / qd_get_clock_tick_ns());
}

qd_tids qd_list_threads(const struct qd_process *process)
{
	const struct dirent *task;
	qd_tids tids = {};
	char path[32];
	DIR *tasks;

	snprintf(path, sizeof(path), "/proc/%d/task", process->local_pid);
	tasks = is_same_process(process) ? opendir(path) : nullptr;
	if (!tasks)
		return tids;
	while (tids.count < THREADS_MAX && (task = readdir(tasks)))
		if (task->d_name[0] != '.')
			qd_append(&tids, atoi(task->d_name));
	closedir(tasks);
	return tids;
}

static int compare_pids(const void *a, const void *b)
{
	return qd_compare_numbers(((const struct qd_process *)a)->pid,
				  ((const struct qd_process *)b)->pid);
}

struct qd_process qd_make_process(const struct qd_owner *owner)
{
	return (struct qd_process){
		.pid = owner->pid,
		.local_pid = qd_has(owner, reader_pid) ? owner->reader_pid : owner->pid,
		.start_ns = owner->start_ns,
		.cgroup = owner->cgroup,
	};
}

void qd_sort_processes(qd_processes *processes)
{
	struct qd_process process;
	size_t count = 0;

	qd_sort(processes, compare_pids);
	qd_for_each(process, processes)
		if (!count || process.pid != processes->items[count - 1].pid)
			processes->items[count++] = process;
	processes->count = count;
}

qd_processes qd_find_processes(struct qd_blob dump)
{
	struct qd_dump_iterator iterator = { .rest = dump };
	qd_processes processes = {};
	struct qd_owner owner;

	while (qd_find_next_dump_record(&iterator, &qd_owner_schema, &owner))
		if (owner.pid)
			qd_append(&processes, qd_make_process(&owner));
	qd_sort_processes(&processes);
	return processes;
}
