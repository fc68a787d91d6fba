// SPDX-License-Identifier: GPL-2.0
// The entries shown for mlx5's rings match what was posted, with the real driver on a model.
// seconds: 35
// libs: -lmlx5
// modules: mlx5_model
// guest: -a 'memmap=16M$0x40000000 nokaslr'
// setup: . "$QD_TOP/tests/lib/mlx5.sh"; setup_mlx5; load_module
#include <infiniband/mlx5dv.h>
#include <kselftest_harness.h>
#include <stdarg.h>

#include "lib/device_output.h"
#include "lib/mlx5_model.h"

constexpr uint32_t INLINE_MAX = 200;

FIXTURE(mlx5)
{
	struct adapter *adapter;
};

FIXTURE_SETUP(mlx5)
{
	set_model_parameter("stall", 0);
	self->adapter = adapter_open(nullptr);
}

FIXTURE_TEARDOWN(mlx5)
{
}

struct pair {
	struct endpoint *sender, *receiver;
	json_t *posted;
};

static struct pair create_pair(struct adapter *adapter, struct endpoint_options sender_options,
			       struct endpoint_options receiver_options)
{
	struct pair pair = { endpoint_create(adapter, &sender_options),
			     endpoint_create(adapter, &receiver_options), json_array() };

	connect_endpoints(pair.sender, pair.receiver);
	return pair;
}

#define CREATE_PAIR(...)                                                     \
	create_pair(self->adapter, (struct endpoint_options){ __VA_ARGS__ }, \
		    (struct endpoint_options){ __VA_ARGS__ })

static void post_and_record(struct pair *pair, enum ibv_wr_opcode opcode, uint32_t length,
			    int flags)
{
	struct request request = init_request(pair->sender, opcode, 0, length);

	request.wr.send_flags = flags;
	json_array_append_new(pair->posted, mlx5_post_request(pair->sender, &request));
}

static void post_gather_write(struct pair *pair, int count)
{
	struct request request = init_request(pair->sender, IBV_WR_RDMA_WRITE, 0, 0);
	struct ibv_sge sges[16];

	for (int i = 0; i < count; i++)
		sges[i] = (struct ibv_sge){ request.sge.addr + i, 10 + i, request.sge.lkey };
	request.wr.sg_list = sges;
	request.wr.num_sge = count;
	json_array_append_new(pair->posted, mlx5_post_request(pair->sender, &request));
}

static void write_and_poll(struct pair *pair, unsigned int count)
{
	for (unsigned int i = 0; i < count; i++) {
		post_send(pair->sender, IBV_WR_RDMA_WRITE, 0, 8);
		if (i % 4 == 3 || i == count - 1)
			wait_for_successes(pair->sender->cq, i % 4 + 1);
	}
}

static struct mlx5dv_qp get_qp_rings(const struct endpoint *endpoint)
{
	struct mlx5dv_qp qp = {};

	CHECK_ZERO(mlx5dv_init_obj(&(struct mlx5dv_obj){ .qp = { endpoint->qp, &qp } },
				   MLX5DV_OBJ_QP));
	return qp;
}

static json_t *poll_mlx5_completions(struct ibv_cq *cq, int count)
{
	json_t *completions = json_array();

	while (count--) {
		struct ibv_wc wc = wait_for_cqe(cq);
		json_t *cqe;

		/* libmlx5 reads this flag from bytes that can hold scatter-to-CQE data. */
		wc.wc_flags &= ~IBV_WC_GRH;
		cqe = add_fields(describe_completion(&wc), "wr_id=");
		/* Verbs leaves a send's length undefined. */
		if (!wc.status && !(wc.opcode & IBV_WC_RECV))
			json_object_del(cqe, "length");
		if (wc.status && wc.vendor_err)
			add_fields(cqe, "vendor_syndrome=0x%x", wc.vendor_err);
		json_object_del(cqe, "src_qp");
		json_array_append_new(completions, cqe);
	}
	return completions;
}

