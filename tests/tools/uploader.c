// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: uploader [--repost]
 *
 * The program that the demo diagnoses. A client sends blocks to a server that posts its receives
 * only once, and hangs when those are consumed. With --repost, which is the fix, it finishes.
 */
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "lib/daemon.h"
#include "lib/verbs.h"

constexpr int BLOCK_COUNT = 10;
constexpr int BLOCK_BYTES = 512;
constexpr int RECEIVE_COUNT = 4;

/* These functions are not inlined, so that they appear in the stacks that "why" prints. */
[[gnu::noinline]] static struct ibv_wc wait_for_completion(struct ibv_cq *cq)
{
	struct ibv_wc completion;
	void *context;

	for (;;) {
		CHECK_ZERO(ibv_req_notify_cq(cq, 0));
		if (ibv_poll_cq(cq, 1, &completion))
			break;
		CHECK_ZERO(ibv_get_cq_event(cq->channel, &cq, &context));
		ibv_ack_cq_events(cq, 1);
	}
	CHECK_TRUE(completion.status == IBV_WC_SUCCESS);
	return completion;
}

[[gnu::noinline]] static void send_blocks(struct endpoint *endpoint)
{
	for (int block = 1; block <= BLOCK_COUNT; block++) {
		post_send(endpoint, IBV_WR_SEND, block, BLOCK_BYTES);
		wait_for_completion(endpoint->cq);
		printf("sent block %d of %d\n", block, BLOCK_COUNT);
		fflush(stdout);
	}
}

[[gnu::noinline]] static void receive_blocks(struct endpoint *endpoint, bool repost)
{
	for (int i = 0; i < RECEIVE_COUNT; i++)
		post_recv(endpoint, i, BLOCK_BYTES);
	for (;;) {
		struct ibv_wc completion = wait_for_completion(endpoint->cq);

		if (repost)
			post_recv(endpoint, completion.wr_id, BLOCK_BYTES);
	}
}

static struct endpoint *connect_to_peer(const char *process_name, int peer_fd)
{
	struct address remote;
	struct endpoint *endpoint;

	CHECK_ZERO(prctl(PR_SET_NAME, process_name));
	endpoint = endpoint_create(adapter_open(nullptr),
				   &(struct endpoint_options){ .with_channel = true });
	CHECK_TRUE(write(peer_fd, &endpoint->local, sizeof(remote)) == sizeof(remote));
	CHECK_TRUE(read(peer_fd, &remote, sizeof(remote)) == sizeof(remote));
	set_remote_address(endpoint, &remote);
	modify_qp_state(endpoint, IBV_QPS_RTS);
	return endpoint;
}

int main(int argc, char **argv)
{
	int sockets[2];

	CHECK_ZERO(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, sockets));
	if (!fork_with_pdeathsig())
		receive_blocks(connect_to_peer("server", sockets[0]),
			       argc > 1 && !strcmp(argv[1], "--repost"));
	send_blocks(connect_to_peer("client", sockets[1]));
	return 0;
}
