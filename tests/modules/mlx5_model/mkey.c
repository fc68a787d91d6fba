// SPDX-License-Identifier: GPL-2.0
/* Memory keys, and copies through them. Only a key that was created with its pages has memory. */
#include "model.h"

struct mkey {
	struct queue queue;
	u64 address, length;
};

DEFINE_XARRAY(mkeys);

static bool has_page_list(const struct command *cmd, const void *context)
{
	return MLX5_GET(mkc, context, access_mode_1_0) == MLX5_MKC_ACCESS_MODE_MTT &&
	       !MLX5_GET(mkc, context, free) && !MLX5_GET(create_mkey_in, cmd->in, mkey_umem_valid);
}

u8 mkey_create(struct command *cmd)
{
	struct mkey *mkey = queue_create(&mkeys, sizeof(*mkey), allocate_object_id(), cmd);
	void *context = MLX5_ADDR_OF(create_mkey_in, cmd->in, memory_key_mkey_entry);

	if (!mkey)
		return MLX5_CMD_STAT_NO_RES_ERR;
	if (controls.payload && has_page_list(cmd, context)) {
		mkey->address = MLX5_GET64(mkc, context, start_addr);
		mkey->length = MLX5_GET64(mkc, context, len);
		ring_map_mtts(&mkey->queue.ring, cmd,
			      MLX5_ADDR_OF(create_mkey_in, cmd->in, klm_pas_mtt),
			      MLX5_GET(mkc, context, log_page_size), mkey->address);
	}
	return MLX5_CMD_STAT_OK;
}

/* Copies nothing unless @key has pages for all @length bytes at @address. */
void mkey_copy(u32 key, u64 address, void *buffer, u32 length, enum copy_direction direction)
{
	const struct mkey *mkey = xa_load(&mkeys, mlx5_mkey_to_idx(key));
	u32 done, part;

	if (!mkey || !mkey->queue.ring.pages || length > mkey->length ||
	    address - mkey->address > mkey->length - length)
		return;
	for (done = 0; done < length; done += part) {
		void *host = ring_get_address(&mkey->queue.ring, address - mkey->address + done);

		part = min_t(u32, length - done, PAGE_SIZE - offset_in_page(host));
		if (direction == TO_HOST)
			memcpy(host, buffer + done, part);
		else
			memcpy(buffer + done, host, part);
	}
}

u32 get_segment_size(const void *segment)
{
	u32 count = be32_to_cpup(segment);

	if (count & MLX5_INLINE_SEG)
		return ALIGN(sizeof(count) + (count & ~MLX5_INLINE_SEG), MLX5_SEND_WQE_DS);
	return MLX5_SEND_WQE_DS;
}

void copy_segments(struct segment_list list, void *buffer, u32 length,
		   enum copy_direction direction)
{
	u32 offset, done = 0;

	for (offset = 0; offset < list.size; offset += get_segment_size(list.start + offset)) {
		const struct mlx5_wqe_data_seg *segment = list.start + offset;
		u32 count = be32_to_cpu(segment->byte_count);
		u32 part = min_t(u32, count & ~MLX5_INLINE_SEG, length - done);

		if (!(count & MLX5_INLINE_SEG))
			mkey_copy(be32_to_cpu(segment->lkey), be64_to_cpu(segment->addr),
				  buffer + done, part, direction);
		else if (direction == FROM_HOST && get_segment_size(segment) <= list.size - offset)
			memcpy(buffer + done, list.start + offset + sizeof(count), part);
		done += part;
	}
}
