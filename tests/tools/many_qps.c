// SPDX-License-Identifier: GPL-2.0
/* Starts a daemon that owns many connected QPs, each with a CQ and an MR. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/daemon.h"
#include "lib/verbs.h"

constexpr uint32_t MESSAGE_BYTES = 64;

static const char usage[] =
	"usage: many_qps [-d DEVICE] [-q DEPTH] [-r RECEIVES] [-f] [-s] COUNT\n"
	"  -q  depth of each queue (15)\n"
	"  -r  receives posted on each QP (1)\n"
	"  -f  fill every ring: receives, completions, and sends that cannot start\n"
	"  -s  the middle pair hangs because no receive is posted\n"
	"Prints pid=N, and with -s waiting=QPN and at_fault=QPN. Kill that process when done.\n"
	"100,000 QPs take 8 GiB, and sysctl vm.max_map_count=1000000.";

static struct endpoint_options options;
static unsigned int receive_count = 1;

static void post_receives(struct endpoint *endpoint, unsigned int count)
{
	for (unsigned int i = 0; i < count; i++)
		post_recv(endpoint, i, MESSAGE_BYTES);
}

static void set_up_idle_pair(struct endpoint *a, struct endpoint *b)
{
	connect_endpoints(a, b);
	post_receives(a, receive_count);
	post_receives(b, receive_count);
}

static void set_up_stuck_pair(struct endpoint *a, struct endpoint *b)
{
	connect_endpoints(a, b);
	post_send(a, IBV_WR_SEND, 0x2a, MESSAGE_BYTES);
	printf("waiting=%u\nat_fault=%u\n", a->local.qpn, b->local.qpn);
}

static bool try_post_read(struct endpoint *endpoint, uint64_t wr_id)
{
	struct request request = init_request(endpoint, IBV_WR_RDMA_READ, wr_id, MESSAGE_BYTES);
	struct ibv_send_wr *bad_wr;

	request.wr.sg_list = &request.sge;
	return !ibv_post_send(endpoint->qp, &request.wr, &bad_wr);
}

/* The WRITEs complete and are not polled. The READs cannot start, so they use no CPU. */
static void fill_rings(struct endpoint *endpoint)
{
	post_receives(endpoint, endpoint->cap.max_recv_wr);
	for (unsigned int i = 0; i < endpoint->cap.max_send_wr; i++)
		post_send(endpoint, IBV_WR_RDMA_WRITE, i, MESSAGE_BYTES);
	for (unsigned int i = 0; i < endpoint->cap.max_send_wr; i++)
		WAIT_UNTIL(try_post_read(endpoint, i));
}

static void set_up_full_pair(struct endpoint *a, struct endpoint *b)
{
	a->attr.max_rd_atomic = 0;
	b->attr.max_rd_atomic = 0;
	connect_endpoints(a, b);
	fill_rings(a);
	fill_rings(b);
}

int main(int argc, char **argv)
{
	bool full = false;
	const char *device = nullptr;
	struct adapter *adapter;
	bool stuck = false;
	int option, pair_count;

	while ((option = getopt(argc, argv, "d:q:r:fs")) != -1) {
		if (option == 'd')
			device = optarg;
		else if (option == 'q')
			options.sq_depth = atoi(optarg);
		else if (option == 'r')
			receive_count = atoi(optarg);
		else if (option == 'f')
			full = true;
		else if (option == 's')
			stuck = true;
		else
			errx(2, "%s", usage);
	}
	if (optind != argc - 1)
		errx(2, "%s", usage);
	pair_count = (atoi(argv[optind]) + 1) / 2;
	options.rq_depth = options.sq_depth;
	options.buffer_size = MESSAGE_BYTES;

	daemonize();
	adapter = adapter_open(device);
	for (int i = 0; i < pair_count; i++) {
		struct endpoint *a = endpoint_create(adapter, &options);
		struct endpoint *b = endpoint_create(adapter, &options);

		if (stuck && i == pair_count / 2)
			set_up_stuck_pair(a, b);
		else if (full)
			set_up_full_pair(a, b);
		else
			set_up_idle_pair(a, b);
	}
	printf("pid=%d\n", getpid());
	notify_ready();
	sleep_forever();
}
