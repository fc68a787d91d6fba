// SPDX-License-Identifier: GPL-2.0
// The entries shown for rxe's rings match what the application posted or later polls.
// seconds: 15
// guest: -a nokaslr
#include <kselftest_harness.h>

#include "lib/cq_ring.h"
#include "lib/device_output.h"

constexpr uint32_t MESSAGE_BYTES = 64;
constexpr int LONG_RING_DEPTH = 4000;

FIXTURE(rings)
{
	struct adapter *adapter;
	struct endpoint *sender, *receiver;
	json_t *sends, *receives; /* the expected fields of all posted requests */
	uint64_t wr_id;
};

#define rings_t FIXTURE_DATA(rings)

FIXTURE_SETUP(rings)
{
	self->adapter = adapter_open(nullptr);
	self->sends = json_array();
	self->receives = json_array();
	self->wr_id = 0xfedc000000000000;
}

FIXTURE_TEARDOWN(rings)
{
}

static void create_pair(rings_t *self, const struct endpoint_options *options)
{
	self->sender = endpoint_create(self->adapter, options);
	self->receiver = endpoint_create(self->adapter, options);
	self->sender->attr.max_rd_atomic = 16;
	self->receiver->attr.max_dest_rd_atomic = 16;
}

static void connect_pair(rings_t *self, const struct endpoint_options *options)
{
	create_pair(self, options);
	connect_endpoints(self->sender, self->receiver);
}

/* The receiver stays in INIT and the sender has no timeout, so all sends stay outstanding. */
static void connect_to_unready_peer(rings_t *self, const struct endpoint_options *options)
{
	create_pair(self, options);
	self->sender->attr.timeout = 0;
	set_remote_address(self->sender, &self->receiver->local);
	modify_qp_state(self->sender, IBV_QPS_RTS);
	modify_qp_state(self->receiver, IBV_QPS_INIT);
}

static struct request init_next_request(rings_t *self, enum ibv_wr_opcode opcode, uint32_t length)
{
	return init_request(self->sender, opcode, ++self->wr_id, length);
}

static json_t *record_request(rings_t *self, struct request *request)
{
	json_t *wqe;

	request->wr.sg_list = request->wr.sg_list ?: &request->sge;
	wqe = describe_send_wr(self->sender, &request->wr);
	json_array_append_new(self->sends, wqe);
	return wqe;
}

static json_t *post_and_record(rings_t *self, struct request *request)
{
	post_request(self->sender, request);
	return record_request(self, request);
}

static json_t *post_one_send(rings_t *self, enum ibv_wr_opcode opcode, uint32_t length)
{
	struct request request = init_next_request(self, opcode, length);

	return post_and_record(self, &request);
}

static void post_receive_sges(rings_t *self, int count)
{
	struct ibv_sge sges[8];
	struct ibv_recv_wr wr = { .wr_id = ++self->wr_id, .sg_list = sges, .num_sge = count };

	init_sges(self->receiver, sges, count, 128);
	post_recv_request(self->receiver, &wr);
	json_array_append_new(self->receives, describe_recv_wr(&wr));
}

static void post_receives(rings_t *self, int count)
{
	while (count--)
		post_receive_sges(self, 1);
}

static void transfer_messages(rings_t *self, int count)
{
	while (count--) {
		post_receives(self, 1);
		post_one_send(self, IBV_WR_SEND, MESSAGE_BYTES);
		wait_for_successes(self->sender->cq, 1);
		wait_for_successes(self->receiver->cq, 1);
	}
}

static void wait_for_packets(const struct endpoint *endpoint, uint32_t packet_count)
{
	WAIT_UNTIL(query_qp_attributes(endpoint).sq_psn == endpoint->local.psn + packet_count);
}

TEST_F(rings, empty)
{
	struct device_output device;

	connect_pair(self, &(struct endpoint_options){ .sq_depth = 31, .rq_depth = 127 });
	device = read_device_output(self->adapter);
	EXPECT_FIELDS(find_sq(device, self->sender), "size=%u outstanding=0 producer=0 consumer=0",
		      self->sender->cap.max_send_wr);
	EXPECT_FIELDS(find_rq(device, self->sender), "size=%u outstanding=0 producer=0 consumer=0",
		      self->sender->cap.max_recv_wr);
	EXPECT_FIELDS(find_send_cq(device, self->sender), "size=%d unpolled=0",
		      self->sender->cq->cqe);
	EXPECT_LIST(find_sq(device, self->sender), "entries", json_array());
	EXPECT_LIST(find_sq(device, self->sender), "history", json_array());
	EXPECT_LIST(find_rq(device, self->sender), "history", json_array());
	EXPECT_LIST(find_send_cq(device, self->sender), "history", json_array());
}

