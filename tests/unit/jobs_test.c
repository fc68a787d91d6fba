// SPDX-License-Identifier: GPL-2.0
/* Collects the rank and job of real child processes, and filters and redacts by them. */
#include <fcntl.h>
#include <kselftest_harness.h>

#include "cmd/load.h"
#include "collect/libraries.h"
#include "lib/dump_writer.h"
#include "read/dump/read.h"
#include "redact/redactor.h"

#define SLURM_CGROUP "/system.slice/slurmstepd.scope/job_4711/step_0"
#define POD "0f3a1c2e-77aa-4b1d-9c55-0123456789ab"

/* Starts cat with @environment. It exits when *@input_fd is closed. */
static pid_t start_process(char *const *environment, int *input_fd)
{
	int input[2], output[2];
	char byte = 0;
	pid_t pid;

	if (pipe2(input, O_CLOEXEC) || pipe2(output, O_CLOEXEC))
		abort();
	pid = fork();
	if (!pid) {
		dup2(input[0], STDIN_FILENO);
		dup2(output[1], STDOUT_FILENO);
		_exit(execle("/bin/cat", "cat", nullptr, environment));
	}
	if (write(input[1], &byte, 1) != 1 || read(output[0], &byte, 1) != 1)
		abort();
	*input_fd = input[1];
	return pid;
}

static void add_sample(struct qd_model *model, const struct qd_owner *owner, u64 uptime_ns)
{
	struct qd_header header = test_make_header("a", uptime_ns);
	char *bytes;
	size_t len;
	FILE *out = open_memstream(&bytes, &len);
	struct test_dump *dump = test_dump_begin(out, &header);

	test_dump_begin_frame(dump, &qd_owner_schema, owner);
	test_dump_end(dump);
	fclose(out);
	qd_read_dump_bytes(model, (struct qd_blob){ (u8 *)bytes, len }, "sample");
	free(bytes);
}

/* Returns the second of two samples. The job is collected for the first only. */
static const struct qd_sample *load_owner(struct qd_model *model, const struct qd_owner *owner)
{
	add_sample(model, owner, 1);
	qd_load_jobs(model);
	add_sample(model, owner, 2);
	qd_model_finish(model);
	return model->hosts.items[0]->newest;
}

/* Returns "RANK JOB", with -1 and "-" for unknown. The owner's pid in the dump is not its own. */
static const char *identify_process(const char *cgroup, char *const *environment)
{
	static char text[256];
	const struct qd_owner *found;
	struct qd_owner owner = {};
	struct qd_model model = {};
	int input_fd = -1;

	qd_set(&owner, pid, 1 << 23);
	qd_set(&owner, reader_pid, environment ? start_process(environment, &input_fd) : 0);
	qd_set(&owner, cgroup, cgroup);
	found = qd_find_owner(load_owner(&model, &owner), owner.pid);
	snprintf(text, sizeof(text), "%d %s", qd_has(found, rank) ? (int)found->rank : -1,
		 found->job ?: "-");
	if (environment)
		close(input_fd);
	qd_model_free(&model);
	return text;
}

#define EXPECT_IDENTITY(expected, ...) \
	EXPECT_STREQ(expected, identify_process("/", (char *[]){ __VA_ARGS__, nullptr }))

TEST(innermost_launcher_gives_the_rank)
{
	EXPECT_IDENTITY("0 mpirun@1", "PMIX_RANK=0", "PMIX_NAMESPACE=mpirun@1");
	EXPECT_IDENTITY("7 9", "SLURM_PROCID=1", "PMI_RANK=7", "PMIX_NAMESPACE=x",
			"SLURM_JOB_ID=9");
	EXPECT_IDENTITY("12 9", "PMIX_RANK=1", "RANK=12", "LOCAL_RANK=4", "PBS_JOBID=9");
	EXPECT_IDENTITY("5 9", "RANK=1", "OMPI_COMM_WORLD_RANK=5", "LSB_JOBID=9");
}

