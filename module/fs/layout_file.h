/* SPDX-License-Identifier: GPL-2.0 */
/* The `layout` file of a device. */
#ifndef QD_FS_LAYOUT_FILE_H
#define QD_FS_LAYOUT_FILE_H

#include "open_file.h"

extern const struct qd_file_ops qd_layout_file;

#endif
