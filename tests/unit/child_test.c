// SPDX-License-Identifier: GPL-2.0
/* Tests collect/child.c with collectors that succeed, fail, crash and hang. */
#include <fcntl.h>
#include <kselftest_harness.h>

#include "collect/child.h"

constexpr unsigned int LONG_TIMEOUT_MS = 20000;
constexpr unsigned int PAUSE_MS = 4000;

static int print_text(const void *text)
{
	fputs(text, stdout);
	return 0;
}

static int print_and_fail(const void *text)
{
	print_text(text);
	return -ENODEV;
}

static int print_and_crash(const void *text)
{
	print_text(text);
	return raise(SIGKILL);
}

static int print_and_hang(const void *text)
{
	print_text(text);
	return pause();
}

static int stop_parent_then_print(const void *text)
{
	kill(getppid(), SIGSTOP);
	usleep((PAUSE_MS + 100) * 1000);
	kill(getppid(), SIGCONT);
	usleep(50000);
	return print_text(text);
}

static bool consume_and_compare(struct qd_bytes *output, const char *text)
{
	bool equal = output->len == strlen(text) && !memcmp(output->data, text, output->len);

	free(output->data);
	return equal;
}

TEST(output_is_kept_on_success_failure_and_signal)
{
	struct qd_bytes output;

	EXPECT_EQ(0, qd_child_run(print_text, "complete", LONG_TIMEOUT_MS, &output));
	EXPECT_TRUE(consume_and_compare(&output, "complete"));
	EXPECT_EQ(-ENODEV, qd_child_run(print_and_fail, "partial", LONG_TIMEOUT_MS, &output));
	EXPECT_TRUE(consume_and_compare(&output, "partial"));
	EXPECT_EQ(-ECANCELED, qd_child_run(print_and_crash, "last", LONG_TIMEOUT_MS, &output));
	EXPECT_TRUE(consume_and_compare(&output, "last"));
}

TEST(ignored_sigchld_does_not_lose_the_result)
{
	struct qd_bytes output;

	signal(SIGCHLD, SIG_IGN);
	EXPECT_EQ(0, qd_child_run(print_text, "complete", LONG_TIMEOUT_MS, &output));
	EXPECT_TRUE(consume_and_compare(&output, "complete"));
}

TEST(hung_child_inherits_no_file_and_times_out)
{
	struct qd_bytes output;
	struct qd_child child;
	int pipe_fds[2];
	char byte;

	ASSERT_EQ(0, pipe(pipe_fds));
	qd_child_start(&child, print_and_hang, "so far", 1);
	close(pipe_fds[1]);
	EXPECT_EQ(0, read(pipe_fds[0], &byte, 1));
	while (lseek(child.output_fd, 0, SEEK_CUR) == 0)
		usleep(1000);
	EXPECT_EQ(-ETIMEDOUT, qd_child_finish(&child, &output));
	EXPECT_TRUE(consume_and_compare(&output, "so far"));
}

TEST(time_while_stopped_does_not_count_toward_the_timeout)
{
	struct qd_bytes output;

	EXPECT_EQ(0, qd_child_run(stop_parent_then_print, "complete", PAUSE_MS, &output));
	EXPECT_TRUE(consume_and_compare(&output, "complete"));
}

TEST_HARNESS_MAIN