TEST_F(mlx5, stuck_sends_across_the_wrap)
{
	struct pair rc = CREATE_PAIR(.sq_depth = 8, .max_sges = 12, .inline_bytes = INLINE_MAX);
	struct pair uc = CREATE_PAIR(.type = IBV_QPT_UC);
	struct pair ud = CREATE_PAIR(.type = IBV_QPT_UD, .inline_bytes = 90);
	unsigned int block_count = get_qp_rings(rc.sender).sq.wqe_cnt;
	json_t *receives = json_array();
	struct device_output device;

	write_and_poll(&rc, block_count - 2);
	set_model_parameter("stall", 1);
	post_gather_write(&rc, 12);
	post_and_record(&rc, IBV_WR_SEND_WITH_IMM, INLINE_MAX,
			IBV_SEND_INLINE | IBV_SEND_SOLICITED);
	post_and_record(&rc, IBV_WR_RDMA_READ, 100, IBV_SEND_FENCE);
	post_and_record(&rc, IBV_WR_ATOMIC_CMP_AND_SWP, 8, IBV_SEND_SIGNALED);
	post_and_record(&uc, IBV_WR_RDMA_WRITE_WITH_IMM, 30, 0);
	post_and_record(&ud, IBV_WR_SEND, 90, IBV_SEND_INLINE | IBV_SEND_SIGNALED);
	post_and_record(&ud, IBV_WR_SEND_WITH_IMM, 50, 0);
	for (int i = 1; i <= 3; i++)
		json_array_append_new(receives, mlx5_post_recv(rc.receiver, i));

	device = read_device_output(self->adapter);
	EXPECT_FIELDS(find_qp(device, rc.sender), "type=RC pid=%d", getpid());
	EXPECT_FIELDS(find_sq(device, rc.sender), "outstanding=4 slots=%u consumer=%u producer=%u",
		      block_count, block_count - 2,
		      be32toh(get_qp_rings(rc.sender).dbrec[MLX5_SND_DBR]));
	EXPECT_LIST(find_sq(device, rc.sender), "entries", rc.posted);
	EXPECT_FIELDS(find_sq(device, uc.sender), "outstanding=1 window=at-most");
	EXPECT_LIST(find_sq(device, uc.sender), "entries", uc.posted);
	EXPECT_LIST(find_sq(device, ud.sender), "entries", ud.posted);
	EXPECT_FIELDS(find_sq(device, rc.receiver), "outstanding=0");
	EXPECT_FIELDS(find_rq(device, rc.receiver), "outstanding=3");
	EXPECT_LIST(find_rq(device, rc.receiver), "entries", receives);
	EXPECT_TRUE(matches_expected(find_mr(device, rc.sender->mr),
				     add_fields(describe_mr(rc.sender->mr, ACCESS_ALL), "state=")));
}

TEST_F(mlx5, full_of_unsignaled_work)
{
	struct pair pair = CREATE_PAIR(.sq_depth = 16);
	struct request last = init_request(pair.sender, IBV_WR_RDMA_WRITE, 0, 8);
	struct ibv_send_wr *bad_wr;
	struct device_output device;

	write_and_poll(&pair, 5);
	for (unsigned int i = 0; i < pair.sender->cap.max_send_wr; i++)
		post_and_record(&pair, IBV_WR_RDMA_WRITE, 1 + i, 0);
	ASSERT_EQ(ENOMEM, ibv_post_send(pair.sender->qp, &last.wr, &bad_wr));

	device = read_device_output(self->adapter);
	EXPECT_FIELDS(find_sq(device, pair.sender), "window=at-most outstanding=%u",
		      pair.sender->cap.max_send_wr);
	EXPECT_LIST(find_sq(device, pair.sender), "entries", pair.posted);
}

