// SPDX-License-Identifier: GPL-2.0
#include "fabric_builder.h"

#include "dump_writer.h"
#include "read/dump/read.h"
#include "util/clock.h"

constexpr u32 PACKET_BYTES = 4096;
constexpr u32 FIRST_PSN = 0xfffe00; /* so that PSNs wrap */
constexpr u32 PSN_MASK = 0xffffff;
constexpr u32 RING_SIZE = 64;
constexpr s32 INTERVAL_MS = 1000;
constexpr s64 UPTIME_MS = 100'000'000; /* at time 0 */
constexpr u32 IPOIB_QPN = 9000;

struct writer {
	const struct test_fabric *fabric;
	struct test_dump *dump;
	s32 time_ms, query_time_ms;
	bool queried;
};

static u32 count_packets(const struct test_flow *flow, s32 time_ms)
{
	return min_t(u32, max_t(s32, time_ms - flow->start_ms, 0),
		     flow->message_count * flow->packets_per_message);
}

static u32 count_messages(const struct test_flow *flow, s32 time_ms)
{
	return flow->message_count ? count_packets(flow, time_ms) / flow->packets_per_message : 0;
}

static struct qd_gid make_prefix(const struct test_port *port)
{
	return (struct qd_gid){ { 0xfe, port->prefix ? 0xc0 : 0x80, [7] = port->prefix } };
}

static struct qd_gid make_gid(const struct test_port *port)
{
	struct qd_gid gid = port->lid ? make_prefix(port) :
					(struct qd_gid){ { [10] = 0xff, 0xff, 10 } };

	gid.raw[14] = port->rail;
	gid.raw[15] = port->host;
	return gid;
}

static void add_ring(const struct writer *writer, enum qd_ring_kind kind, u32 consumer, u32 count)
{
	struct qd_ring ring = {};

	qd_set(&ring, kind, kind);
	qd_set(&ring, size, RING_SIZE);
	qd_set(&ring, outstanding, count);
	qd_set(&ring, consumer, consumer);
	qd_set(&ring, producer, consumer + count);
	test_dump_add_record(writer->dump, &qd_ring_schema, &ring);
}

static void add_wqe(const struct writer *writer, u32 counter, bool live, u32 opcode, u32 length)
{
	struct qd_wqe wqe = {};

	qd_set(&wqe, slot, counter % RING_SIZE);
	qd_set(&wqe, live, live);
	qd_set(&wqe, wqe_counter, counter);
	qd_set(&wqe, opcode, opcode);
	qd_set(&wqe, flags, opcode == QD_WR_RECV ? 0 : QD_SEND_SIGNALED);
	qd_set(&wqe, length, length);
	test_dump_add_record(writer->dump, &qd_wqe_schema, &wqe);
}

static void add_sq(const struct writer *writer, const struct test_qp *spec)
{
	u32 done = count_messages(&spec->sent, writer->time_ms);
	bool sending = writer->time_ms >= spec->sent.start_ms && done < spec->sent.message_count;
	bool live = sending || spec->outcome == TEST_QP_STALLED;
	bool failed = spec->outcome == TEST_QP_FAILED;

	add_ring(writer, QD_RING_SQ, done + failed, live);
	if (live || failed)
		add_wqe(writer, done, live, QD_WR_RDMA_WRITE_WITH_IMM,
			(sending ? spec->sent.packets_per_message : 1) * PACKET_BYTES);
}

static void add_rq(const struct writer *writer, const struct test_qp *spec)
{
	u32 done = count_messages(&spec->received, writer->time_ms);
	struct qd_ring ring = {};

	if (spec->rq_unreadable) {
		qd_set(&ring, kind, QD_RING_RQ);
		qd_set(&ring, unavailable, QD_NO_LAYOUT);
		test_dump_add_record(writer->dump, &qd_ring_schema, &ring);
		return;
	}
	add_ring(writer, QD_RING_RQ, done, spec->receive_count);
	for (u32 i = 0; i < spec->receive_count; i++)
		add_wqe(writer, done + i, true, QD_WR_RECV, PACKET_BYTES);
}

static void set_query_results(const struct writer *writer, const struct test_qp *spec,
			      struct qd_qp *qp)
{
	const struct test_port *remote = &writer->fabric->ports[spec->remote_port];
	u32 sent_psn = FIRST_PSN + count_packets(&spec->sent, writer->query_time_ms);
	u32 received_psn = FIRST_PSN + count_packets(&spec->received, writer->query_time_ms);

