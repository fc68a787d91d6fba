// SPDX-License-Identifier: GPL-2.0
/*
 * Diagnoses seeded random clusters: a healthy one has no proven finding, and with one fault no other
 * host is blamed. Rails repeat LIDs and QP numbers, and hosts are captured at different times.
 */
// seconds: 5
#include <kselftest_harness.h>

#include "analysis/diagnose.h"
#include "lib/fabric_builder.h"
#include "lib/random.h"
#include "rules/rules.h"

constexpr u32 SEED_COUNT = 420;
constexpr u32 MAX_CONNECTIONS = 16;
constexpr u32 FIRST_QPN = 17;
constexpr s32 MAX_SKEW_MS = 20'000;
constexpr s32 MAX_CLOCK_ERROR_MS = 150'000;
constexpr s32 FOREVER_MS = 1'000'000;

struct generator {
	struct test_fabric fabric;
	u32 host_count, rail_count, qp_count;
	u32 qpn_counts[TEST_MAX_PORTS];
};

/* In [-@limit, @limit]. */
static s32 get_random_offset(s32 limit)
{
	return (s32)get_random_below(2 * limit + 1) - limit;
}

static u8 get_port_index(const struct generator *generator, u32 host, u32 rail)
{
	return rail * generator->host_count + host;
}

/* Each rail is a subnet, whose identity may or may not differ from the others'. */
static void add_rail(struct generator *generator, u32 rail)
{
	bool infiniband = get_random_below(4);
	u32 rotation = get_random_below(2) * get_random_below(generator->host_count);
	u8 prefix = get_random_below(2) * (rail + 1);
	u16 sm_lid = 1 + get_random_below(2);

	for (u32 host = 0; host < generator->host_count; host++)
		generator->fabric.ports[get_port_index(generator, host, rail)] = (struct test_port){
			.host = (char)('a' + host),
			.rail = rail,
			.lid = infiniband ? 1 + (host + rotation) % generator->host_count : 0,
			.sm_lid = sm_lid,
			.prefix = prefix,
			.link = infiniband || get_random_below(4) ? TEST_LINK_UP :
								    TEST_LINK_MEMBER_DOWN,
		};
}

static void init_cluster(struct generator *generator, u32 seed)
{
	s32 skew_ms;

	srand48(seed);
	*generator = (struct generator){};
	generator->host_count = 3 + get_random_below(4);
	generator->rail_count = 1 + get_random_below(3);
	generator->fabric.legacy = !get_random_below(3);
	skew_ms = get_random_below(2) ? MAX_SKEW_MS : MAX_SKEW_MS / 20;
	for (u32 i = 0; i < generator->host_count; i++) {
		struct test_host *host = &generator->fabric.hosts[i];

		host->capture_ms = get_random_offset(skew_ms);
		host->clock_error_ms = get_random_offset(200);
		host->query_delay_ms = get_random_below(500);
		host->uncaptured = !get_random_below(5);
	}
	for (u32 rail = 0; rail < generator->rail_count; rail++)
		add_rail(generator, rail);
}

/* Idle, a burst, a stream, or messages that outlast the interval. */
static struct test_flow make_flow(void)
{
	static const struct test_flow shapes[] = {
		{ 0, 0, 1 }, { 0, 20, 4 }, { 0, 9000, 2 }, { 0, 3, 8000 }
	};
	struct test_flow flow = shapes[get_random_below(ARRAY_SIZE(shapes))];

	flow.start_ms = get_random_offset(get_random_below(2) ? MAX_SKEW_MS : 2000);
	return flow;
}

static s32 get_flow_end(const struct test_flow *flow)
{
	return flow->start_ms + (s32)(flow->message_count * flow->packets_per_message);
}

/* Returns the two ends. Each port numbers its QPs from FIRST_QPN. */
static struct test_qp *add_connection(struct generator *generator, u8 port, u8 remote_port)
{
	struct test_qp *ends = &generator->fabric.qps[generator->qp_count];
	const u8 ports[] = { port, remote_port };
	bool global = !get_random_below(4);