/* libmlx5 copies the first SGE's data over an old WQE before it rejects the second SGE. */
TEST_F(mlx5, failed_post_leaves_payload_under_an_old_wqe)
{
	struct pair pair = CREATE_PAIR(.sq_depth = 32, .max_sges = 2, .inline_bytes = INLINE_MAX);
	struct request request = init_request(pair.sender, IBV_WR_SEND_WITH_IMM, 0, INLINE_MAX);
	struct ibv_sge sges[] = { request.sge, request.sge };
	struct mlx5dv_qp rings = get_qp_rings(pair.sender);
	struct ibv_send_wr *bad_wr;
	struct device_output sq;

	write_and_poll(&pair, rings.sq.wqe_cnt + 3);
	request.wr.send_flags = IBV_SEND_INLINE;
	request.wr.sg_list = sges;
	request.wr.num_sge = 2;
	sges[0].length = 12;
	sges[1].length = 1000;
	ASSERT_EQ(ENOMEM, ibv_post_send(pair.sender->qp, &request.wr, &bad_wr));
	ASSERT_TRUE(memmem(rings.sq.buf, rings.sq.wqe_cnt * 64, PAYLOAD, 8) != nullptr);

	sq = find_sq(read_device_output(self->adapter), pair.sender);
	EXPECT_FIELDS(sq, "outstanding=0");
	EXPECT_EQ(rings.sq.wqe_cnt - 1, json_array_size(get_member(sq, "history").json));
}

static struct ibv_cq *create_dv_cq(struct adapter *adapter, uint16_t cqe_size, bool compressed)
{
	struct ibv_cq_init_attr_ex attr = { .cqe = 31 };
	struct mlx5dv_cq_init_attr dv_attr = {
		.comp_mask = MLX5DV_CQ_INIT_ATTR_MASK_CQE_SIZE |
			     (compressed ? MLX5DV_CQ_INIT_ATTR_MASK_COMPRESSED_CQE : 0),
		.cqe_comp_res_format = MLX5DV_CQE_RES_FORMAT_HASH,
		.cqe_size = cqe_size,
	};

	return ibv_cq_ex_to_cq(CHECK_TRUE(mlx5dv_create_cq(adapter->context, &attr, &dv_attr)));
}

TEST_F(mlx5, unpolled_with_scattered_payload)
{
	struct pair pairs[2];
	struct device_output device;

	for (int i = 0; i < 2; i++) {
		struct ibv_cq *cq = create_dv_cq(self->adapter, 64 << i, false);

		pairs[i] = create_pair(self->adapter,
				       (struct endpoint_options){ .inline_bytes = 64 },
				       (struct endpoint_options){ .cq = cq });
		exchange_messages(pairs[i].sender, pairs[i].receiver, 30);
		for (int length = 16; length <= 64; length += 16) {
			post_recv(pairs[i].receiver, 0, 64);
			post_and_record(&pairs[i], IBV_WR_SEND_WITH_IMM, length,
					IBV_SEND_INLINE | IBV_SEND_SIGNALED);
		}
		mlx5_wait_for_unpolled(pairs[i].sender, 4);
		mlx5_wait_for_unpolled(pairs[i].receiver, 4);
	}
	device = read_device_output(self->adapter);
	for (int i = 0; i < 2; i++) {
		EXPECT_FIELDS(find_send_cq(device, pairs[i].receiver),
			      "unpolled=4 stride=%u consumer=30", 64 << i);
		EXPECT_LIST(find_send_cq(device, pairs[i].sender), "entries",
			    poll_mlx5_completions(pairs[i].sender->cq, 4));
		EXPECT_LIST(find_send_cq(device, pairs[i].receiver), "entries",
			    poll_mlx5_completions(pairs[i].receiver->cq, 4));
		EXPECT_FIELDS(find_sq(device, pairs[i].sender), "outstanding=0");
		EXPECT_FIELDS(find_rq(device, pairs[i].receiver), "outstanding=0 producer=34");
	}
}

