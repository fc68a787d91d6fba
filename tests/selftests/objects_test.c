// SPDX-License-Identifier: GPL-2.0
// The attributes, retries, events and MRs shown for rxe match the application's.
// seconds: 15
// guest: -a nokaslr
#include <pthread.h>
#include <stdatomic.h>

#include <kselftest_harness.h>

#include "lib/device_output.h"
#include "lib/blocking.h"

constexpr uint32_t MESSAGE_BYTES = 64;

FIXTURE(objects)
{
	struct adapter *adapter;
	struct endpoint *a, *b; /* not yet connected; their CQs have channels */
};

FIXTURE_SETUP(objects)
{
	const struct endpoint_options options = { .with_channel = true, .cq_depth = 7 };

	self->adapter = adapter_open(nullptr);
	self->a = endpoint_create(self->adapter, &options);
	self->b = endpoint_create(self->adapter, &options);
	set_remote_address(self->a, &self->b->local);
	set_remote_address(self->b, &self->a->local);
}

FIXTURE_TEARDOWN(objects)
{
}

/* All attributes have distinct values, so that a mix-up of two fields is detected. */
TEST_F(objects, reliable_attributes)
{
	const struct endpoint_options options = { .max_sges = 3,
						  .inline_bytes = 128,
						  .signal_all = true };
	struct endpoint *endpoint = endpoint_create(self->adapter, &options);
	struct ibv_qp_attr *attr = &endpoint->attr;
	struct device_output device;

	set_remote_address(endpoint, &self->b->local);
	attr->qp_access_flags = IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_ATOMIC;
	attr->path_mtu = IBV_MTU_512;
	attr->sq_psn = 0xfffffe;
	attr->rq_psn = 0x800001;
	attr->max_rd_atomic = 4;
	attr->max_dest_rd_atomic = 16;
	attr->min_rnr_timer = 19;
	attr->timeout = 21;
	attr->retry_cnt = 5;
	attr->rnr_retry = 6;
	attr->ah_attr.grh.traffic_class = 104;
	attr->ah_attr.grh.flow_label = 0x54321;
	modify_qp_state(endpoint, IBV_QPS_RTS);
	device = read_device_output(self->adapter);
	EXPECT_TRUE(matches_expected(find_qp(device, endpoint), describe_qp(endpoint)));
	EXPECT_FIELDS(find_qp(device, endpoint),
		      "sq_sig_all=yes retries_left=5 rnr_retries_left=6 rd_atomic_left=4");
	EXPECT_FIELDS(find_qp(device, endpoint), "sq_psn=%u unacked_psn=%u rq_psn=%u", attr->sq_psn,
		      attr->sq_psn, attr->rq_psn);
	EXPECT_FIELDS(find_qp(device, endpoint),
		      "retry_timer_running=no rnr_timer_running=no sent_nak=no");
	EXPECT_FIELDS(find_qp(device, self->a), "sq_sig_all=no");
}

TEST_F(objects, unreliable_attributes)
{
	struct endpoint *ud =
		endpoint_create(self->adapter, &(struct endpoint_options){ .type = IBV_QPT_UD });
	struct endpoint *uc =
		endpoint_create(self->adapter, &(struct endpoint_options){ .type = IBV_QPT_UC });
	struct device_output device;

	set_remote_address(uc, &self->b->local);
	modify_qp_state(uc, IBV_QPS_RTS);
	modify_qp_state(ud, IBV_QPS_RTS);
	device = read_device_output(self->adapter);
	EXPECT_TRUE(matches_expected(find_qp(device, ud), describe_qp(ud)));
	EXPECT_TRUE(matches_expected(find_qp(device, uc), describe_qp(uc)));
}

