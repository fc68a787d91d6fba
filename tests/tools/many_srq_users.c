// SPDX-License-Identifier: GPL-2.0
/*
 * Starts a daemon with an SRQ whose list of QP numbers does not fit in one netlink page. The
 * numbers are not consecutive, so the kernel cannot merge them into ranges.
 */
#include <stdio.h>
#include <unistd.h>

#include "lib/daemon.h"
#include "lib/verbs.h"

constexpr int SRQ_USER_COUNT = 700; /* each takes 12 bytes of the message */

int main(void)
{
	struct ibv_srq_init_attr srq_init = { .attr = { .max_wr = 1, .max_sge = 1 } };
	struct ibv_qp_init_attr common_init = { .qp_type = IBV_QPT_RC, .cap = { 1, 1, 1, 1 } };
	struct adapter *adapter;
	struct ibv_srq *srq;

	daemonize();
	adapter = adapter_open(nullptr);
	srq = CHECK_TRUE(ibv_create_srq(adapter->pd, &srq_init));
	common_init.send_cq = CHECK_TRUE(ibv_create_cq(adapter->context, 1, nullptr, nullptr, 0));
	common_init.recv_cq = common_init.send_cq;
	for (int i = 0; i < 2 * SRQ_USER_COUNT; i++) {
		struct ibv_qp_init_attr qp_init = common_init;

		qp_init.srq = i % 2 ? srq : nullptr;
		CHECK_TRUE(ibv_create_qp(adapter->pd, &qp_init));
	}
	printf("pid=%d\n", getpid());
	notify_ready();
	sleep_forever();
}
