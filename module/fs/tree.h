/* SPDX-License-Identifier: GPL-2.0 */
/* The directory hierarchy. A node is a value that is computed on lookup and holds no reference. */
#ifndef QD_FS_TREE_H
#define QD_FS_TREE_H

#include "open_file.h"

struct qd_fs_node {
	u32 id; /* of the object */
	u16 device;
	u8 row; /* index in node_table[] */
};

#define QD_FS_ROOT_NODE ((struct qd_fs_node){})
#define QD_FS_NAME_MAX IB_DEVICE_NAME_MAX

/* Returns NULL for a directory. */
const struct qd_file_ops *qd_get_node_file_ops(struct qd_fs_node node);
struct qd_file_target qd_get_node_target(struct qd_fs_node node);

/*
 * Finds the first child of @parent at or after *@position, and updates *@position. A child's
 * position is constant while it exists.
 */
bool qd_find_next_child(struct qd_fs_node parent, u64 *position, struct qd_fs_node *child,
			char name[QD_FS_NAME_MAX]);
bool qd_lookup_child(struct qd_fs_node parent, const char *name, struct qd_fs_node *child);

/* Returns true if @node still exists and is still named @name. */
bool qd_is_node_valid(struct qd_fs_node node, const char *name);

#endif
