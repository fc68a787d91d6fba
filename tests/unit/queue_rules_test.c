// SPDX-License-Identifier: GPL-2.0
/* Tests the evidence that separates a hang from the queue patterns of correct programs. */
#include <kselftest_harness.h>

#include "analysis/diagnose.h"
#include "analysis/topology.h"
#include "lib/dump_writer.h"
#include "read/dump/read.h"
#include "rules/rules.h"

constexpr u32 RING_SIZE = 16;
constexpr u32 FIRST_PSN = 500;
constexpr u32 LKEY = 0x1100;
constexpr u64 MR_ADDRESS = 0x10000;
constexpr u32 MR_BYTES = 4096;
constexpr u32 PID = 100;

enum object_id : u32 {
	SEND_CQN = 1,
	RECV_CQN,
	SRQN,
	RC_QPN = 17,
	UD_QPN
};

/* What the process does throughout both samples. */
enum activity {
	COMPUTES,
	WAITS,
	SLEEPS_ON_TIMER,
	JOINS_WORKER,
	IS_STOPPED,
	IS_IN_D_STATE
};

/* A host with one process, whose RC QP is connected to that of the other host. */
struct host_spec {
	enum activity activity;
	u8 send_count; /* outstanding */
	u8 receive_count; /* posted */
	u8 unpolled_receive_count, unpolled_send_count;
	u8 datagram_count; /* identical ones, from a second QP */
	u8 error; /* of its first send */
	u8 armed; /* of the receive CQ */
	u8 accepted_packet_count; /* which the peer has not seen acknowledged */
	u8 handshake; /* of a CM id, if not 0 */
	u64 buffer_address; /* of its failed send; 0 if the SGE is unknown */
	bool rnr, unsignaled, uses_srq, in_init;
	bool never_polled; /* no CQ has had a completion polled */
	bool inexact_cq;
	bool has_sleeper, has_read_events; /* on the channel of the receive CQ */
	bool is_captured_late; /* by an hour */
};

struct job_spec {
	struct host_spec a, b;
	bool hardware; /* mlx5: no RNR wait, and upper bounds for SQs and SRQs */
	const struct qd_rule_set *rules; /* nullptr selects qd_rules */
};

struct writer {
	struct test_dump *dump;
	const struct host_spec *host;
	bool hardware;
	u8 address; /* 1 or 2 */
	u32 sample;
};

static struct qd_gid make_gid(u8 address)
{
	return (struct qd_gid){ { [10] = 0xff, 0xff, 10, 0, 0, address } };
}

static void add_ring(const struct writer *writer, enum qd_ring_kind kind, bool inexact,
		     u32 consumer, u32 count)
{
	struct qd_ring ring = { 0 };

	qd_set(&ring, kind, kind);
	qd_set(&ring, window, inexact ? QD_ACCURACY_UPPER_BOUND : QD_ACCURACY_EXACT);
	qd_set(&ring, size, RING_SIZE);
	qd_set(&ring, outstanding, count);
	qd_set(&ring, consumer, consumer);
	qd_set(&ring, producer, consumer + count);
	test_dump_add_record(writer->dump, &qd_ring_schema, &ring);
}

static struct qd_wqe make_wqe(u32 slot, bool live, u32 opcode, u32 flags)
{
	struct qd_wqe wqe = { 0 };

	qd_set(&wqe, slot, slot);
	qd_set(&wqe, live, live);
	qd_set(&wqe, opcode, opcode);
	qd_set(&wqe, flags, flags);
	qd_set(&wqe, length, 64);
	qd_set(&wqe, wr_id, slot + 1);
	return wqe;
}

static void add_wqes(const struct writer *writer, u32 count, bool live, u32 opcode, u32 flags)
{
	for (u32 slot = 0; slot < count; slot++) {
		struct qd_wqe wqe = make_wqe(slot, live, opcode, flags);

		test_dump_add_record(writer->dump, &qd_wqe_schema, &wqe);
	}
}