	generator->qp_count += 2;
	for (int i = 0; i < 2; i++) {
		ends[i].port = ends[!i].remote_port = ports[i];
		ends[i].lqpn = ends[!i].rqpn = FIRST_QPN + generator->qpn_counts[ports[i]]++;
		ends[i].sent = ends[!i].received = make_flow();
		ends[i].global = global;
		ends[i].receive_count = 2;
	}
	return ends;
}

static struct test_qp *add_random_connection(struct generator *generator, u32 host, u32 rail)
{
	u32 remote_host = get_random_below(generator->host_count);

	return add_connection(generator, get_port_index(generator, host, rail),
			      get_port_index(generator, remote_host, rail));
}

static void add_connections(struct generator *generator)
{
	for (u32 count = 1 + get_random_below(MAX_CONNECTIONS); count; count--) {
		u32 host = get_random_below(generator->host_count);

		add_random_connection(generator, host, get_random_below(generator->rail_count));
	}
}

/* Adds a connection that takes over the number of @old. */
static struct test_qp *reuse_qp_number(struct generator *generator, const struct test_qp *old)
{
	const struct test_port *port = &generator->fabric.ports[old->port];
	struct test_qp *ends = add_random_connection(generator, port->host - 'a', port->rail);

	ends[0].lqpn = ends[1].rqpn = old->lqpn;
	return ends;
}

/* Each end exists from some time before the traffic until some time after it. */
static void limit_lifetimes(struct test_qp *ends)
{
	s32 start_ms = min_t(s32, ends->sent.start_ms, ends->received.start_ms);
	s32 end_ms = max_t(s32, get_flow_end(&ends->sent), get_flow_end(&ends->received));

	for (int i = 0; i < 2; i++) {
		ends[i].created_ms = start_ms - 1 - (s32)get_random_below(3000);
		ends[i].destroyed_ms = end_ms + 1 + (s32)get_random_below(3000);
	}
}

static void add_churn(struct generator *generator)
{
	for (u32 i = 0, count = generator->qp_count; i < count; i += 2) {
		struct test_qp *old = &generator->fabric.qps[i], *ends;

		limit_lifetimes(old);
		ends = reuse_qp_number(generator, old);
		for (int end = 0; end < 2; end++) {
			ends[end].created_ms = old->destroyed_ms;
			ends[end].destroyed_ms = FOREVER_MS;
			ends[end].sent.start_ms = old->destroyed_ms + (s32)get_random_below(3000);
			ends[!end].received = ends[end].sent;
		}
	}
}

/* As on hosts without NTP. */
static void add_clock_errors(struct generator *generator)
{
	for (u32 i = 0; i < generator->host_count; i++)
		generator->fabric.hosts[i].clock_error_ms = get_random_offset(MAX_CLOCK_ERROR_MS);
}

enum fault {
	FAULT_EXITED,
	FAULT_QPN_REUSED,
	FAULT_NO_RECEIVE,
	FAULT_IN_INIT,
	FAULT_LINK_DOWN,
	FAULT_WRONG_QPN,
	FAULT_COUNT
};

static const char *const fault_causes[FAULT_COUNT] = {
	[FAULT_EXITED] = "peer-gone",
	[FAULT_QPN_REUSED] = "peer-gone",
	[FAULT_NO_RECEIVE] = "no-receive-posted",
	[FAULT_IN_INIT] = "peer-not-ready",
	[FAULT_LINK_DOWN] = "path-down",
	[FAULT_WRONG_QPN] = "wrong-peer",
};

/* On RoCE, a QP with @sender's number on an uncaptured host looks like @sender behind NAT. */
static void capture_ambiguous_host(struct generator *generator, const struct test_qp *reused,
				   const struct test_qp *sender)
{
	const struct test_port *remote = &generator->fabric.ports[reused->remote_port];

	if (!remote->lid && reused->rqpn == sender->lqpn)
		generator->fabric.hosts[remote->host - 'a'].uncaptured = false;
}

