// SPDX-License-Identifier: GPL-2.0
/* Event queues, and their interrupts. */
#include "model.h"

struct eq {
	struct queue queue;
	u32 log_size, produced, vector;
	u64 types;
};

DEFINE_XARRAY(eqs);

u8 eq_create(struct command *cmd)
{
	void *context = MLX5_ADDR_OF(create_eq_in, cmd->in, eq_context_entry);
	struct eq *eq;
	u32 eqn = 1;

	while (xa_load(&eqs, eqn))
		eqn++;
	eq = queue_create(&eqs, sizeof(*eq), eqn, cmd);
	if (!eq)
		return MLX5_CMD_STAT_NO_RES_ERR;
	ring_map(&eq->queue.ring, cmd, MLX5_ADDR_OF(create_eq_in, cmd->in, pas),
		 MLX5_GET(eqc, context, log_page_size), 0);
	eq->log_size = MLX5_GET(eqc, context, log_eq_size);
	eq->vector = MLX5_GET(eqc, context, intr);
	eq->types = be64_to_cpup(MLX5_ADDR_OF(create_eq_in, cmd->in, event_bitmask));
	return MLX5_CMD_STAT_OK;
}

static void post_eqe(struct eq *eq, u8 type, const union ev_data *data)
{
	struct mlx5_eqe *eqe;

	if (!eq)
		return;
	eqe = ring_get_address(&eq->queue.ring, eq->produced % BIT(eq->log_size) * sizeof(*eqe));
	eqe->type = type;
	eqe->data = *data;
	/* The owner bit publishes the entry. */
	smp_store_release(&eqe->owner, eq->produced++ >> eq->log_size & 1);
	function_raise_interrupt(eq->vector);
}

static struct eq *find_subscriber(u8 type)
{
	unsigned long eqn;
	struct eq *eq;

	xa_for_each(&eqs, eqn, eq)
		if (eq->types & BIT_ULL(type))
			return eq;
	return NULL;
}

bool eq_has_subscriber(u8 type)
{
	return find_subscriber(type);
}

void eq_broadcast(u8 type, const union ev_data *data)
{
	post_eqe(find_subscriber(type), type, data);
}

void eq_post_completion(u32 eqn, u32 cqn)
{
	union ev_data data = { .comp.cqn = cpu_to_be32(cqn) };

	post_eqe(xa_load(&eqs, eqn), MLX5_EVENT_TYPE_COMP, &data);
}
