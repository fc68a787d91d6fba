// SPDX-License-Identifier: GPL-2.0
/* Tests the thresholds of watch, the outcome of a stall, and which bundles are kept. */
#include <fcntl.h>
#include <kselftest_harness.h>

#include "cmd/watch_retention.h"
#include "lib/model_builder.h"
#include "rules/rules.h"
#include "util/clock.h"

/* clang-format off */
#define SENDER { 'a', 17 }, { 'a', 18 }
#define RECEIVER { 'a', 18 }, { 'a', 17 }
#define TO_REMOTE { 'a', 17 }, { 'b', 18 }
#define SPEC(...) (&(struct test_model_spec){ __VA_ARGS__ })
/* clang-format on */

static const struct qd_stall_thresholds thresholds = { 10 * QD_NSEC_PER_SEC,
						       300 * QD_NSEC_PER_SEC };

/* Runs a tick @seconds after the first. Returns "WAITS/STALLS/PERSISTENT_STALLS". */
static const char *run_tick(const struct test_model_spec *spec, u64 seconds,
			    qd_stall_records *records)
{
	struct qd_activity_report activity;
	struct qd_sample *sample;
	struct qd_model model;
	static char text[64];

	test_build_model(&model, spec);
	qd_for_each(sample, &model.dumps)
		sample->header.uptime_ns += seconds * QD_NSEC_PER_SEC;
	qd_compute_activity(&activity, &model, &(struct qd_filter){}, &qd_rules_with_pauses,
			    &thresholds, records);
	snprintf(text, sizeof(text), "%zu/%zu/%llu", activity.waits.count, activity.stalls.count,
		 activity.devices.items[0].persistent_stalls);
	qd_activity_report_free(&activity);
	qd_model_free(&model);
	return text;
}

static void expect_ticks(struct __test_metadata *_metadata, const struct test_model_spec *spec,
			 const char *at_start, const char *after_15_s, const char *after_300_s)
{
	qd_stall_records records = {};

	EXPECT_STREQ(at_start, run_tick(spec, 0, &records));
	EXPECT_STREQ(after_15_s, run_tick(spec, 15, &records));
	EXPECT_STREQ(after_300_s, run_tick(spec, 300, &records));
	free(records.items);
}

TEST(application_waits_have_their_own_threshold)
{
	expect_ticks(_metadata, SPEC(.qps = { { TO_REMOTE, .sends = 1, .rnr = true } }), "1/0/0",
		     "1/0/0", "0/1/1");
	expect_ticks(_metadata, SPEC(.qps = { { TO_REMOTE, .receives = 1, .unpolled = 2 } }),
		     "1/0/0", "1/0/0", "0/1/1");
	expect_ticks(_metadata, SPEC(.hardware = true, .qps = { { TO_REMOTE, .sends = 1 } }),
		     "1/0/0", "1/0/0", "0/1/1");
}

TEST(faults_are_persistent_after_seconds)
{
	expect_ticks(_metadata, SPEC(.qps = { { TO_REMOTE, .sends = 1 } }), "0/1/0", "0/1/1",
		     "0/1/1");
	expect_ticks(_metadata, SPEC(.qps = { { TO_REMOTE, .error = QD_WC_RNR_RETRY_EXC_ERR } }),
		     "0/1/0", "0/1/1", "0/1/1");
	expect_ticks(_metadata,
		     SPEC(.qps = { { SENDER, .sends = 1, .rnr = true },
				   { RECEIVER, .pid = 200, .stopped = true } }),
		     "0/1/0", "0/1/1", "0/1/1");
}

TEST(one_sample_without_the_rnr_flag_is_not_persistent)
{
	qd_stall_records records = {};

	run_tick(SPEC(.qps = { { TO_REMOTE, .sends = 1, .rnr = true } }), 0, &records);
	EXPECT_STREQ("0/1/0", run_tick(SPEC(.qps = { { TO_REMOTE, .sends = 1 } }), 60, &records));
	EXPECT_STREQ("0/1/1", run_tick(SPEC(.qps = { { TO_REMOTE, .sends = 1 } }), 70, &records));
	free(records.items);
}

/* The outcome of a stalled send of QP 17, when the host next looks like @spec. */
static enum qd_stall_outcome get_outcome(const struct test_model_spec *spec,
					 struct qd_filter filter)
{
	struct qd_captured_stall stall = {};
	qd_stall_records records = {};
	enum qd_stall_outcome outcome;
	struct qd_model model;

	run_tick(SPEC(.qps = { { TO_REMOTE, .sends = 1 } }), 0, &records);
	stall.key = records.items[0].key;
	run_tick(spec, 2, &records);
	test_build_model(&model, spec);
	outcome = qd_get_stall_outcome(&stall, model.hosts.items[0]->newest, &filter, &records);
	qd_model_free(&model);
	free(records.items);
	return outcome;
}