/* libmlx5 cannot poll compressed CQEs, so the expected values come from the sends. */
TEST_F(mlx5, compressed_completions)
{
	struct pair pairs[2];
	struct device_output device;

	set_model_parameter("stall", 1);
	for (int i = 0; i < 2; i++) {
		struct ibv_cq *cq = create_dv_cq(self->adapter, 64 << i, true);

		pairs[i] = create_pair(self->adapter, (struct endpoint_options){ .sq_depth = 20 },
				       (struct endpoint_options){ .cq = cq, .rq_depth = 32 });
		for (int n = 0; n < 25; n++)
			post_recv(pairs[i].receiver, 0, 1000);
		for (int n = 0; n < 19; n++) {
			post_send(pairs[i].sender, IBV_WR_SEND, 0, 200 + n);
			json_array_append_new(
				pairs[i].posted,
				format_fields("compressed=yes opcode=RECV length=%u wqe_counter=%u",
					      200 + n, n));
		}
	}
	set_model_parameter("stall", 0);
	mlx5_wait_for_unpolled(pairs[0].receiver, 19);
	mlx5_wait_for_unpolled(pairs[1].receiver, 19);
	device = read_device_output(self->adapter);
	for (int i = 0; i < 2; i++) {
		EXPECT_LIST(find_send_cq(device, pairs[i].receiver), "entries", pairs[i].posted);
		EXPECT_FIELDS(find_rq(device, pairs[i].receiver), "outstanding=6");
	}
}

#define EXPECT_STATE(device, endpoint, state, source) \
	EXPECT_FIELDS(find_qp(device, endpoint), "state=" state " state_source=" source)

TEST_F(mlx5, error_completion)
{
	struct pair pair = CREATE_PAIR(.sq_depth = 4);
	struct device_output device;
	json_t *polled;

	write_and_poll(&pair, 9);
	set_model_parameter("syndrome", MLX5_CQE_SYNDROME_REMOTE_ACCESS_ERR);
	set_model_parameter("vendor_syndrome", 0x88);
	set_model_parameter("fail_qpn", pair.sender->local.qpn);
	post_and_record(&pair, IBV_WR_RDMA_READ, 77, 0);
	mlx5_wait_for_unpolled(pair.sender, 1);

	device = read_device_output(self->adapter);
	polled = poll_mlx5_completions(pair.sender->cq, 1);
	add_fields(json_array_get(polled, 0), "syndrome=0x13 wr_opcode=RDMA_READ wqe_counter=9");
	EXPECT_LIST(find_send_cq(device, pair.sender), "entries", polled);
	EXPECT_STATE(device, pair.sender, "ERR", "derived");
	EXPECT_STATE(device, pair.receiver, "RTS", "cached");
}

TEST_F(mlx5, arming)
{
	struct pair unused = CREATE_PAIR(.with_channel = true),
		    fired = CREATE_PAIR(.with_channel = true);
	struct pair rearmed = CREATE_PAIR(.with_channel = true);
	struct device_output device;
	struct ibv_cq *cq;
	void *context;

	CHECK_ZERO(ibv_req_notify_cq(unused.receiver->cq, 1));
	for (int i = 0; i < 5; i++) {
		struct pair *pair = i ? &rearmed : &fired;

		CHECK_ZERO(ibv_req_notify_cq(pair->sender->cq, 0));
		exchange_messages(pair->sender, pair->receiver, 1);
		CHECK_ZERO(ibv_get_cq_event(pair->sender->cq->channel, &cq, &context));
	}
	CHECK_ZERO(ibv_req_notify_cq(rearmed.sender->cq, 0));

	device = read_device_output(self->adapter);
	EXPECT_FIELDS(find_send_cq(device, unused.sender), "armed=");
	EXPECT_FIELDS(find_send_cq(device, unused.receiver), "armed=SOLICITED");
	EXPECT_FIELDS(find_send_cq(device, fired.sender), "armed=NO");
	EXPECT_FIELDS(find_send_cq(device, rearmed.sender), "armed=NEXT");
}

