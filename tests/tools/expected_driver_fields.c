// SPDX-License-Identifier: GPL-2.0
/*
 * Runs each operation that leaves payload in a driver's structs on a pair of QPs. Then prints an
 * "OBJECT LINE" pair for each line that rxe's "driver" files must contain.
 */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "lib/daemon.h"
#include "lib/verbs.h"

constexpr unsigned int SEND_COUNT = 3;
constexpr unsigned int SRQ_LIMIT = 2;

static void send_inline(struct endpoint *sender, struct endpoint *receiver,
			enum ibv_wr_opcode opcode)
{
	struct request request = init_request(sender, opcode, 1, 2 * strlen(PAYLOAD));

	request.wr.send_flags |= IBV_SEND_INLINE;
	memcpy(&request.wr.imm_data, PAYLOAD, sizeof(request.wr.imm_data));
	post_recv(receiver, 2, 64);
	post_request(sender, &request);
	wait_for_successes(sender->cq, 1);
	wait_for_successes(receiver->cq, 1);
}

static void swap_payload(struct endpoint *endpoint)
{
	struct request request = init_request(endpoint, IBV_WR_ATOMIC_CMP_AND_SWP, 3, 8);

	memcpy(&request.wr.wr.atomic.compare_add, PAYLOAD, 8);
	memcpy(&request.wr.wr.atomic.swap, PAYLOAD, 8);
	post_request(endpoint, &request);
	wait_for_successes(endpoint->cq, 1);
}

static void print_qp(const struct endpoint *endpoint, unsigned int sent, unsigned int received)
{
	unsigned int qpn = endpoint->local.qpn;

	printf("qp/%u struct=rxe_qp\n", qpn);
	printf("qp/%u elem.index=%u\n", qpn, qpn);
	printf("qp/%u attr.qp_state=IB_QPS_RTS\n", qpn);
	printf("qp/%u attr.path_mtu=IB_MTU_1024\n", qpn);
	printf("qp/%u attr.dest_qp_num=%u\n", qpn, endpoint->remote.qpn);
	printf("qp/%u attr.timeout=%u\n", qpn, endpoint->attr.timeout);
	printf("qp/%u sq.max_inline=%u\n", qpn, endpoint->cap.max_inline_data);
	printf("qp/%u req.psn=%u\n", qpn, endpoint->local.psn + sent);
	printf("qp/%u resp.psn=%u\n", qpn, endpoint->remote.psn + received);
	printf("qp/%u resp.va=withheld\n", qpn);
	printf("qp/%u sq.queue=set\n", qpn);
	printf("qp/%u srq=%s\n", qpn, endpoint->qp->srq ? "set" : "null");
}

/* The application does not know the restrack ids of MRs, CQs and SRQs. */
static void print_other_objects(const struct endpoint *endpoint, const struct ibv_srq_attr *srq)
{
	printf("mr/* lkey=%#x\n", endpoint->mr->lkey);
	printf("mr/* state=RXE_MR_STATE_VALID\n");
	printf("cq/* struct=rxe_cq\n");
	printf("cq/* notify=%d\n", 2 /* IB_CQ_NEXT_COMP */);
	printf("srq/* limit=%u\n", SRQ_LIMIT);
	printf("srq/* rq.max_wr=%u\n", srq->max_wr);
}

int main(void)
{
	struct ibv_srq_init_attr srq = { .attr = { .max_wr = 31, .max_sge = 1 } };
	struct endpoint_options options = { .inline_bytes = 64 };
	struct adapter *adapter;
	struct endpoint *a, *b;
	bool iwarp;

	daemonize();
	adapter = adapter_open(nullptr);
	iwarp = is_iwarp(adapter);
	a = endpoint_create(adapter, &options);
	options.srq = CHECK_TRUE(ibv_create_srq(adapter->pd, &srq));
	b = endpoint_create(adapter, &options);
	connect_endpoints(a, b);
	for (int i = 0; i < SEND_COUNT; i++)
		send_inline(a, b, iwarp ? IBV_WR_SEND : IBV_WR_SEND_WITH_IMM);
	if (!iwarp)
		swap_payload(a);
	CHECK_ZERO(ibv_req_notify_cq(a->cq, 0));
	CHECK_ZERO(ibv_modify_srq(options.srq, &(struct ibv_srq_attr){ .srq_limit = SRQ_LIMIT },
				  IBV_SRQ_LIMIT));

	printf("%d %u\n", getpid(), a->local.qpn);
	print_qp(a, SEND_COUNT + 1, 0);
	print_qp(b, 0, SEND_COUNT + 1);
	print_other_objects(a, &srq.attr);
	notify_ready();
	sleep_forever();
}
