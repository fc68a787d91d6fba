// SPDX-License-Identifier: GPL-2.0
/* DEVX umems: registered memory that holds the rings and doorbell records of DEVX queues. */
#include "model.h"

DEFINE_XARRAY(umems);

u8 umem_create(struct command *cmd)
{
	struct queue *umem = queue_create(&umems, sizeof(*umem), allocate_object_id(), cmd);
	void *context = MLX5_ADDR_OF(create_umem_in, cmd->in, umem);
	u32 page_shift = MLX5_ADAPTER_PAGE_SHIFT + MLX5_GET(umem, context, log_page_size);

	if (!umem)
		return MLX5_CMD_STAT_NO_RES_ERR;
	ring_map_mtts(&umem->ring, cmd, MLX5_ADDR_OF(umem, context, mtt), page_shift,
		      MLX5_GET(umem, context, page_offset));
	return MLX5_CMD_STAT_OK;
}

/* Returns the pages of the umem that contains @range, or NULL. */
static const struct ring *find_umem_pages(struct umem_range range)
{
	const struct queue *umem = xa_load(&umems, range.id);
	u64 size;

	if (!umem || !umem->ring.pages)
		return NULL;
	size = ((u64)umem->ring.page_count << umem->ring.page_shift) - umem->ring.start;
	return range.size <= size && range.offset <= size - range.size ? &umem->ring : NULL;
}

/* If a range is invalid, @ring gets no pages, and its queue is never processed. */
void ring_map_umems(struct ring *ring, struct umem_range buffer, u32 doorbell_id,
		    u64 doorbell_offset)
{
	const struct ring *source = find_umem_pages(buffer);
	const struct ring *doorbell =
		find_umem_pages((struct umem_range){ doorbell_id, doorbell_offset, sizeof(u64) });

	if (!source || !doorbell)
		return;
	*ring = (struct ring){
		.pages = kmemdup(source->pages, source->page_count * sizeof(u64), GFP_KERNEL),
		.page_count = source->page_count,
		.page_shift = source->page_shift,
		.start = source->start + buffer.offset,
		.doorbell = ring_get_address(doorbell, doorbell_offset),
	};
}