	qd_set(qp, state_source, QD_SOURCE_ADAPTER);
	if (spec->outcome == TEST_QP_IN_INIT)
		return;
	qd_set(qp, state, spec->outcome == TEST_QP_FAILED ? QD_QPS_ERR : QD_QPS_RTS);
	qd_set(qp, rqpn, spec->rqpn);
	qd_set(qp, path_mtu, PACKET_BYTES);
	if (remote->lid)
		qd_set(qp, dlid, spec->dlid ?: remote->lid);
	if (!remote->lid || spec->global) {
		qd_set(qp, dgid, make_gid(remote));
		qd_set(qp, sgid_index, 0);
	}
	qd_set(qp, unacked_psn, sent_psn & PSN_MASK);
	qd_set(qp, sq_psn, (sent_psn + (spec->outcome != TEST_QP_HEALTHY)) & PSN_MASK);
	qd_set(qp, rq_psn, (received_psn + spec->rq_psn_error) & PSN_MASK);
	qd_set(qp, msn, count_messages(&spec->received, writer->query_time_ms));
}

static u32 get_pid(const struct writer *writer, const struct test_qp *spec)
{
	return 100 + (spec - writer->fabric->qps);
}

static void write_qp(const struct writer *writer, const struct test_qp *spec)
{
	struct qd_qp qp = {};

	qd_set(&qp, lqpn, spec->lqpn);
	qd_set(&qp, pid, get_pid(writer, spec));
	qd_set(&qp, comm, "app");
	qd_set(&qp, type, QD_QPT_RC);
	qd_set(&qp, state, spec->outcome == TEST_QP_IN_INIT ? QD_QPS_INIT : QD_QPS_RTS);
	qd_set(&qp, state_source, QD_SOURCE_CACHED);
	qd_set(&qp, port, 1);
	qd_set(&qp, send_cqn, spec->lqpn);
	qd_set(&qp, recv_cqn, spec->lqpn);
	if (writer->queried && !writer->fabric->ports[spec->port].query)
		set_query_results(writer, spec, &qp);
	test_dump_begin_frame(writer->dump, &qd_qp_schema, &qp);
	add_sq(writer, spec);
	add_rq(writer, spec);
}

static void write_cq(const struct writer *writer, const struct test_qp *spec)
{
	struct qd_cqe cqe = {};
	struct qd_cq cq = {};

	qd_set(&cq, cqn, spec->lqpn);
	qd_set(&cq, pid, get_pid(writer, spec));
	test_dump_begin_frame(writer->dump, &qd_cq_schema, &cq);
	add_ring(writer, QD_RING_CQ, 0, 0);
	if (spec->outcome != TEST_QP_FAILED)
		return;
	qd_set(&cqe, live, false);
	qd_set(&cqe, lqpn, spec->lqpn);
	qd_set(&cqe, status, QD_WC_RETRY_EXC_ERR);
	qd_set(&cqe, queue, QD_RING_SQ);
	qd_set(&cqe, wqe_counter, spec->sent.message_count);
	test_dump_add_record(writer->dump, &qd_cqe_schema, &cqe);
}

static void set_netdev(const struct writer *writer, const struct test_port *spec,
		       struct qd_port *port)
{
	qd_set(port, netdev, "eth0");
	qd_set(port, netdev_up, true);
	qd_set(port, carrier, spec->link == TEST_LINK_UP || spec->link == TEST_LINK_BOND_DOWN);
	if (writer->fabric->legacy)
		return;
	qd_set(port, bonded, spec->link >= TEST_LINK_MEMBER_DOWN);
	if (!port->bonded)
		return;
	qd_set(port, bond, "bond0");
	qd_set(port, bond_up, true);
	qd_set(port, bond_carrier, spec->link != TEST_LINK_BOND_DOWN);
}

static void write_port(const struct writer *writer, const struct test_port *spec)
{
	struct qd_port_gid gid = {};
	struct qd_port port = {};

	qd_set(&port, port, 1);
	qd_set(&port, protocol, spec->lid ? QD_PROTOCOL_IB : QD_PROTOCOL_ROCE);
	qd_set(&port, state, spec->link == TEST_LINK_DOWN ? QD_PORT_DOWN : QD_PORT_ACTIVE);
	if (spec->lid)
		qd_set(&port, lid, spec->lid);
	else
		set_netdev(writer, spec, &port);
	if (spec->lid && !writer->fabric->legacy) {
		qd_set(&port, subnet_prefix, make_prefix(spec));
		qd_set(&port, sm_lid, spec->sm_lid ?: 1);
	}
	test_dump_add_record(writer->dump, &qd_port_schema, &port);
	qd_set(&gid, port, 1);
	qd_set(&gid, gid_index, 0);
	qd_set(&gid, gid, make_gid(spec));
	if (!spec->lid && !writer->fabric->legacy)
		qd_set(&gid, type, spec->roce_v1 ? QD_GID_ROCE_V1 : QD_GID_ROCE_V2);
	test_dump_add_record(writer->dump, &qd_port_gid_schema, &gid);
}