static void add_failed_send(const struct writer *writer)
{
	struct qd_wqe wqe = make_wqe(0, false, QD_WR_SEND, QD_SEND_SIGNALED);
	struct qd_sge sge = { 0 };
	struct qd_buf records;
	u8 bytes[64];

	qd_set(&wqe, status, writer->host->error);
	qd_set(&sge, addr, writer->host->buffer_address);
	qd_set(&sge, length, 64);
	qd_set(&sge, lkey, LKEY);
	records = qd_buf_wrap(bytes, sizeof(bytes));
	qd_put_record(&records, &qd_sge_schema, &sge);
	if (sge.addr)
		qd_set(&wqe, sge_records, ((struct qd_blob){ bytes, records.len }));
	test_dump_add_record(writer->dump, &qd_wqe_schema, &wqe);
}

static struct qd_qp make_qp(u32 lqpn, u16 type, u8 state)
{
	struct qd_qp qp = { 0 };

	qd_set(&qp, lqpn, lqpn);
	qd_set(&qp, pid, PID);
	qd_set(&qp, comm, "app");
	qd_set(&qp, type, type);
	qd_set(&qp, state, state);
	qd_set(&qp, port, 1);
	qd_set(&qp, send_cqn, SEND_CQN);
	qd_set(&qp, recv_cqn, RECV_CQN);
	return qp;
}

static void set_connection(const struct writer *writer, struct qd_qp *qp)
{
	qd_set(qp, rqpn, RC_QPN);
	qd_set(qp, dgid, make_gid(3 - writer->address));
	qd_set(qp, unacked_psn, FIRST_PSN);
	qd_set(qp, msn, 0);
	qd_set(qp, rq_psn, FIRST_PSN + writer->host->accepted_packet_count);
	if (!writer->hardware)
		qd_set(qp, rnr_timer_running, writer->host->rnr);
}

static void write_rc_qp(const struct writer *writer)
{
	const struct host_spec *host = writer->host;
	struct qd_qp qp = make_qp(RC_QPN, QD_QPT_RC, host->error ? QD_QPS_ERR : QD_QPS_RTS);
	struct qd_srq srq = { 0 };

	if (host->in_init)
		qp.state = QD_QPS_INIT;
	else
		set_connection(writer, &qp);
	if (host->uses_srq)
		qd_set(&qp, srqn, SRQN);
	test_dump_begin_frame(writer->dump, &qd_qp_schema, &qp);
	add_ring(writer, QD_RING_SQ, host->unsignaled, 0, host->send_count);
	add_wqes(writer, host->send_count, true, QD_WR_SEND,
		 host->unsignaled ? 0 : QD_SEND_SIGNALED);
	if (host->error)
		add_failed_send(writer);
	qd_set(&srq, srqn, SRQN);
	if (host->uses_srq)
		test_dump_begin_frame(writer->dump, &qd_srq_schema, &srq);
	add_ring(writer, host->uses_srq ? QD_RING_SRQ : QD_RING_RQ,
		 host->uses_srq && writer->hardware, 0, host->receive_count);
	add_wqes(writer, host->receive_count, true, QD_WR_RECV, 0);
}

/* It sends one datagram between the samples, unless its owner is stopped. */
static void write_ud_qp(const struct writer *writer)
{
	const struct host_spec *host = writer->host;
	struct qd_qp qp = make_qp(UD_QPN, QD_QPT_UD, QD_QPS_RTS);
	u32 count = host->datagram_count - (!writer->sample && host->activity != IS_STOPPED);

	test_dump_begin_frame(writer->dump, &qd_qp_schema, &qp);
	add_ring(writer, QD_RING_SQ, false, count, 0);
	add_wqes(writer, count, false, QD_WR_SEND, QD_SEND_SIGNALED);
}

