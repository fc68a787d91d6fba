// SPDX-License-Identifier: GPL-2.0
#include "cache.h"

static void free_summary(struct qd_map_node *node)
{
	qd_target_free(container_of(node, struct qd_mlx5_cqe_summary, node));
}

void qd_mlx5_clear_index(struct qd_mlx5_cq_index *index)
{
	qd_map_clear(&index->summaries, free_summary);
	memset(&index->scan, 0, sizeof(index->scan));
}

static void free_index(struct qd_map_node *node)
{
	struct qd_mlx5_cq_index *index = container_of(node, struct qd_mlx5_cq_index, node);

	qd_mlx5_clear_index(index);
	qd_target_free(index);
}

static void free_cache(struct qd_driver_cache *head)
{
	struct qd_mlx5_cache *cache = container_of(head, struct qd_mlx5_cache, head);

	qd_map_clear(&cache->shared_cqs, free_index);
	qd_mlx5_clear_index(&cache->last_send_cq);
	qd_mlx5_clear_index(&cache->last_recv_cq);
	qd_target_free(cache->srq_free_slots);
	qd_target_free(cache);
}

struct qd_mlx5_cache *qd_mlx5_get_cache(struct qd_snapshot *snapshot)
{
	struct qd_mlx5_cache *cache;

	if (snapshot->driver_cache)
		return container_of(snapshot->driver_cache, struct qd_mlx5_cache, head);
	cache = qd_target_alloc(sizeof(*cache));
	if (cache) {
		cache->head.free = free_cache;
		snapshot->driver_cache = &cache->head;
	}
	return cache;
}