static const enum ibv_wr_opcode reliable_opcodes[] = {
	IBV_WR_SEND,
	IBV_WR_SEND_WITH_IMM,
	IBV_WR_RDMA_WRITE,
	IBV_WR_RDMA_WRITE_WITH_IMM,
	IBV_WR_RDMA_READ,
	IBV_WR_ATOMIC_CMP_AND_SWP,
	IBV_WR_ATOMIC_FETCH_AND_ADD,
};

TEST_F(rings, every_opcode_outstanding)
{
	struct device_output device;
	uint32_t psn;

	connect_to_unready_peer(self, nullptr);
	psn = self->sender->local.psn;
	for (size_t i = 0; i < ARRAY_SIZE(reliable_opcodes); i++, psn++)
		add_fields(post_one_send(self, reliable_opcodes[i], 8),
			   "slot=%zu state=PENDING first_psn=%u last_psn=%u", i, psn, psn);
	add_fields(post_one_send(self, IBV_WR_SEND, 3000), "bytes_left=0 first_psn=%u last_psn=%u",
		   psn, psn + 2);
	wait_for_packets(self->sender, 10);
	device = read_device_output(self->adapter);
	EXPECT_LIST(find_sq(device, self->sender), "entries", self->sends);
	EXPECT_FIELDS(find_sq(device, self->sender), "outstanding=8 producer=8 consumer=0 next=8");
	EXPECT_FIELDS(find_qp(device, self->sender), "unacked_psn=%u sq_psn=%u rd_atomic_left=13",
		      self->sender->local.psn, psn + 3);
}

TEST_F(rings, every_opcode_completed)
{
	const int count = ARRAY_SIZE(reliable_opcodes);
	struct device_output device;

	connect_pair(self, nullptr);
	post_receives(self, 3);
	for (int i = 0; i < count; i++)
		post_one_send(self, reliable_opcodes[i], 8);
	wait_for_unpolled(self->sender, count);
	device = read_device_output(self->adapter);
	EXPECT_FIELDS(find_send_cq(device, self->sender), "unpolled=%d", count);
	EXPECT_LIST(find_send_cq(device, self->sender), "entries",
		    poll_completions(self->sender->cq, count));
	EXPECT_LIST(find_send_cq(device, self->receiver), "entries",
		    poll_completions(self->receiver->cq, 3));
	EXPECT_LIST(find_sq(device, self->sender), "history", self->sends);
	EXPECT_LIST(find_rq(device, self->receiver), "history", self->receives);
	EXPECT_FIELDS(find_qp(device, self->receiver), "rq_psn=%u msn=%d",
		      self->sender->local.psn + count, count);
}

TEST_F(rings, flags_and_unusual_requests)
{
	static const unsigned int flags[] = { 0, IBV_SEND_SOLICITED,
					      IBV_SEND_FENCE | IBV_SEND_SIGNALED };
	struct request request;

	connect_to_unready_peer(self, nullptr);
	for (size_t i = 0; i < ARRAY_SIZE(flags); i++) {
		request = init_next_request(self, IBV_WR_SEND, MESSAGE_BYTES);
		request.wr.send_flags = flags[i];
		post_and_record(self, &request);
	}
	request = init_next_request(self, IBV_WR_SEND_WITH_INV, MESSAGE_BYTES);
	request.wr.invalidate_rkey = 0x1234;
	post_and_record(self, &request);
	request = init_next_request(self, IBV_WR_SEND, 0);
	request.wr.num_sge = 0;
	request.wr.wr_id = 0;
	post_and_record(self, &request);
	EXPECT_LIST(find_sq(read_device_output(self->adapter), self->sender), "entries",
		    self->sends);
}

