// SPDX-License-Identifier: GPL-2.0
#include "cq_ring.h"

#include <malloc.h>
#include <netinet/in.h>
#include <stdio.h>
#include <string.h>

#include <rdma/rdma_user_rxe.h>
#include <rdma/siw-abi.h>

/*
 * A provider allocates a private struct that begins with @cq and points to the ring. Its layout is
 * not ABI, so search it for the start address of each mapping of the uverbs device.
 */
static const void *find_ring(struct ibv_cq *cq)
{
	FILE *maps = CHECK_TRUE(fopen("/proc/self/maps", "r"));
	char line[512];
	void *start;

	while (fgets(line, sizeof(line), maps)) {
		if (strstr(line, "uverbs") && sscanf(line, "%p", &start) == 1 &&
		    memmem(cq, malloc_usable_size(cq), (const void *)&start, sizeof(start))) {
			fclose(maps);
			return start;
		}
	}
	errx(1, "cannot find the ring of CQ %u in /proc/self/maps", cq->handle);
}

static unsigned int count_rxe_cqes(const volatile struct rxe_queue_buf *ring)
{
	return (ring->producer_index - ring->consumer_index) & ring->index_mask;
}

static unsigned int count_siw_cqes(const volatile struct siw_cqe *ring, int slot_count)
{
	unsigned int count = 0;

	for (int slot = 0; slot < slot_count; slot++)
		count += !!(ring[slot].flags & SIW_WQE_VALID);
	return count;
}

void wait_for_unpolled(const struct endpoint *endpoint, unsigned int count)
{
	const void *ring = find_ring(endpoint->cq);

	if (is_iwarp(endpoint->adapter))
		WAIT_UNTIL(count_siw_cqes(ring, endpoint->cq->cqe) >= count);
	else
		WAIT_UNTIL(count_rxe_cqes(ring) >= count);
}
