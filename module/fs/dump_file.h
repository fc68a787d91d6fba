/* SPDX-License-Identifier: GPL-2.0 */
/* The binary dump files. */
#ifndef QD_FS_DUMP_FILE_H
#define QD_FS_DUMP_FILE_H

#include "open_file.h"

/* `dump`: the host, one device, or one QP with the objects that it uses. */
extern const struct qd_file_ops qd_dump_file;

/* `glance`: a dump without driver structs and NUMA nodes, for frequent polling. */
extern const struct qd_file_ops qd_brief_dump_file;

#endif
