// SPDX-License-Identifier: GPL-2.0
// The entries shown for siw's rings match what the application posted or later polls.
// seconds: 10
// modules: siw
// guest: -a nokaslr
// setup: setup_siw; load_module
#include <kselftest_harness.h>

#include "lib/cq_ring.h"
#include "lib/device_output.h"

constexpr uint32_t MESSAGE_BYTES = 128; /* longer than SIW_MAX_INLINE */
constexpr uint32_t LARGE_MESSAGE_BYTES = 8 << 20; /* larger than the socket buffers */
constexpr int MAX_RD_ATOMIC = 4;

FIXTURE(siw)
{
	struct adapter *adapter;
	struct endpoint *sender, *receiver;
	json_t *sends, *receives;
	uint64_t wr_id;
	const char *restore_command; /* undoes the change to the link */
};

#define siw_t FIXTURE_DATA(siw)

FIXTURE_SETUP(siw)
{
	self->adapter = adapter_open(nullptr);
	self->sends = json_array();
	self->receives = json_array();
	self->wr_id = 0xfedc000000000000;
}

FIXTURE_TEARDOWN(siw)
{
	if (self->restore_command)
		CHECK_ZERO(system(self->restore_command));
}

/* A buffer of a given size is zeroed, which is faster than filling it with PAYLOAD. */
static struct endpoint *create_endpoint(siw_t *self, struct endpoint_options options)
{
	options.buffer = options.buffer_size ? CHECK_TRUE(calloc(1, options.buffer_size)) : nullptr;
	return endpoint_create(self->adapter, &options);
}

static void connect_pair(siw_t *self, struct endpoint_options options)
{
	self->sender = create_endpoint(self, options);
	self->receiver = create_endpoint(self, options);
	self->sender->attr.max_rd_atomic = MAX_RD_ATOMIC;
	self->receiver->attr.max_dest_rd_atomic = MAX_RD_ATOMIC;
	connect_endpoints(self->sender, self->receiver);
}

/* TCP between two endpoints of one host uses the loopback interface. */
static void set_link_down(siw_t *self)
{
	CHECK_ZERO(system("exec ip link set lo down"));
	self->restore_command = "exec ip link set lo up";
}

static void throttle_link(siw_t *self)
{
	CHECK_ZERO(system("exec tc qdisc add dev lo root tbf rate 8kbit burst 256k limit 16m"));
	self->restore_command = "exec tc qdisc del dev lo root";
}

static json_t *post_and_record(siw_t *self, enum ibv_wr_opcode opcode, unsigned int flags,
			       int sge_count, uint32_t length)
{
	struct request request = init_request(self->sender, opcode, ++self->wr_id, length);
	struct ibv_sge sges[6];
	json_t *wqe;

	init_sges(self->sender, sges, sge_count, length);
	request.wr.sg_list = sges;
	request.wr.num_sge = sge_count;
	request.wr.send_flags = flags;
	post_request(self->sender, &request);
	wqe = describe_send_wr(self->sender, &request.wr);
	json_array_append_new(self->sends, wqe);
	return wqe;
}

static json_t *post_receive(siw_t *self, int sge_count, uint32_t length)
{
	struct ibv_sge sges[6];
	struct ibv_recv_wr wr = { .wr_id = ++self->wr_id, .sg_list = sges, .num_sge = sge_count };
	json_t *wqe;

	init_sges(self->receiver, sges, sge_count, length);
	post_recv_request(self->receiver, &wr);
	wqe = describe_recv_wr(&wr);
	json_array_append_new(self->receives, wqe);
	return wqe;
}

/* The driver clears the flags of a consumed slot, so they are expected to be unknown. */
static void transfer_messages(siw_t *self, int count)
{
	while (count--) {
		post_receive(self, 1, MESSAGE_BYTES);
		add_fields(post_and_record(self, IBV_WR_SEND, IBV_SEND_SIGNALED, 1, MESSAGE_BYTES),
			   "flags=");
		wait_for_successes(self->sender->cq, 1);
		wait_for_successes(self->receiver->cq, 1);
	}
}

TEST_F(siw, objects)
{
	struct endpoint *unconnected =
		endpoint_create(self->adapter, &(struct endpoint_options){ .with_channel = true });
	struct ibv_mr *mr = CHECK_TRUE(
		ibv_reg_mr(self->adapter->pd, alloc_payload(20000), 20000, IBV_ACCESS_REMOTE_READ));
	struct device_output device;

	connect_pair(self, (struct endpoint_options){
				   .max_sges = 3, .signal_all = true, .with_channel = true });
	transfer_messages(self, 3);
	CHECK_ZERO(ibv_req_notify_cq(self->sender->cq, 0));
	CHECK_ZERO(ibv_req_notify_cq(self->receiver->cq, 1));
	device = read_device_output(self->adapter);
	EXPECT_FIELDS(find_qp(device, unconnected), "state=INIT sq_sig_all=no msn= max_rd_atomic=");
	EXPECT_FIELDS(find_qp(device, self->sender),
		      "type=RC state=RTS pid=%d sq_sig_all=yes max_send_sge=3 max_recv_sge=3",
		      getpid());
	EXPECT_FIELDS(find_qp(device, self->sender),
		      "max_rd_atomic=%d rqpn= sq_psn= terminate=", MAX_RD_ATOMIC);
	EXPECT_FIELDS(find_qp(device, self->receiver), "msn=3 max_dest_rd_atomic=%d",
		      MAX_RD_ATOMIC);
	EXPECT_FIELDS(find_send_cq(device, unconnected), "armed=NO");
	EXPECT_FIELDS(find_send_cq(device, self->sender), "armed=NEXT unpolled=0");
	EXPECT_FIELDS(find_send_cq(device, self->receiver), "armed=SOLICITED");
	EXPECT_TRUE(matches_expected(find_mr(device, mr), describe_mr(mr, IBV_ACCESS_REMOTE_READ)));
}

