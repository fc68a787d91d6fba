/* SPDX-License-Identifier: GPL-2.0 */
/* Opens the module's dump files in debugfs, and diagnoses why they are unavailable. */
#ifndef QD_COLLECT_DEBUGFS_H
#define QD_COLLECT_DEBUGFS_H

#include "shared/base.h"

#define QD_DEBUGFS_MOUNT "/sys/kernel/debug"
#define QD_DEBUGFS_ROOT QD_DEBUGFS_MOUNT "/rdma_qdump"
#define QD_BRIEF_DUMP_PATH QD_DEBUGFS_ROOT "/glance"

enum qd_debugfs_state {
	QD_DEBUGFS_READY,
	QD_DEBUGFS_NO_MODULE,
	QD_DEBUGFS_NOT_MOUNTED,
	QD_DEBUGFS_NOT_ROOT,
	QD_DEBUGFS_LOCKED_DOWN,
	QD_DEBUGFS_NO_DEVICE,
};

/* Prints nothing. */
enum qd_debugfs_state qd_get_debugfs_state(void);

/* Returns a static message for @state, which must not be QD_DEBUGFS_READY. */
const char *qd_get_debugfs_error(enum qd_debugfs_state state);

/* Returns true if @state is QD_DEBUGFS_READY. Otherwise prints an error and a hint. */
bool qd_check_debugfs_state(enum qd_debugfs_state state);

/* Reads an open dump. Returns false to stop, after it has printed an error. */
typedef bool qd_dump_fn(int fd, const char *path, void *context);

/*
 * Calls @callback for the smallest dump files that cover @device and the QP *@qpn; nullptr selects
 * all. If @driver_structs is false, the dumps may omit them and are faster to read. Returns false
 * after printing an error.
 */
[[nodiscard]] bool qd_open_live_dumps(const char *device, const u32 *qpn, bool driver_structs,
				      qd_dump_fn *callback, void *context);

/* Calls @callback for the top-level dump even if no device is left, for its event history. */
[[nodiscard]] bool qd_open_history_dump(qd_dump_fn *callback, void *context);

#endif