TEST_F(objects, every_state)
{
	static const char *const names[] = { "RESET", "INIT", "RTR", "RTS", "SQD", nullptr, "ERR" };
	struct endpoint *endpoints[ARRAY_SIZE(names)];
	struct device_output device;

	for (int state = 0; state <= IBV_QPS_ERR; state++) {
		endpoints[state] = endpoint_create(self->adapter, nullptr);
		set_remote_address(endpoints[state], &self->b->local);
		modify_qp_state(endpoints[state], state > IBV_QPS_RTS ? IBV_QPS_RTS : state);
		if (names[state])
			modify_qp_state(endpoints[state], state);
	}
	device = read_device_output(self->adapter);
	for (int state = 0; state <= IBV_QPS_ERR; state++) {
		if (names[state])
			EXPECT_FIELDS(find_qp(device, endpoints[state]), "state=%s", names[state]);
	}
	EXPECT_FIELDS(find_qp(device, endpoints[IBV_QPS_RESET]), "rqpn= dgid=");
}

static void *create_endpoint(void *adapter)
{
	return endpoint_create(adapter, nullptr);
}

/* The thread that created the QP has exited when the QP is read. */
TEST_F(objects, owner_is_the_process)
{
	struct device_output device;
	pthread_t thread;
	void *endpoint;

	CHECK_ZERO(pthread_create(&thread, nullptr, create_endpoint, self->adapter));
	CHECK_ZERO(pthread_join(thread, &endpoint));
	device = read_device_output(self->adapter);
	EXPECT_FIELDS(find_qp(device, endpoint), "pid=%d comm=objects_test", getpid());
	EXPECT_FIELDS(find_send_cq(device, endpoint), "pid=%d comm=objects_test users=2", getpid());
	EXPECT_FIELDS(find_qp(device, self->a), "pid=%d tid=%d", getpid(), gettid());
}

TEST_F(objects, waiting_for_an_acknowledgement)
{
	self->a->attr.timeout = 28;
	modify_qp_state(self->a, IBV_QPS_RTS);
	post_send(self->a, IBV_WR_SEND, 1, MESSAGE_BYTES);
	WAIT_UNTIL(query_qp_attributes(self->a).sq_psn != self->a->local.psn);
	EXPECT_FIELDS(find_qp(read_device_output(self->adapter), self->a),
		      "retry_timer_running=yes rnr_timer_running=no unacked_psn=%u sq_psn=%u",
		      self->a->local.psn, self->a->local.psn + 1);
}

TEST_F(objects, retries_exceeded)
{
	self->a->attr.timeout = 10;
	self->a->attr.retry_cnt = 3;
	modify_qp_state(self->a, IBV_QPS_RTS);
	post_send(self->a, IBV_WR_SEND, 1, MESSAGE_BYTES);
	ASSERT_EQ(IBV_WC_RETRY_EXC_ERR, wait_for_cqe(self->a->cq).status);
	WAIT_UNTIL(query_qp_attributes(self->a).qp_state == IBV_QPS_ERR);
	EXPECT_FIELDS(find_qp(read_device_output(self->adapter), self->a),
		      "state=ERR retry_cnt=3 retries_left=0");
}

TEST_F(objects, receiver_not_ready)
{
	struct device_output device;

	self->a->attr.rnr_retry = 1;
	connect_endpoints(self->a, self->b);
	post_send(self->a, IBV_WR_SEND, 1, MESSAGE_BYTES);
	ASSERT_EQ(IBV_WC_RNR_RETRY_EXC_ERR, wait_for_cqe(self->a->cq).status);
	device = read_device_output(self->adapter);
	EXPECT_FIELDS(find_qp(device, self->a), "rnr_retry=1 rnr_retries_left=0");
	EXPECT_FIELDS(find_qp(device, self->b), "state=RTS rq_psn=%u", self->a->local.psn);
}

