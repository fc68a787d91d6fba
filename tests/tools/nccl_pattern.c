// SPDX-License-Identifier: GPL-2.0
/*
 * A job for tests/lib/workload.sh with the queue pattern of NCCL's net_ib transport. It is not
 * NCCL, which needs a GPU. The ranks form a ring, and these properties follow NCCL's source:
 *
 * - A connection carries data one way. Each end has its own CQ, which is never armed.
 * - The receiver posts a receive without SGEs, and then writes a clear-to-send (CTS) entry into
 *   the sender's FIFO. Only the write to slot 0 is signaled.
 * - The sender posts nothing until it sees that entry, and then an RDMA write with immediate data.
 *   With adaptive routing, an unsignaled write carries the data, and an empty one the immediate.
 * - The receiver flushes the data with an RDMA read on a QP that is connected to itself.
 * - A proxy thread spins during a collective, and polls a CQ only while it has a request there.
 * - Ranks connect and close independently, and destroy QPs without draining them.
 */
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/daemon.h"
#include "lib/rhythm.h"
#include "lib/verbs.h"

constexpr int RANK_COUNT = 3;
constexpr int CHANNEL_COUNT = 2;
constexpr uint32_t FIFO_SLOTS = 256; /* NET_IB_MAX_REQUESTS */
constexpr uint32_t BUFFER_SLOTS = 8; /* NCCL_STEPS */
constexpr uint32_t SLICE_WORDS = 2048;
constexpr uint32_t SLICES_PER_COLLECTIVE = 12;

/* A rank sends this many slices of its own. Each later one depends on a slice that it received. */
constexpr uint32_t INITIAL_SLICES = 2;

/* Each rank connects, and closes, this much later than the previous one. */
constexpr unsigned int RANK_SKEW_SECONDS = 1;

struct cts_entry {
	alignas(64) uint64_t address;
	uint32_t rkey;
	volatile uint64_t sequence; /* the slice's index + 1 */
};

/* The registered memory of one end of a connection. */
struct region {
	struct cts_entry fifo[FIFO_SLOTS];
	uint64_t slices[BUFFER_SLOTS][SLICE_WORDS];
};

/* The counts are of slices, since the connection was made. */
struct channel {
	struct endpoint *sender, *receiver, *flusher;
	uint64_t posted_send_count, completed_send_count;
	uint64_t posted_receive_count, received_count, flushed_count;
	bool adaptive_routing;
};

/* Shared memory, in place of NCCL's bootstrap sockets. */
static struct bootstrap {
	pthread_barrier_t barrier;
	struct address senders[RANK_COUNT][CHANNEL_COUNT], receivers[RANK_COUNT][CHANNEL_COUNT];
	enum rhythm rhythm;
} *bootstrap;

static struct channel channels[CHANNEL_COUNT];
static sem_t collective_started, collective_finished;

static struct region *get_region(const struct endpoint *endpoint)
{
	return endpoint->mr->addr;
}

static void post_clear_to_send(struct channel *channel)
{
	struct endpoint *receiver = channel->receiver;
	struct region *region = get_region(receiver);
	uint64_t index = channel->posted_receive_count++, slot = index % FIFO_SLOTS;
	struct request request =
		init_request(receiver, IBV_WR_RDMA_WRITE, 0, sizeof(struct cts_entry));

	post_recv_request(receiver, &(struct ibv_recv_wr){ .wr_id = slot });
	region->fifo[slot].address = (uintptr_t)region->slices[index % BUFFER_SLOTS];
	region->fifo[slot].rkey = receiver->mr->rkey;
	region->fifo[slot].sequence = index + 1;
	request.sge.addr = (uintptr_t)&region->fifo[slot];
	request.wr.wr.rdma.remote_addr += slot * sizeof(struct cts_entry);
	request.wr.send_flags = slot ? 0 : IBV_SEND_SIGNALED;
	post_request(receiver, &request);
}

