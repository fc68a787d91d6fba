/* SPDX-License-Identifier: GPL-2.0 */
/* The directory in which the watch command saves bundles, and its retention limits. */
#ifndef QD_CMD_WATCH_STORE_H
#define QD_CMD_WATCH_STORE_H

#include "watch_retention.h"

/*
 * The limits apply to all stall bundles of this host in @directory, including those of earlier
 * runs.
 */
struct qd_store {
	const char *directory;
	struct qd_retention_limits limits;
	qd_stored_bundles bundles; /* as last listed */
};

/*
 * Creates the directory if needed, and lists its bundles. Returns nullptr, or an error message that
 * the caller frees.
 */
[[nodiscard]] char *qd_store_open(struct qd_store *store);

/* Exactly one string is set, and the caller frees it. */
struct qd_store_result {
	char *path, *error_message;
	bool full; /* the limits were exceeded, so a retry would fail too */
};

/* Captures a bundle with the pending @state, and displaces others to stay within the limits. */
struct qd_store_result qd_store_capture(struct qd_store *store,
					const struct qd_bundle_state *state);

/*
 * Records the outcome of each bundle whose stalls have ended by @sample, and applies the limits
 * again. Returns true if a bundle has cleared.
 */
bool qd_store_update(struct qd_store *store, const struct qd_sample *sample,
		     const struct qd_filter *filter, const qd_stall_records *records);

#endif