TEST_F(siw, sends_behind_a_full_socket)
{
	const unsigned int all_flags = IBV_SEND_SIGNALED | IBV_SEND_SOLICITED | IBV_SEND_FENCE;
	struct device_output sq;

	connect_pair(self, (struct endpoint_options){ .max_sges = 6,
						      .buffer_size = LARGE_MESSAGE_BYTES,
						      .inline_bytes = 80 });
	transfer_messages(self, 13);
	set_link_down(self);
	add_fields(post_and_record(self, IBV_WR_RDMA_READ, IBV_SEND_SIGNALED, 1, 100),
		   "state=PENDING slot=13");
	add_fields(post_and_record(self, IBV_WR_RDMA_WRITE, 0, 1, LARGE_MESSAGE_BYTES),
		   "state=PROCESSING slot=14");
	memcpy(self->sender->mr->addr, alloc_payload(1024), 1024);
	add_fields(post_and_record(self, IBV_WR_SEND, all_flags, 6, 10), "state=POSTED slot=15");
	add_fields(post_and_record(self, IBV_WR_SEND, IBV_SEND_INLINE, 2, 39),
		   "state=POSTED slot=0");
	post_and_record(self, IBV_WR_RDMA_WRITE, IBV_SEND_INLINE | IBV_SEND_SIGNALED, 1, 80);
	post_and_record(self, IBV_WR_RDMA_READ, 0, 1, 1);
	sq = find_sq(read_device_output(self->adapter), self->sender);
	EXPECT_FIELDS(sq, "size=16 outstanding=6 consumer=15 producer=19");
	EXPECT_LIST(sq, "entries", slice_array(self->sends, 13, 6));
	EXPECT_LIST(sq, "history", slice_array(self->sends, 4, 9));
}

/* A SEND completes while earlier READs have no response, so it is history between them. */
TEST_F(siw, reads_wait_for_credit)
{
	struct device_output device;
	json_t *history;

	connect_pair(self, (struct endpoint_options){ 0 });
	set_link_down(self);
	add_fields(post_and_record(self, IBV_WR_RDMA_READ, IBV_SEND_SIGNALED, 1, 1),
		   "state=PENDING");
	history =
		json_pack("[O]", add_fields(post_and_record(self, IBV_WR_SEND, 0, 1, MESSAGE_BYTES),
					    "flags="));
	json_array_remove(self->sends, 1);
	for (int i = 1; i < MAX_RD_ATOMIC + 2; i++)
		add_fields(post_and_record(self, IBV_WR_RDMA_READ, 0, 1, i + 1), "state=%s",
			   i < MAX_RD_ATOMIC ? "PENDING" : "POSTED");
	device = read_device_output(self->adapter);
	EXPECT_FIELDS(find_qp(device, self->sender), "waits_for=RD_ATOMIC rd_atomic_left=0");
	EXPECT_LIST(find_sq(device, self->sender), "entries", self->sends);
	EXPECT_LIST(find_sq(device, self->sender), "history", history);
}

TEST_F(siw, read_with_overwritten_slot)
{
	struct device_output device;

	connect_pair(self, (struct endpoint_options){ .sq_depth = 4 });
	set_link_down(self);
	add_fields(post_and_record(self, IBV_WR_RDMA_READ, 0, 1, MESSAGE_BYTES),
		   "slot= rkey= remote_addr=");
	for (int i = 0; i < 4; i++)
		post_and_record(self, IBV_WR_RDMA_WRITE, 0, 1, MESSAGE_BYTES);
	json_array_insert(self->sends, 1,
			  post_and_record(self, IBV_WR_SEND, IBV_SEND_FENCE, 1, MESSAGE_BYTES));
	device = read_device_output(self->adapter);
	EXPECT_FIELDS(find_qp(device, self->sender), "waits_for=FENCE");
	EXPECT_LIST(find_sq(device, self->sender), "entries", slice_array(self->sends, 0, 2));
}