TEST_F(rings, several_sges)
{
	struct ibv_sge sges[8];
	struct device_output device;

	connect_to_unready_peer(self, &(struct endpoint_options){ .max_sges = 8 });
	for (int count = 1; count <= 8; count++) {
		struct request request = init_next_request(self, IBV_WR_RDMA_WRITE, 0);

		init_sges(self->sender, sges, count, 128);
		request.wr.sg_list = sges;
		request.wr.num_sge = count;
		post_and_record(self, &request);
		post_receive_sges(self, count);
	}
	device = read_device_output(self->adapter);
	EXPECT_LIST(find_sq(device, self->sender), "entries", self->sends);
	EXPECT_LIST(find_rq(device, self->receiver), "entries", self->receives);
}

TEST_F(rings, sge_refers_to_its_mr)
{
	json_t *sge, *mr;
	struct device_output device;

	connect_to_unready_peer(self, nullptr);
	post_one_send(self, IBV_WR_SEND, MESSAGE_BYTES);
	device = read_device_output(self->adapter);
	mr = find_mr(device, self->sender->mr).json;
	ASSERT_EQ(0, json_unpack(find_sq(device, self->sender).json, "{s[{s[o]}]}", "entries",
				 "sges", &sge));
	EXPECT_TRUE(json_equal(json_object_get(sge, "mrn"), json_object_get(mr, "mrn")));
}

static void send_inline(rings_t *self, uint32_t length)
{
	struct request request = init_next_request(self, IBV_WR_RDMA_WRITE, length);

	request.wr.send_flags |= IBV_SEND_INLINE;
	post_and_record(self, &request);
}

TEST_F(rings, inline_outstanding)
{
	connect_to_unready_peer(self, &(struct endpoint_options){ .inline_bytes = 256 });
	for (uint32_t length = 4; length <= 256; length *= 2)
		send_inline(self, length);
	EXPECT_LIST(find_sq(read_device_output(self->adapter), self->sender), "entries",
		    self->sends);
}

/*
 * A short request leaves most of the previous payload in its slot. read_device_output() checks that
 * none of it leaks.
 */
TEST_F(rings, inline_overwritten)
{
	connect_pair(self, &(struct endpoint_options){ .inline_bytes = 256 });
	for (int i = 0; i < 24; i++) {
		if (i < 16)
			send_inline(self, 256);
		else
			post_one_send(self, IBV_WR_RDMA_WRITE, MESSAGE_BYTES);
		wait_for_successes(self->sender->cq, 1);
	}
	EXPECT_LIST(find_sq(read_device_output(self->adapter), self->sender), "history",
		    slice_array(self->sends, 9, 15));
}

TEST_F(rings, full)
{
	struct ibv_send_wr *bad_wr;
	struct request request;
	struct device_output device;

	connect_to_unready_peer(self, nullptr);
	post_receives(self, self->receiver->cap.max_recv_wr);
	for (uint32_t i = 0; i < self->sender->cap.max_send_wr; i++)
		post_one_send(self, IBV_WR_SEND, MESSAGE_BYTES);
	request = init_next_request(self, IBV_WR_SEND, MESSAGE_BYTES);
	request.wr.sg_list = &request.sge;
	ASSERT_NE(0, ibv_post_send(self->sender->qp, &request.wr, &bad_wr));
	device = read_device_output(self->adapter);
	EXPECT_FIELDS(find_sq(device, self->sender), "size=15 outstanding=15");
	EXPECT_FIELDS(find_rq(device, self->receiver), "size=15 outstanding=15");
	EXPECT_LIST(find_sq(device, self->sender), "entries", self->sends);
	EXPECT_LIST(find_rq(device, self->receiver), "entries", self->receives);
}

/* The outstanding entries wrap around, and history fills all other slots but the producer's. */
TEST_F(rings, wrapped)
{
	struct device_output device;

	connect_pair(self, nullptr);
	transfer_messages(self, 45);
	modify_qp_state(self->receiver, IBV_QPS_ERR);
	for (int i = 0; i < 6; i++)
		add_fields(post_one_send(self, IBV_WR_SEND, MESSAGE_BYTES), "slot=%d",
			   (45 + i) % 16);
	device = read_device_output(self->adapter);
	EXPECT_FIELDS(find_sq(device, self->sender), "outstanding=6 consumer=13 producer=3");
	EXPECT_LIST(find_sq(device, self->sender), "entries", slice_array(self->sends, 45, 6));
	EXPECT_LIST(find_sq(device, self->sender), "history", slice_array(self->sends, 36, 9));
	EXPECT_LIST(find_rq(device, self->receiver), "history",
		    slice_array(self->receives, 30, 15));
}

