// SPDX-License-Identifier: GPL-2.0
#include "mlx5_model.h"

#include <limits.h>
#include <stdio.h>

#include <infiniband/mlx5dv.h>

void set_model_parameter(const char *name, unsigned int value)
{
	char path[PATH_MAX];
	FILE *file;

	snprintf(path, sizeof(path), "/sys/module/mlx5_model/parameters/%s", name);
	file = CHECK_TRUE(fopen(path, "w"));
	fprintf(file, "%u\n", value);
	CHECK_ZERO(fclose(file));
}

json_t *mlx5_post_request(struct endpoint *endpoint, struct request *request)
{
	post_request(endpoint, request);
	return add_fields(describe_send_wr(endpoint, &request->wr), "wr_id=");
}

json_t *mlx5_post_recv(struct endpoint *endpoint, uint32_t length)
{
	struct ibv_sge sge = { endpoint->local.buffer, length, endpoint->mr->lkey };
	struct ibv_recv_wr wr = { .sg_list = &sge, .num_sge = 1 };

	post_recv_request(endpoint, &wr);
	return add_fields(describe_recv_wr(&wr), "wr_id=");
}

void exchange_messages(struct endpoint *sender, struct endpoint *receiver, unsigned int count)
{
	while (count--) {
		post_recv(receiver, 0, 64);
		post_send(sender, IBV_WR_SEND, 0, 64);
		wait_for_successes(sender->cq, 1);
		wait_for_successes(receiver->cq, 1);
	}
}

/* Returns the CQE at @index, or null if the adapter has not written it in this pass of the ring. */
static const volatile struct mlx5_cqe64 *get_written_cqe(const struct mlx5dv_cq *ring,
							 uint32_t index)
{
	/* A 128-byte entry has the CQE in its second half. */
	size_t end = (size_t)(index % ring->cqe_cnt + 1) * ring->cqe_size;
	const volatile struct mlx5_cqe64 *cqe = ring->buf + end - sizeof(*cqe);
	uint8_t op_own = cqe->op_own;

	if (op_own >> 4 == MLX5_CQE_INVALID ||
	    (op_own & MLX5_CQE_OWNER_MASK) != !!(index & ring->cqe_cnt))
		return nullptr;
	return cqe;
}

/* The title CQE of a compressed session has the session's length in byte_cnt. */
static unsigned int count_cqes(const struct mlx5dv_cq *ring)
{
	uint32_t consumer = be32toh(ring->dbrec[0]), count = 0;
	const volatile struct mlx5_cqe64 *cqe;

	while ((cqe = get_written_cqe(ring, consumer + count))) {
		bool is_title = (cqe->op_own & CQE_FORMAT_COMPRESSED) == CQE_FORMAT_COMPRESSED;

		count += is_title ? be32toh(cqe->byte_cnt) : 1;
	}
	return count;
}

void mlx5_wait_for_unpolled(const struct endpoint *endpoint, unsigned int count)
{
	struct mlx5dv_cq ring = {};

	CHECK_ZERO(mlx5dv_init_obj(&(struct mlx5dv_obj){ .cq = { endpoint->cq, &ring } },
				   MLX5DV_OBJ_CQ));
	WAIT_UNTIL(count_cqes(&ring) >= count);
}
