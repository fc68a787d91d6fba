// SPDX-License-Identifier: GPL-2.0
/* Starts a daemon that spins in ibv_destroy_qp() on mlx5, because it never calls ibv_end_poll(). */
#include <stdio.h>
#include <unistd.h>

#include "lib/daemon.h"
#include "lib/verbs.h"

int main(void)
{
	struct endpoint *endpoint;
	struct adapter *adapter;
	struct ibv_cq_ex *cq;

	daemonize();
	adapter = adapter_open("mlx5_0");
	cq = ibv_create_cq_ex(adapter->context, &(struct ibv_cq_init_attr_ex){ .cqe = 63 });
	if (!cq)
		return 1;
	endpoint =
		endpoint_create(adapter, &(struct endpoint_options){ .cq = ibv_cq_ex_to_cq(cq) });
	connect_endpoints(endpoint, endpoint_create(adapter, nullptr));
	post_send(endpoint, IBV_WR_RDMA_WRITE, 1, 64);
	WAIT_UNTIL(!ibv_start_poll(cq, &(struct ibv_poll_cq_attr){}));
	printf("pid=%d lqpn=%u\n", getpid(), endpoint->qp->qp_num);
	notify_ready();
	return ibv_destroy_qp(endpoint->qp) != 0;
}
