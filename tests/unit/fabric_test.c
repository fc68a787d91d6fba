// SPDX-License-Identifier: GPL-2.0
/* Tests subnets, rails, PSNs, bonds, GID types and coverage notes, in current and legacy dumps. */
#include <kselftest_harness.h>

#include "analysis/diagnose.h"
#include "lib/fabric_builder.h"
#include "rules/rules.h"

static void print_finding(FILE *out, const struct qd_finding *finding)
{
	const struct qd_endpoint_id *at_fault = &finding->edge->at_fault;

	fprintf(out, "%s%s ", finding->edge->cause, finding->proven ? "" : "?");
	if (at_fault->host)
		fprintf(out, "%s/%s;", at_fault->host->name, at_fault->dev->info.name);
	else
		fputs("uncaptured;", out);
}

/*
 * Returns "CAUSE HOST/DEVICE;" for each finding, with '?' after a suspected cause, then "!KIND" for
 * each note, then "application" if the summary points there.
 */
static const char *diagnose_fabric(struct test_fabric *fabric, bool legacy)
{
	static char text[512];
	FILE *out = fmemopen(memset(text, 0, sizeof(text)), sizeof(text), "w");
	const struct qd_finding *finding;
	struct qd_report_note note;
	struct qd_report report;
	struct qd_model model;

	fabric->legacy = legacy;
	test_build_fabric(&model, fabric);
	qd_diagnose_model(&report, &model, &(struct qd_filter){}, &qd_rules);
	qd_for_each(finding, &report.findings)
		print_finding(out, finding);
	qd_for_each(note, &report.notes)
		fprintf(out, "!%s", note.kind);
	if (strcasestr(report.summary, "look in the application"))
		fputs(report.notes.count ? " application" : "application", out);
	qd_report_free(&report);
	qd_model_free(&model);
	fclose(out);
	return text;
}

#define EXPECT_REPORTS(expected, expected_legacy, ...)                         \
	do {                                                                   \
		struct test_fabric fabric = { __VA_ARGS__ };                   \
		EXPECT_STREQ(expected, diagnose_fabric(&fabric, false));       \
		EXPECT_STREQ(expected_legacy, diagnose_fabric(&fabric, true)); \
	} while (0)

/* clang-format off */
#define ROCE_PORTS .ports = { { 'a' }, { 'b' }, { 'c' } }
#define A_TO_B 0, 1, 17, 18
#define B_TO_A 1, 0, 18, 17
#define STALLED .outcome = TEST_QP_STALLED
#define FAILED .outcome = TEST_QP_FAILED
#define EARLIER_FLOW { -60000, 5, 1 }

TEST(idle_pair_points_at_the_application)
{
	EXPECT_REPORTS("application", "application", ROCE_PORTS,
		.qps = { { A_TO_B, .receive_count = 2 }, { B_TO_A, .receive_count = 2 } });
}

/* Behind a late NCCL rank no send is stuck: the others have receives posted, and it has none. */
TEST(late_rank_is_no_queue_fault)
{
	EXPECT_REPORTS("application", "application", ROCE_PORTS,
		.qps = { { A_TO_B, .receive_count = 8 }, { B_TO_A, .receive_count = 8 },
			 { 1, 2, 20, 21, .receive_count = 8 }, { 2, 1, 21, 20 } });
}

TEST(lid_of_another_subnet_is_not_the_peer)
{
	const struct test_port others[] = { { 'a', 1, 5, .prefix = 2 }, { 'a', 1, 5, .sm_lid = 2 } };

	for (size_t i = 0; i < ARRAY_SIZE(others); i++) {
		EXPECT_REPORTS("!uncaptured", "!uncaptured", .ports = { { 'a', 0, 40 }, others[i] },
			.qps = { { 0, 1, 17, 900, .receive_count = 8 } });
		EXPECT_REPORTS("no-ack uncaptured;", "no-ack uncaptured;",
			.ports = { { 'a', 0, 40 }, others[i] }, .qps = { { 0, 1, 17, 900, FAILED } });
	}
	EXPECT_REPORTS("no-ack uncaptured;", "peer-gone? b/mlx5_0;",
		.ports = { { 'a', 0, 1 }, { 'b', 0, 2, .prefix = 2 } }, .qps = { { A_TO_B, FAILED } });
}

TEST(default_subnet_identity_is_no_proof_across_rails)
{
	EXPECT_REPORTS("peer-gone? b/mlx5_1;", "no-ack uncaptured;",
		.ports = { { 'a', 0, 1 }, { 'b', 1, 2 } }, .qps = { { A_TO_B, FAILED } });
	EXPECT_REPORTS("peer-gone b/mlx5_1;", "no-ack uncaptured;",
		.ports = { { 'a', 0, 1, .prefix = 1 }, { 'b', 1, 2, .prefix = 1 } },
		.qps = { { A_TO_B, FAILED } });
	EXPECT_REPORTS("no-receive-posted b/mlx5_1;", "no-receive-posted b/mlx5_1;",
		.ports = { { 'a', 0, 1 }, { 'b', 1, 2 } }, .qps = { { A_TO_B, STALLED }, { B_TO_A } });
}

