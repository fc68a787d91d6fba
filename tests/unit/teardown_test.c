// SPDX-License-Identifier: GPL-2.0
/* Tests that a teardown is a finding only if it makes no progress. */
#include <kselftest_harness.h>

#include "analysis/diagnose.h"
#include "lib/dump_writer.h"
#include "read/dump/read.h"
#include "rules/rules.h"
#include "util/clock.h"

constexpr u64 START_NS = 100 * QD_NSEC_PER_SEC;
constexpr u32 PID = 412;
constexpr u32 LQPN = 17;

/* Two samples a second apart, of a host whose process PID has a PD. */
struct teardown_spec {
	bool qp_in_destroy, unregistering;
	bool kernel_owner; /* of the PDs */
	bool advancing; /* the first sample has one more PD */
	enum qd_event_kind event_kind;
	u64 event_age_ms; /* at the second sample; 0 for no event */
	bool blocked, spinning; /* a thread in ibv_destroy_qp() */
	u32 kernel_samples;
};

static void write_thread(struct test_dump *dump, const struct teardown_spec *spec, bool is_first)
{
	struct qd_thread thread = {};

	qd_set(&thread, pid, PID);
	qd_set(&thread, tid, PID);
	qd_set(&thread, task_state, spec->blocked ? QD_TASK_BLOCKED : QD_TASK_RUNNING);
	qd_set(&thread, switches, 5);
	if (spec->blocked)
		qd_set(&thread, kernel_stack, "ib_destroy_qp_user;uverbs_destroy_uobject");
	if (spec->spinning && is_first) {
		qd_set(&thread, call, "ibv_destroy_qp");
		qd_set(&thread, user_stack, "ibv_destroy_qp;main");
		qd_set(&thread, samples, 16);
		qd_set(&thread, kernel_samples, spec->kernel_samples);
	}
	test_dump_begin_frame(dump, &qd_thread_schema, &thread);
}

static void write_event(struct test_dump *dump, const struct teardown_spec *spec)
{
	struct qd_event event = {};

	qd_set(&event, kind, spec->event_kind);
	qd_set(&event, uptime_ns,
	       START_NS + QD_NSEC_PER_SEC - spec->event_age_ms * QD_NSEC_PER_MSEC);
	qd_set(&event, device, "dev0");
	if (spec->event_kind == QD_KIND_DESTROY)
		qd_set(&event, lqpn, LQPN);
	test_dump_begin_frame(dump, &qd_event_schema, &event);
}

static void write_device(struct test_dump *dump, const struct teardown_spec *spec, bool is_first)
{
	struct qd_device device = {};
	struct qd_qp qp = {};
	struct qd_pd pd = {};

	qd_set(&device, name, "dev0");
	qd_set(&device, unregistering, spec->unregistering);
	test_dump_begin_frame(dump, &qd_device_schema, &device);
	qd_set(&qp, lqpn, LQPN);
	qd_set(&qp, in_destroy, true);
	if (spec->qp_in_destroy)
		test_dump_begin_frame(dump, &qd_qp_schema, &qp);
	qd_set(&pd, comm, "app");
	qd_set(&pd, kernel, spec->kernel_owner);
	if (!spec->kernel_owner)
		qd_set(&pd, pid, PID);
	for (int pdn = 0; pdn <= (is_first && spec->advancing); pdn++) {
		qd_set(&pd, pdn, pdn);
		test_dump_begin_frame(dump, &qd_pd_schema, &pd);
	}
}

static void add_sample(struct qd_model *model, const struct teardown_spec *spec, bool is_first)
{
	struct qd_header header = test_make_header("a", START_NS + !is_first * QD_NSEC_PER_SEC);
	char *bytes;
	size_t len;
	FILE *out = open_memstream(&bytes, &len);
	struct test_dump *dump = test_dump_begin(out, &header);

	if (spec->blocked || spec->spinning)
		write_thread(dump, spec, is_first);
	if (spec->event_age_ms && !is_first)
		write_event(dump, spec);
	write_device(dump, spec, is_first);
	test_dump_end(dump);
	fclose(out);
	qd_read_dump_bytes(model, (struct qd_blob){ (u8 *)bytes, len }, "sample");
	free(bytes);
}

/* Returns "CAUSE PID" of the first finding, with '?' after a suspected cause, or "". */
static const char *diagnose_spec(struct teardown_spec spec)
{
	static char text[64];
	struct qd_model model = {};
	struct qd_report report;

	add_sample(&model, &spec, true);
	add_sample(&model, &spec, false);
	qd_model_finish(&model);
	qd_diagnose_model(&report, &model, &(struct qd_filter){}, &qd_rules);
	text[0] = '\0';
	if (report.findings.count) {
		const struct qd_finding *finding = report.findings.items[0];

		snprintf(text, sizeof(text), "%s%s %u", finding->edge->cause,
			 finding->proven ? "" : "?", finding->edge->at_fault.pid);
	}
	qd_report_free(&report);
	qd_model_free(&model);
	return text;
}

#define EXPECT_VERDICT(expected, ...) \
	EXPECT_STREQ(expected, diagnose_spec((struct teardown_spec){ __VA_ARGS__ }))

TEST(destroy_behind_other_destroys_is_no_finding)
{
	EXPECT_VERDICT("teardown-stuck 412", .qp_in_destroy = true, .blocked = true);
	EXPECT_VERDICT("", .qp_in_destroy = true, .blocked = true, .advancing = true);
}

TEST(reused_qp_number_is_no_finding)
{
	EXPECT_VERDICT("teardown-stuck 0", .qp_in_destroy = true, .event_kind = QD_KIND_DESTROY,
		       .event_age_ms = 1500);
	EXPECT_VERDICT("", .qp_in_destroy = true, .event_kind = QD_KIND_DESTROY, .event_age_ms = 2);
}

TEST(removal_is_a_finding_if_held_or_overdue)
{
	EXPECT_VERDICT("teardown-stuck 412", .unregistering = true);
	EXPECT_VERDICT("", .unregistering = true, .advancing = true);
	EXPECT_VERDICT("", .unregistering = true, .kernel_owner = true,
		       .event_kind = QD_KIND_REMOVAL, .event_age_ms = 3000);
	EXPECT_VERDICT("teardown-stuck 0", .unregistering = true, .kernel_owner = true,
		       .event_kind = QD_KIND_REMOVAL, .event_age_ms = 30000);
}

TEST(only_a_spin_in_user_mode_is_a_finding)
{
	EXPECT_VERDICT("teardown-stuck? 412", .spinning = true);
	EXPECT_VERDICT("", .spinning = true, .kernel_samples = 12);
	EXPECT_VERDICT("", .spinning = true, .advancing = true);
}

TEST_HARNESS_MAIN