static void post_slice_if_cleared(struct channel *channel)
{
	struct region *region = get_region(channel->sender);
	uint64_t index = channel->posted_send_count, slot = index % FIFO_SLOTS;
	uint64_t *slice = region->slices[index % BUFFER_SLOTS];
	struct request request = init_request(channel->sender, IBV_WR_RDMA_WRITE_WITH_IMM, slot,
					      sizeof(region->slices[0]));
	struct ibv_send_wr notification;

	if (region->fifo[slot].sequence != index + 1)
		return;
	__atomic_thread_fence(__ATOMIC_ACQUIRE);
	slice[SLICE_WORDS - 1] = index;
	request.sge.addr = (uintptr_t)slice;
	request.wr.wr.rdma.remote_addr = region->fifo[slot].address;
	request.wr.wr.rdma.rkey = region->fifo[slot].rkey;
	if (channel->adaptive_routing) {
		notification = request.wr;
		notification.num_sge = 0;
		request.wr.opcode = IBV_WR_RDMA_WRITE;
		request.wr.send_flags = 0;
		request.wr.next = &notification;
	}
	post_request(channel->sender, &request);
	channel->posted_send_count++;
}

static void verify_and_flush_slice(struct channel *channel)
{
	uint64_t index = channel->received_count++;

	if (get_region(channel->receiver)->slices[index % BUFFER_SLOTS][SLICE_WORDS - 1] != index)
		errx(1, "wrong data in slice %lu", index);
	post_send(channel->flusher, IBV_WR_RDMA_READ, index % FIFO_SLOTS, 1);
}

static void poll_completions(struct channel *channel, struct ibv_cq *cq)
{
	struct ibv_wc completions[4];
	int count = ibv_poll_cq(cq, 4, completions);

	CHECK_TRUE(count >= 0);
	for (const struct ibv_wc *wc = completions; wc < completions + count; wc++) {
		if (wc->status != IBV_WC_SUCCESS)
			errx(1, "QP %u: %s", wc->qp_num, ibv_wc_status_str(wc->status));
		if (cq == channel->sender->cq)
			channel->completed_send_count++;
		else if (wc->opcode == IBV_WC_RECV_RDMA_WITH_IMM)
			verify_and_flush_slice(channel);
		else if (wc->opcode == IBV_WC_RDMA_READ)
			channel->flushed_count++;
	}
}

/* Returns true once @end_index slices have been both sent and received. */
static bool progress_channel(struct channel *channel, uint64_t end_index)
{
	if (channel->posted_receive_count < end_index &&
	    channel->posted_receive_count < channel->flushed_count + BUFFER_SLOTS)
		post_clear_to_send(channel);
	if (channel->posted_send_count < end_index &&
	    channel->posted_send_count < channel->flushed_count + INITIAL_SLICES &&
	    channel->posted_send_count < channel->completed_send_count + BUFFER_SLOTS)
		post_slice_if_cleared(channel);
	if (channel->completed_send_count < channel->posted_send_count)
		poll_completions(channel, channel->sender->cq);
	if (channel->flushed_count < channel->posted_receive_count)
		poll_completions(channel, channel->receiver->cq);
	return channel->completed_send_count == end_index && channel->flushed_count == end_index;
}

static bool progress_channels(uint64_t end_index)
{
	bool finished = true;

	for (int i = 0; i < CHANNEL_COUNT; i++)
		finished &= progress_channel(&channels[i], end_index);
	return finished;
}

static void *run_proxy(void *)
{
	for (uint64_t end_index = SLICES_PER_COLLECTIVE;; end_index += SLICES_PER_COLLECTIVE) {
		CHECK_ZERO(sem_wait(&collective_started));
		while (!progress_channels(end_index))
			sched_yield();
		CHECK_ZERO(sem_post(&collective_finished));
	}
	return nullptr;
}

static void *map_zeroed_memory(size_t size, int flags)
{
	void *memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, flags | MAP_ANONYMOUS, -1, 0);

	CHECK_TRUE(memory != MAP_FAILED);
	return memory;
}

/* Returns an endpoint in INIT. It gets a new CQ if @cq is null. */
static struct endpoint *create_endpoint(struct adapter *adapter, struct ibv_cq *cq)
{
	struct endpoint_options options = {
		.sq_depth = 2 * FIFO_SLOTS,
		.rq_depth = FIFO_SLOTS,
		.cq_depth = 2 * FIFO_SLOTS,
		.cq = cq,
		.buffer_size = sizeof(struct region),
		.buffer = map_zeroed_memory(sizeof(struct region), MAP_PRIVATE),
	};
	struct endpoint *endpoint = endpoint_create(adapter, &options);

