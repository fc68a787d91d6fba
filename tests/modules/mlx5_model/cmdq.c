// SPDX-License-Identifier: GPL-2.0
/* The command queue: reads commands from the driver's slots and mailboxes, and writes results. */
#include "model.h"

#define LOG_SLOTS 5
#define LOG_STRIDE 6
#define GEOMETRY (LOG_SLOTS << 4 | LOG_STRIDE)
#define INTERFACE_REVISION 5
#define OWNED_BY_FIRMWARE 1

/*
 * The BAR is RAM, so one doorbell write can overwrite another. After this timeout, a slot is
 * executed even if its doorbell bit was not seen.
 */
#define LOST_DOORBELL_TIMEOUT (HZ / 20)

static unsigned long pending_slots, deadlines[BIT(LOG_SLOTS)];

void cmdq_reset(void)
{
	struct mlx5_init_seg __iomem *segment = bar;

	iowrite32be(35 << 16 | 16, &segment->fw_rev);
	iowrite32be(INTERFACE_REVISION << 16 | 1012, &segment->cmdif_rev_fw_sub);
	iowrite32be(GEOMETRY, &segment->cmdq_addr_l_sz);
}

static struct mlx5_cmd_layout *get_slot(int slot)
{
	struct mlx5_init_seg __iomem *segment = bar;
	u64 queue = (u64)ioread32be(&segment->cmdq_addr_h) << 32 |
		    (ioread32be(&segment->cmdq_addr_l_sz) & PAGE_MASK);

	return phys_to_virt(queue + (slot << LOG_STRIDE));
}

static bool is_owned_by_firmware(int slot)
{
	/* The driver fills the slot before it sets the ownership bit. */
	return smp_load_acquire(&get_slot(slot)->status_own) & OWNED_BY_FIRMWARE;
}

static void copy_mailboxes(u8 *data, int size, __be64 next, bool to_host)
{
	for (; size > 0; data += MLX5_CMD_DATA_BLOCK_SIZE, size -= MLX5_CMD_DATA_BLOCK_SIZE) {
		struct mlx5_cmd_prot_block *block = phys_to_virt(be64_to_cpu(next));
		int block_size = min_t(int, size, MLX5_CMD_DATA_BLOCK_SIZE);

		if (to_host)
			memcpy(block->data, data, block_size);
		else
			memcpy(data, block->data, block_size);
		next = block->next;
	}
}

/* Padded, so that a handler can access a full layout when the driver sent only part of it. */
static void *alloc_message(int size)
{
	return kvzalloc(size + SZ_1K, GFP_KERNEL);
}

static void execute_command(struct mlx5_cmd_layout *slot)
{
	int in_size = be32_to_cpu(slot->inlen), out_size = be32_to_cpu(slot->outlen);
	const int inline_size = sizeof(slot->in);
	struct command cmd = { alloc_message(in_size), alloc_message(out_size), in_size };

	if (cmd.in && cmd.out) {
		memcpy(cmd.in, slot->in, inline_size);
		copy_mailboxes(cmd.in + inline_size, in_size - inline_size, slot->in_ptr, false);
		cmd.id = be32_to_cpu(slot->in[2]) & ID_MASK;
		*(u8 *)cmd.out = firmware_execute(&cmd);
		memcpy(slot->out, cmd.out, inline_size);
		copy_mailboxes(cmd.out + inline_size, out_size - inline_size, slot->out_ptr, true);
	} else {
		*(u8 *)slot->out = MLX5_CMD_STAT_NO_RES_ERR;
	}
	kvfree(cmd.in);
	kvfree(cmd.out);
}

static void complete_command(int slot)
{
	/* The driver polls for the command that creates the command EQ. */
	bool by_event = eq_has_subscriber(MLX5_EVENT_TYPE_CMD);
	union ev_data done = { .cmd.vector = cpu_to_be32(BIT(slot)) };

	execute_command(get_slot(slot));
	if (MLX5_GET(nop_in, get_slot(slot)->in, opcode) != MLX5_CMD_OP_DESTROY_MKEY)
		controls.commands++;
	/* Write the output before returning ownership to the driver. */
	smp_store_release(&get_slot(slot)->status_own, 0);
	if (by_event)
		eq_broadcast(MLX5_EVENT_TYPE_CMD, &done);
}

static void read_doorbell(void)
{
	struct mlx5_init_seg *segment = (void __force *)bar;
	u32 doorbell_bits = be32_to_cpu(xchg(&segment->cmd_dbell, 0));
	int slot;

	if (!doorbell_bits)
		return;

	/* Hardware preserves these bits when the driver writes the queue's address over them. */
	segment->cmdq_addr_l_sz |= cpu_to_be32(GEOMETRY);
	for (slot = 0; slot < ARRAY_SIZE(deadlines); slot++) {
		if (!is_owned_by_firmware(slot))
			continue;
		if (!__test_and_set_bit(slot, &pending_slots))
			deadlines[slot] = jiffies + LOST_DOORBELL_TIMEOUT;
		if (doorbell_bits & BIT(slot))
			deadlines[slot] = jiffies;
	}
}

/* Returns true if it completed a command. */
bool cmdq_process_commands(void)
{
	bool processed = false;
	int slot;

	read_doorbell();
	if (READ_ONCE(controls.hang))
		return false;
	for_each_set_bit(slot, &pending_slots, ARRAY_SIZE(deadlines)) {
		if (time_before(jiffies, deadlines[slot]))
			continue;
		__clear_bit(slot, &pending_slots);
		complete_command(slot);
		processed = true;
	}
	return processed;
}
