// SPDX-License-Identifier: GPL-2.0
#include "model_builder.h"

#include "dump_writer.h"
#include "util/clock.h"
#include "read/dump/read.h"

constexpr u32 RING_SIZE = 8;
constexpr u32 FIRST_PSN = 500;

struct writer {
	const struct test_model_spec *spec;
	struct test_dump *dump;
	u32 sample;
};

static u8 get_address_index(const struct test_model_spec *spec, struct test_qp_address address)
{
	return spec->same_addresses ? 1 : (address.host - 'a') * 2 + address.dev + 1;
}

static struct qd_gid make_gid(const struct test_model_spec *spec, struct test_qp_address address)
{
	return (struct qd_gid){ { [10] = 0xff, 0xff, 10, 0, 0, get_address_index(spec, address) } };
}

static struct qd_endpoint make_socket_address(const struct test_model_spec *spec,
					      struct test_qp_address address)
{
	return (struct qd_endpoint){ make_gid(spec, address), { 0x10, address.lqpn } };
}

static u32 get_pid(const struct test_qp_spec *qp)
{
	return qp->pid ?: 100;
}

static void add_ring(const struct writer *writer, enum qd_ring_kind kind, u32 consumer, u32 count)
{
	struct qd_ring ring = { 0 };

	qd_set(&ring, kind, kind);
	qd_set(&ring, window, writer->spec->hardware && kind != QD_RING_CQ);
	qd_set(&ring, size, RING_SIZE);
	qd_set(&ring, outstanding, count);
	qd_set(&ring, consumer, consumer);
	qd_set(&ring, producer, consumer + count);
	test_dump_add_record(writer->dump, &qd_ring_schema, &ring);
}

static void add_wqe(const struct writer *writer, u32 slot, bool live, u32 opcode, u32 flags)
{
	struct qd_wqe wqe = { 0 };

	qd_set(&wqe, slot, slot);
	qd_set(&wqe, live, live);
	qd_set(&wqe, opcode, opcode);
	qd_set(&wqe, flags, flags);
	qd_set(&wqe, length, 64);
	if (writer->spec->hardware)
		qd_set(&wqe, wqe_counter, slot);
	else
		qd_set(&wqe, wr_id, slot + 1);
	test_dump_add_record(writer->dump, &qd_wqe_schema, &wqe);
}

static void add_rings(const struct writer *writer, const struct test_qp_spec *qp_spec)
{
	u32 done = qp_spec->moving ? writer->sample : 0;

	add_ring(writer, QD_RING_SQ, done, qp_spec->sends);
	for (u32 i = 0; !qp_spec->omit_send_entries && i < qp_spec->sends; i++)
		add_wqe(writer, done + i, true, QD_WR_SEND,
			qp_spec->unsignaled ? 0 : QD_SEND_SIGNALED);
	if (qp_spec->error)
		add_wqe(writer, 0, false, QD_WR_SEND, QD_SEND_SIGNALED);
	add_ring(writer, QD_RING_RQ, done, qp_spec->receives);
	for (u32 i = 0; i < qp_spec->receives; i++)
		add_wqe(writer, done + i, true, QD_WR_RECV, 0);
}

static void set_path(const struct test_model_spec *spec, const struct test_qp_spec *qp_spec,
		     struct qd_qp *qp)
{
	if (qp_spec->not_queried || qp_spec->in_init || spec->protocol == QD_PROTOCOL_IWARP)
		return;
	qd_set(qp, rqpn, qp_spec->remote.lqpn);
	if (spec->protocol == QD_PROTOCOL_IB)
		qd_set(qp, dlid, get_address_index(spec, qp_spec->remote) * 2 + 1);
	else
		qd_set(qp, dgid, make_gid(spec, qp_spec->remote));
}

static void write_qp(const struct writer *writer, const struct test_qp_spec *qp_spec)
{
	struct qd_qp qp = { 0 };

	qd_set(&qp, lqpn, qp_spec->local.lqpn);
	qd_set(&qp, pid, get_pid(qp_spec));
	qd_set(&qp, comm, "app");
	qd_set(&qp, type, QD_QPT_RC);
	qd_set(&qp, state,
	       qp_spec->in_init			       ? QD_QPS_INIT :
	       qp_spec->error && !qp_spec->not_queried ? QD_QPS_ERR :
							 QD_QPS_RTS);
	qd_set(&qp, state_source, qp_spec->not_queried ? QD_SOURCE_CACHED : QD_SOURCE_READ);
	qd_set(&qp, port, 1);
	qd_set(&qp, send_cqn, qp_spec->local.lqpn);
	qd_set(&qp, recv_cqn, qp_spec->local.lqpn);
	set_path(writer->spec, qp_spec, &qp);
	if (!writer->spec->hardware && writer->spec->protocol != QD_PROTOCOL_IWARP) {
		qd_set(&qp, rnr_timer_running, qp_spec->rnr);
		qd_set(&qp, unacked_psn, FIRST_PSN + (qp_spec->moving ? writer->sample : 0));
	}
	if (qp_spec->unreadable)
		qd_set(&qp, unavailable, QD_NO_READER);
	test_dump_begin_frame(writer->dump, &qd_qp_schema, &qp);
	if (!qp_spec->unreadable)
		add_rings(writer, qp_spec);
}

static void add_cqe(const struct writer *writer, const struct test_qp_spec *qp_spec, u8 status)
{
	struct qd_cqe cqe = { 0 };

	qd_set(&cqe, live, !status);
	qd_set(&cqe, lqpn, qp_spec->local.lqpn);
	qd_set(&cqe, status, status);
	qd_set(&cqe, queue, status ? QD_RING_SQ : QD_RING_RQ);
	if (writer->spec->hardware)
		qd_set(&cqe, wqe_counter, 0);
	else
		qd_set(&cqe, wr_id, 1);
	test_dump_add_record(writer->dump, &qd_cqe_schema, &cqe);
}

