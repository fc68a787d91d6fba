// SPDX-License-Identifier: GPL-2.0
/* Generates events for the module's history, and prints their ids as shell assignments. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/cm.h"
#include "lib/daemon.h"
#include "lib/verbs.h"

constexpr uint32_t MESSAGE_BYTES = 64;
constexpr uint64_t FIRST_WR_ID = 0x2a;

static struct adapter *adapter;
static struct endpoint *a, *b;
static int iteration_count;

static void create_pair(const struct endpoint_options *b_options)
{
	a = endpoint_create(adapter, nullptr);
	b = endpoint_create(adapter, b_options);
	printf("pid=%d a=%u b=%u\n", getpid(), a->local.qpn, b->local.qpn);
}

/* Posts two receives and three sends, the first unsignaled. The peer has no receive for them. */
static void post_outstanding_work(void)
{
	struct request request;

	create_pair(nullptr);
	connect_endpoints(a, b);
	request = init_request(a, IBV_WR_SEND, FIRST_WR_ID - 1, MESSAGE_BYTES);
	request.wr.send_flags = 0;
	post_request(a, &request);
	for (int i = 0; i < 2; i++) {
		post_send(a, IBV_WR_SEND, FIRST_WR_ID + i, MESSAGE_BYTES);
		post_recv(a, i, MESSAGE_BYTES);
	}
}

static void reset_and_destroy(void)
{
	struct ibv_qp_attr invalid_transition = { .qp_state = IBV_QPS_RTS };

	post_outstanding_work();
	modify_qp_state(a, IBV_QPS_RESET);
	CHECK_TRUE(ibv_modify_qp(a->qp, &invalid_transition, IBV_QP_STATE) == EINVAL);
	endpoint_destroy(a);
}

static void destroy_with_work(void)
{
	post_outstanding_work();
	endpoint_destroy(a);
}

/* The send ring is deep and has wrapped, and flushed sends follow the failed one. */
static void exceed_retries(void)
{
	a = endpoint_create(adapter, &(struct endpoint_options){ .sq_depth = 255 });
	b = endpoint_create(adapter, nullptr);
	printf("a=%u\n", a->local.qpn);
	a->attr.timeout = 14;
	a->attr.retry_cnt = 6;
	connect_endpoints(a, b);
	for (int i = 0; i < 300; i++) {
		post_send(a, IBV_WR_RDMA_WRITE, i, MESSAGE_BYTES);
		wait_for_successes(a->cq, 1);
	}
	endpoint_destroy(b);
	for (int i = 0; i < 3; i++)
		post_send(a, IBV_WR_RDMA_WRITE, i, MESSAGE_BYTES);
	CHECK_TRUE(wait_for_cqe(a->cq).status == IBV_WC_RETRY_EXC_ERR);
	endpoint_destroy(a);
}

static void expect_async_event(enum ibv_event_type type)
{
	struct ibv_async_event event;

	CHECK_ZERO(ibv_get_async_event(adapter->context, &event));
	CHECK_TRUE(event.event_type == type);
	ibv_ack_async_event(&event);
}

static void raise_async_events(void)
{
	struct ibv_srq_init_attr init = { .attr = { .max_wr = 8, .max_sge = 1 } };
	struct ibv_srq *srq = CHECK_TRUE(ibv_create_srq(adapter->pd, &init));
	struct ibv_qp_attr drain = { .qp_state = IBV_QPS_SQD, .en_sqd_async_notify = 1 };

	create_pair(&(struct endpoint_options){ .srq = srq, .cq_depth = 1 });
	connect_endpoints(a, b);
	for (int i = 0; i < 4; i++)
		post_recv(b, i, MESSAGE_BYTES);
	CHECK_ZERO(ibv_modify_srq(srq, &(struct ibv_srq_attr){ .srq_limit = 4 }, IBV_SRQ_LIMIT));
	post_send(a, IBV_WR_SEND, 0, MESSAGE_BYTES);
	expect_async_event(IBV_EVENT_SRQ_LIMIT_REACHED);
	wait_for_successes(a->cq, 1);
	/* The receive's completion can arrive before or between these three. */
	for (int i = 0; i < 3; i++)
		post_send(b, IBV_WR_RDMA_WRITE, i, MESSAGE_BYTES);
	for (int i = 0; i < 3; i++)
		expect_async_event(IBV_EVENT_CQ_ERR);
	CHECK_ZERO(ibv_modify_qp(a->qp, &drain, IBV_QP_STATE | IBV_QP_EN_SQD_ASYNC_NOTIFY));
	expect_async_event(IBV_EVENT_SQ_DRAINED);
}

