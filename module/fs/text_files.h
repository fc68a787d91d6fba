/* SPDX-License-Identifier: GPL-2.0 */
/* The files of `key=value` text. */
#ifndef QD_FS_TEXT_FILES_H
#define QD_FS_TEXT_FILES_H

#include "open_file.h"

extern const struct qd_file_ops qd_device_file;
extern const struct qd_file_ops qd_list_file;
extern const struct qd_file_ops qd_busy_file;
extern const struct qd_file_ops qd_state_file;
extern const struct qd_file_ops qd_driver_file;
extern const struct qd_file_ops qd_ring_file;
extern const struct qd_file_ops qd_events_file;

#endif