TEST(a_stall_clears_only_if_its_queue_resumes)
{
	const struct qd_filter all = {}, other_process = { .pid = { 200, true } };

	EXPECT_EQ(get_outcome(SPEC(.qps = { { TO_REMOTE, .sends = 1 } }), all), QD_STALL_PENDING);
	EXPECT_EQ(get_outcome(SPEC(.qps = { { TO_REMOTE } }), all), QD_STALL_CLEARED);
	EXPECT_EQ(get_outcome(SPEC(.qps = { { TO_REMOTE } }), other_process), QD_STALL_PENDING);
	EXPECT_EQ(get_outcome(SPEC(.qps = { { TO_REMOTE, .pid = 200 } }), all), QD_STALL_UNCLEARED);
	EXPECT_EQ(get_outcome(SPEC(.qps = { { RECEIVER } }), all), QD_STALL_UNCLEARED);
}

static void set_outcome(int directory_fd, const char *name, enum qd_stall_outcome outcome)
{
	struct qd_bundle_state state = { .outcome = outcome, .boot_id = "boot" };

	if (outcome == QD_STALL_PENDING)
		qd_append(&state.stalls, ((struct qd_captured_stall){ { 1, QD_REC_QP, 17, 100 } }));
	qd_save_bundle_state(directory_fd, name, &state);
	free(state.stalls.items);
}

/* '+' saves bundle NAME with 10 bytes, and '*' with 100. '-' clears its stall, and '!' kills its job. */
static void apply_step(int directory_fd, char action, const char *name)
{
	if (action == '+' || action == '*') {
		int fd = openat(directory_fd, name, O_WRONLY | O_CREAT, 0600);

		if (ftruncate(fd, action == '+' ? 10 : 100))
			abort();
		close(fd);
	}
	set_outcome(directory_fd, name,
		    action == '-' ? QD_STALL_CLEARED :
		    action == '!' ? QD_STALL_UNCLEARED :
				    QD_STALL_PENDING);
}

/*
 * Applies the pairs of action and name in @steps, each from the files alone, as after a restart.
 * Returns the names that remain, with a dot before a held one.
 */
static const char *run_steps(u32 max_bundles, u64 max_bytes, const char *steps)
{
	char path[] = "/tmp/watch_test.XXXXXX";
	int fd = open(mkdtemp(path), O_RDONLY | O_DIRECTORY);
	qd_stored_bundles bundles = {};
	struct qd_stored_bundle bundle;
	static char names[64];
	char *end = names;

	for (; *steps; steps += 2) {
		apply_step(fd, steps[0], (char[]){ steps[1], 0 });
		qd_list_stored_bundles(&bundles, fd, "[a-z]");
		qd_apply_retention(&bundles, fd,
				   &(struct qd_retention_limits){ max_bundles, max_bytes });
	}
	qd_list_stored_bundles(&bundles, fd, "[a-z]");
	qd_for_each(bundle, &bundles) {
		char *file_name = end;

		end += sprintf(end, "%s%s", bundle.is_held ? "." : "", bundle.name);
		unlinkat(fd, file_name, 0);
	}
	qd_list_stored_bundles(&bundles, fd, "[a-z]");
	qd_stored_bundles_free(&bundles);
	close(fd);
	return rmdir(path) ? "a state file is left" : names;
}

TEST(the_first_and_the_newest_uncleared_bundles_are_kept)
{
	EXPECT_STREQ("ad", run_steps(2, 1000, "+a!a+b!b+c!c+d!d"));
	EXPECT_STREQ("acd", run_steps(9, 30, "+a!a+b!b+c!c+d!d"));
	EXPECT_STREQ("a", run_steps(9, 30, "*a!a+b"));
	EXPECT_STREQ("ab", run_steps(9, 30, "+a!a+b!b*c"));
}

TEST(a_cleared_bundle_displaces_no_other)
{
	EXPECT_STREQ("a.bc", run_steps(2, 1000, "+a!a+b!b+c"));
	EXPECT_STREQ("ab", run_steps(2, 1000, "+a!a+b!b+c-c+d-d"));
	EXPECT_STREQ("ab", run_steps(2, 1000, "+a+b+c-c"));
	EXPECT_STREQ("ab", run_steps(2, 1000, "+a!a+b!b+c+d+e+f-c-e-f"));
	EXPECT_STREQ("abc", run_steps(9, 110, "+a!a+b!b+c!c*d-d"));
}

TEST(cleared_bundles_are_removed_first)
{
	EXPECT_STREQ("bc", run_steps(2, 1000, "+a-a+b!b+c"));
	EXPECT_STREQ("b", run_steps(1, 1000, "+a-a+b"));
	EXPECT_STREQ("bde", run_steps(3, 1000, "+a-a+b!b+c-c+d-d+e-e"));
}

TEST_HARNESS_MAIN