TEST_F(mlx5, shared_receives)
{
	struct ibv_srq_init_attr init = { .attr = { .max_wr = 4, .max_sge = 2 } };
	struct ibv_srq *unwrapped_srq = CHECK_TRUE(ibv_create_srq(self->adapter->pd, &init));
	struct ibv_srq *wrapped_srq = CHECK_TRUE(ibv_create_srq(self->adapter->pd, &init));
	struct pair first = CREATE_PAIR(.srq = unwrapped_srq);
	struct pair second = CREATE_PAIR(.srq = wrapped_srq);
	struct device_output device;

	for (int i = 1; i <= 3; i++)
		json_array_append_new(first.posted, mlx5_post_recv(first.receiver, i));
	exchange_messages(second.sender, second.receiver, 20);

	device = read_device_output(self->adapter);
	EXPECT_FIELDS(find_rq(device, first.receiver), "unavailable=uses-srq");
	EXPECT_FIELDS(find_srq(device, first.receiver), "outstanding=3 window=at-most");
	EXPECT_LIST(find_srq(device, first.receiver), "entries", first.posted);
	EXPECT_FIELDS(find_srq(device, second.receiver), "producer=20 outstanding= window=unknown");
}

static void reset_pair(struct pair *pair)
{
	modify_qp_state(pair->sender, IBV_QPS_RESET);
	modify_qp_state(pair->receiver, IBV_QPS_RESET);
	connect_endpoints(pair->sender, pair->receiver);
}

TEST_F(mlx5, counts_after_cqes_are_overwritten)
{
	struct ibv_cq *cq =
		CHECK_TRUE(ibv_create_cq(self->adapter->context, 15, nullptr, nullptr, 0));
	struct pair idle = CREATE_PAIR(.cq = cq), busy = CREATE_PAIR(.cq = cq),
		    reconnected = CREATE_PAIR();
	struct pair resized = CREATE_PAIR();
	struct device_output device;

	write_and_poll(&idle, 1);
	write_and_poll(&busy, 20);
	write_and_poll(&reconnected, 6);
	reset_pair(&reconnected);
	write_and_poll(&resized, 3);
	post_send(resized.sender, IBV_WR_RDMA_WRITE, 0, 8);
	mlx5_wait_for_unpolled(resized.sender, 1);
	CHECK_ZERO(ibv_resize_cq(resized.sender->cq, 500));
	set_model_parameter("stall", 1);
	post_and_record(&idle, IBV_WR_SEND, 1, IBV_SEND_SIGNALED);
	post_and_record(&busy, IBV_WR_SEND, 2, IBV_SEND_SIGNALED);
	post_and_record(&reconnected, IBV_WR_SEND, 3, IBV_SEND_SIGNALED);

	device = read_device_output(self->adapter);
	EXPECT_FIELDS(find_sq(device, idle.sender),
		      "window=unknown outstanding= consumer= producer=2");
	EXPECT_FIELDS(find_sq(device, idle.receiver), "outstanding=0");
	EXPECT_FIELDS(find_rq(device, idle.receiver), "outstanding=0");
	EXPECT_LIST(find_sq(device, busy.sender), "entries", busy.posted);
	EXPECT_LIST(find_sq(device, reconnected.sender), "entries", reconnected.posted);
	EXPECT_FIELDS(find_send_cq(device, resized.sender), "size=511 unpolled=1");
	EXPECT_LIST(find_send_cq(device, resized.sender), "entries",
		    poll_mlx5_completions(resized.sender->cq, 1));
}

/* Fails the sender at the first of @send_count sends, and polls all its completions. */
static void fail_sender(struct pair *pair, int send_count, int receive_count)
{
	for (int i = 0; i < receive_count; i++)
		post_recv(pair->sender, 0, 64);
	set_model_parameter("fail_qpn", pair->sender->local.qpn);
	for (int i = 0; i < send_count; i++)
		post_send(pair->sender, IBV_WR_RDMA_WRITE, 0, 8);
	for (int i = 0; i < send_count + receive_count; i++)
		CHECK_TRUE(wait_for_cqe(pair->sender->cq).status);
	set_model_parameter("fail_qpn", 0);
}

/* Returns the wait status of the command. */
[[gnu::format(printf, 1, 2)]] static int run_shell(const char *format, ...)
{
	char command[256];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(command, sizeof(command), format, arguments);
	va_end(arguments);
	/* NOLINTNEXTLINE(bugprone-command-processor,cert-env33-c): the formats are constants */
	return system(command);
}

