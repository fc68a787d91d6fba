/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A supplement holds the records that collectors add to a sample, in the dump format. A child emits
 * the records and the parent writes the header and end records, so the supplement is well-formed
 * even if the child is killed.
 */
#ifndef QD_COLLECT_SUPPLEMENT_H
#define QD_COLLECT_SUPPLEMENT_H

#include <stdio.h>

#include "child.h"
#include "shared/format/frame.h"

struct qd_supplement {
	FILE *stream;
	struct qd_bytes bytes;
	u32 frame_count;
};

/* Begins a supplement to the sample in @dump. */
void qd_supplement_begin(struct qd_supplement *supplement, struct qd_blob dump);

/* Begins a standalone dump. Sets the format, version and time_ns fields of @header. */
void qd_dump_begin(struct qd_supplement *supplement, struct qd_header *header);

/* Adds a frame with one record. @device is 0 for the host; others need a DEVICE record first. */
void qd_supplement_add(struct qd_supplement *supplement, u16 device, const struct qd_schema *schema,
		       const void *record);

/* Like qd_supplement_add(), for a collector in a child. Returns 0 or a negative errno. */
int qd_emit_record(u16 device, const struct qd_schema *schema, const void *record);

/* Calls qd_child_finish(), and adds the complete frames that @child emitted. */
int qd_supplement_finish_child(struct qd_supplement *supplement, struct qd_child *child);

struct qd_bytes qd_supplement_end(struct qd_supplement *supplement);

#endif
