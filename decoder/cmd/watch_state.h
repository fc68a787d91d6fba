/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The outcome of the stalls of a bundle NAME, in the file .NAME.state beside it, so that it outlives
 * the process. A bundle without that file counts as uncleared.
 */
#ifndef QD_CMD_WATCH_STATE_H
#define QD_CMD_WATCH_STATE_H

#include "analysis/stall_outcome.h"

#define QD_STATE_SUFFIX ".state"

struct qd_bundle_state {
	enum qd_stall_outcome outcome;

	/* Only if the outcome is pending. */
	char boot_id[64];

	QD_VECTOR(struct qd_captured_stall) stalls; /* those that have not cleared yet */
};

static inline const char *qd_get_boot_id(const struct qd_sample *sample)
{
	return sample->header.boot_id ?: "unknown";
}

/* The caller frees the result's stalls.items. */
struct qd_bundle_state qd_load_bundle_state(int directory_fd, const char *name);

/* If it fails, the bundle keeps its previous state. */
void qd_save_bundle_state(int directory_fd, const char *name, const struct qd_bundle_state *state);

#endif