static void connect_by_cm(void)
{
	create_pair(nullptr);
	cm_connect_endpoints(a, b);
	printf("port=%u\n", ntohs(rdma_get_dst_port(a->id)));
	CHECK_ZERO(rdma_disconnect(a->id));
	cm_expect_event(b->id, RDMA_CM_EVENT_DISCONNECTED);
}

/* Each iteration generates four events. */
static void churn_qps(void)
{
	struct endpoint_options options = { .cq = endpoint_create(adapter, nullptr)->cq };

	while (iteration_count--) {
		a = endpoint_create(adapter, &options);
		set_remote_address(a, &a->local);
		modify_qp_state(a, IBV_QPS_RTS);
		post_recv(a, 0, MESSAGE_BYTES);
		endpoint_destroy(a);
	}
}

static void reconnect_sender(void)
{
	modify_qp_state(a, IBV_QPS_RESET);
	modify_qp_state(a, IBV_QPS_RTS);
}

static void discard_by_reset(void)
{
	post_outstanding_work();
	reconnect_sender();
}

static void discard_by_destroy(void)
{
	post_outstanding_work();
	CHECK_ZERO(ibv_destroy_qp(a->qp));
}

static void recover_connection(void)
{
	discard_by_reset();
	modify_qp_state(b, IBV_QPS_RESET);
	modify_qp_state(b, IBV_QPS_RTS);
	post_send(a, IBV_WR_RDMA_WRITE, 0, MESSAGE_BYTES);
	wait_for_successes(a->cq, 1);
}

/* Destroys each QP with a send outstanding, and reuses the CQ for the next. */
static void drop_connections(void)
{
	struct endpoint_options options = { .cq = endpoint_create(adapter, nullptr)->cq };

	printf("pid=%d\n", getpid());
	for (int i = 0; i < 3; i++) {
		a = endpoint_create(adapter, &options);
		set_remote_address(a, &a->local);
		modify_qp_state(a, IBV_QPS_RTS);
		post_send(a, IBV_WR_SEND, 0, MESSAGE_BYTES);
		endpoint_destroy(a);
	}
}

/* clang-format off */
static const struct {
	const char *name;
	void (*run)(void);
	bool is_daemon; /* keeps running until the caller kills it */
} actions[] = {
	{ "exit",		post_outstanding_work },
	{ "reset",		reset_and_destroy },
	{ "destroy",		destroy_with_work },
	{ "retries",		exceed_retries },
	{ "async",		raise_async_events },
	{ "cm",			connect_by_cm },
	{ "churn",		churn_qps },
	{ "forget-by-reset",	discard_by_reset, true },
	{ "forget-by-destroy",	discard_by_destroy, true },
	{ "shut-down",		destroy_with_work, true },
	{ "recover",		recover_connection, true },
	{ "drop-connections",	drop_connections, true },
};
/* clang-format on */

int main(int argc, char **argv)
{
	for (size_t i = 0; argc > 1 && i < sizeof(actions) / sizeof(actions[0]); i++) {
		if (strcmp(argv[1], actions[i].name) != 0)
			continue;
		iteration_count = argc > 2 ? (int)strtol(argv[2], nullptr, 10) : 1;
		if (actions[i].is_daemon)
			daemonize();
		adapter = adapter_open(nullptr);
		actions[i].run();
		if (!actions[i].is_daemon)
			return 0;
		notify_ready();
		sleep_forever();
	}
	errx(2, "usage: make_events ACTION [COUNT]");
}