TEST(invalid_rank_is_ignored)
{
	EXPECT_IDENTITY("-1 9", "RANK=secret", "PMI_RANK=-1", "PMIX_RANK=4294967296", "MY_RANK=3",
			"SLURM_JOB_ID=9");
}

TEST(cgroup_names_the_job_of_a_hidden_process)
{
	EXPECT_STREQ("-1 4711", identify_process(SLURM_CGROUP, nullptr));
	EXPECT_STREQ("-1 " POD, identify_process("/kubepods/burstable/pod" POD "/1a2b", nullptr));
	EXPECT_STREQ(
		"-1 " POD,
		identify_process(
			"/kubepods.slice/kubepods-pod0f3a1c2e_77aa_4b1d_9c55_0123456789ab.slice",
			nullptr));
	EXPECT_STREQ("-1 -", identify_process("/user.slice/job_1/podman", nullptr));
}

TEST(filters_match_whole_names)
{
	static const struct {
		struct qd_filter filter;
		bool matches;
	} cases[] = {
		{ { .job = "4711" }, true },
		{ { .job = "471" }, false },
		{ { .cgroup = "/" }, true },
		{ { .cgroup = SLURM_CGROUP }, true },
		{ { .cgroup = "/sys/fs/cgroup/system.slice/" }, true },
		{ { .cgroup = "system.slice/slurmstepd.scope/job_471" }, false },
	};
	const struct qd_sample *sample;
	struct qd_owner owner = {};
	struct qd_model model = {};

	qd_set(&owner, pid, 412);
	qd_set(&owner, reader_pid, 0);
	qd_set(&owner, cgroup, SLURM_CGROUP);
	sample = load_owner(&model, &owner);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		EXPECT_EQ(cases[i].matches, qd_process_matches(&cases[i].filter, sample, 412));
		EXPECT_FALSE(qd_process_matches(&cases[i].filter, sample, 413));
	}
	qd_model_free(&model);
}

/* A user's function is private even if its name looks like MPI's. */
static void redact_records(struct qd_redactor *redactor, struct qd_owner *owner,
			   struct qd_thread *thread)
{
	struct qd_drop_stats dropped = {};

	qd_set(owner, job, "mpirun-db7@1");
	qd_set(thread, user_stack, "ucp_worker_progress;PMPI_Wait;MPI_secret;main");
	qd_set(thread, public_frames, 0b11);
	qd_redact_record(redactor, &qd_owner_schema, owner, &dropped);
	qd_redact_record(redactor, &qd_thread_schema, thread, &dropped);
}

TEST(redaction_covers_the_job_and_keeps_public_frames)
{
	struct qd_redactor redactor;
	struct qd_thread thread = {};
	struct qd_owner owner = {};

	ASSERT_EQ(0, qd_redactor_init(&redactor));
	redact_records(&redactor, &owner, &thread);
	qd_redactor_finalize(&redactor);
	redact_records(&redactor, &owner, &thread);
	EXPECT_STREQ("job1", owner.job);
	EXPECT_STREQ("ucp_worker_progress;PMPI_Wait;function1;main", thread.user_stack);
	qd_redactor_free(&redactor);
}

TEST(only_known_libraries_are_public)
{
	EXPECT_TRUE(qd_maps_public_library("0-1 r--p 0 0:0 1 /usr/lib/libmpi.so.40.30.4\n"));
	EXPECT_TRUE(qd_maps_public_library("0-1 r--p 0 0:0 1 /a/mca_pml_ucx.so (deleted)\n"));
	EXPECT_FALSE(qd_maps_public_library("0-1 r--p 0 0:0 1 /a/libmpi_solver.so\n"));
	EXPECT_FALSE(qd_maps_public_library("0-1 r--p 0 0:0 1 /a/libmpi.so/solver\n"));
}

TEST_HARNESS_MAIN