/* A dump has no adapter query, so @command sees only what the module read. */
static int run_on_dump(const char *command)
{
	return run_shell("cat /sys/kernel/debug/rdma_qdump/dump >/tmp/dump && %s", command);
}

static void reload_module(void)
{
	CHECK_ZERO(run_shell(
		"bash -c '. \"$QD_TOP/tests/lib/guest.sh\"; unload_module; load_module'"));
}

TEST_F(mlx5, polled_error_completion)
{
	struct pair pair = CREATE_PAIR();

	write_and_poll(&pair, 2);
	fail_sender(&pair, 3, 2);
	EXPECT_STATE(read_device_output(self->adapter), pair.sender, "ERR", "derived");
	EXPECT_EQ(0, run_on_dump("rdma-qdump show qp /tmp/dump | grep -qw ERR"));
}

/* The QP posts the same requests after its reset, so the old CQEs fit its rings. */
static void repeat_after_reset(struct pair *pair, json_t *receives)
{
	reset_pair(pair);
	for (int i = 0; i < 3; i++) {
		post_and_record(pair, IBV_WR_RDMA_WRITE, 8, IBV_SEND_SIGNALED);
		json_array_append_new(receives, mlx5_post_recv(pair->sender, 64));
	}
}

TEST_F(mlx5, cqes_from_before_a_reset)
{
	struct pair failed = CREATE_PAIR(), healthy = CREATE_PAIR(), wrapped = CREATE_PAIR();
	json_t *failed_receives = json_array(), *healthy_receives = json_array();
	struct device_output device;

	fail_sender(&failed, 3, 3);
	write_and_poll(&healthy, 2);
	exchange_messages(healthy.receiver, healthy.sender, 2);
	write_and_poll(&wrapped, 2);
	reset_pair(&wrapped);
	write_and_poll(&wrapped, 2 * (wrapped.sender->cq->cqe + 1));
	set_model_parameter("stall", 1);
	repeat_after_reset(&failed, failed_receives);
	repeat_after_reset(&healthy, healthy_receives);

	device = read_device_output(self->adapter);
	EXPECT_STATE(device, failed.sender, "RTS", "cached");
	EXPECT_LIST(find_sq(device, failed.sender), "entries", failed.posted);
	EXPECT_LIST(find_rq(device, failed.sender), "entries", failed_receives);
	EXPECT_LIST(find_sq(device, healthy.sender), "entries", healthy.posted);
	EXPECT_LIST(find_rq(device, healthy.sender), "entries", healthy_receives);
	EXPECT_FIELDS(find_sq(device, wrapped.sender), "outstanding=0");
	EXPECT_EQ(0,
		  run_on_dump("rdma-qdump why --json /tmp/dump | grep -q '\"findings\": *\\[\\]'"));
}

TEST_F(mlx5, module_loaded_after_the_reset)
{
	struct pair failed = CREATE_PAIR(), recovered = CREATE_PAIR(), stuck = CREATE_PAIR();
	struct device_output device;

	fail_sender(&failed, 3, 2);
	fail_sender(&recovered, 1, 2);
	reset_pair(&recovered);
	post_recv(recovered.sender, 0, 64);
	post_recv(recovered.sender, 0, 64);
	write_and_poll(&stuck, 3);
	set_model_parameter("stall", 1);
	repeat_after_reset(&stuck, json_array());
	reload_module();

	device = read_device_output(self->adapter);
	EXPECT_STATE(device, failed.sender, "ERR", "derived");
	EXPECT_STATE(device, recovered.sender, "RTS", "cached");
	/* Only the adapter's counter shows that the CQEs of the stuck QP are stale. */
	EXPECT_EQ(0, run_shell("rdma-qdump capture -o /tmp/reset.tar.gz"));
	EXPECT_EQ(0, run_shell("rdma-qdump show --json --qpn %u /tmp/reset.tar.gz | "
			       "grep -q '\"window\": *\"unknown\"'",
			       stuck.sender->local.qpn));
}

