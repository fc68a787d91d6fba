// SPDX-License-Identifier: GPL-2.0
/* Tests the rules on fabrics, drivers, clusters and damaged dumps that a guest cannot reproduce. */
#include <kselftest_harness.h>

#include "analysis/diagnose.h"
#include "analysis/evidence.h"
#include "lib/model_builder.h"
#include "render/why.h"
#include "rules/rules.h"

/*
 * Reports are compared in a short form. A finding is "CAUSE WAITING>AT_FAULT", with '?' after a
 * suspected cause, and an endpoint is its host and QP number. Each consequence follows a '<', and
 * each note a '!'.
 */
static void print_edge(FILE *out, const struct qd_wait_edge *edge, bool proven)
{
	fprintf(out, "%s%s %s%u>%s%u", edge->cause, proven ? "" : "?",
		edge->waiting.host ? edge->waiting.host->name : "_", edge->waiting.lqpn.value,
		edge->at_fault.host ? edge->at_fault.host->name : "_", edge->at_fault.lqpn.value);
}

static void print_finding(FILE *out, const struct qd_finding *finding)
{
	const struct qd_wait_edge *edge;

	print_edge(out, finding->edge, finding->proven);
	if (finding->affected.count > 1)
		fprintf(out, " x%zu", finding->affected.count);
	if (finding->cycle.count)
		fprintf(out, " cycle of %zu", finding->cycle.count);
	qd_for_each(edge, &finding->consequences) {
		fputs(" < ", out);
		print_edge(out, edge, edge->proven);
	}
	fputs("; ", out);
}

/* Also renders the report, so that the sanitizers check the renderers. */
static const char *diagnose_spec(const struct test_model_spec *spec,
				 const struct qd_rule_set *rules)
{
	static char text[1024];
	FILE *out = fmemopen(memset(text, 0, sizeof(text)), sizeof(text), "w");
	FILE *null_stream = fopen("/dev/null", "w");
	const struct qd_finding *finding;
	struct qd_report report;
	struct qd_model model;
	struct qd_report_note note;

	test_build_model(&model, spec);
	qd_diagnose_model(&report, &model, &(struct qd_filter){ 0 }, rules);
	qd_for_each(finding, &report.findings)
		print_finding(out, finding);
	qd_for_each(note, &report.notes)
		fprintf(out, "!%s", note.kind);
	qd_print_why_text(null_stream, &report);
	qd_print_why_json(null_stream, &report);
	qd_report_free(&report);
	qd_model_free(&model);
	fclose(null_stream);
	fclose(out);
	return text;
}

#define EXPECT_REPORT(text, ...) \
	EXPECT_STREQ(text, diagnose_spec(&(struct test_model_spec){ __VA_ARGS__ }, &qd_rules))

/* clang-format off */
#define A_TO_B { 'a', 17 }, { 'b', 18 }
#define B_TO_A { 'b', 18 }, { 'a', 17 }
#define B_TO_C { 'b', 20 }, { 'c', 21 }
#define C_TO_B { 'c', 21 }, { 'b', 20 }
#define RNR_SEND .sends = 1, .rnr = true
#define UNRELATED_QP { 'b', 99 }, { 'b', 99 }

TEST(endpoints_are_paired_on_every_fabric)
{
	for (int protocol = QD_PROTOCOL_IB; protocol <= QD_PROTOCOL_IWARP; protocol++) {
		EXPECT_REPORT("owner-stopped a17>b18; ", .protocol = protocol, .hardware = true,
			.qps = { { A_TO_B, .receives = 1 }, { B_TO_A, .stopped = true },
				 { { 'c', 18 }, { 'c', 18 }, .receives = 1 } });
	}
}

TEST(missing_peer_is_gone_on_every_fabric)
{
	EXPECT_REPORT("peer-gone a17>b18; ", .qps = { { A_TO_B, .sends = 1 }, { UNRELATED_QP } });
	EXPECT_REPORT("peer-gone a17>b18; ", .protocol = QD_PROTOCOL_IB,
		.qps = { { A_TO_B, .sends = 1 }, { UNRELATED_QP } });
	EXPECT_REPORT("peer-gone a17>b0; ", .protocol = QD_PROTOCOL_IWARP,
		.qps = { { A_TO_B, .sends = 1 }, { UNRELATED_QP } });
	EXPECT_REPORT("peer-gone? a17>b18; ", .qps = { { A_TO_B, .receives = 1 }, { UNRELATED_QP } });
}

TEST(devices_of_one_host_are_distinguished)
{
	EXPECT_REPORT("peer-not-ready a17>a18; ",
		.qps = { { { 'a', 17, 0 }, { 'a', 18, 1 }, .sends = 1 },
			 { { 'a', 18, 0 }, { 'a', 18, 0 }, .receives = 1 },
			 { { 'a', 18, 1 }, .in_init = true } });
}