/* The second rail repeats the LIDs and the QP numbers of the first. */
TEST(dead_rank_is_found_on_its_own_rail)
{
	for (u8 prefix = 0; prefix < 2; prefix++)
		EXPECT_REPORTS("peer-gone b/mlx5_0;", "peer-gone? b/mlx5_0;",
			.ports = { { 'a', 0, 1 }, { 'b', 0, 2 },
				   { 'a', 1, 1, .prefix = prefix }, { 'b', 1, 2, .prefix = prefix } },
			.qps = { { A_TO_B, FAILED }, { 2, 3, 17, 18 }, { 3, 2, 18, 17 } });
}

/* a's QP may have lost its peer on b, or be connected to c by a cable that crosses rails. */
TEST(plausible_peers_on_two_rails_blame_neither)
{
	EXPECT_REPORTS("no-ack uncaptured;", "no-ack uncaptured;",
		.ports = { { 'a', 0, 1 }, { 'b', 0, 2 }, { 'c', 1, 2 } },
		.qps = { { A_TO_B, FAILED }, { 2, 0, 18, 17 } });
}

TEST(dgid_wins_over_dlid)
{
	EXPECT_REPORTS("peer-gone b/mlx5_0;", "peer-gone b/mlx5_0;",
		.ports = { { 'a', 0, 1 }, { 'b', 0, 2, .prefix = 2 }, { 'c', 0, 7 } },
		.qps = { { A_TO_B, .dlid = 7, .global = true, FAILED } });
	EXPECT_REPORTS("no-ack uncaptured;", "no-ack uncaptured;", .hosts[1].uncaptured = true,
		.ports = { { 'a', 0, 1 }, { 'b', 0, 2, .prefix = 2 }, { 'c', 0, 7 } },
		.qps = { { A_TO_B, .dlid = 7, .global = true, FAILED } });
}

/* Only b's last query sees the traffic. */
TEST(traffic_after_the_samples_is_no_psn_mismatch)
{
	EXPECT_REPORTS("", "application", ROCE_PORTS, .hosts[1].query_delay_ms = 500,
		.qps = { { A_TO_B, .sent = { 1100, 100, 1 } },
			 { B_TO_A, .received = { 1100, 100, 1 } } });
}

TEST(psn_mismatch_is_proven_by_two_readings_on_one_host)
{
	EXPECT_REPORTS("psn-mismatch a/mlx5_0;", "psn-mismatch? a/mlx5_0;",
		.ports = { { 'a', 0 }, { 'a', 1 } },
		.qps = { { A_TO_B, STALLED }, { B_TO_A, .rq_psn_error = -1000, .receive_count = 1 } });
	EXPECT_REPORTS("psn-mismatch a/mlx5_0;", "application", .ports = { { 'a', 0 }, { 'a', 1 } },
		.qps = { { A_TO_B, .sent = EARLIER_FLOW }, { B_TO_A, .rq_psn_error = 1000 } });
}

TEST(psn_mismatch_is_suspected_despite_a_wrong_clock)
{
	EXPECT_REPORTS("psn-mismatch? a/mlx5_0;", "!skew application", ROCE_PORTS,
		.hosts[1].clock_error_ms = 140'000,
		.qps = { { A_TO_B, .sent = EARLIER_FLOW, .was_reset = true },
			 { B_TO_A, .rq_psn_error = 1000 } });
	EXPECT_REPORTS("!skew application", "!skew application", ROCE_PORTS,
		.hosts[1].clock_error_ms = 140'000,
		.qps = { { A_TO_B, .sent = EARLIER_FLOW }, { B_TO_A, .rq_psn_error = 1000 } });
	EXPECT_REPORTS("psn-mismatch? a/mlx5_0;", "path-down? a/mlx5_0;", ROCE_PORTS,
		.hosts[1].clock_error_ms = -140'000,
		.qps = { { A_TO_B, STALLED }, { B_TO_A, .rq_psn_error = -1000, .receive_count = 1 } });
}

TEST(long_message_in_progress_is_not_a_stall)
{
	const struct test_flow flow = { -5000, 1, 262144 };

	EXPECT_REPORTS("", "no-ack? uncaptured;", ROCE_PORTS, .hosts[1].uncaptured = true,
		.qps = { { A_TO_B, .sent = flow } });
	EXPECT_REPORTS("", "no-ack? b/mlx5_0;", ROCE_PORTS, .hosts[1].capture_ms = -500,
		.qps = { { A_TO_B, .sent = flow }, { B_TO_A, .received = flow, .receive_count = 1 } });
}