static struct ibv_cq *create_overrun_cq(struct adapter *adapter, struct mlx5dv_cq *ring)
{
	struct ibv_cq_init_attr_ex attr = { .cqe = 15,
					    .comp_mask = IBV_CQ_INIT_ATTR_MASK_FLAGS,
					    .flags = IBV_CREATE_CQ_ATTR_IGNORE_OVERRUN };
	struct ibv_cq *cq = ibv_cq_ex_to_cq(CHECK_TRUE(ibv_create_cq_ex(adapter->context, &attr)));

	CHECK_ZERO(mlx5dv_init_obj(&(struct mlx5dv_obj){ .cq = { cq, ring } }, MLX5DV_OBJ_CQ));
	return cq;
}

/* Release builds of UCX leave the consumer doorbell at 0. The last CQ's is too old to be of use. */
TEST_F(mlx5, consumer_doorbell_never_written)
{
	static const struct {
		unsigned int cqe_count, doorbell, producer;
	} cases[] = { { 5, 0, 5 }, { 16, 0, 16 }, { 21, 0, 21 }, { 43, 0, 11 }, { 27, 3, 27 } };
	constexpr size_t CASE_COUNT = sizeof(cases) / sizeof(*cases);
	struct pair pairs[CASE_COUNT];
	struct device_output device;
	struct mlx5dv_cq ring = {};
	struct ibv_cq *unused_cq = create_overrun_cq(self->adapter, &ring);
	struct pair unused = CREATE_PAIR(.cq = unused_cq);

	for (size_t i = 0; i < CASE_COUNT; i++) {
		struct ibv_cq *cq = create_overrun_cq(self->adapter, &ring);

		pairs[i] = CREATE_PAIR(.cq = cq);
		write_and_poll(&pairs[i], cases[i].cqe_count);
		ring.dbrec[0] = htobe32(cases[i].doorbell);
	}
	set_model_parameter("stall", 1);
	for (size_t i = 0; i < CASE_COUNT; i++)
		post_and_record(&pairs[i], IBV_WR_SEND, 1, IBV_SEND_SIGNALED);

	device = read_device_output(self->adapter);
	EXPECT_FIELDS(find_send_cq(device, unused.sender), "unpolled=0 producer=0");
	for (size_t i = 0; i < CASE_COUNT; i++) {
		struct device_output cq = find_send_cq(device, pairs[i].sender);
		json_t *history = get_member(cq, "history").json;
		size_t count = json_array_size(history);

		EXPECT_FIELDS(cq, "window=unknown unpolled= consumer= producer=%u",
			      cases[i].producer);
		EXPECT_EQ(cases[i].cqe_count < 16 ? cases[i].cqe_count : 16, count);
		EXPECT_EQ(cases[i].cqe_count - 1,
			  json_integer_value(json_object_get(json_array_get(history, count - 1),
							     "wqe_counter")));
		EXPECT_LIST(find_sq(device, pairs[i].sender), "entries", pairs[i].posted);
	}
}

static void write_abort_cqe(const struct endpoint *endpoint, uint8_t vendor_syndrome)
{
	struct mlx5dv_cq ring = {};

	CHECK_ZERO(mlx5dv_init_obj(&(struct mlx5dv_obj){ .cq = { endpoint->cq, &ring } },
				   MLX5DV_OBJ_CQ));
	*(struct mlx5_err_cqe *)ring.buf = (struct mlx5_err_cqe){
		.vendor_err_synd = vendor_syndrome,
		.syndrome = MLX5_CQE_SYNDROME_REMOTE_ABORTED_ERR,
		.s_wqe_opcode_qpn = htobe32(endpoint->local.qpn),
		.op_own = MLX5_CQE_RESP_ERR << 4,
	};
}

