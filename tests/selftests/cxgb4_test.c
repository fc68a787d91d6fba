// SPDX-License-Identifier: GPL-2.0
// The rings that the real iw_cxgb4 and libcxgb4 write, on a model of the adapter.
// seconds: 10
// modules: cxgb4_model
// guest: -a nokaslr -q "-device pci-testdev,membar=1M -device pci-testdev,membar=1M"
// setup: . "$QD_TOP/tests/lib/cxgb4.sh"; setup_cxgb4; load_module
#include <kselftest_harness.h>

#include <limits.h>
#include <rdma/cxgb4-abi.h>
#include <rdma/ib_user_verbs.h>

#include "lib/device_output.h"
#include "lib/leaks.h"

constexpr int DEPTH = 7; /* the minimum: 8 indices and 40 slots */

/* Opcodes from the driver's t4fw_ri_api.h, and a status from its t4.h. */
enum {
	OPCODE_WRITE = 0,
	OPCODE_SEND = 3,
	OPCODE_WRITE_IMMEDIATE = 8
};
enum {
	STATUS_OUT_OF_BOUNDS = 6
};

FIXTURE(cxgb4)
{
	struct adapter *adapter;
	struct endpoint *endpoint;
	json_t *sends, *receives;
	unsigned int message_count;
};

#define cxgb4_t FIXTURE_DATA(cxgb4)

FIXTURE_SETUP(cxgb4)
{
	self->adapter = adapter_open("cxgb4_0");
	self->sends = json_array();
	self->receives = json_array();
}

FIXTURE_TEARDOWN(cxgb4)
{
}

static void write_model_parameter(const char *parameter, const char *text)
{
	char path[PATH_MAX];
	FILE *file;

	snprintf(path, sizeof(path), "/sys/module/cxgb4_model/parameters/%s", parameter);
	file = CHECK_TRUE(fopen(path, "w"));
	fputs(text, file);
	CHECK_ZERO(fclose(file));
}

/* @counter is the WQE counter of a send, or the message sequence number of a receive. */
static void inject_cqe(const struct endpoint *endpoint, bool send, int opcode, int status,
		       int counter)
{
	char text[64];

	sprintf(text, "%u %d %d %d %d 24", endpoint->local.qpn, send, opcode, status, counter);
	write_model_parameter("complete", text);
}

static void create_endpoint(cxgb4_t *self, struct endpoint_options options)
{
	options.sq_depth = DEPTH;
	options.rq_depth = DEPTH;
	options.max_sges = 4;
	self->endpoint = endpoint_create(self->adapter, &options);
	self->endpoint->remote = (struct address){ .buffer = 0x123456789000, .rkey = 0x4200 };
}

/* Only the library knows a user request's wr_id, and whether a READ is signaled. */
static void record_send(cxgb4_t *self, const struct ibv_send_wr *wr)
{
	json_t *wqe = add_fields(describe_send_wr(self->endpoint, wr), "wr_id= wqe_counter=%zu",
				 json_array_size(self->sends) % (DEPTH + 1));

	if (wr->opcode == IBV_WR_RDMA_READ)
		add_fields(wqe, "flags=");
	json_array_append_new(self->sends, wqe);
}

static void post_and_record(cxgb4_t *self, enum ibv_wr_opcode opcode, unsigned int flags,
			    int sge_count, uint32_t length)
{
	struct request request = init_request(self->endpoint, opcode, 1, length);
	struct ibv_sge sges[17];

	init_sges(self->endpoint, sges, sge_count, length);
	request.wr.sg_list = sges;
	request.wr.num_sge = sge_count;
	request.wr.send_flags = flags;
	if (opcode == IBV_WR_SEND_WITH_INV)
		request.wr.invalidate_rkey = 0x7700;
	post_request(self->endpoint, &request);
	record_send(self, &request.wr);
}

/* The library merges a WRITE and a following 16-byte SEND into one WQE. */
static void post_write_and_send(cxgb4_t *self)
{
	struct request write = init_request(self->endpoint, IBV_WR_RDMA_WRITE, 1, 100);
	struct request send = init_request(self->endpoint, IBV_WR_SEND, 2, 16);

	send.wr.sg_list = &send.sge;
	send.wr.send_flags = IBV_SEND_INLINE;
	write.wr.next = &send.wr;
	post_request(self->endpoint, &write);
	record_send(self, &write.wr);
	record_send(self, &send.wr);
}