TEST_F(rings, wrapped_and_full_cq)
{
	json_t *polled;
	struct device_output device;

	connect_pair(self, &(struct endpoint_options){ .cq_depth = 7 });
	transfer_messages(self, 6);
	for (int i = 0; i < 7; i++)
		post_one_send(self, IBV_WR_RDMA_READ, MESSAGE_BYTES + i);
	polled = poll_completions(self->sender->cq, 7);
	EXPECT_LIST(find_send_cq(read_device_output(self->adapter), self->sender), "history",
		    polled);
	for (int i = 0; i < 7; i++)
		post_one_send(self, IBV_WR_RDMA_WRITE, MESSAGE_BYTES + i);
	wait_for_unpolled(self->sender, 7);
	device = read_device_output(self->adapter);
	EXPECT_FIELDS(find_send_cq(device, self->sender),
		      "size=7 unpolled=7 consumer=5 producer=4");
	EXPECT_LIST(find_send_cq(device, self->sender), "history", json_array());
	EXPECT_LIST(find_send_cq(device, self->sender), "entries",
		    poll_completions(self->sender->cq, 7));
}

TEST_F(rings, resized_cq)
{
	struct device_output device;

	connect_pair(self, nullptr);
	for (int i = 0; i < 5; i++)
		post_one_send(self, IBV_WR_RDMA_WRITE, MESSAGE_BYTES);
	wait_for_unpolled(self->sender, 5);
	ASSERT_EQ(0, ibv_resize_cq(self->sender->cq, 500));
	device = read_device_output(self->adapter);
	EXPECT_FIELDS(find_send_cq(device, self->sender), "size=%d unpolled=5",
		      self->sender->cq->cqe);
	EXPECT_LIST(find_send_cq(device, self->sender), "entries",
		    poll_completions(self->sender->cq, 5));
}

TEST_F_TIMEOUT(rings, long_work_queues, 900)
{
	struct device_output device;

	connect_to_unready_peer(self, &(struct endpoint_options){ .sq_depth = LONG_RING_DEPTH,
								  .rq_depth = LONG_RING_DEPTH });
	post_receives(self, LONG_RING_DEPTH);
	for (int i = 0; i < LONG_RING_DEPTH; i++)
		post_one_send(self, IBV_WR_SEND, 1 + i % 1000);
	device = read_device_output(self->adapter);
	EXPECT_FIELDS(find_sq(device, self->sender), "outstanding=%d", LONG_RING_DEPTH);
	EXPECT_LIST(find_sq(device, self->sender), "entries", self->sends);
	EXPECT_LIST(find_rq(device, self->receiver), "entries", self->receives);
}

TEST_F_TIMEOUT(rings, long_cq, 900)
{
	struct device_output device;

	connect_pair(self, &(struct endpoint_options){ .cq_depth = LONG_RING_DEPTH });
	for (int i = 1; i <= LONG_RING_DEPTH; i++) {
		post_one_send(self, IBV_WR_RDMA_WRITE, i);
		if (i % 10 == 0)
			wait_for_unpolled(self->sender, i);
	}
	device = read_device_output(self->adapter);
	EXPECT_LIST(find_send_cq(device, self->sender), "entries",
		    poll_completions(self->sender->cq, LONG_RING_DEPTH));
}

TEST_F(rings, shared_receive_queue)
{
	struct ibv_srq_init_attr init = { .attr = { .max_wr = 31, .max_sge = 3 } };
	struct ibv_srq *srq = CHECK_TRUE(ibv_create_srq(self->adapter->pd, &init));
	struct device_output device;

	connect_pair(self, &(struct endpoint_options){ .srq = srq });
	transfer_messages(self, 4);
	for (int count = 1; count <= 3; count++)
		post_receive_sges(self, count);
	ASSERT_EQ(0, ibv_modify_srq(srq, &(struct ibv_srq_attr){ .srq_limit = 2 }, IBV_SRQ_LIMIT));
	device = read_device_output(self->adapter);
	EXPECT_FIELDS(find_srq(device, self->receiver),
		      "type=BASIC users=2 limit=2 max_sge=3 size=31 outstanding=3");
	EXPECT_LIST(find_srq(device, self->receiver), "entries", slice_array(self->receives, 4, 3));
	EXPECT_LIST(find_srq(device, self->receiver), "history", slice_array(self->receives, 0, 4));
	EXPECT_FIELDS(find_rq(device, self->receiver), "unavailable=uses-srq outstanding=");
}