TEST(duplicate_lid_resolves_to_the_mutually_connected_qp)
{
	EXPECT_REPORT("no-receive-posted a17>b18; ", .protocol = QD_PROTOCOL_IB,
		.same_addresses = true, .hardware = true,
		.qps = { { A_TO_B, .sends = 1 }, { B_TO_A },
			 { { 'c', 18 }, { 'c', 18 }, .receives = 1 } });
	EXPECT_REPORT("no-ack a17>_18; ", .protocol = QD_PROTOCOL_IB, .same_addresses = true,
		.qps = { { A_TO_B, .sends = 1 }, { UNRELATED_QP } });
}

TEST(uncaptured_peer_is_not_reported_as_gone)
{
	EXPECT_REPORT("no-ack a17>_18; ", .qps = { { A_TO_B, .sends = 1 } });
	EXPECT_REPORT("no-ack? a17>_0; ", .protocol = QD_PROTOCOL_IWARP,
		.qps = { { A_TO_B, .sends = 1 } });
	EXPECT_REPORT("!uncaptured", .qps = { { A_TO_B, .receives = 1 } });
	EXPECT_REPORT("no-ack a17>b18; !incomplete", .truncated_host = 'b',
		.qps = { { A_TO_B, .sends = 1 }, { UNRELATED_QP } });
	EXPECT_REPORT("no-ack a17>b18; ", .single_device_host = 'b',
		.qps = { { A_TO_B, .sends = 1 }, { UNRELATED_QP } });
}

TEST(stale_peer_dump_proves_nothing)
{
	EXPECT_REPORT("peer-gone? a17>b18; ", .late_host = 'b',
		.qps = { { A_TO_B, .sends = 1 }, { UNRELATED_QP } });
	EXPECT_REPORT("!skew", .late_host = 'b', .qps = { { A_TO_B, .receives = 1 }, { UNRELATED_QP } });
}

TEST(proof_of_a_stall_needs_two_samples)
{
	EXPECT_REPORT("no-receive-posted a17>b18; ", .qps = { { A_TO_B, RNR_SEND }, { B_TO_A } });
	EXPECT_REPORT("no-receive-posted? a17>b18; ", .one_sample = true,
		.qps = { { A_TO_B, RNR_SEND }, { B_TO_A } });
	EXPECT_REPORT("no-receive-posted? a17>b18; ", .qps = { { A_TO_B, .sends = 1 }, { B_TO_A } });
	EXPECT_REPORT("!one-sample", .one_sample = true,
		.qps = { { A_TO_B, .sends = 1 }, { B_TO_A, .receives = 1, .unpolled = 1 } });
	EXPECT_REPORT("bad-key a17>a17; ", .one_sample = true,
		.qps = { { A_TO_B, .error = QD_WC_REM_ACCESS_ERR }, { B_TO_A } });
}

TEST(moving_queues_give_no_finding)
{
	EXPECT_REPORT("", .qps = { { A_TO_B, RNR_SEND, .moving = true },
				    { B_TO_A, .unpolled = 3, .moving = true } });
}

TEST(wait_chain_is_followed_to_its_root)
{
	EXPECT_REPORT("owner-stopped b20>c21 < no-receive-posted a17>b18; ",
		.qps = { { A_TO_B, RNR_SEND }, { B_TO_A }, { B_TO_C, RNR_SEND },
			 { C_TO_B, .stopped = true } });
	EXPECT_REPORT("cq-not-polled c21>c21 < no-receive-posted b20>c21 < no-receive-posted a17>b18; ",
		.qps = { { A_TO_B, RNR_SEND }, { B_TO_A }, { B_TO_C, RNR_SEND },
			 { C_TO_B, .unpolled = 2 } });
	EXPECT_REPORT("bad-key? b18>b18 < peer-not-ready a17>b18; ",
		.qps = { { A_TO_B, .error = QD_WC_RETRY_EXC_ERR },
			 { B_TO_A, .error = QD_WC_LOC_PROT_ERR } });
}

TEST(wait_chain_does_not_cross_processes)
{
	EXPECT_REPORT("no-receive-posted a17>b18; no-receive-posted b20>c21; ",
		.qps = { { A_TO_B, RNR_SEND }, { B_TO_A }, { B_TO_C, RNR_SEND, .pid = 7 }, { C_TO_B } });
}