static void write_cq(const struct writer *writer, u32 cqn, u32 unpolled_count)
{
	const struct host_spec *host = writer->host;
	struct qd_cqe cqe = { 0 };
	struct qd_cq cq = { 0 };

	qd_set(&cq, cqn, cqn);
	qd_set(&cq, pid, PID);
	qd_set(&cq, tid, PID);
	qd_set(&cq, armed, host->armed);
	qd_set(&cq, sleepers, host->has_sleeper);
	qd_set(&cq, sleeper_tid, host->activity == WAITS ? PID : PID + 1);
	qd_set(&cq, events_read, cqn == RECV_CQN && host->has_read_events);
	test_dump_begin_frame(writer->dump, &qd_cq_schema, &cq);
	add_ring(writer, QD_RING_CQ, host->inexact_cq, !host->never_polled, unpolled_count);
	qd_set(&cqe, live, true);
	qd_set(&cqe, lqpn, RC_QPN);
	qd_set(&cqe, status, QD_WC_SUCCESS);
	qd_set(&cqe, queue, cqn == SEND_CQN ? QD_RING_SQ : QD_RING_RQ);
	for (u32 i = 0; i < unpolled_count; i++)
		test_dump_add_record(writer->dump, &qd_cqe_schema, &cqe);
}

static void write_mr(const struct writer *writer)
{
	struct qd_mr mr = { 0 };

	qd_set(&mr, mrn, 6);
	qd_set(&mr, lkey, LKEY);
	qd_set(&mr, iova, MR_ADDRESS);
	qd_set(&mr, mrlen, MR_BYTES);
	test_dump_begin_frame(writer->dump, &qd_mr_schema, &mr);
}

static void write_cm_id(const struct writer *writer)
{
	struct qd_cm_id id = { 0 };

	qd_set(&id, cm_idn, 1);
	qd_set(&id, pid, PID);
	qd_set(&id, state, QD_CM_CONNECT);
	qd_set(&id, handshake, writer->host->handshake);
	test_dump_begin_frame(writer->dump, &qd_cm_id_schema, &id);
}

static void write_thread(const struct writer *writer, u32 tid, u8 state, const char *kernel_stack)
{
	struct qd_thread thread = { 0 };

	qd_set(&thread, pid, PID);
	qd_set(&thread, tid, tid);
	qd_set(&thread, task_state, state);
	qd_set(&thread, switches, 1);
	qd_set(&thread, kernel_stack, kernel_stack);
	test_dump_begin_frame(writer->dump, &qd_thread_schema, &thread);
}

static void write_process(const struct writer *writer)
{
	static const u8 states[] = {
		[COMPUTES] = QD_TASK_RUNNING,	      [WAITS] = QD_TASK_SLEEPING,
		[SLEEPS_ON_TIMER] = QD_TASK_SLEEPING, [JOINS_WORKER] = QD_TASK_SLEEPING,
		[IS_STOPPED] = QD_TASK_STOPPED,	      [IS_IN_D_STATE] = QD_TASK_BLOCKED,
	};
	enum activity activity = writer->host->activity;
	struct qd_owner owner = { 0 };

	qd_set(&owner, pid, PID);
	qd_set(&owner, task_state, states[activity]);
	qd_set(&owner, switches, 1);
	test_dump_begin_frame(writer->dump, &qd_owner_schema, &owner);
	write_thread(writer, PID, states[activity],
		     activity == SLEEPS_ON_TIMER ? "hrtimer_nanosleep" : "futex_wait");
	if (activity == JOINS_WORKER)
		write_thread(writer, PID + 1, QD_TASK_RUNNING, "");
}