	endpoint->local.psn = 0;
	endpoint->attr.sq_psn = 0;
	endpoint->attr.min_rnr_timer = 12;
	endpoint->attr.timeout = 20;
	modify_qp_state(endpoint, IBV_QPS_INIT);
	return endpoint;
}

static void connect_endpoint(struct endpoint *endpoint, const struct address *remote)
{
	set_remote_address(endpoint, remote);
	modify_qp_state(endpoint, IBV_QPS_RTS);
}

/* The sender stays in INIT until the next rank accepts, and the receiver reaches RTS first. */
static void connect_channels(int rank)
{
	int next = (rank + 1) % RANK_COUNT, previous = (rank + RANK_COUNT - 1) % RANK_COUNT;
	struct adapter *adapter = adapter_open(nullptr);

	for (int i = 0; i < CHANNEL_COUNT; i++) {
		channels[i].adaptive_routing = i % 2;
		channels[i].sender = create_endpoint(adapter, nullptr);
		bootstrap->senders[rank][i] = channels[i].sender->local;
	}
	pthread_barrier_wait(&bootstrap->barrier);
	sleep(rank * RANK_SKEW_SECONDS);
	for (int i = 0; i < CHANNEL_COUNT; i++) {
		channels[i].receiver = create_endpoint(adapter, nullptr);
		connect_endpoint(channels[i].receiver, &bootstrap->senders[previous][i]);
		channels[i].flusher = create_endpoint(adapter, channels[i].receiver->cq);
		connect_endpoint(channels[i].flusher, &channels[i].flusher->local);
		bootstrap->receivers[rank][i] = channels[i].receiver->local;
	}
	pthread_barrier_wait(&bootstrap->barrier);
	for (int i = 0; i < CHANNEL_COUNT; i++)
		connect_endpoint(channels[i].sender, &bootstrap->receivers[next][i]);
}

static void close_channels(int rank)
{
	sleep(rank * RANK_SKEW_SECONDS);
	for (int i = 0; i < CHANNEL_COUNT; i++) {
		endpoint_destroy(channels[i].sender);
		endpoint_destroy(channels[i].flusher);
		endpoint_destroy(channels[i].receiver);
	}
}

static enum rhythm broadcast_requested_rhythm(int rank)
{
	pthread_barrier_wait(&bootstrap->barrier);
	if (!rank)
		bootstrap->rhythm = read_requested_rhythm();
	pthread_barrier_wait(&bootstrap->barrier);
	return bootstrap->rhythm;
}

[[noreturn]] static void run_rank(int rank)
{
	enum rhythm rhythm;
	pthread_t proxy;

	connect_channels(rank);
	CHECK_ZERO(sem_init(&collective_started, 0, 0));
	CHECK_ZERO(sem_init(&collective_finished, 0, 0));
	CHECK_ZERO(pthread_create(&proxy, nullptr, run_proxy, nullptr));
	for (unsigned long iteration = 1;
	     (rhythm = broadcast_requested_rhythm(rank)) != RHYTHM_SHUTDOWN; iteration++) {
		if (!rank)
			report_iteration(rhythm, iteration);
		run_before_exchange(rhythm, rank == RANK_COUNT - 1);
		CHECK_ZERO(sem_post(&collective_started));
		run_during_exchange(rhythm);
		CHECK_ZERO(sem_wait(&collective_finished));
	}
	CHECK_ZERO(pthread_cancel(proxy));
	CHECK_ZERO(pthread_join(proxy, nullptr));
	close_channels(rank);
	exit(0);
}

int main(void)
{
	pthread_barrierattr_t attributes;
	int status;

	bootstrap = map_zeroed_memory(sizeof(*bootstrap), MAP_SHARED);
	CHECK_ZERO(pthread_barrierattr_init(&attributes));
	CHECK_ZERO(pthread_barrierattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED));
	CHECK_ZERO(pthread_barrier_init(&bootstrap->barrier, &attributes, RANK_COUNT));
	for (int rank = 0; rank < RANK_COUNT; rank++)
		if (!fork_with_pdeathsig())
			run_rank(rank);
	while (wait(&status) > 0)
		if (status)
			errx(1, "a rank ended with wait status %#x", status);
	return 0;
}
