/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Decides which stall bundles the watch command keeps. Whether a stall clears is unknown when it is
 * captured, so a bundle NAME that it displaces is held as .NAME, and restored if the stall clears.
 */
#ifndef QD_CMD_WATCH_RETENTION_H
#define QD_CMD_WATCH_RETENTION_H

#include "watch_state.h"

/* They apply to the visible bundles, and separately to the held ones. */
struct qd_retention_limits {
	u32 max_bundles;
	u64 max_bytes;
};

struct qd_stored_bundle {
	char *name; /* without the dot of a held bundle */
	u64 size;
	bool is_held;
	struct qd_bundle_state state;
};

typedef QD_VECTOR(struct qd_stored_bundle) qd_stored_bundles;

/*
 * Replaces @bundles with those whose name matches the fnmatch() @pattern, sorted by name, and so by
 * age. Removes the state files of bundles that no longer exist.
 */
void qd_list_stored_bundles(qd_stored_bundles *bundles, int directory_fd, const char *pattern);
void qd_stored_bundles_free(qd_stored_bundles *bundles);

/* Removes, holds and restores files. @bundles is outdated afterwards. */
void qd_apply_retention(const qd_stored_bundles *bundles, int directory_fd,
			const struct qd_retention_limits *limits);

#endif