TEST_F(objects, read_without_credit)
{
	struct device_output device;

	self->a->attr.max_rd_atomic = 0;
	connect_endpoints(self->a, self->b);
	post_send(self->a, IBV_WR_RDMA_WRITE, 1, MESSAGE_BYTES);
	post_send(self->a, IBV_WR_RDMA_READ, 2, MESSAGE_BYTES);
	wait_for_successes(self->a->cq, 1);
	device = read_device_output(self->adapter);
	EXPECT_FIELDS(find_qp(device, self->a), "waits_for=RD_ATOMIC rd_atomic_left=0");
	EXPECT_LIST(find_sq(device, self->a), "entries",
		    json_pack("[o]",
			      format_fields("wr_id=0x2 state=POSTED first_psn= bytes_left=%d",
					    MESSAGE_BYTES)));
}

TEST_F(objects, arming)
{
	struct endpoint *without_channel = endpoint_create(self->adapter, nullptr);
	struct device_output device;

	CHECK_ZERO(ibv_req_notify_cq(self->a->cq, 0));
	CHECK_ZERO(ibv_req_notify_cq(self->b->cq, 1));
	device = read_device_output(self->adapter);
	EXPECT_FIELDS(find_send_cq(device, self->a), "armed=NEXT has_channel=yes sleepers=0 cqe=7");
	EXPECT_FIELDS(find_send_cq(device, self->b),
		      "armed=SOLICITED has_channel=yes events_pending=0");
	EXPECT_FIELDS(find_send_cq(device, without_channel), "armed=NO has_channel=no sleepers=");
}

static void raise_cq_event(struct endpoint *endpoint)
{
	CHECK_ZERO(ibv_req_notify_cq(endpoint->cq, 0));
	post_send(endpoint, IBV_WR_RDMA_WRITE, 1, MESSAGE_BYTES);
	wait_for_successes(endpoint->cq, 1);
	block_in_poll(endpoint->cq);
}

TEST_F(objects, events_pending_and_read)
{
	struct ibv_cq *cq = CHECK_TRUE(
		ibv_create_cq(self->adapter->context, 7, nullptr, self->a->cq->channel, 0));
	struct endpoint *same_channel =
		endpoint_create(self->adapter, &(struct endpoint_options){ .cq = cq });
	struct device_output device;

	connect_endpoints(self->a, same_channel);
	raise_cq_event(self->a);
	block_in_read(self->a->cq);
	raise_cq_event(self->a);
	raise_cq_event(same_channel);
	raise_cq_event(self->a);
	device = read_device_output(self->adapter);
	EXPECT_FIELDS(find_send_cq(device, self->a),
		      "armed=NO events_read=1 events_pending=2 channel_events=3");
	EXPECT_FIELDS(find_send_cq(device, same_channel),
		      "events_read=0 events_pending=1 channel_events=3");
	EXPECT_FIELDS(find_send_cq(device, self->b), "events_pending=0 channel_events=0");
	for (int i = 0; i < 3; i++)
		block_in_read(cq);
	EXPECT_FIELDS(find_send_cq(read_device_output(self->adapter), self->a),
		      "events_read=3 channel_events=0");
}

struct channel_waiter {
	void (*block)(struct ibv_cq *cq);
	struct endpoint *endpoint;
	pthread_t thread;
	atomic_int tid;
};

static void *run_waiter(void *argument)
{
	struct channel_waiter *channel_waiter = argument;

	channel_waiter->tid = gettid();
	channel_waiter->block(channel_waiter->endpoint->cq);
	return nullptr;
}

