// SPDX-License-Identifier: GPL-2.0
#include "cluster.h"

#include <rdma/ib_user_verbs.h>
#include <rdma/rdma_user_rxe.h>

#include "dump_writer.h"
#include "util/clock.h"
#include "shared/drivers/rxe/codec.h"

constexpr u32 MESSAGE_SIZE = 64;
constexpr u32 MR_SIZE = 4096;
constexpr u32 MESSAGES_PER_SAMPLE = 1000;

struct host {
	const struct test_cluster *cluster;
	struct test_dump *dump;
	u32 number;
	u32 sample;
};

/* One ring of the QP with index @qp. */
struct ring {
	struct qd_ring record;
	u32 qp;
	u32 consumed;
	u32 written;
};

union slot {
	struct rxe_send_wqe send;
	struct rxe_recv_wqe recv;
	struct ib_uverbs_wc wc;
	u8 bytes[sizeof(struct rxe_send_wqe) + sizeof(struct rxe_sge)];
};

static struct qd_gid make_gid(u32 host)
{
	u32 address = host + 1;

	return (struct qd_gid){ { [10] = 0xff, 0xff, 10, address >> 16, address >> 8, address } };
}

static u32 get_peer_host(const struct host *host)
{
	return (host->number ^ 1) < host->cluster->hosts ? host->number ^ 1 : host->number;
}

static u32 get_peer_qp(const struct host *host, u32 qp)
{
	return get_peer_host(host) == host->number && (qp ^ 1) < host->cluster->qps ? qp ^ 1 : qp;
}

static bool is_stuck(const struct test_cluster *cluster, u32 host, u32 qp)
{
	return host == 0 && cluster->qps - qp <= cluster->stuck;
}

static bool has_stuck_peer(const struct host *host, u32 qp)
{
	return is_stuck(host->cluster, get_peer_host(host), get_peer_qp(host, qp));
}

static bool is_busy(const struct host *host, u32 qp)
{
	return host->cluster->busy && !is_stuck(host->cluster, host->number, qp) &&
	       !has_stuck_peer(host, qp);
}

static u32 count_consumed(const struct host *host, u32 qp)
{
	return host->cluster->history +
	       (is_busy(host, qp) ? host->sample * MESSAGES_PER_SAMPLE : 0);
}

/* The index of the CQ and of the MR that QP @qp uses. */
static u32 get_resource_index(const struct host *host, u32 qp)
{
	return host->cluster->shared ? qp - qp % TEST_QPS_PER_PROCESS : qp;
}

static u64 get_iova(u32 mr)
{
	return 0x7f0000000000ULL + (u64)mr * MR_SIZE;
}

static u32 get_key(u32 mr)
{
	return (mr + 1) << 8;
}

static void fill_dma(struct rxe_dma_info *dma, u32 mr, u32 remaining)
{
	*dma = (struct rxe_dma_info){ .length = MESSAGE_SIZE, .resid = remaining, .num_sge = 1 };
	dma->sge[0] = (struct rxe_sge){ get_iova(mr) + MESSAGE_SIZE, MESSAGE_SIZE, get_key(mr) };
}

static void fill_slot(const struct host *host, const struct ring *ring, u32 index, union slot *slot)
{
	u32 mr = get_resource_index(host, ring->qp);
	bool live = index >= ring->consumed;

	memset(slot, 0, sizeof(*slot));
	if (ring->record.kind == QD_RING_SQ) {
		slot->send.wr.wr_id = index + 1;
		slot->send.wr.opcode = QD_WR_SEND;
		slot->send.wr.send_flags = QD_SEND_SIGNALED;
		slot->send.state = live ? QD_WQE_PENDING : QD_WQE_DONE;
		slot->send.first_psn = slot->send.last_psn = index;
		fill_dma(&slot->send.dma, mr, 0);
	} else if (ring->record.kind == QD_RING_RQ) {
		slot->recv.wr_id = index + 1;
		fill_dma(&slot->recv.dma, mr, live ? MESSAGE_SIZE : 0);
	} else {
		slot->wc.wr_id = index + 1;
		slot->wc.byte_len = MESSAGE_SIZE;
		slot->wc.qp_num = TEST_FIRST_QPN + ring->qp;
	}
}

static struct ring make_ring(const struct host *host, u32 qp, enum qd_ring_kind kind, u32 live)
{
	static const u8 codecs[] = { QD_CODEC_RXE_SEND, QD_CODEC_RXE_RECV, QD_CODEC_RXE_CQE };
	static const u16 strides[] = { 256, 64, 64 };
	struct ring ring = { .qp = qp, .consumed = count_consumed(host, qp) };
	u32 slots = 16;