/* Connects host a to host b, and puts @fault on b. */
static void inject_fault(struct generator *generator, enum fault fault)
{
	u32 rail = get_random_below(generator->rail_count);
	struct test_qp *sender = add_connection(generator, get_port_index(generator, 0, rail),
						get_port_index(generator, 1, rail));
	struct test_qp *faulty = sender + 1;
	bool has_worked = fault != FAULT_IN_INIT && fault != FAULT_WRONG_QPN;

	generator->fabric.hosts[0].uncaptured = generator->fabric.hosts[1].uncaptured = false;
	sender->sent = faulty->received = (struct test_flow){ -FOREVER_MS, has_worked * 5, 1 };
	sender->received = faulty->sent = (struct test_flow){};
	sender->outcome = fault != FAULT_NO_RECEIVE && get_random_below(2) ? TEST_QP_FAILED :
									     TEST_QP_STALLED;
	faulty->receive_count = 0;
	if (fault == FAULT_EXITED || fault == FAULT_QPN_REUSED)
		faulty->created_ms = faulty->destroyed_ms = -FOREVER_MS;
	if (fault == FAULT_QPN_REUSED)
		capture_ambiguous_host(generator, reuse_qp_number(generator, faulty), sender);
	if (fault == FAULT_IN_INIT)
		faulty->outcome = TEST_QP_IN_INIT;
	if (fault == FAULT_LINK_DOWN)
		generator->fabric.ports[faulty->port].link = TEST_LINK_DOWN;
	if (fault == FAULT_WRONG_QPN)
		faulty->rqpn += 1000;
}

struct verdict {
	u32 finding_count, proven_count;
	u32 other_host_count; /* waits that are blamed on a host other than b */
	bool has_expected_cause; /* with b at fault */
};

static struct verdict diagnose_cluster(const struct test_fabric *fabric, const char *expected_cause)
{
	const struct qd_finding *finding;
	const struct qd_wait_edge *edge;
	struct verdict verdict = {};
	struct qd_report report;
	struct qd_model model;

	test_build_fabric(&model, fabric);
	qd_diagnose_model(&report, &model, &(struct qd_filter){}, &qd_rules);
	qd_for_each(finding, &report.findings) {
		verdict.finding_count++;
		verdict.proven_count += finding->proven;
		qd_for_each(edge, &finding->affected) {
			bool blames_b = edge->at_fault.host &&
					!strcmp(edge->at_fault.host->name, "b");

			verdict.other_host_count += !blames_b && !edge->fault_unattributed;
			verdict.has_expected_cause |= blames_b &&
						      !strcmp(edge->cause, expected_cause);
		}
	}
	qd_report_free(&report);
	qd_model_free(&model);
	return verdict;
}

/* A legacy dump cannot tell a long message from a stall, and so may suspect one. */
TEST(steady_clusters_have_no_finding)
{
	for (u32 seed = 0; seed < SEED_COUNT; seed++) {
		struct generator generator;
		struct verdict verdict;

		init_cluster(&generator, seed);
		add_connections(&generator);
		verdict = diagnose_cluster(&generator.fabric, "");
		EXPECT_EQ(0, generator.fabric.legacy ? verdict.proven_count : verdict.finding_count)
		TH_LOG("seed %u", seed);
	}
}

TEST(starting_and_exiting_jobs_have_no_proven_finding)
{
	for (u32 seed = 0; seed < SEED_COUNT; seed++) {
		struct generator generator;

		init_cluster(&generator, seed);
		add_connections(&generator);
		add_churn(&generator);
		if (seed % 2)
			add_clock_errors(&generator);
		EXPECT_EQ(0, diagnose_cluster(&generator.fabric, "").proven_count)
		TH_LOG("seed %u", seed);
	}
}

TEST(one_fault_is_blamed_on_its_host_only)
{
	for (u32 seed = 0; seed < SEED_COUNT; seed++) {
		enum fault fault = seed % FAULT_COUNT;
		struct generator generator;
		struct verdict verdict;

		init_cluster(&generator, seed);
		add_connections(&generator);
		inject_fault(&generator, fault);
		if (seed / FAULT_COUNT % 2)
			generator.fabric.hosts[1].clock_error_ms = MAX_CLOCK_ERROR_MS;
		verdict = diagnose_cluster(&generator.fabric, fault_causes[fault]);
		EXPECT_EQ(0, verdict.other_host_count)
		TH_LOG("seed %u", seed);
		EXPECT_TRUE(verdict.has_expected_cause || generator.fabric.legacy)
		TH_LOG("seed %u: expected %s", seed, fault_causes[fault]);
	}
}

TEST_HARNESS_MAIN
