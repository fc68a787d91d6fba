/* SPDX-License-Identifier: GPL-2.0 */
/* Encodes a dump again from its parsed records, so that no byte is copied unparsed. */
#ifndef QD_REDACT_REWRITE_H
#define QD_REDACT_REWRITE_H

#include <stdio.h>

#include "model/model.h"

/* Counts what was dropped from one bundle or dump because it could not be rewritten. */
struct qd_drop_stats {
	u64 fields[QD_RECORD_TYPES][QD_MAX_FIELDS / 64]; /* a bitmap for each record type */
	u64 unknown_fields;
	u64 unknown_records;
	u64 bad_records;
	u64 bad_bytes;
	u64 oversized_frames;
};

/* Each callback appends the replacement of one record to @out. */
struct qd_rewrite_ops {
	void (*put_record)(void *context, struct qd_buf *out, const struct qd_schema *schema,
			   void *record);
	/* @encoded is a WQE or CQE record of @ring. Returns false if it is malformed. */
	bool (*put_entry)(void *context, struct qd_buf *out, const struct qd_ring *ring,
			  struct qd_blob encoded);
};

/*
 * Preserves frame sequence numbers, so a reader detects the same damage in the copy. If @out is
 * nullptr, only the callbacks run.
 */
void qd_rewrite_dump(const struct qd_rewrite_ops *ops, void *context, struct qd_blob dump,
		     FILE *out, struct qd_drop_stats *dropped);

#endif