TEST_F(siw, partially_received_message)
{
	/* This offset is beyond the first FPDU, so the driver has counted at least that one. */
	constexpr size_t marker_offset = 65536;
	const volatile char *destination;
	struct device_output rq;
	json_int_t bytes_left;

	connect_pair(self, (struct endpoint_options){ .buffer_size = LARGE_MESSAGE_BYTES });
	throttle_link(self);
	add_fields(post_receive(self, 1, LARGE_MESSAGE_BYTES), "state=PROCESSING slot=0");
	add_fields(post_receive(self, 1, MESSAGE_BYTES), "state=POSTED slot=1");
	memset(self->sender->mr->addr, 1, marker_offset + 1);
	destination = self->receiver->mr->addr;
	post_and_record(self, IBV_WR_SEND, 0, 1, LARGE_MESSAGE_BYTES);
	WAIT_UNTIL(destination[marker_offset]);
	rq = find_rq(read_device_output(self->adapter), self->receiver);
	EXPECT_LIST(rq, "entries", self->receives);
	ASSERT_EQ(0, json_unpack(rq.json, "{s[{sI}]}", "entries", "bytes_left", &bytes_left));
	EXPECT_GT(bytes_left, 0);
	EXPECT_LT(bytes_left, LARGE_MESSAGE_BYTES);
}

TEST_F(siw, consumed_inline_sends_keep_no_payload)
{
	connect_pair(self, (struct endpoint_options){ .max_sges = 6, .inline_bytes = 80 });
	for (int sge_count = 1; sge_count <= 5; sge_count++) {
		json_t *wqe = post_and_record(self, IBV_WR_RDMA_WRITE,
					      IBV_SEND_INLINE | IBV_SEND_SIGNALED, sge_count, 14);

		add_fields(wqe, sge_count == 1 ? "flags=" : "flags= length=");
	}
	post_and_record(self, IBV_WR_RDMA_WRITE, 0, 3,
			8); /* the driver keeps a copy of the last WQE */
	wait_for_successes(self->sender->cq, 5);
	EXPECT_LIST(find_sq(read_device_output(self->adapter), self->sender), "history",
		    self->sends);
}

TEST_F(siw, long_ring_of_receives)
{
	struct device_output rq;

	connect_pair(self, (struct endpoint_options){ .rq_depth = 256, .max_sges = 6 });
	transfer_messages(self, 20);
	for (int i = 0; i < 256; i++)
		post_receive(self, 1 + i % 6, 1 + i % 200);
	rq = find_rq(read_device_output(self->adapter), self->receiver);
	EXPECT_FIELDS(rq, "size=256 outstanding=256");
	EXPECT_LIST(rq, "entries", slice_array(self->receives, 20, 256));
	EXPECT_LIST(rq, "history", json_array());
}

TEST_F(siw, shared_receives)
{
	struct ibv_srq_init_attr init = { .attr = { .max_wr = 16, .max_sge = 2, .srq_limit = 1 } };
	struct device_output device;

	connect_pair(self, (struct endpoint_options){
				   .srq = CHECK_TRUE(ibv_create_srq(self->adapter->pd, &init)) });
	transfer_messages(self, 3);
	post_receive(self, 2, 50);
	post_receive(self, 1, 60);
	device = read_device_output(self->adapter);
	EXPECT_FIELDS(find_rq(device, self->receiver), "unavailable=uses-srq");
	EXPECT_FIELDS(find_srq(device, self->receiver), "limit=1 max_sge=2 outstanding=2");
	EXPECT_LIST(find_srq(device, self->receiver), "entries", slice_array(self->receives, 3, 2));
	EXPECT_LIST(find_srq(device, self->receiver), "history", slice_array(self->receives, 0, 3));
}

TEST_F(siw, completions_across_the_wrap)
{
	struct device_output before;
	json_t *polled;

	connect_pair(self, (struct endpoint_options){ .cq_depth = 8 });
	transfer_messages(self, 6);
	post_receive(self, 1, MESSAGE_BYTES);
	post_and_record(self, IBV_WR_SEND, IBV_SEND_SIGNALED, 1, 7);
	post_and_record(self, IBV_WR_RDMA_WRITE, IBV_SEND_SIGNALED, 1, 8);
	post_and_record(self, IBV_WR_RDMA_READ, IBV_SEND_SIGNALED, 1, 9);
	wait_for_unpolled(self->sender, 3);
	post_recv(self->sender, 1, MESSAGE_BYTES);
	modify_qp_state(self->sender, IBV_QPS_ERR);
	wait_for_unpolled(self->sender, 4);
	before = read_device_output(self->adapter);
	polled = poll_completions(self->sender->cq, 4);
	add_fields(json_array_get(polled, 3), "opcode=RECV"); /* undefined in verbs */
	EXPECT_FIELDS(find_qp(before, self->sender), "state=ERR");
	EXPECT_FIELDS(find_send_cq(before, self->sender), "size=8 unpolled=4");
	EXPECT_LIST(find_send_cq(before, self->sender), "entries", polled);
	EXPECT_LIST(find_send_cq(before, self->receiver), "entries",
		    poll_completions(self->receiver->cq, 1));
	for (int i = 0; i < 4; i++)
		json_array_insert_new(polled, i, format_fields("opcode=SEND status=SUCCESS"));
	EXPECT_LIST(find_send_cq(read_device_output(self->adapter), self->sender), "history",
		    polled);
}

TEST_HARNESS_MAIN
