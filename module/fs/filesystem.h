/* SPDX-License-Identifier: GPL-2.0 */
/* The file system that presents the tree. */
#ifndef QD_FS_FILESYSTEM_H
#define QD_FS_FILESYSTEM_H

#include <linux/fs.h>

extern struct file_system_type qd_fs_type;

#endif
