// SPDX-License-Identifier: GPL-2.0
#include "map.h"

/* Returns the link that points to the node of @key, or the NULL link where that belongs. */
static struct qd_map_node **find_link(struct qd_map *map, u32 key)
{
	struct qd_map_node **link = &map->root;

	for (u32 path = key; *link && (*link)->key != key; path >>= QD_MAP_BITS)
		link = &(*link)->children[path % BIT(QD_MAP_BITS)];
	return link;
}

struct qd_map_node *qd_map_find(struct qd_map *map, u32 key)
{
	return *find_link(map, key);
}

void qd_map_insert(struct qd_map *map, u32 key, struct qd_map_node *node)
{
	node->key = key;
	*find_link(map, key) = node;
}

static void free_subtree(struct qd_map_node *node, void (*free_node)(struct qd_map_node *node))
{
	for (size_t i = 0; i < ARRAY_SIZE(node->children); i++)
		if (node->children[i])
			free_subtree(node->children[i], free_node);
	free_node(node);
}

void qd_map_clear(struct qd_map *map, void (*free_node)(struct qd_map_node *node))
{
	if (map->root)
		free_subtree(map->root, free_node);
	map->root = NULL;
}