TEST(lost_acknowledgement_is_no_missing_receive)
{
	EXPECT_REPORTS("path-down? a/mlx5_0;", "path-down? a/mlx5_0;", ROCE_PORTS,
		.qps = { { A_TO_B, STALLED }, { B_TO_A, .rq_psn_error = 1 } });
	EXPECT_REPORTS("no-receive-posted? b/mlx5_0;", "no-receive-posted? b/mlx5_0;", ROCE_PORTS,
		.hosts[1].capture_ms = 3600'000, .qps = { { A_TO_B, STALLED }, { B_TO_A } });
}

TEST(bond_decides_the_link_state)
{
	EXPECT_REPORTS("application", "application",
		.ports = { { 'a', .link = TEST_LINK_MEMBER_DOWN }, { 'b' } },
		.qps = { { A_TO_B, .receive_count = 2 }, { B_TO_A } });
	EXPECT_REPORTS("peer-gone b/mlx5_0;", "peer-gone b/mlx5_0;",
		.ports = { { 'a', .link = TEST_LINK_MEMBER_DOWN }, { 'b' } },
		.qps = { { A_TO_B, FAILED } });
	EXPECT_REPORTS("path-down a/mlx5_0;", "no-ack uncaptured;", .hosts[1].uncaptured = true,
		.ports = { { 'a', .link = TEST_LINK_BOND_DOWN }, { 'b' } },
		.qps = { { A_TO_B, FAILED } });
}

TEST(link_that_was_down_an_hour_later_is_no_proof)
{
	EXPECT_REPORTS("path-down? b/mlx5_0;!port-down", "path-down? b/mlx5_0;!port-down",
		.hosts[1].capture_ms = 3600'000,
		.ports = { { 'a' }, { 'b', .link = TEST_LINK_DOWN } },
		.qps = { { A_TO_B, FAILED }, { B_TO_A } });
}

TEST(reused_qp_number_does_not_blame_the_survivor)
{
	for (int outcome = TEST_QP_STALLED; outcome <= TEST_QP_FAILED; outcome++) {
		for (int uncaptured = 0; uncaptured < 2; uncaptured++) {
			EXPECT_REPORTS("peer-gone b/mlx5_0;", "peer-gone b/mlx5_0;", ROCE_PORTS,
				.hosts[2].uncaptured = uncaptured,
				.qps = { { A_TO_B, .sent = EARLIER_FLOW, .outcome = outcome },
					 { 1, 2, 18, 30 }, { 2, 1, 30, 18 } });
		}
		EXPECT_REPORTS("peer-gone? b/mlx5_0;", "peer-gone? b/mlx5_0;", ROCE_PORTS,
			.qps = { { A_TO_B, .outcome = outcome }, { 1, 2, 18, 30 }, { 2, 1, 30, 18 } });
	}
}

TEST(wrong_qp_number_is_found_from_either_end)
{
	EXPECT_REPORTS("wrong-peer a/mlx5_0;", "wrong-peer a/mlx5_0;", ROCE_PORTS,
		.qps = { { 0, 1, 17, 99, STALLED }, { B_TO_A } });
	EXPECT_REPORTS("wrong-peer b/mlx5_0;", "wrong-peer b/mlx5_0;", ROCE_PORTS,
		.qps = { { A_TO_B, STALLED }, { 1, 0, 18, 99 } });
}

TEST(idle_qp_does_not_report_a_peer_that_starts_or_exits)
{
	EXPECT_REPORTS("peer-gone? b/mlx5_0;", "peer-gone? b/mlx5_0;", ROCE_PORTS,
		.qps = { { A_TO_B, .receive_count = 1 } });
	EXPECT_REPORTS("application", "application", ROCE_PORTS, .hosts[1].capture_ms = -20'000,
		.qps = { { A_TO_B, .receive_count = 1 },
			 { B_TO_A, .created_ms = -10'000, .destroyed_ms = 10'000 } });
	EXPECT_REPORTS("application", "application", ROCE_PORTS,
		.qps = { { A_TO_B, .receive_count = 1 },
			 { B_TO_A, .created_ms = -10'000, .destroyed_ms = 500 } });
}

TEST(roce_versions_must_match)
{
	EXPECT_REPORTS("path-down a/mlx5_0;", "path-down? a/mlx5_0;",
		.ports = { { 'a', .roce_v1 = true }, { 'b' } },
		.qps = { { A_TO_B, FAILED }, { B_TO_A } });
	EXPECT_REPORTS("no-receive-posted b/mlx5_0;", "no-receive-posted b/mlx5_0;",
		.ports = { { 'a', .roce_v1 = true }, { 'b' } },
		.qps = { { A_TO_B, .sent = EARLIER_FLOW, STALLED }, { B_TO_A, .received = EARLIER_FLOW } });
}

TEST(application_is_named_only_if_every_queue_was_read)
{
	for (int query = QD_QUERY_UNFINISHED; query <= QD_QUERY_REFUSED; query++)
		EXPECT_REPORTS("!unqueried", "!unqueried", .ports = { { 'a', .query = query } },
			.qps = { { 0, 0, 17, 17 } });
	EXPECT_REPORTS("!unreadable", "!unreadable", ROCE_PORTS,
		.qps = { { A_TO_B, .rq_unreadable = true }, { B_TO_A } });
	EXPECT_REPORTS("!unlisted", "!unlisted", .ports = { { 'a', 0, 1, .ipoib_pd = true } });
	EXPECT_REPORTS("application", "application",
		.ports = { { 'a', 0, 1, .ipoib_pd = true, .ipoib_qp = true } });
}
/* clang-format on */

TEST_HARNESS_MAIN