static void write_ipoib(const struct writer *writer, const struct test_port *spec)
{
	struct qd_pd pd = {};
	struct qd_qp qp = {};

	qd_set(&pd, pdn, 1);
	qd_set(&pd, kernel, true);
	qd_set(&pd, comm, "ib_ipoib");
	if (spec->ipoib_pd)
		test_dump_begin_frame(writer->dump, &qd_pd_schema, &pd);
	if (!spec->ipoib_qp)
		return;
	qd_set(&qp, lqpn, IPOIB_QPN);
	qd_set(&qp, kernel, true);
	qd_set(&qp, comm, "ib_ipoib");
	qd_set(&qp, type, QD_QPT_UD);
	qd_set(&qp, state, QD_QPS_RTS);
	test_dump_begin_frame(writer->dump, &qd_qp_schema, &qp);
	add_ring(writer, QD_RING_SQ, 0, 0);
}

static bool does_qp_exist(const struct test_qp *qp, s32 time_ms)
{
	return (!qp->created_ms && !qp->destroyed_ms) ||
	       (time_ms >= qp->created_ms && time_ms < qp->destroyed_ms);
}

static void write_device(const struct writer *writer, const struct test_port *port)
{
	struct qd_device device = {};
	char name[16];

	snprintf(name, sizeof(name), "mlx5_%u", port->rail);
	qd_set(&device, name, name);
	qd_set(&device, driver, "mlx5");
	if (writer->queried)
		qd_set(&device, query, port->query);
	test_dump_begin_frame(writer->dump, &qd_device_schema, &device);
	write_port(writer, port);
	for (const struct test_qp *qp = writer->fabric->qps; qp->lqpn; qp++) {
		if (&writer->fabric->ports[qp->port] != port || !does_qp_exist(qp, writer->time_ms))
			continue;
		write_qp(writer, qp);
		write_cq(writer, qp);
	}
	write_ipoib(writer, port);
}

static void write_reset_event(const struct writer *writer, const struct test_qp *qp)
{
	struct qd_event event = {};
	char name[16];

	snprintf(name, sizeof(name), "mlx5_%u", writer->fabric->ports[qp->port].rail);
	qd_set(&event, seq, get_pid(writer, qp));
	qd_set(&event, kind, QD_KIND_MODIFY);
	qd_set(&event, device, name);
	qd_set(&event, pid, get_pid(writer, qp));
	qd_set(&event, lqpn, qp->lqpn);
	qd_set(&event, from, QD_QPS_RTS);
	qd_set(&event, to, QD_QPS_RESET);
	test_dump_begin_frame(writer->dump, &qd_event_schema, &event);
}

static void read_sample(struct qd_model *model, const struct test_fabric *fabric, char name,
			s32 sample)
{
	const struct test_host *host = &fabric->hosts[name - 'a'];
	s32 time_ms = host->capture_ms + sample * INTERVAL_MS;
	struct writer writer = { .fabric = fabric,
				 .time_ms = time_ms,
				 .query_time_ms = time_ms + (s32)host->query_delay_ms,
				 .queried = sample || !fabric->legacy };
	struct qd_header header =
		test_make_header((char[]){ name, 0 }, (UPTIME_MS + time_ms) * QD_NSEC_PER_MSEC);
	char *bytes;
	size_t len;
	FILE *out = open_memstream(&bytes, &len);

	header.time_ns += host->clock_error_ms * (s64)QD_NSEC_PER_MSEC;
	writer.dump = test_dump_begin(out, &header);
	for (const struct test_qp *qp = fabric->qps; qp->lqpn; qp++)
		if (qp->was_reset && fabric->ports[qp->port].host == name)
			write_reset_event(&writer, qp);
	for (const struct test_port *port = fabric->ports; port->host; port++)
		if (port->host == name)
			write_device(&writer, port);
	test_dump_end(writer.dump);
	fclose(out);
	qd_read_dump_bytes(model, (struct qd_blob){ (u8 *)bytes, len }, "generated");
	free(bytes);
}

void test_build_fabric(struct qd_model *model, const struct test_fabric *fabric)
{
	bool done[TEST_MAX_HOSTS] = {};

	*model = (struct qd_model){};
	for (const struct test_port *port = fabric->ports; port->host; port++) {
		size_t index = port->host - 'a';

		if (done[index] || fabric->hosts[index].uncaptured)
			continue;
		done[index] = true;
		read_sample(model, fabric, port->host, 0);
		read_sample(model, fabric, port->host, 1);
	}
	qd_model_finish(model);
}
