/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the processes that own a dump's objects, and their threads, from /proc. */
#ifndef QD_COLLECT_PROCFS_H
#define QD_COLLECT_PROCFS_H

#include "supplement.h"
#include "util/alloc.h"

constexpr size_t QD_TASK_FILE_MAX = 8192;
constexpr size_t QD_COMM_MAX = 64;

struct qd_process {
	pid_t pid; /* in the dump */
	pid_t local_pid; /* in this process's pid namespace, or 0 if it is outside */
	u64 start_ns;
	const char *cgroup; /* may be nullptr */
	bool has_qp;
};

typedef QD_VECTOR(struct qd_process) qd_processes;
typedef QD_VECTOR(pid_t) qd_tids;

struct qd_process qd_make_process(const struct qd_owner *owner);

/* Sorts @processes by pid, and removes duplicates. */
void qd_sort_processes(qd_processes *processes);

/* Processes are sorted by pid and unique. The caller frees the items of both vectors. */
qd_processes qd_find_processes(struct qd_blob dump);
qd_tids qd_list_threads(const struct qd_process *process);

/* Reads /proc/PID/task/TID/@name and returns @text, which is empty on error. */
char *qd_read_task_file(const struct qd_thread *thread, const char *name,
			char text[QD_TASK_FILE_MAX]);

/* Parses field @field of a "stat" file, numbered as in proc(5). Returns false if it is absent. */
bool qd_parse_stat_field(const char *stat, unsigned int field, u64 *value);
u64 qd_get_clock_tick_ns(void);

/* Returns the text after @key in a "status" file, or "" if @key is absent. */
const char *qd_find_status_value(const char *status, const char *key);
u64 qd_parse_voluntary_switches(const char *status);
u64 qd_parse_involuntary_switches(const char *status);

/*
 * Sets the comm, task_state and switches fields of @thread. @comm is the storage for the name.
 * Returns false if the thread has exited.
 */
bool qd_parse_status(const char *status, struct qd_thread *thread, char comm[QD_COMM_MAX]);

#endif
