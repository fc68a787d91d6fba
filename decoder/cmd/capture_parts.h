/* SPDX-License-Identifier: GPL-2.0 */
/* Collects the parts of a bundle, and records the status of each in the manifest. */
#ifndef QD_CMD_CAPTURE_PARTS_H
#define QD_CMD_CAPTURE_PARTS_H

#include "collect/debugfs.h"
#include "redact/key_mask.h"
#include "util/alloc.h"
#include "util/bundle.h"

struct qd_bundle_part {
	char *name;
	char *error_message; /* nullptr if the part is complete */
	const char *status;
	size_t size;
	bool saved;
};

struct qd_capture {
	struct qd_bundle bundle;
	enum qd_debugfs_state debugfs_state;
	bool firmware;
	bool keep_keys;
	struct qd_key_mask key_mask; /* shared by all samples */
	u64 start_ms;
	char *verdict_summary; /* nullptr if no report was written */
	bool timed_out; /* at least one part timed out */

	QD_VECTOR(struct qd_bundle_part) parts;
};

/* Saves the samples first. Skips the remaining parts after a write error or a cancellation. */
void qd_capture_parts(struct qd_capture *capture);
void qd_capture_free(struct qd_capture *capture);

#endif