static void complete_send(cxgb4_t *self, size_t index)
{
	inject_cqe(self->endpoint, true, OPCODE_WRITE, 0, index % (DEPTH + 1));
	wait_for_successes(self->endpoint->cq, 1);
}

static void complete_writes(cxgb4_t *self, int count)
{
	while (count--) {
		post_and_record(self, IBV_WR_RDMA_WRITE, IBV_SEND_SIGNALED, 1, 8);
		complete_send(self, json_array_size(self->sends) - 1);
	}
}

static void post_receive(cxgb4_t *self, int sge_count)
{
	struct ibv_sge sges[4];
	struct ibv_recv_wr wr = { .wr_id = 1, .sg_list = sges, .num_sge = sge_count };

	init_sges(self->endpoint, sges, sge_count, 30 + json_array_size(self->receives));
	post_recv_request(self->endpoint, &wr);
	json_array_append_new(self->receives, add_fields(describe_recv_wr(&wr), "wr_id="));
}

TEST_F(cxgb4, objects)
{
	struct ibv_mr *mr = CHECK_TRUE(
		ibv_reg_mr(self->adapter->pd, alloc_payload(20000), 20000, IBV_ACCESS_REMOTE_READ));
	struct device_output device;

	create_endpoint(self, (struct endpoint_options){ .signal_all = true });
	device = read_device_output(self->adapter);
	EXPECT_FIELDS(find_qp(device, self->endpoint), "state=INIT sq_sig_all=yes max_send_sge=4");
	EXPECT_FIELDS(find_sq(device, self->endpoint), "size=%d outstanding=0 window=at-most",
		      DEPTH);
	EXPECT_FIELDS(find_send_cq(device, self->endpoint), "armed= unpolled=0 stride=64");
	EXPECT_LIST(find_send_cq(device, self->endpoint), "history", json_array());
	EXPECT_TRUE(matches_expected(find_mr(device, mr), describe_mr(mr, IBV_ACCESS_REMOTE_READ)));
}

TEST_F(cxgb4, sends_of_every_length_across_the_wrap)
{
	struct device_output sq;

	create_endpoint(self, (struct endpoint_options){ 0 });
	complete_writes(self, 37);
	post_and_record(self, IBV_WR_SEND, IBV_SEND_FENCE | IBV_SEND_SOLICITED, 16, 3);
	post_and_record(self, IBV_WR_SEND, IBV_SEND_INLINE | IBV_SEND_SIGNALED, 2, 139);
	post_and_record(self, IBV_WR_RDMA_WRITE_WITH_IMM, 0, 3, 9);
	post_and_record(self, IBV_WR_RDMA_READ, IBV_SEND_SIGNALED, 1, 4096);
	post_and_record(self, IBV_WR_SEND_WITH_INV, 0, 0, 0);
	sq = find_sq(read_device_output(self->adapter), self->endpoint);
	EXPECT_FIELDS(sq, "outstanding=5 consumer=5 producer=2");
	EXPECT_LIST(sq, "entries", slice_array(self->sends, 37, 5));
	EXPECT_LIST(sq, "history", slice_array(self->sends, 35, 2));
}

TEST_F(cxgb4, full_of_the_longest_sends)
{
	create_endpoint(self, (struct endpoint_options){ 0 });
	complete_writes(self, 3);
	for (int i = 0; i < DEPTH; i++)
		post_and_record(self, IBV_WR_RDMA_WRITE, IBV_SEND_INLINE, 1, 280 - i);
	EXPECT_LIST(find_sq(read_device_output(self->adapter), self->endpoint), "entries",
		    slice_array(self->sends, 3, DEPTH));
}

TEST_F(cxgb4, write_and_send_in_one)
{
	struct device_output sq;

	create_endpoint(self, (struct endpoint_options){ 0 });
	complete_writes(self, 1);
	post_write_and_send(self);
	post_write_and_send(self);
	complete_send(self, 1);
	sq = find_sq(read_device_output(self->adapter), self->endpoint);
	EXPECT_LIST(sq, "entries", slice_array(self->sends, 2, 3));
	EXPECT_LIST(sq, "history", slice_array(self->sends, 0, 2));
}

