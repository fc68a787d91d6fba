// SPDX-License-Identifier: GPL-2.0
#include "jobs.h"

#include <ctype.h>

constexpr size_t VALUE_MAX = 128; /* a longer value is ignored */
constexpr unsigned int TIMEOUT_MS = 2000;
constexpr size_t MAX_WORKERS = 4;

/* clang-format off */
#define VARIABLES(V) \
	V(RANK) V(LOCAL_RANK) V(OMPI_COMM_WORLD_RANK) V(PMIX_RANK) V(PMI_RANK) V(SLURM_PROCID) \
	V(SLURM_JOB_ID) V(PBS_JOBID) V(LSB_JOBID) V(PMIX_NAMESPACE)

#define ENUMERATOR(name) VARIABLE_##name,
#define PREFIX(name) #name "=",
enum variable { VARIABLES(ENUMERATOR) VARIABLE_COUNT };
static const char *const variable_prefixes[] = { VARIABLES(PREFIX) };

/*
 * Launchers nest, and the innermost one comes first: torchrun, which sets LOCAL_RANK too, may run
 * under mpirun, and mpirun under srun. Without LOCAL_RANK, RANK may be that of a whole pod.
 */
static const struct {
	enum variable variable, required;
} rank_sources[] = {
	{ VARIABLE_RANK,			VARIABLE_LOCAL_RANK },
	{ VARIABLE_OMPI_COMM_WORLD_RANK,	VARIABLE_OMPI_COMM_WORLD_RANK },
	{ VARIABLE_PMIX_RANK,			VARIABLE_PMIX_RANK },
	{ VARIABLE_PMI_RANK,			VARIABLE_PMI_RANK },
	{ VARIABLE_RANK,			VARIABLE_RANK },
	{ VARIABLE_SLURM_PROCID,		VARIABLE_SLURM_PROCID },
};
/* clang-format on */

/* The allowed variables of one process, and the jobs that its cgroups name. "" is unset. */
struct job_sources {
	char variables[VARIABLE_COUNT][VALUE_MAX];
	char slurm_job[VALUE_MAX], pod[VALUE_MAX];
};

/* As with getenv(), the first definition counts. */
static void parse_variable(struct job_sources *sources, const char *entry)
{
	for (size_t i = 0; i < VARIABLE_COUNT; i++) {
		size_t len = strlen(variable_prefixes[i]);

		if (!strncmp(entry, variable_prefixes[i], len) && !*sources->variables[i] &&
		    strlen(entry + len) < VALUE_MAX)
			snprintf(sources->variables[i], VALUE_MAX, "%s", entry + len);
	}
}

/* Slurm has ".../job_4711/...". Kubernetes has "/podUID/", or "-podUID.slice" with '_' for '-'. */
static void parse_cgroup(struct job_sources *sources, const char *path)
{
	const char *slurm = strstr(path, "slurm"), *kubernetes = strstr(path, "kubepods");
	const char *job = slurm ? strstr(slurm, "/job_") : nullptr;
	char uid[37];

	if (job)
		sscanf(job, "/job_%20[0-9]", sources->slurm_job);
	for (const char *pod = kubernetes; pod && (pod = strstr(pod + 1, "pod"));) {
		if (sscanf(pod, "pod%36[-_0-9a-f]", uid) != 1 || strlen(uid) < 32)
			continue;
		for (char *c = uid; (c = strchr(c, '_'));)
			*c = '-';
		snprintf(sources->pod, VALUE_MAX, "%s", uid);
	}
}

/* Passes each entry of a thread's file @name to @parse. Returns false if there is none. */
static bool parse_task_file(struct job_sources *sources, pid_t tid, const char *name, int delimiter,
			    void (*parse)(struct job_sources *, const char *))
{
	char path[48], *entry = nullptr;
	bool has_entries = false;
	size_t capacity = 0;
	FILE *file;

	snprintf(path, sizeof(path), "/proc/%d/%s", tid, name);
	file = fopen(path, "re");
	if (!file)
		return false;
	for (; getdelim(&entry, &capacity, delimiter, file) > 0; has_entries = true)
		parse(sources, entry);
	free(entry);
	fclose(file);
	return has_entries;
}

static void set_rank(struct qd_owner *owner, const struct job_sources *sources)
{
	for (size_t i = 0; i < ARRAY_SIZE(rank_sources) && !qd_has(owner, rank); i++) {
		const char *text = sources->variables[rank_sources[i].variable];
		char *end;
		u64 rank = strtoull(text, &end, 10);

		if (*sources->variables[rank_sources[i].required] && isdigit((u8)*text) && !*end &&
		    rank <= INT32_MAX)
			qd_set(owner, rank, rank);
	}
}

/* A scheduler's id comes first, as users know it. A pod comes last: a job may span several. */
static void set_job(struct qd_owner *owner, const struct job_sources *sources)
{
	const char *const names[] = {
		sources->variables[VARIABLE_SLURM_JOB_ID],   sources->slurm_job,
		sources->variables[VARIABLE_PBS_JOBID],	     sources->variables[VARIABLE_LSB_JOBID],
		sources->variables[VARIABLE_PMIX_NAMESPACE], sources->pod,
	};

	for (size_t i = 0; i < ARRAY_SIZE(names) && !owner->job; i++)
		if (*names[i])
			qd_set(owner, job, names[i]);
}

void qd_emit_job(const struct qd_process *process, const qd_tids *tids)
{
	struct job_sources sources = {};
	struct qd_owner owner = {};
	pid_t tid;

	/* The module gives only the cgroup v2 path, but also for a process that /proc lacks. */
	parse_cgroup(&sources, process->cgroup ?: "");
	if (tids->count)
		parse_task_file(&sources, tids->items[0], "cgroup", '\n', parse_cgroup);
	/* A leader that has exited has no environment. */
	qd_for_each(tid, tids)
		if (parse_task_file(&sources, tid, "environ", '\0', parse_variable))
			break;
	qd_set(&owner, pid, process->pid);
	set_rank(&owner, &sources);
	set_job(&owner, &sources);
	if (owner.job || qd_has(&owner, rank))
		qd_emit_record(0, &qd_owner_schema, &owner);
}

/* One child's processes: every MAX_WORKERS-th, starting at index @first. */
struct worker_partition {
	const qd_processes *processes;
	size_t first;
};

static int emit_partition(const void *arg)
{
	const struct worker_partition *partition = arg;

	for (size_t i = partition->first; i < partition->processes->count; i += MAX_WORKERS) {
		qd_tids tids = qd_list_threads(&partition->processes->items[i]);

		qd_emit_job(&partition->processes->items[i], &tids);
		free(tids.items);
	}
	return ferror(stdout) ? -EIO : 0;
}

int qd_collect_jobs(struct qd_supplement *supplement, const qd_processes *processes)
{
	size_t count = min_t(size_t, processes->count, MAX_WORKERS);
	struct qd_child children[MAX_WORKERS];
	int err = 0;

	for (size_t i = 0; i < count; i++)
		qd_child_start(&children[i], emit_partition,
			       &(struct worker_partition){ processes, i }, TIMEOUT_MS);
	for (size_t i = 0; i < count; i++)
		err = qd_supplement_finish_child(supplement, &children[i]) ?: err;
	return err;
}
