// SPDX-License-Identifier: GPL-2.0
/* Overwrites this process's rings and their indices with random values for SECONDS. */
// libs: -lmlx5
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <infiniband/mlx5dv.h>

#include "lib/verbs.h"

static struct area {
	uint32_t *words;
	size_t count;
} areas[32];
static unsigned int area_count;

static void add_area(void *start, size_t bytes)
{
	areas[area_count++] = (struct area){ start, bytes / sizeof(uint32_t) };
}

/* The rings of rxe and siw are mappings of the uverbs device. */
static void find_mapped_rings(void)
{
	FILE *maps = CHECK_TRUE(fopen("/proc/self/maps", "r"));
	char line[512], *start, *end;

	while (fgets(line, sizeof(line), maps))
		if (strstr(line, "uverbs") && sscanf(line, "%p-%p", &start, &end) == 2)
			add_area(start, end - start);
	fclose(maps);
}

static void find_mlx5_rings(struct endpoint *endpoint, struct ibv_srq *ibv_srq)
{
	struct mlx5dv_srq srq = { 0 };
	struct mlx5dv_qp qp = { 0 };
	struct mlx5dv_cq cq = { 0 };
	struct mlx5dv_obj objects = {
		.qp = { endpoint->qp, &qp },
		.cq = { endpoint->cq, &cq },
		.srq = { ibv_srq, &srq },
	};

	CHECK_ZERO(mlx5dv_init_obj(&objects, MLX5DV_OBJ_QP | MLX5DV_OBJ_CQ | MLX5DV_OBJ_SRQ));
	add_area(qp.sq.buf, (size_t)qp.sq.wqe_cnt * qp.sq.stride);
	add_area(qp.rq.buf, (size_t)qp.rq.wqe_cnt * qp.rq.stride);
	add_area(cq.buf, (size_t)cq.cqe_cnt * cq.cqe_size);
	add_area(srq.buf, (size_t)(srq.tail + 1) * srq.stride);
	add_area(qp.dbrec, 8);
	add_area(cq.dbrec, 8);
	add_area(srq.dbrec, 4);
}

/* Small values pass the range checks that reject large ones, and so reach more code. */
static uint32_t get_random_word(void)
{
	uint32_t small = random() % 40;
	const uint32_t choices[] = { 0, small, small << 24, small << 16, ~0U, mrand48() };

	return choices[random() % 6];
}

int main(int argc, char **argv)
{
	struct ibv_srq_init_attr init = { .attr = { .max_wr = 15, .max_sge = 2 } };
	struct adapter *adapter = adapter_open(nullptr);
	struct ibv_srq *srq = CHECK_TRUE(ibv_create_srq(adapter->pd, &init));
	struct endpoint *endpoint =
		endpoint_create(adapter, &(struct endpoint_options){ .max_sges = 4 });

	if (argc != 2)
		errx(2, "usage: corrupt_rings SECONDS");
	if (mlx5dv_is_supported(adapter->context->device))
		find_mlx5_rings(endpoint, srq);
	else
		find_mapped_rings();
	CHECK_TRUE(area_count >= 4);
	for (time_t deadline = time(nullptr) + strtol(argv[1], nullptr, 0);
	     time(nullptr) <= deadline;)
		for (struct area *area = areas; area < areas + area_count; area++)
			for (size_t i = 0; i < area->count; i++)
				area->words[i] = get_random_word();
	return 0;
}
