/* SPDX-License-Identifier: GPL-2.0 */
/* The debugfs directory on which the tree is mounted. */
#ifndef QD_FS_MOUNT_H
#define QD_FS_MOUNT_H

int qd_mount_init(void);
void qd_mount_exit(void);

#endif