TEST_F(cxgb4, only_merged_wqes_gives_counts_without_entries)
{
	struct device_output sq;

	create_endpoint(self, (struct endpoint_options){ 0 });
	for (int i = 0; i < 25; i++) {
		post_write_and_send(self);
		complete_send(self, 2 * i);
	}
	sq = find_sq(read_device_output(self->adapter), self->endpoint);
	EXPECT_FIELDS(sq, "outstanding=1");
	EXPECT_LIST(sq, "entries", json_array());
}

TEST_F(cxgb4, receives_and_completions_across_the_wrap)
{
	json_t *unpolled = json_array();
	struct device_output device;

	create_endpoint(self, (struct endpoint_options){ 0 });
	for (int i = 0; i < 62; i++) {
		post_receive(self, 1 + i % 4);
		inject_cqe(self->endpoint, false, OPCODE_SEND, 0, ++self->message_count);
		wait_for_successes(self->endpoint->cq, 1);
	}
	for (int i = 0; i < 4; i++)
		post_receive(self, 4 - i);
	inject_cqe(self->endpoint, false, OPCODE_SEND, 0, ++self->message_count);
	inject_cqe(self->endpoint, false, OPCODE_WRITE_IMMEDIATE, 0, ++self->message_count);
	device = read_device_output(self->adapter);
	for (int i = 0; i < 2; i++) {
		struct ibv_wc polled = wait_for_cqe(self->endpoint->cq);

		json_array_append_new(unpolled, add_fields(describe_completion(&polled), "wr_id="));
	}
	EXPECT_LIST(find_rq(device, self->endpoint), "entries", slice_array(self->receives, 62, 4));
	EXPECT_LIST(find_rq(device, self->endpoint), "history", slice_array(self->receives, 59, 3));
	EXPECT_FIELDS(find_send_cq(device, self->endpoint),
		      "slots=63 consumer=62 producer=1 unpolled=2");
	EXPECT_LIST(find_send_cq(device, self->endpoint), "entries", unpolled);
	EXPECT_FIELDS(find_send_cq(read_device_output(self->adapter), self->endpoint),
		      "consumer=1 unpolled=0");
}

TEST_F(cxgb4, shared_receives)
{
	struct ibv_srq_init_attr init = { .attr = { .max_wr = 15, .max_sge = 4 } };
	struct device_output device;

	create_endpoint(self, (struct endpoint_options){ .srq = CHECK_TRUE(ibv_create_srq(
								 self->adapter->pd, &init)) });
	post_receive(self, 4);
	post_receive(self, 1);
	device = read_device_output(self->adapter);
	EXPECT_FIELDS(find_rq(device, self->endpoint), "unavailable=uses-srq");
	EXPECT_LIST(find_srq(device, self->endpoint), "entries", self->receives);
}

TEST_F(cxgb4, error_freezes_the_indices)
{
	struct device_output device;

	create_endpoint(self, (struct endpoint_options){ 0 });
	post_and_record(self, IBV_WR_RDMA_WRITE, IBV_SEND_SIGNALED, 1, 8);
	inject_cqe(self->endpoint, true, OPCODE_WRITE, STATUS_OUT_OF_BOUNDS, 0);
	EXPECT_EQ(IBV_WC_LOC_LEN_ERR, wait_for_cqe(self->endpoint->cq).status);
	modify_qp_state(self->endpoint, IBV_QPS_ERR); /* as after the adapter's error event */
	device = read_device_output(self->adapter);
	EXPECT_FIELDS(find_sq(device, self->endpoint), "window=unknown outstanding= consumer=");
	EXPECT_LIST(find_sq(device, self->endpoint), "history", self->sends);
	EXPECT_LIST(find_send_cq(device, self->endpoint), "history",
		    json_pack("[o]",
			      format_fields("status=LOC_LEN_ERR syndrome=0x6 wqe_counter=0")));
}