/* The model has no on-demand paging, so the test writes the CQE. */
TEST_F(mlx5, srq_page_fault)
{
	struct ibv_srq_init_attr init = { .attr = { .max_wr = 4, .max_sge = 1 } };
	struct ibv_srq *srq = CHECK_TRUE(ibv_create_srq(self->adapter->pd, &init));
	struct pair pair = CREATE_PAIR(.srq = srq), failed = CREATE_PAIR(.srq = srq);
	struct device_output device;

	write_abort_cqe(pair.receiver, MLX5_CQE_VENDOR_SYNDROME_ODP_PFAULT);
	EXPECT_EQ(0, run_on_dump("rdma-qdump why /tmp/dump"));
	write_abort_cqe(failed.receiver, 0);
	device = read_device_output(self->adapter);
	EXPECT_STATE(device, pair.receiver, "RTS", "cached");
	EXPECT_STATE(device, failed.receiver, "ERR", "derived");
}

/* Enough QPs for the module to build a CQE index, on a CQ of many pages. */
TEST_F(mlx5, many_qps_on_one_cq)
{
	struct ibv_cq *cq =
		CHECK_TRUE(ibv_create_cq(self->adapter->context, 4000, nullptr, nullptr, 0));
	struct pair pairs[10];
	struct device_output device;

	for (int i = 0; i < 10; i++)
		pairs[i] = CREATE_PAIR(.cq = cq);
	for (int i = 0; i < 10; i++)
		write_and_poll(&pairs[i * 3 % 10], 4 + 2 * i);
	set_model_parameter("stall", 1);
	for (int i = 0; i < 10; i++)
		for (int n = 0; n < i; n++)
			post_and_record(&pairs[i], IBV_WR_SEND, n + 1, IBV_SEND_SIGNALED);
	device = read_device_output(self->adapter);
	for (int i = 0; i < 10; i++)
		EXPECT_LIST(find_sq(device, pairs[i].sender), "entries", pairs[i].posted);
}

/* Writes the CQE that the adapter would write for the first send of QP @qpn. */
static struct mlx5_cqe64 *write_cqe(const struct mlx5dv_cq *cq, uint32_t index, uint32_t qpn)
{
	struct mlx5_cqe64 *cqe = (struct mlx5_cqe64 *)cq->buf + index % cq->cqe_cnt;

	cqe->sop_drop_qpn = htobe32(MLX5_OPCODE_SEND << 24 | qpn);
	cqe->op_own = MLX5_CQE_REQ << 4 | !!(index & cq->cqe_cnt);
	return cqe;
}

/* The counts that are unknown (-1) show that the module does not scan every CQE. */
TEST_F_TIMEOUT(mlx5, backlog_too_long_to_scan, 240)
{
	const uint32_t consumer = 400000, backlog = 270001;
	struct ibv_cq *cq =
		CHECK_TRUE(ibv_create_cq(self->adapter->context, consumer, nullptr, nullptr, 0));
	struct pair early = CREATE_PAIR(.cq = cq), late = CREATE_PAIR(.cq = cq);
	struct mlx5dv_cq ring = {};
	struct mlx5_cqe64 *title;

	set_model_parameter("stall", 1);
	post_and_record(&early, IBV_WR_SEND, 1, IBV_SEND_SIGNALED);
	post_and_record(&late, IBV_WR_SEND, 1, IBV_SEND_SIGNALED);
	CHECK_ZERO(mlx5dv_init_obj(&(struct mlx5dv_obj){ .cq = { cq, &ring } }, MLX5DV_OBJ_CQ));
	ring.dbrec[0] = htobe32(consumer);
	write_cqe(&ring, consumer, early.sender->local.qpn);
	for (uint32_t i = 1; i < backlog - 1; i++)
		write_cqe(&ring, consumer + i, 0xffffff);
	write_cqe(&ring, consumer + backlog - 1, late.sender->local.qpn);
	EXPECT_EQ((int)backlog, read_unpolled_count(late.sender));
	EXPECT_EQ(0, read_outstanding_count(late.sender));
	EXPECT_EQ(-1, read_outstanding_count(early.sender));

	title = write_cqe(&ring, consumer + backlog, 0xffffff);
	title->byte_cnt = htobe32(10);
	title->op_own |= CQE_FORMAT_COMPRESSED;
	EXPECT_EQ(-1, read_unpolled_count(late.sender));
}

TEST_HARNESS_MAIN
