// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: share_queues [IOVA]
 *
 * Starts a daemon whose four QPs share a CQ and an SRQ, and whose four MRs map the same 64 KiB. With
 * IOVA, a fifth MR maps them at that address.
 */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/daemon.h"
#include "lib/verbs.h"

constexpr size_t BUFFER_SIZE = 65536;

int main(int argc, char **argv)
{
	struct ibv_srq_init_attr init = { .attr = { .max_wr = 500, .max_sge = 1 } };
	struct endpoint_options options = { .buffer_size = BUFFER_SIZE,
					    .sq_depth = 100,
					    .cq_depth = 1000 };
	struct adapter *adapter;

	daemonize();
	adapter = adapter_open(nullptr);
	options.buffer = CHECK_TRUE(aligned_alloc(BUFFER_SIZE, BUFFER_SIZE));
	options.srq = CHECK_TRUE(ibv_create_srq(adapter->pd, &init));
	for (int i = 0; i < 4; i++)
		options.cq = endpoint_create(adapter, &options)->cq;
	if (argc > 1)
		CHECK_TRUE(ibv_reg_mr_iova2(adapter->pd, options.buffer, BUFFER_SIZE,
					    strtoull(argv[1], nullptr, 0), 0));
	printf("pid=%d\n", getpid());
	notify_ready();
	sleep_forever();
}
