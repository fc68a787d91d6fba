// SPDX-License-Identifier: GPL-2.0
/* Collects the threads of a real process and reads the records back. Needs root. */
// seconds: 5
// kernels: 6.12
// setup: true
// guest: --icount
#include <fcntl.h>
#include <infiniband/verbs.h>
#include <kselftest_harness.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "analysis/diagnose.h"
#include "collect/procfs.h"
#include "collect/threads.h"
#include "collect/unwind.h"
#include "lib/dump_writer.h"
#include "read/dump/read.h"
#include "rules/rules.h"

constexpr int WORKER_COUNT = 200;
#define LOW_ADDRESS ((void *)0x100000)

[[gnu::noinline]] static void *run_worker(void *)
{
	pause();
	return nullptr;
}

/* Interposes read() for libibverbs. It uses a frame pointer, as some distributions' libc does. */
ssize_t read(int fd, void *buf, size_t nbytes)
{
	const void *volatile frame = __builtin_frame_address(0);
	ssize_t len = syscall(SYS_read, fd, buf, nbytes);

	return frame ? len : -1;
}

/* Blocks in ibv_get_cq_event(). An empty pipe serves as a completion channel without events. */
[[noreturn]] static void wait_for_cq_event(int ready)
{
	struct ibv_comp_channel channel = { 0 };
	struct ibv_cq *cq;
	pthread_t thread;
	void *context;
	int pipe_fds[2];

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	for (int i = 0; i < WORKER_COUNT; i++)
		pthread_create(&thread, nullptr, run_worker, nullptr);
	if (pipe(pipe_fds))
		_exit(1);
	channel.fd = pipe_fds[0];
	close(ready);
	_exit(ibv_get_cq_event(&channel, &cq, &context));
}

FIXTURE(owner)
{
	struct qd_model model;
	pid_t pid;
};

FIXTURE_SETUP(owner)
{
	int ready[2];
	char byte;

	ASSERT_EQ(0, pipe(ready));
	self->pid = fork();
	if (!self->pid)
		wait_for_cq_event(ready[1]);
	close(ready[1]);
	ASSERT_EQ(0, read(ready[0], &byte, 1));
}

FIXTURE_TEARDOWN(owner)
{
	kill(self->pid, SIGKILL);
	qd_model_free(&self->model);
}

static const qd_record_list *collect_threads(struct qd_model *model, pid_t pid, u64 start_ns)
{
	struct qd_header header = test_make_header("a", 1);
	struct qd_supplement supplement;
	struct qd_owner owner = { 0 };
	struct qd_bytes dump, threads;
	FILE *out = open_memstream((char **)&dump.data, &dump.len);
	struct test_dump *writer = test_dump_begin(out, &header);

	qd_set(&owner, pid, pid);
	qd_set(&owner, start_ns, start_ns);
	test_dump_begin_frame(writer, &qd_owner_schema, &owner);
	test_dump_begin_frame(writer, &qd_owner_schema, &owner);
	test_dump_end(writer);
	fclose(out);
	qd_supplement_begin(&supplement, (struct qd_blob){ dump.data, dump.len });
	qd_collect_user_stacks(&supplement, (struct qd_blob){ dump.data, dump.len });
	threads = qd_supplement_end(&supplement);
	qd_model_free(model);
	qd_read_dump_bytes(model, (struct qd_blob){ dump.data, dump.len }, "dump");
	qd_read_dump_bytes(model, (struct qd_blob){ threads.data, threads.len }, "threads");
	qd_model_finish(model);
	free(dump.data);
	free(threads.data);
	return &model->hosts.items[0]->newest->tables[QD_REC_THREAD];
}

static bool is_blocked_in_read(pid_t pid)
{
	struct qd_thread leader = { .pid = pid, .tid = pid };
	char text[QD_TASK_FILE_MAX], *end;
	long number = strtol(qd_read_task_file(&leader, "syscall", text), &end, 10);

	return end != text && number == SYS_read;
}

TEST_F_TIMEOUT(owner, blocked_thread_reports_its_verbs_call, 240)
{
	const struct qd_thread *leader;
	const qd_record_list *threads;

	while (!is_blocked_in_read(self->pid))
		usleep(10000);
	threads = collect_threads(&self->model, self->pid, 0);
	EXPECT_FALSE(self->model.damaged);
	ASSERT_EQ(WORKER_COUNT + 1, threads->count);
	leader = threads->items[0];
	ASSERT_TRUE(leader->call && leader->user_stack);
	EXPECT_EQ(self->pid, leader->tid);
	EXPECT_EQ(QD_TASK_SLEEPING, leader->task_state);
	EXPECT_STREQ("ibv_get_cq_event", leader->call);
	EXPECT_TRUE(strstr(leader->user_stack, ";ibv_get_cq_event") != nullptr);
	EXPECT_TRUE(strstr(leader->user_stack, "0x") == nullptr);
}

TEST_F(owner, reused_pid_is_skipped)
{
	EXPECT_EQ(0, collect_threads(&self->model, self->pid, 1)->count);
}

static volatile bool spinning = true;
static int ready_fd;

[[gnu::noinline]] static int spin_on_lock(void)
{
	close(ready_fd);
	while (spinning)
		;
	return 0;
}

/* Like ibv_destroy_qp(), it leaves no frame. */
[[gnu::noinline]] static int ibv_destroy_fake(void)
{
	[[gnu::musttail]] return spin_on_lock();
}

[[gnu::noinline]] static int spin_in_destroy(void)
{
	return ibv_destroy_fake() + 1;
}

