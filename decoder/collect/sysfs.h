/* SPDX-License-Identifier: GPL-2.0 */
/* Reads small files in /sys and /proc. Some issue a firmware command, so read those in a child. */
#ifndef QD_COLLECT_SYSFS_H
#define QD_COLLECT_SYSFS_H

#include "shared/base.h"

#define QD_RDMA_CLASS "/sys/class/infiniband"

/* Returns the contents without the final newline, or nullptr on error. The caller frees it. */
char *qd_read_text(const char *path);

/* Returns the base name of the link's target, or nullptr on error. The caller frees it. */
char *qd_resolve_link_name(const char *path);

typedef void qd_path_fn(const char *path, void *context);

/* Calls @callback for each path that matches @pattern, a glob with brace expansion. */
void qd_visit_paths(const char *pattern, qd_path_fn *callback, void *context);

#endif