static void write_device(const struct writer *writer)
{
	const struct host_spec *host = writer->host;
	struct qd_device device = { 0 };
	struct qd_port_gid gid = { 0 };
	struct qd_port port = { 0 };

	qd_set(&device, name, "dev0");
	qd_set(&device, driver, writer->hardware ? "mlx5" : "rxe");
	test_dump_begin_frame(writer->dump, &qd_device_schema, &device);
	qd_set(&port, port, 1);
	qd_set(&port, protocol, QD_PROTOCOL_ROCE);
	qd_set(&port, state, QD_PORT_ACTIVE);
	test_dump_begin_frame(writer->dump, &qd_port_schema, &port);
	qd_set(&gid, port, 1);
	qd_set(&gid, gid, make_gid(writer->address));
	test_dump_begin_frame(writer->dump, &qd_port_gid_schema, &gid);
	write_rc_qp(writer);
	if (host->datagram_count)
		write_ud_qp(writer);
	write_cq(writer, SEND_CQN, host->unpolled_send_count);
	write_cq(writer, RECV_CQN, host->unpolled_receive_count);
	write_mr(writer);
	if (host->handshake)
		write_cm_id(writer);
}

static void read_sample(struct qd_model *model, struct writer writer)
{
	struct qd_header header = test_make_header(writer.address == 1 ? "a" : "b",
						   (writer.sample + 1) * QD_NSEC_PER_SEC);
	char *bytes;
	size_t len;
	FILE *out = open_memstream(&bytes, &len);

	header.time_ns += writer.host->is_captured_late ? 3600 * QD_NSEC_PER_SEC : 0;
	writer.dump = test_dump_begin(out, &header);
	write_process(&writer);
	write_device(&writer);
	test_dump_end(writer.dump);
	fclose(out);
	qd_read_dump_bytes(model, (struct qd_blob){ (u8 *)bytes, len }, "generated");
	free(bytes);
}

/* Of the last diagnose_job(): the summary of its first finding, or else that of the report. */
static char summary[512];

/* Returns "CAUSE HOST_AT_FAULT; " for each finding, with '?' if suspected, and "!KIND" for each note. */
static const char *diagnose_job(const struct job_spec *job)
{
	static char text[256];
	FILE *out = fmemopen(memset(text, 0, sizeof(text)), sizeof(text), "w");
	const struct qd_finding *finding;
	struct qd_model model = { 0 };
	struct qd_report_note note;
	struct qd_report report;

	for (u32 sample = 0; sample < 2; sample++) {
		read_sample(&model, (struct writer){ nullptr, &job->a, job->hardware, 1, sample });
		read_sample(&model, (struct writer){ nullptr, &job->b, job->hardware, 2, sample });
	}
	qd_model_finish(&model);
	qd_diagnose_model(&report, &model, &(struct qd_filter){ 0 }, job->rules ?: &qd_rules);
	qd_for_each(finding, &report.findings)
		fprintf(out, "%s%s %s; ", finding->edge->cause, finding->proven ? "" : "?",
			finding->edge->at_fault.host ? finding->edge->at_fault.host->name : "_");
	qd_for_each(note, &report.notes)
		fprintf(out, "!%s", note.kind);
	snprintf(summary, sizeof(summary), "%s",
		 report.findings.count ? report.findings.items[0]->summary : report.summary);
	qd_report_free(&report);
	qd_model_free(&model);
	fclose(out);
	return text;
}

#define EXPECT_REPORT(text, ...) EXPECT_STREQ(text, diagnose_job(&(struct job_spec){ __VA_ARGS__ }))
#define EXPECT_IN_SUMMARY(text) EXPECT_TRUE(strstr(summary, text) != nullptr)

/* clang-format off */
#define RNR_SEND { .send_count = 1, .rnr = true }

TEST(inexact_cq_count_gives_no_backlog)
{
	EXPECT_REPORT("missed-cq-event b; ",
		.b = { WAITS, .unpolled_receive_count = 3, .has_sleeper = true });
	EXPECT_REPORT("",
		.b = { WAITS, .unpolled_receive_count = 3, .has_sleeper = true, .inexact_cq = true });
	EXPECT_IN_SUMMARY("upper bounds");
}