	while (slots <= live + host->cluster->history)
		slots *= 2;
	qd_set(&ring.record, kind, kind);
	qd_set(&ring.record, codec, codecs[kind]);
	qd_set(&ring.record, stride, strides[kind]);
	qd_set(&ring.record, big_endian, __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
	qd_set(&ring.record, slots, slots);
	qd_set(&ring.record, size, slots - 1);
	qd_set(&ring.record, outstanding, live);
	qd_set(&ring.record, consumer, ring.consumed % slots);
	qd_set(&ring.record, producer, (ring.consumed + live) % slots);
	if (kind == QD_RING_SQ)
		qd_set(&ring.record, next, ring.record.producer);
	return ring;
}

static void write_entry(const struct host *host, struct ring *ring)
{
	const struct qd_ring *record = &ring->record;
	bool live = ring->written < record->outstanding;
	u32 index = ring->consumed + ring->written++;
	union slot slot;

	if (!live)
		index -= record->outstanding + host->cluster->history;
	fill_slot(host, ring, index, &slot);
	test_dump_add_entry(host->dump, record, index % record->slots, live,
			    (struct qd_blob){ slot.bytes,
					      min_t(u32, sizeof(slot), record->stride) });
}

static void write_chunk(const struct host *host, struct ring *ring)
{
	u32 remaining = ring->record.outstanding + host->cluster->history - ring->written;

	if (remaining > TEST_ENTRIES_PER_FRAME)
		qd_set(&ring->record, more, true);
	else
		qd_unset(&ring->record, more);
	if (ring->written)
		test_dump_begin_frame(host->dump, &qd_ring_schema, &ring->record);
	else
		test_dump_add_record(host->dump, &qd_ring_schema, &ring->record);
	for (u32 i = 0; i < remaining && i < TEST_ENTRIES_PER_FRAME; i++)
		write_entry(host, ring);
}

/* Uses the module's order: the first chunk of each ring, then the remaining chunks of each. */
static void write_rings(const struct host *host, u32 id, struct ring *rings, size_t count)
{
	for (size_t i = 0; i < count; i++)
		write_chunk(host, &rings[i]);
	for (size_t i = 0; i < count; i++) {
		while (rings[i].record.more) {
			qd_set(&rings[i].record, object, id);
			qd_set(&rings[i].record, piece, rings[i].record.piece + 1);
			write_chunk(host, &rings[i]);
		}
	}
}

static void set_owner(const struct host *host, void *record, u32 id, u32 qp)
{
	struct qd_object *object = record;

	qd_set(object, id, id);
	qd_set(object, pid, TEST_FIRST_PID + qp / TEST_QPS_PER_PROCESS);
	qd_set(object, comm, host->cluster->comm ?: "app");
	qd_set(object, kernel, false);
}

static void write_owner(const struct host *host, const struct qd_qp *qp)
{
	struct qd_owner owner = { 0 };

	qd_set(&owner, pid, qp->pid);
	qd_set(&owner, comm, qp->comm);
	qd_set(&owner, cgroup, "/system.slice/app.service");
	qd_set(&owner, task_state, QD_TASK_RUNNING);
	qd_set(&owner, threads, 1);
	qd_set(&owner, switches, 100 + host->sample);
	test_dump_add_record(host->dump, &qd_owner_schema, &owner);
}

static void connect_qp(const struct host *host, u32 i, struct qd_qp *qp)
{
	qd_set(qp, type, QD_QPT_RC);
	qd_set(qp, state, QD_QPS_RTS);
	qd_set(qp, port, 1);
	qd_set(qp, rqpn, TEST_FIRST_QPN + get_peer_qp(host, i));
	qd_set(qp, sgid, make_gid(host->number));
	qd_set(qp, dgid, make_gid(get_peer_host(host)));
	qd_set(qp, sgid_index, 1);
	qd_set(qp, path_mtu, 1024);
	qd_set(qp, access, QD_ACCESS_REMOTE_WRITE | QD_ACCESS_REMOTE_READ);
	qd_set(qp, initial_sq_psn, 0);
	qd_set(qp, initial_rq_psn, 0);
	qd_set(qp, min_rnr_timer, 12);
	qd_set(qp, timeout, 14);
	qd_set(qp, retry_cnt, 7);
	qd_set(qp, rnr_retry, 7);
	qd_set(qp, retries_left, 7);
	qd_set(qp, rnr_retries_left, 7);
}

static void write_qp(const struct host *host, u32 i)
{
	const struct test_cluster *cluster = host->cluster;
	bool stuck = is_stuck(cluster, host->number, i);
	u32 sends = stuck || is_busy(host, i) ? cluster->sends : 0;
	struct ring rings[] = {
		make_ring(host, i, QD_RING_SQ, sends),
		make_ring(host, i, QD_RING_RQ, has_stuck_peer(host, i) ? 0 : cluster->receives),
	};
	struct qd_qp qp = { 0 };

	set_owner(host, &qp, TEST_FIRST_QPN + i, i);
	connect_qp(host, i, &qp);
	qd_set(&qp, pdn, i / TEST_QPS_PER_PROCESS);
	qd_set(&qp, send_cqn, get_resource_index(host, i));
	qd_set(&qp, recv_cqn, get_resource_index(host, i));
	qd_set(&qp, waits_for, stuck ? QD_WAIT_RNR : 0);
	qd_set(&qp, rnr_timer_running, stuck);
	qd_set(&qp, sent_nak, has_stuck_peer(host, i));
	qd_set(&qp, unacked_psn, count_consumed(host, i));
	qd_set(&qp, sq_psn, count_consumed(host, i) + sends);
	qd_set(&qp, rq_psn, count_consumed(host, i));
	test_dump_begin_frame(host->dump, &qd_qp_schema, &qp);
	if (i % TEST_QPS_PER_PROCESS == 0)
		write_owner(host, &qp);
	write_rings(host, qp.lqpn, rings, ARRAY_SIZE(rings));
}

static void write_cq(const struct host *host, u32 i)
{
	struct ring ring =
		make_ring(host, i, QD_RING_CQ, is_busy(host, i) ? host->cluster->unpolled : 0);
	struct qd_cq cq = { 0 };

	set_owner(host, &cq, i, i);
	qd_set(&cq, armed, QD_ARMED_NO);
	qd_set(&cq, cqe, ring.record.size);
	qd_set(&cq, has_channel, false);
	test_dump_begin_frame(host->dump, &qd_cq_schema, &cq);
	write_rings(host, i, &ring, 1);
}

static void write_mr(const struct host *host, u32 i)
{
	struct qd_mr mr = { 0 };

	set_owner(host, &mr, i, i);
	qd_set(&mr, type, QD_MRT_USER);
	qd_set(&mr, pdn, i / TEST_QPS_PER_PROCESS);
	qd_set(&mr, lkey, get_key(i));
	qd_set(&mr, rkey, get_key(i));
	qd_set(&mr, access, QD_ACCESS_LOCAL_WRITE);
	qd_set(&mr, iova, get_iova(i));
	qd_set(&mr, mrlen, MR_SIZE);
	qd_set(&mr, pinned_bytes, MR_SIZE);
	qd_set(&mr, state, QD_MR_VALID);
	test_dump_begin_frame(host->dump, &qd_mr_schema, &mr);
}

static void write_device(const struct host *host)
{
	struct qd_device device = { 0 };
	struct qd_port_gid gid = { 0 };
	struct qd_port port = { 0 };

	qd_set(&device, name, "rxe0");
	qd_set(&device, driver, "rxe");
	qd_set(&device, node_guid, 0x020000fffe000001ULL + host->number);
	test_dump_begin_frame(host->dump, &qd_device_schema, &device);
	qd_set(&port, port, 1);
	qd_set(&port, protocol, QD_PROTOCOL_ROCE);
	qd_set(&port, state, QD_PORT_ACTIVE);
	qd_set(&port, netdev, "eth0");
	qd_set(&port, netdev_up, true);
	qd_set(&port, carrier, true);
	qd_set(&port, netdev_mtu, 1500);
	qd_set(&port, active_mtu, 1024);
	test_dump_add_record(host->dump, &qd_port_schema, &port);
	qd_set(&gid, port, 1);
	qd_set(&gid, gid_index, 1);
	qd_set(&gid, gid, make_gid(host->number));
	qd_set(&gid, type, QD_GID_ROCE_V2);
	test_dump_add_record(host->dump, &qd_port_gid_schema, &gid);
}

void test_write_host(FILE *out, const struct test_cluster *cluster, u32 number, u32 sample)
{
	struct host host = { .cluster = cluster, .number = number, .sample = sample };
	u32 step = cluster->shared ? TEST_QPS_PER_PROCESS : 1;
	struct qd_header header;
	char name[32];

	snprintf(name, sizeof(name), "node%u", number);
	header = test_make_header(name, (100 + sample) * QD_NSEC_PER_SEC);
	header.format = cluster->format ?: header.format;
	host.dump = test_dump_begin(out, &header);
	write_device(&host);
	for (u32 i = 0; i < cluster->qps; i++)
		write_qp(&host, i);
	for (u32 i = 0; i < cluster->qps; i += step)
		write_cq(&host, i);
	for (u32 i = 0; i < cluster->qps; i += step)
		write_mr(&host, i);
	test_dump_end(host.dump);
}