static void check_unreliable(struct __test_metadata *_metadata, rings_t *self,
			     enum ibv_qp_type type)
{
	struct device_output device;

	connect_pair(self, &(struct endpoint_options){ .type = type });
	post_receives(self, 3);
	post_one_send(self, IBV_WR_SEND, MESSAGE_BYTES);
	post_one_send(self, IBV_WR_SEND_WITH_IMM, MESSAGE_BYTES + 1);
	wait_for_unpolled(self->sender, 2);
	wait_for_unpolled(self->receiver, 2);
	device = read_device_output(self->adapter);
	EXPECT_LIST(find_sq(device, self->sender), "history", self->sends);
	EXPECT_LIST(find_rq(device, self->receiver), "history", slice_array(self->receives, 0, 2));
	EXPECT_LIST(find_rq(device, self->receiver), "entries", slice_array(self->receives, 2, 1));
	EXPECT_LIST(find_send_cq(device, self->sender), "entries",
		    poll_completions(self->sender->cq, 2));
	EXPECT_LIST(find_send_cq(device, self->receiver), "entries",
		    poll_completions(self->receiver->cq, 2));
}

TEST_F(rings, datagrams)
{
	check_unreliable(_metadata, self, IBV_QPT_UD);
}

TEST_F(rings, unreliable_connection)
{
	check_unreliable(_metadata, self, IBV_QPT_UC);
}

/* Sets wr_id and wr_flags in @qp for the ibv_wr_*() API, and returns the equivalent request. */
static const struct ibv_send_wr *begin_wr(rings_t *self, struct ibv_qp_ex *qp,
					  enum ibv_wr_opcode opcode, unsigned int flags)
{
	static struct request request;

	request = init_next_request(self, opcode, 8);
	request.wr.send_flags = flags;
	record_request(self, &request);
	qp->wr_id = request.wr.wr_id;
	qp->wr_flags = flags;
	return &request.wr;
}

TEST_F(rings, extended_api)
{
	const struct ibv_send_wr *wr;
	struct ibv_qp_ex *qp;

	connect_to_unready_peer(self, &(struct endpoint_options){
					      .inline_bytes = 64,
					      .send_ops = IBV_QP_EX_WITH_SEND |
							  IBV_QP_EX_WITH_RDMA_WRITE_WITH_IMM |
							  IBV_QP_EX_WITH_RDMA_READ |
							  IBV_QP_EX_WITH_ATOMIC_FETCH_AND_ADD });
	qp = ibv_qp_to_qp_ex(self->sender->qp);
	ibv_wr_start(qp);
	wr = begin_wr(self, qp, IBV_WR_RDMA_WRITE_WITH_IMM, IBV_SEND_SIGNALED);
	ibv_wr_rdma_write_imm(qp, wr->wr.rdma.rkey, wr->wr.rdma.remote_addr, wr->imm_data);
	ibv_wr_set_sge_list(qp, 1, wr->sg_list);
	wr = begin_wr(self, qp, IBV_WR_RDMA_READ, 0);
	ibv_wr_rdma_read(qp, wr->wr.rdma.rkey, wr->wr.rdma.remote_addr);
	ibv_wr_set_sge(qp, wr->sg_list->lkey, wr->sg_list->addr, wr->sg_list->length);
	wr = begin_wr(self, qp, IBV_WR_ATOMIC_FETCH_AND_ADD, IBV_SEND_SIGNALED);
	ibv_wr_atomic_fetch_add(qp, wr->wr.atomic.rkey, wr->wr.atomic.remote_addr,
				wr->wr.atomic.compare_add);
	ibv_wr_set_sge(qp, wr->sg_list->lkey, wr->sg_list->addr, wr->sg_list->length);
	wr = begin_wr(self, qp, IBV_WR_SEND, IBV_SEND_INLINE);
	ibv_wr_send(qp);
	ibv_wr_set_inline_data(qp, self->sender->mr->addr, wr->sg_list->length);
	ASSERT_EQ(0, ibv_wr_complete(qp));
	EXPECT_LIST(find_sq(read_device_output(self->adapter), self->sender), "entries",
		    self->sends);
}