TEST(sleeper_must_depend_on_events_of_the_cq)
{
	EXPECT_REPORT("!paused",
		.b = { COMPUTES, .receive_count = 4, .unpolled_receive_count = 3, .has_sleeper = true });
	EXPECT_REPORT("!paused",
		.b = { COMPUTES, .receive_count = 4, .unpolled_receive_count = 3, .has_sleeper = true,
		       .has_read_events = true, .armed = QD_ARMED_SOLICITED });
	EXPECT_REPORT("missed-cq-event b; ",
		.b = { COMPUTES, .receive_count = 4, .unpolled_receive_count = 3, .has_sleeper = true,
		       .has_read_events = true });
	EXPECT_REPORT("!paused",
		.b = { WAITS, .receive_count = 4, .unpolled_send_count = 3, .has_sleeper = true });
	EXPECT_REPORT("missed-cq-event? b; ",
		.b = { WAITS, .unpolled_send_count = 3, .has_sleeper = true, .armed = QD_ARMED_NEXT });
}

TEST(unpolled_receives_matter_only_if_none_is_left)
{
	EXPECT_REPORT("!paused", .b = { WAITS, .receive_count = 4, .unpolled_receive_count = 3 });
	EXPECT_IN_SUMMARY("may only be busy");
	EXPECT_REPORT("cq-not-polled? b; ", .b = { WAITS, .unpolled_receive_count = 3 });
	EXPECT_REPORT("cq-not-polled b; ", .a = RNR_SEND, .b = { WAITS, .unpolled_receive_count = 3 });
}

TEST(rnr_toward_a_computing_process_is_a_pause)
{
	static const enum activity activities[] = { COMPUTES, SLEEPS_ON_TIMER, JOINS_WORKER };

	for (size_t i = 0; i < ARRAY_SIZE(activities); i++) {
		EXPECT_REPORT("!paused", .a = RNR_SEND,
			.b = { activities[i], .unpolled_receive_count = 3 });
		EXPECT_REPORT("!paused", .hardware = true, .a = { .send_count = 1 },
			.b = { activities[i], .unpolled_receive_count = 3 });
	}
	EXPECT_REPORT("!paused", .hardware = true, .a = { .send_count = 1 },
		.b = { .uses_srq = true, .receive_count = 3, .unpolled_receive_count = 3 });
}

TEST(running_receiver_that_will_post_nothing_is_at_fault)
{
	EXPECT_REPORT("no-receive-posted b; ", .a = RNR_SEND, .b = { COMPUTES });
	EXPECT_REPORT("cq-not-polled b; ", .a = RNR_SEND,
		.b = { COMPUTES, .unpolled_receive_count = 3, .never_polled = true });
	EXPECT_REPORT("no-receive-posted b; !paused", .a = RNR_SEND,
		.b = { COMPUTES, .unpolled_receive_count = 3, .is_captured_late = true });
}

TEST(pauses_are_findings_on_request)
{
	EXPECT_REPORT("cq-not-polled? b; ", .rules = &qd_rules_with_pauses, .a = RNR_SEND,
		.b = { COMPUTES, .unpolled_receive_count = 3 });
}

TEST(unpolled_sends_matter_only_if_they_block_the_qp)
{
	EXPECT_REPORT("!paused", .a = { WAITS, .unpolled_send_count = 3 });
	EXPECT_REPORT("!paused", .a = { COMPUTES, .unpolled_send_count = RING_SIZE });
	EXPECT_REPORT("cq-not-polled? a; ", .a = { WAITS, .unpolled_send_count = RING_SIZE });
	EXPECT_REPORT("cq-not-polled? a; ", .a = { .unpolled_send_count = 1, .never_polled = true });
	EXPECT_REPORT("!paused",
		.a = { .unpolled_send_count = 1, .never_polled = true, .receive_count = 4 });
}