[[gnu::noinline]] static int spin_on_clock(void)
{
	struct timespec now;

	close(ready_fd);
	while (spinning)
		clock_gettime(CLOCK_MONOTONIC, &now);
	return 0;
}

[[gnu::noinline]] static void *poll_with_short_sleeps(void *)
{
	while (spinning)
		usleep(50);
	return nullptr;
}

constexpr int POLLER_COUNT = 16;

static int start_pollers(void)
{
	pthread_t thread;

	for (int i = 0; i < POLLER_COUNT; i++)
		pthread_create(&thread, nullptr, poll_with_short_sleeps, nullptr);
	close(ready_fd);
	return pause();
}

/* The child runs @function, which closes ready_fd. It is killed when the case ends. */
static pid_t start_child(int (*function)(void))
{
	int ready[2];
	char byte;
	pid_t pid;

	if (pipe(ready))
		abort();
	ready_fd = ready[1];
	pid = fork();
	if (!pid) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		_exit(function());
	}
	close(ready[1]);
	return read(ready[0], &byte, 1) ? -1 : pid;
}

static bool has_frame(const struct qd_thread *thread, const char *function)
{
	return thread->user_stack && strstr(thread->user_stack, function);
}

TEST(spinning_thread_is_sampled_through_a_tail_call)
{
	struct qd_model model = {};
	const struct qd_thread *thread =
		collect_threads(&model, start_child(spin_in_destroy), 0)->items[0];

	ASSERT_TRUE(has_frame(thread, "spin_on_lock;ibv_destroy_fake;spin_in_destroy;"));
	EXPECT_STREQ("ibv_destroy_fake", thread->call ?: "");
	EXPECT_EQ(QD_TASK_RUNNING, thread->task_state);
	EXPECT_TRUE(thread->samples && qd_has(thread, kernel_samples));
}

TEST(thread_in_the_vdso_is_unwound)
{
	struct qd_model model = {};

	EXPECT_TRUE(has_frame(collect_threads(&model, start_child(spin_on_clock), 0)->items[0],
			      ";spin_on_clock;"));
}

TEST(short_sleeps_do_not_lose_the_stack)
{
	struct qd_model model = {};
	const qd_record_list *threads = collect_threads(&model, start_child(start_pollers), 0);
	const struct qd_thread *thread;
	int count = 0;

	qd_for_each(thread, threads)
		count += has_frame(thread, "poll_with_short_sleeps");
	EXPECT_EQ(POLLER_COUNT, count);
}

/* As a container runtime's default profile does. It applies to this case's process only. */
static int deny_perf_event_open(void)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};

	return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
		     &(struct sock_fprog){ ARRAY_SIZE(code), code });
}

TEST(denied_perf_gives_a_note)
{
	struct qd_model model = {};
	struct qd_report report;

	ASSERT_EQ(0, deny_perf_event_open());
	ASSERT_EQ(1, collect_threads(&model, start_child(spin_in_destroy), 0)->count);
	qd_diagnose_model(&report, &model, &(struct qd_filter){}, &qd_rules);
	ASSERT_EQ(1, report.notes.count);
	EXPECT_STREQ("unsampled", report.notes.items[0].kind);
}

/* Returns the symbol that the unwinder finds for a pc @offset bytes into run_worker(). */
static const char *resolve_worker_symbol(size_t offset)
{
	struct qd_unwinder *unwinder = qd_unwinder_open(getpid());
	struct qd_stack stack = { 0 };

	if (unwinder)
		qd_unwind_stack(unwinder, getpid(), 0, (uintptr_t)run_worker + offset, &stack);
	return stack.functions[0] ?: "?";
}

static bool map_at_low_address(int fd)
{
	return mmap(LOW_ADDRESS, 1 << 17, PROT_READ, MAP_SHARED | MAP_FIXED_NOREPLACE, fd, 0) !=
	       MAP_FAILED;
}

/* This happens on a page fault at a function's first instruction. */
TEST(pc_at_function_entry_is_resolved)
{
	EXPECT_STREQ("run_worker", resolve_worker_symbol(0));
}

/* Opening the file would break the lease, and SIGIO would kill this process. */
TEST(mapped_data_is_not_opened)
{
	int fd = shm_open("leased", O_RDWR | O_CREAT, 0600);

	ASSERT_EQ(0, ftruncate(fd, 1));
	ASSERT_EQ(0, fcntl(fd, F_SETLEASE, F_WRLCK));
	ASSERT_TRUE(map_at_low_address(fd));
	EXPECT_STREQ("run_worker", resolve_worker_symbol(1));
}

/* Backtrace libraries map the executable a second time. */
TEST(second_mapping_does_not_shift_symbols)
{
	ASSERT_TRUE(map_at_low_address(open("/proc/self/exe", O_RDONLY)));
	EXPECT_STREQ("run_worker", resolve_worker_symbol(1));
}

static int abort_collector(const void *)
{
	signal(SIGABRT, SIG_DFL);
	abort();
}

/* RLIMIT_CORE does not apply to a pipe. core_pipe_limit makes the kernel wait for the helper. */
TEST(crashing_collector_dumps_no_core)
{
	struct qd_bytes output;

	ASSERT_EQ(0, system("cd /proc/sys/kernel && echo 1 >core_pipe_limit && "
			    "echo '|/bin/touch /dev/shm/core' >core_pattern"));
	EXPECT_EQ(-ECANCELED, qd_child_run(abort_collector, nullptr, 20000, &output));
	EXPECT_EQ(-1, access("/dev/shm/core", F_OK));
	free(output.data);
}

TEST_HARNESS_MAIN
