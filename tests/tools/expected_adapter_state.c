// SPDX-License-Identifier: GPL-2.0
/*
 * Connects two QPs with distinct values in all attributes and sends some messages. Prints the pid
 * and, as JSON, the fields that an adapter query of the first QP must return.
 */
#include <stdio.h>
#include <unistd.h>

#include "lib/daemon.h"
#include "lib/verbs.h"

constexpr unsigned int SEND_COUNT = 5;
constexpr unsigned int RECEIVE_COUNT = 3;

static void set_attributes(struct endpoint *endpoint)
{
	struct ibv_qp_attr *attr = &endpoint->attr;

	attr->qp_access_flags = IBV_ACCESS_REMOTE_WRITE;
	attr->path_mtu = IBV_MTU_2048;
	attr->max_rd_atomic = 4;
	attr->max_dest_rd_atomic = 8;
	attr->min_rnr_timer = 21;
	attr->timeout = 19;
	attr->retry_cnt = 6;
	attr->rnr_retry = 5;
	attr->ah_attr.sl = 9;
	attr->ah_attr.is_global = 1;
	attr->ah_attr.grh = (struct ibv_global_route){
		.dgid.raw = { 0xfe, 0x80, [15] = 0x42 },
		.flow_label = 0xabcde,
		.hop_limit = 33,
		.traffic_class = 0x68,
	};
}

static void send_messages(struct endpoint *sender, struct endpoint *receiver, unsigned int count)
{
	for (unsigned int i = 0; i < count; i++) {
		post_recv(receiver, i, 64);
		post_send(sender, IBV_WR_SEND, i, 64);
	}
	wait_for_successes(sender->cq, count);
	wait_for_successes(receiver->cq, count);
}

static void print_expected_fields(const struct endpoint *endpoint)
{
	const struct ibv_qp_attr *attr = &endpoint->attr;
	const struct ibv_ah_attr *path = &attr->ah_attr;

	printf("{\"lqpn\":%u,\"rqpn\":%u,\"state\":\"RTS\",\"state_source\":\"adapter\",",
	       endpoint->local.qpn, endpoint->remote.qpn);
	printf("\"dlid\":%u,\"sl\":%u,\"dgid\":\"fe80::42\",\"path_mtu\":2048,", path->dlid,
	       path->sl);
	printf("\"flow_label\":%u,\"hop_limit\":%u,\"traffic_class\":%u,", path->grh.flow_label,
	       path->grh.hop_limit, path->grh.traffic_class);
	printf("\"access\":[\"REMOTE_WRITE\"],\"max_rd_atomic\":%u,\"max_dest_rd_atomic\":%u,",
	       attr->max_rd_atomic, attr->max_dest_rd_atomic);
	printf("\"min_rnr_timer\":%u,\"timeout\":%u,\"retry_cnt\":%u,\"rnr_retry\":%u,",
	       attr->min_rnr_timer, attr->timeout, attr->retry_cnt, attr->rnr_retry);
	printf("\"sq_psn\":%u,\"unacked_psn\":%u,\"rq_psn\":%u,", endpoint->local.psn + SEND_COUNT,
	       endpoint->local.psn + SEND_COUNT, endpoint->remote.psn + RECEIVE_COUNT);
	printf("\"initial_sq_psn\":null,\"initial_rq_psn\":null,");
	printf("\"hw_sq_counter\":%u,\"hw_rq_counter\":%u}\n", SEND_COUNT, RECEIVE_COUNT);
}

int main(void)
{
	struct adapter *adapter;
	struct endpoint *endpoints[2];

	daemonize();
	adapter = adapter_open(nullptr);
	for (int i = 0; i < 2; i++)
		endpoints[i] = endpoint_create(adapter, nullptr);
	for (int i = 0; i < 2; i++) {
		set_remote_address(endpoints[i], &endpoints[!i]->local);
		set_attributes(endpoints[i]);
		modify_qp_state(endpoints[i], IBV_QPS_RTS);
	}
	send_messages(endpoints[0], endpoints[1], SEND_COUNT);
	send_messages(endpoints[1], endpoints[0], RECEIVE_COUNT);
	printf("%d ", getpid());
	print_expected_fields(endpoints[0]);
	notify_ready();
	sleep_forever();
}