TEST(cycle_gives_one_finding)
{
	EXPECT_REPORT("no-receive-posted a17>b18 cycle of 2 < no-receive-posted b18>a17; ",
		.qps = { { A_TO_B, RNR_SEND }, { B_TO_A, RNR_SEND } });
	EXPECT_REPORT("no-receive-posted a17>b18 cycle of 3 < no-receive-posted c30>a31 < no-receive-posted b20>c21; ",
		.qps = { { A_TO_B, RNR_SEND }, { B_TO_A }, { B_TO_C, RNR_SEND }, { C_TO_B },
			 { { 'c', 30 }, { 'a', 31 }, RNR_SEND }, { { 'a', 31 }, { 'c', 30 } } });
}

TEST(retry_exceeded_on_both_ends_is_path_down)
{
	EXPECT_REPORT("path-down? a17>a17; path-down? b18>b18; ",
		.qps = { { A_TO_B, .error = QD_WC_RETRY_EXC_ERR },
			 { B_TO_A, .error = QD_WC_RETRY_EXC_ERR } });
}

TEST(one_fault_source_gives_one_finding)
{
	EXPECT_REPORT("no-receive-posted a17>b18 x2; ",
		.qps = { { A_TO_B, RNR_SEND }, { B_TO_A }, { C_TO_B, RNR_SEND }, { B_TO_C } });
}

TEST(hardware_drivers_give_weaker_evidence)
{
	EXPECT_REPORT("", .hardware = true,
		.qps = { { A_TO_B, .sends = 3, .unsignaled = true, .moving = true }, { B_TO_A } });
	EXPECT_REPORT("unsignaled? a17>a17; ", .hardware = true,
		.qps = { { A_TO_B, .sends = 8, .unsignaled = true }, { B_TO_A } });
	EXPECT_REPORT("no-ack? a17>_0; ", .hardware = true,
		.qps = { { A_TO_B, .sends = 1, .not_queried = true }, { B_TO_A, .not_queried = true } });
	EXPECT_REPORT("no-ack? a17>b18; ", .hardware = true,
		.qps = { { A_TO_B, .sends = 1 }, { B_TO_A, .receives = 1 } });
	EXPECT_REPORT("work-error a17>a17; ", .hardware = true,
		.qps = { { A_TO_B, .error = QD_WC_BAD_RESP_ERR, .not_queried = true } });
}

TEST(unreadable_queues_get_a_note)
{
	EXPECT_REPORT("!unreadable", .qps = { { A_TO_B, .unreadable = true } });
	EXPECT_REPORT("!unreadable", .qps = { { A_TO_B, .sends = 1, .omit_send_entries = true } });
}

/* The peer's RQ is empty and no RNR wait shows. That is proof only if the driver hides RNR waits. */
TEST(driver_capabilities_decide_the_confidence)
{
	EXPECT_REPORT("no-receive-posted? a17>b18; ", .driver = "rxe",
		.qps = { { A_TO_B, .sends = 1 }, { B_TO_A } });
	EXPECT_REPORT("no-receive-posted a17>b18; ", .driver = "mlx5",
		.qps = { { A_TO_B, .sends = 1 }, { B_TO_A } });
}

TEST(unknown_driver_is_diagnosed_from_its_fields)
{
	EXPECT_REPORT("no-receive-posted? a17>b18; ", .driver = "unknown",
		.qps = { { A_TO_B, .sends = 1 }, { B_TO_A } });
	EXPECT_REPORT("no-receive-posted a17>b18; ", .driver = "unknown", .hardware = true,
		.qps = { { A_TO_B, .sends = 1 }, { B_TO_A } });
}

static bool match_any(struct qd_diagnosis *)
{
	return true;
}

static void explain_custom(const struct qd_diagnosis *, struct qd_finding *finding)
{
	qd_set_summary(finding, "summary");
	qd_set_advice(finding, "advice");
}

TEST(first_matching_rule_of_the_given_set_wins)
{
	const struct qd_rule custom = { .cause = "custom", .symptoms = QD_SYMPTOM_SEND_STALLED,
					.match = match_any, .explain = explain_custom };
	const struct qd_rule *items[] = { &custom, &qd_no_receive_posted_rule, &custom };
	const struct test_model_spec spec = { .qps = { { A_TO_B, RNR_SEND }, { B_TO_A } } };

	EXPECT_STREQ("custom a17>a17; ", diagnose_spec(&spec, &(struct qd_rule_set){ items, 2 }));
	EXPECT_STREQ("no-receive-posted a17>b18; ",
		     diagnose_spec(&spec, &(struct qd_rule_set){ items + 1, 2 }));
}

TEST(every_symptom_of_a_rule_has_a_priority)
{
	const struct qd_rule *rule;

	qd_for_each(rule, &qd_rules)
		for (u32 symptom = 1; symptom; symptom <<= 1)
			EXPECT_TRUE(!(rule->symptoms & symptom) || qd_get_symptom_priority(symptom));
}
/* clang-format on */

TEST_HARNESS_MAIN