TEST_F(objects, channel_waiters)
{
	struct channel_waiter waiters[] = { { block_in_read },
					    { block_in_poll },
					    { block_in_epoll } };
	struct channel_waiter *end = waiters + ARRAY_SIZE(waiters);
	struct device_output device;

	for (struct channel_waiter *waiter = waiters; waiter < end; waiter++) {
		waiter->endpoint = endpoint_create(
			self->adapter, &(struct endpoint_options){ .with_channel = true });
		connect_endpoints(waiter->endpoint, endpoint_create(self->adapter, nullptr));
		CHECK_ZERO(pthread_create(&waiter->thread, nullptr, run_waiter, waiter));
		WAIT_UNTIL(waiter->tid && is_task_sleeping(waiter->tid));
	}
	device = read_device_output(self->adapter);
	EXPECT_FIELDS(find_send_cq(device, waiters[0].endpoint), "sleeper_tid=%d", waiters[0].tid);
	for (struct channel_waiter *waiter = waiters; waiter < end; waiter++) {
		EXPECT_FIELDS(find_send_cq(device, waiter->endpoint), "sleepers=1");
		CHECK_ZERO(ibv_req_notify_cq(waiter->endpoint->cq, 0));
		post_send(waiter->endpoint, IBV_WR_RDMA_WRITE, 1, MESSAGE_BYTES);
		CHECK_ZERO(pthread_join(waiter->thread, nullptr));
	}
}

TEST_F(objects, unread_async_event)
{
	struct ibv_async_event event;
	struct device_output device;

	connect_endpoints(self->a, self->b);
	for (int i = 0; i <= self->a->cq->cqe; i++)
		post_send(self->a, IBV_WR_RDMA_WRITE, i, MESSAGE_BYTES);
	wait_until_readable(self->adapter->context->async_fd);
	device = read_device_output(self->adapter);
	EXPECT_FIELDS(find_send_cq(device, self->a), "async_unread=1 async_events=CQ_ERR");
	EXPECT_FIELDS(find_send_cq(device, self->b), "async_unread=0 async_events=none");
	CHECK_ZERO(ibv_get_async_event(self->adapter->context, &event));
	EXPECT_EQ(IBV_EVENT_CQ_ERR, event.event_type);
	EXPECT_FIELDS(find_send_cq(read_device_output(self->adapter), self->a), "async_unread=0");
}

TEST_F(objects, srq_limit_event)
{
	struct ibv_srq_init_attr init = { .attr = { .max_wr = 7, .max_sge = 1, .srq_limit = 2 } };
	struct ibv_srq *srq = CHECK_TRUE(ibv_create_srq(self->adapter->pd, &init));
	struct endpoint *receiver =
		endpoint_create(self->adapter, &(struct endpoint_options){ .srq = srq });

	connect_endpoints(self->a, receiver);
	post_recv(receiver, 1, MESSAGE_BYTES);
	post_send(self->a, IBV_WR_SEND, 1, MESSAGE_BYTES);
	wait_until_readable(self->adapter->context->async_fd);
	EXPECT_FIELDS(find_srq(read_device_output(self->adapter), receiver),
		      "async_unread=1 async_events=SRQ_LIMIT_REACHED limit=0");
}

TEST_F(objects, memory_regions)
{
	static const struct {
		size_t offset, length;
		unsigned int access;
	} regions[] = {
		{ 0, 1, 0 },
		{ 4095, 2, IBV_ACCESS_LOCAL_WRITE },
		{ 100, 5000, IBV_ACCESS_REMOTE_READ },
		{ 0, 4 << 20, ACCESS_ALL | IBV_ACCESS_MW_BIND },
	};
	char *memory = CHECK_TRUE(aligned_alloc(4096, 4 << 20));
	struct ibv_mr *mrs[ARRAY_SIZE(regions)];
	struct device_output device;

	for (size_t i = 0; i < ARRAY_SIZE(regions); i++)
		mrs[i] = CHECK_TRUE(ibv_reg_mr(self->adapter->pd, memory + regions[i].offset,
					       regions[i].length, regions[i].access));
	device = read_device_output(self->adapter);
	for (size_t i = 0; i < ARRAY_SIZE(regions); i++)
		EXPECT_TRUE(matches_expected(find_mr(device, mrs[i]),
					     describe_mr(mrs[i], regions[i].access)));
}

TEST_HARNESS_MAIN
