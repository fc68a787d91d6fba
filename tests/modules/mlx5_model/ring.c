// SPDX-License-Identifier: GPL-2.0
/* Queues by number, and their memory. A guest has no IOMMU, so DMA addresses are physical. */
#include "model.h"

#define MTT_ACCESS_BITS 7

/* @pages runs to the end of the command. @page_offset counts 64ths of a page. */
void ring_map(struct ring *ring, const struct command *cmd, const __be64 *pages, u32 log_page_size,
	      u32 page_offset)
{
	long count = (const __be64 *)(cmd->in + cmd->in_size) - pages, i;

	kvfree(ring->pages);
	ring->page_shift = MLX5_ADAPTER_PAGE_SHIFT + log_page_size;
	ring->start = page_offset << (ring->page_shift - 6);
	ring->pages = count > 0 ? kvcalloc(count, sizeof(u64), GFP_KERNEL) : NULL;
	ring->page_count = ring->pages ? count : 0;
	for (i = 0; i < ring->page_count; i++)
		ring->pages[i] = be64_to_cpu(pages[i]) & ~(u64)MTT_ACCESS_BITS;
}

/* For a umem or a memory key, whose first byte has the address or offset @start. */
void ring_map_mtts(struct ring *ring, const struct command *cmd, const __be64 *mtts, u32 page_shift,
		   u64 start)
{
	ring_map(ring, cmd, mtts, page_shift - MLX5_ADAPTER_PAGE_SHIFT, 0);
	ring->start = start & (BIT_ULL(page_shift) - 1);
}

void *ring_get_address(const struct ring *ring, u64 offset)
{
	offset += ring->start;
	return phys_to_virt(ring->pages[offset >> ring->page_shift] +
			    offset % BIT_ULL(ring->page_shift));
}

u32 ring_read_doorbell(const struct ring *ring, int word)
{
	/* Entries are written before the doorbell that announces them. */
	return be32_to_cpu(smp_load_acquire(&ring->doorbell[word]));
}

/* Also writes @id to the command's output, where every queue type has it at the offset of qpn. */
void *queue_create(struct xarray *table, size_t size, u32 id, struct command *cmd)
{
	struct queue *queue = kzalloc(size, GFP_KERNEL);

	if (!queue || xa_insert(table, id, queue, GFP_KERNEL)) {
		kfree(queue);
		return NULL;
	}
	queue->id = id;
	MLX5_SET(create_qp_out, cmd->out, qpn, id);
	return queue;
}

u8 queue_destroy(struct xarray *table, u32 id)
{
	struct queue *queue = xa_erase(table, id);

	if (!queue)
		return MLX5_CMD_STAT_BAD_RES_ERR;
	kvfree(queue->ring.pages);
	kfree(queue);
	return MLX5_CMD_STAT_OK;
}

void queues_destroy(struct xarray *table)
{
	struct queue *queue;
	unsigned long id;

	xa_for_each(table, id, queue)
		queue_destroy(table, id);
}