/* Sends the command of an old library, which has no flags and gets 32-byte CQEs. */
static struct ibv_cq *create_legacy_cq(struct ibv_context *context)
{
	struct {
		struct ib_uverbs_create_cq_resp core;
		struct c4iw_create_cq_resp driver;
	} response;
	struct {
		struct ib_uverbs_cmd_hdr header;
		struct ib_uverbs_create_cq core;
	} command = {
		{ IB_USER_VERBS_CMD_CREATE_CQ, sizeof(command) / 4, sizeof(response) / 4 },
		{ .response = (uintptr_t)&response, .cqe = 16, .comp_channel = -1 },
	};
	struct ibv_cq *cq = CHECK_TRUE(calloc(1, sizeof(*cq)));

	CHECK_TRUE(write(context->cmd_fd, &command, sizeof(command)) == sizeof(command));
	cq->context = context;
	cq->handle = response.core.cq_handle;
	return cq;
}

TEST_F(cxgb4, completions_of_32_bytes)
{
	json_t *expected = json_array();
	struct device_output cq;

	create_endpoint(
		self, (struct endpoint_options){ .cq = create_legacy_cq(self->adapter->context) });
	for (int i = 0; i < 3; i++) {
		inject_cqe(self->endpoint, true, OPCODE_SEND, 0, i);
		json_array_append_new(expected,
				      format_fields("slot=%d wqe_counter=%d opcode=SEND lqpn=%u", i,
						    i, self->endpoint->local.qpn));
	}
	cq = find_send_cq(read_device_output(self->adapter), self->endpoint);
	EXPECT_FIELDS(cq, "stride=32 unpolled=3");
	EXPECT_LIST(cq, "entries", expected);
}

TEST_F(cxgb4, send_queue_on_the_chip_is_not_read)
{
	struct device_output device;

	self->adapter = adapter_open("cxgb4_1");
	create_endpoint(self, (struct endpoint_options){ 0 });
	device = read_device_output(self->adapter);
	EXPECT_FIELDS(find_sq(device, self->endpoint), "unavailable=in-device-memory outstanding=");
	EXPECT_FIELDS(find_rq(device, self->endpoint), "outstanding=0");
}

static uint32_t find_kernel_qpn(void)
{
	const char *qps = read_file_contents("/sys/kernel/debug/rdma_qdump/cxgb4_0/qps").data;
	const char *line = CHECK_TRUE(strstr(CHECK_TRUE(qps), " kernel=yes"));

	while (line > qps && line[-1] != '\n')
		line--;
	return strtoul(line + strlen("lqpn="), nullptr, 10);
}

/*
 * Expects the requests of tests/modules/cxgb4_model/kernel_user.c. read_device_output() checks that
 * their kernel pointers do not leak.
 */
TEST_F(cxgb4, kernel_user)
{
	struct endpoint endpoint = { .adapter = self->adapter };
	json_t *flushed = json_array();
	struct device_output device;

	write_model_parameter("kernel_user", "start");
	endpoint.local.qpn = find_kernel_qpn();
	device = read_device_output(self->adapter);
	EXPECT_LIST(
		find_sq(device, &endpoint), "entries",
		json_pack("[oooo]",
			  format_fields("opcode=REG_MR rkey=0x800 handler=cxgb4_model_done"),
			  format_fields("opcode=RDMA_READ flags=SIGNALED rkey=0x900 remote_addr="),
			  format_fields("opcode=SEND flags=INLINE length=32"),
			  format_fields("opcode=LOCAL_INV rkey=0x800 wqe_counter=3")));
	EXPECT_LIST(find_rq(device, &endpoint), "entries",
		    json_pack("[o]",
			      format_fields("opcode=RECV length=48 handler=cxgb4_model_done")));

	write_model_parameter("kernel_user", "fail");
	device = read_device_output(self->adapter);
	for (const char *queue = "rssssr"; *queue; queue++)
		json_array_append_new(flushed,
				      format_fields("status=WR_FLUSH_ERR queue=%cq", *queue));
	EXPECT_FIELDS(find_qp(device, &endpoint), "state=ERR");
	EXPECT_LIST(find_send_cq(device, &endpoint), "entries", flushed);
}

TEST_HARNESS_MAIN
