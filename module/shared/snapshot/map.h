/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A map from u32 keys, for a reader's cache. It is a digital search tree, because a reader cannot
 * wait for the large allocation that a hash table would need. Its depth is at most 17.
 */
#ifndef QD_SHARED_SNAPSHOT_MAP_H
#define QD_SHARED_SNAPSHOT_MAP_H

#include "shared/base.h"

#define QD_MAP_BITS 2

/* Embedded in each value, and zero when it is inserted. */
struct qd_map_node {
	struct qd_map_node *children[BIT(QD_MAP_BITS)];
	u32 key;
};

struct qd_map {
	struct qd_map_node *root;
};

struct qd_map_node *qd_map_find(struct qd_map *map, u32 key);

/* @key must not be in @map. */
void qd_map_insert(struct qd_map *map, u32 key, struct qd_map_node *node);

void qd_map_clear(struct qd_map *map, void (*free_node)(struct qd_map_node *node));

#endif