static void write_cq(const struct writer *writer, const struct test_qp_spec *qp_spec)
{
	struct qd_cq cq = { 0 };

	qd_set(&cq, cqn, qp_spec->local.lqpn);
	qd_set(&cq, pid, get_pid(qp_spec));
	test_dump_begin_frame(writer->dump, &qd_cq_schema, &cq);
	add_ring(writer, QD_RING_CQ, qp_spec->moving ? writer->sample : 0, qp_spec->unpolled);
	if (qp_spec->error)
		add_cqe(writer, qp_spec, qp_spec->error);
	for (u32 i = 0; i < qp_spec->unpolled; i++)
		add_cqe(writer, qp_spec, QD_WC_SUCCESS);
}

static void write_owner(const struct writer *writer, const struct test_qp_spec *qp_spec)
{
	struct qd_owner owner = { 0 };

	qd_set(&owner, pid, get_pid(qp_spec));
	qd_set(&owner, task_state, qp_spec->stopped ? QD_TASK_STOPPED : QD_TASK_SLEEPING);
	test_dump_begin_frame(writer->dump, &qd_owner_schema, &owner);
}

static void write_cm_id(const struct writer *writer, const struct test_qp_spec *qp_spec)
{
	struct qd_cm_id id = { 0 };

	qd_set(&id, cm_idn, qp_spec->local.lqpn);
	qd_set(&id, lqpn, qp_spec->local.lqpn);
	qd_set(&id, state, QD_CM_CONNECT);
	qd_set(&id, src_addr, make_socket_address(writer->spec, qp_spec->local));
	qd_set(&id, dst_addr, make_socket_address(writer->spec, qp_spec->remote));
	test_dump_begin_frame(writer->dump, &qd_cm_id_schema, &id);
}

/* On InfiniBand a port has two LIDs (LMC 1), and its peers send to the second. */
static void write_port(const struct writer *writer, struct test_qp_address local)
{
	struct qd_port_gid gid = { 0 };
	struct qd_port port = { 0 };

	qd_set(&port, port, 1);
	qd_set(&port, protocol, writer->spec->protocol ?: QD_PROTOCOL_ROCE);
	qd_set(&port, state, QD_PORT_ACTIVE);
	if (port.protocol == QD_PROTOCOL_IB) {
		qd_set(&port, lid, get_address_index(writer->spec, local) * 2);
		qd_set(&port, lmc, 1);
		qd_set(&port, subnet_prefix, ((struct qd_gid){ { 0xfe, 0x80 } }));
		qd_set(&port, sm_lid, 1);
	}
	test_dump_begin_frame(writer->dump, &qd_port_schema, &port);
	qd_set(&gid, port, 1);
	qd_set(&gid, gid, make_gid(writer->spec, local));
	if (port.protocol == QD_PROTOCOL_ROCE)
		test_dump_begin_frame(writer->dump, &qd_port_gid_schema, &gid);
}

static const char *get_driver_name(const struct test_model_spec *spec)
{
	if (spec->driver)
		return spec->driver;
	if (spec->protocol == QD_PROTOCOL_IWARP)
		return spec->hardware ? "cxgb4" : "siw";
	return spec->hardware ? "mlx5" : "rxe";
}

static void write_device(const struct writer *writer, struct test_qp_address local)
{
	struct qd_device device = { 0 };

	qd_set(&device, name, local.dev ? "dev1" : "dev0");
	qd_set(&device, driver, get_driver_name(writer->spec));
	test_dump_begin_frame(writer->dump, &qd_device_schema, &device);
	write_port(writer, local);
	for (const struct test_qp_spec *qp = writer->spec->qps; qp->local.host; qp++) {
		if (qp->local.host != local.host || qp->local.dev != local.dev)
			continue;
		write_owner(writer, qp);
		write_qp(writer, qp);
		write_cq(writer, qp);
		if (writer->spec->protocol == QD_PROTOCOL_IWARP)
			write_cm_id(writer, qp);
	}
}

static void read_sample(struct qd_model *model, const struct test_model_spec *spec, char host,
			u32 sample)
{
	struct qd_header header =
		test_make_header((char[]){ host, 0 }, (sample + 1) * QD_NSEC_PER_SEC);
	struct writer writer = { .spec = spec, .sample = sample };
	char *bytes;
	size_t len;
	FILE *out = open_memstream(&bytes, &len);

	header.time_ns += spec->late_host == host ? 3600 * QD_NSEC_PER_SEC : 0;
	qd_set(&header, one_device, spec->single_device_host == host);
	writer.dump = test_dump_begin(out, &header);
	for (u8 dev = 0; dev < 2 - header.one_device; dev++)
		write_device(&writer, (struct test_qp_address){ .host = host, .dev = dev });
	test_dump_end(writer.dump);
	fclose(out);
	qd_read_dump_bytes(model,
			   (struct qd_blob){ (u8 *)bytes, len - (spec->truncated_host == host) },
			   "generated");
	free(bytes);
}

void test_build_model(struct qd_model *model, const struct test_model_spec *spec)
{
	u32 done = 0;

	*model = (struct qd_model){ 0 };
	for (const struct test_qp_spec *qp = spec->qps; qp->local.host; qp++) {
		u32 host = BIT(qp->local.host - 'a');

		for (u32 sample = 0; !(done & host) && sample < 2U - spec->one_sample; sample++)
			read_sample(model, spec, qp->local.host, sample);
		done |= host;
	}
	qd_model_finish(model);
}