/* ibv_wr_set_inline_data() sets no inline flag here, so only the lengths identify the payload. */
TEST_F(rings, extended_inline_without_flag)
{
	struct ibv_qp_ex *qp;

	connect_to_unready_peer(self,
				&(struct endpoint_options){ .inline_bytes = 64,
							    .send_ops = IBV_QP_EX_WITH_SEND });
	modify_qp_state(self->sender, IBV_QPS_RESET);
	qp = ibv_qp_to_qp_ex(self->sender->qp);
	ibv_wr_start(qp);
	qp->wr_id = 7;
	qp->wr_flags = 0;
	ibv_wr_send(qp);
	ibv_wr_set_inline_data(qp, self->sender->mr->addr, 64);
	ibv_wr_complete(qp);
	EXPECT_LIST(find_sq(read_device_output(self->adapter), self->sender), "entries",
		    json_pack("[o]", json_pack("{ss so}", "wr_id", "0x7", "sges", json_array())));
}

TEST_F(rings, remote_error_and_flushes)
{
	struct request request;
	struct device_output device;

	connect_pair(self, nullptr);
	post_receives(self, 2);
	request = init_next_request(self, IBV_WR_RDMA_WRITE, MESSAGE_BYTES);
	request.wr.wr.rdma.rkey ^= 0xff;
	add_fields(post_and_record(self, &request), "status=REM_ACCESS_ERR");
	wait_for_unpolled(self->sender, 1);
	wait_for_unpolled(self->receiver, 2);
	WAIT_UNTIL(query_qp_attributes(self->sender).qp_state == IBV_QPS_ERR);
	device = read_device_output(self->adapter);
	EXPECT_FIELDS(find_qp(device, self->sender), "state=ERR");
	EXPECT_FIELDS(find_qp(device, self->receiver), "state=ERR");
	EXPECT_FIELDS(find_sq(device, self->sender), "outstanding=0");
	EXPECT_LIST(find_sq(device, self->sender), "history", self->sends);
	EXPECT_LIST(find_rq(device, self->receiver), "history", self->receives);
	EXPECT_LIST(find_send_cq(device, self->sender), "entries",
		    poll_completions(self->sender->cq, 1));
	EXPECT_LIST(find_send_cq(device, self->receiver), "entries",
		    poll_completions(self->receiver->cq, 2));
}

TEST_F(rings, flushed_sends)
{
	struct device_output device;

	connect_to_unready_peer(self, nullptr);
	for (int i = 0; i < 4; i++)
		post_one_send(self, IBV_WR_SEND, MESSAGE_BYTES);
	modify_qp_state(self->sender, IBV_QPS_ERR);
	wait_for_unpolled(self->sender, 4);
	device = read_device_output(self->adapter);
	EXPECT_LIST(find_sq(device, self->sender), "entries", json_array());
	EXPECT_LIST(find_sq(device, self->sender), "history", self->sends);
	EXPECT_LIST(find_send_cq(device, self->sender), "entries",
		    poll_completions(self->sender->cq, 4));
}

/* After repeated reads, the outstanding sends still complete exactly once and in order. */
TEST_F(rings, reading_consumes_nothing)
{
	struct ibv_wc extra;

	connect_pair(self, nullptr);
	for (int i = 0; i < 5; i++)
		post_one_send(self, IBV_WR_SEND, MESSAGE_BYTES);
	for (int i = 0; i < 2; i++)
		EXPECT_LIST(find_sq(read_device_output(self->adapter), self->sender), "entries",
			    self->sends);
	post_receives(self, 5);
	wait_for_unpolled(self->sender, 5);
	for (int i = 0; i < 2; i++)
		EXPECT_FIELDS(find_send_cq(read_device_output(self->adapter), self->sender),
			      "unpolled=5");
	for (int i = 1; i <= 5; i++)
		EXPECT_EQ(0xfedc000000000000 + i, wait_for_cqe(self->sender->cq).wr_id);
	EXPECT_EQ(0, ibv_poll_cq(self->sender->cq, 1, &extra));
}

TEST_HARNESS_MAIN
