// SPDX-License-Identifier: GPL-2.0
/* Counter scaling, scheduling patterns, and the view of hardware counters, which guests lack. */
#include <kselftest_harness.h>

#include "lib/dump_writer.h"
#include "model/cpu.h"
#include "read/dump/read.h"
#include "render/json/show.h"
#include "render/views.h"

static constexpr u64 MS = 1'000'000;

static struct qd_perf_count make_count(u64 value, u64 enabled_ns, u64 running_ns)
{
	struct qd_perf_count count = {};

	qd_set(&count, status, QD_COUNT_STATUS_COUNTED);
	qd_set(&count, value, value);
	qd_set(&count, enabled_ns, enabled_ns);
	qd_set(&count, running_ns, running_ns);
	return count;
}

TEST(multiplexed_counters_are_scaled)
{
	static const struct {
		u64 value, enabled_ns, running_ns, expected, percent;
	} cases[] = {
		{ 1000, 500, 500, 1000, 100 },
		{ 1000, 500, 125, 4000, 25 },
		{ 1, 5, 3, 2, 60 },
		{ 1000, 1000, 999, 1001, 99 },
		{ 0, 0, 0, 0, 100 }, /* the thread slept */
		{ 7, 100, 200, 7, 100 },
		{ 200000 * MS, 60000 * MS, 20000 * MS, 600000 * MS,
		  33 }, /* the product overflows u64 */
		{ UINT64_MAX, 4, 1, UINT64_MAX, 25 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct qd_perf_count count =
			make_count(cases[i].value, cases[i].enabled_ns, cases[i].running_ns);
		struct qd_counter_estimate estimate = qd_estimate_counter(&count);

		EXPECT_EQ(QD_COUNT_STATUS_COUNTED, estimate.status);
		EXPECT_EQ(cases[i].expected, estimate.value);
		EXPECT_EQ(cases[i].percent, estimate.percent);
	}
}

TEST(uncounted_counters_have_no_value)
{
	struct qd_perf_count never_scheduled = make_count(0, 500, 0), unsupported = {};

	qd_set(&unsupported, status, QD_COUNT_STATUS_NOT_SUPPORTED);
	EXPECT_EQ(QD_COUNT_STATUS_NOT_COUNTED, qd_estimate_counter(&never_scheduled).status);
	EXPECT_EQ(QD_COUNT_STATUS_NOT_SUPPORTED, qd_estimate_counter(&unsupported).status);
	EXPECT_EQ(QD_COUNT_STATUS_NOT_COUNTED, qd_estimate_counter(NULL).status);
}

static struct qd_thread_usage make_usage(enum qd_task_state state, u64 sleeps)
{
	struct qd_thread_usage usage = {};

	qd_set(&usage, pid, 412);
	qd_set(&usage, tid, 412);
	qd_set(&usage, comm, "app\033[2J");
	qd_set(&usage, interval_ns, 500 * MS);
	qd_set(&usage, task_state, state);
	qd_set(&usage, sleeps, sleeps);
	return usage;
}

TEST(scheduling_patterns_are_classified)
{
	static const struct {
		enum qd_task_state state;
		u64 sleeps, cpu_ms;
		enum qd_scheduling_pattern expected;
	} cases[] = {
		{ QD_TASK_RUNNING, 0, 500, QD_SCHED_SPINNING },
		{ QD_TASK_RUNNING, 0, 60, QD_SCHED_SPINNING }, /* on a shared CPU */
		{ QD_TASK_RUNNING, 2, 495, QD_SCHED_SPINNING },
		{ QD_TASK_RUNNING, 900, 300, QD_SCHED_INTERMITTENT },
		{ QD_TASK_SLEEPING, 1, 1, QD_SCHED_INTERMITTENT },
		{ QD_TASK_SLEEPING, 0, 0, QD_SCHED_SLEEPING },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct qd_thread_usage usage = make_usage(cases[i].state, cases[i].sleeps);

		EXPECT_EQ(cases[i].expected,
			  qd_get_scheduling_pattern(&usage, cases[i].cpu_ms * MS));
	}
}

static void add_count(struct test_dump *dump, enum qd_counter counter, struct qd_perf_count count)
{
	qd_set(&count, tid, 412);
	qd_set(&count, counter, counter);
	test_dump_begin_frame(dump, &qd_perf_count_schema, &count);
}

static void read_multiplexed_dump(struct qd_model *model)
{
	struct qd_thread_usage usage = make_usage(QD_TASK_RUNNING, 0);
	struct qd_header header = test_make_header("a", 1000 * MS);
	struct qd_perf_count unsupported = {};
	char *bytes;
	size_t len;
	FILE *out = open_memstream(&bytes, &len);
	struct test_dump *dump = test_dump_begin(out, &header);

	qd_set(&unsupported, status, QD_COUNT_STATUS_NOT_SUPPORTED);
	test_dump_begin_frame(dump, &qd_thread_usage_schema, &usage);
	add_count(dump, QD_COUNT_TIME, make_count(500 * MS, 500 * MS, 500 * MS));
	add_count(dump, QD_COUNT_USER_CYCLES, make_count(111111, 500 * MS, 250 * MS));
	add_count(dump, QD_COUNT_USER_INSTRUCTIONS, make_count(333333, 500 * MS, 500 * MS));
	add_count(dump, QD_COUNT_USER_REFERENCES, make_count(0, 500 * MS, 0));
	add_count(dump, QD_COUNT_USER_MISSES, unsupported);
	test_dump_end(dump);
	fclose(out);
	qd_read_dump_bytes(model, (struct qd_blob){ (u8 *)bytes, len }, "multiplexed");
	qd_model_finish(model);
	free(bytes);
}

TEST(cpu_view_shows_hardware_counters)
{
	struct qd_filter filter = {};
	struct qd_model model = {};
	struct qd_show_context show = { .model = &model,
					.filter = &filter,
					.view = &qd_show_views[QD_VIEW_CPU] };
	char *text;
	size_t len;

	read_multiplexed_dump(&model);
	show.out = open_memstream(&text, &len);
	show.terminal = qd_detect_terminal(show.out);
	qd_show_views[QD_VIEW_CPU].print(&show, model.hosts.items[0]->newest);
	qd_print_show_json(&show);
	fclose(show.out);
	EXPECT_NE(NULL, strstr(text, " ~222222        333333  not counted  not supported\n"))
	TH_LOG("%s", text);
	EXPECT_NE(NULL, strstr(text, "\"value\":222222,\"counted_percent\":50"));
	EXPECT_NE(NULL, strstr(text, "\"not-supported\",\"value\":null"));
	EXPECT_EQ(NULL, strchr(text, '\033'));
	free(text);
	qd_model_free(&model);
}

TEST_HARNESS_MAIN