#define UNSIGNALED_SENDS .send_count = 6, .unsignaled = true, .never_polled = true

TEST(unsignaled_sends_need_a_waiter_or_a_full_sq)
{
	EXPECT_REPORT("", .hardware = true, .a = { COMPUTES, UNSIGNALED_SENDS });
	EXPECT_REPORT("", .hardware = true, .a = { WAITS, UNSIGNALED_SENDS, .receive_count = 4 });
	EXPECT_REPORT("", .hardware = true,
		.a = { WAITS, UNSIGNALED_SENDS, .receive_count = 4, .uses_srq = true });
	EXPECT_REPORT("unsignaled? a; ", .hardware = true, .a = { WAITS, UNSIGNALED_SENDS });
	EXPECT_REPORT("unsignaled? a; ", .hardware = true,
		.a = { JOINS_WORKER, UNSIGNALED_SENDS, .has_sleeper = true, .armed = QD_ARMED_NEXT });
	EXPECT_REPORT("unsignaled? a; ", .hardware = true,
		.a = { COMPUTES, .send_count = RING_SIZE, .unsignaled = true, .receive_count = 4 });
}

TEST(delivered_message_had_a_receive)
{
	EXPECT_REPORT("no-receive-posted b; ", .hardware = true, .a = { .send_count = 1 });
	EXPECT_REPORT("path-down? a; ", .hardware = true, .a = { .send_count = 1 },
		.b = { .accepted_packet_count = 1 });
	EXPECT_REPORT("no-receive-posted? b; ", .hardware = true, .a = { .send_count = 1 },
		.b = { .is_captured_late = true });
}

TEST(receives_posted_after_an_rnr_nak)
{
	EXPECT_REPORT("!paused", .a = RNR_SEND, .b = { .receive_count = 4 });
	EXPECT_REPORT("no-receive-posted b; ", .a = { .error = QD_WC_RNR_RETRY_EXC_ERR },
		.b = { .receive_count = 4 });
	EXPECT_IN_SUMMARY("had no receive posted");
}

TEST(protection_error_is_checked_against_the_mr)
{
	EXPECT_REPORT("work-error a; ",
		.a = { .error = QD_WC_LOC_PROT_ERR, .buffer_address = MR_ADDRESS });
	EXPECT_REPORT("bad-key a; ",
		.a = { .error = QD_WC_LOC_PROT_ERR, .buffer_address = MR_ADDRESS + MR_BYTES });
	EXPECT_REPORT("bad-key? a; ", .a = { .error = QD_WC_LOC_PROT_ERR });
}

TEST(repeated_datagrams_are_not_progress)
{
	EXPECT_REPORT("!unconnected", .a = { .datagram_count = 6, .in_init = true });
	EXPECT_IN_SUMMARY("does not complete");
	EXPECT_REPORT("", .a = { .datagram_count = 6 });
	EXPECT_IN_SUMMARY("is moving");
}

TEST(srq_user_waits_for_a_stopped_peer)
{
	EXPECT_REPORT("owner-stopped b; ", .a = { .uses_srq = true, .receive_count = 4 },
		.b = { IS_STOPPED, .datagram_count = 1 });
	EXPECT_REPORT("!halted", .b = { IS_STOPPED });
}

TEST(short_d_state_matters_only_if_it_blocks_a_sender)
{
	EXPECT_REPORT("!halted", .a = { .receive_count = 4 }, .b = { IS_IN_D_STATE });
	EXPECT_REPORT("owner-stopped b; ", .a = RNR_SEND, .b = { IS_IN_D_STATE });
}

TEST(computing_listener_accepts_later)
{
	EXPECT_REPORT("!paused", .b = { COMPUTES, .handshake = QD_HS_REQ_RCVD });
	EXPECT_REPORT("cm-unanswered b; ", .b = { WAITS, .handshake = QD_HS_REQ_RCVD });
}
/* clang-format on */

TEST_HARNESS_MAIN
