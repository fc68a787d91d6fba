/* SPDX-License-Identifier: GPL-2.0 */
/* Parses the WQE and CQE records of a dump. */
#ifndef QD_SHARED_FORMAT_ENTRY_H
#define QD_SHARED_FORMAT_ENTRY_H

#include "decoded_entry.h"
#include "wire.h"

/*
 * Decodes the next WQE or CQE record of @ring from @remaining, and advances @remaining. Returns 1,
 * 0 at the end, or -EBADMSG. Strings in @entry point into the input.
 */
int qd_parse_next_entry(struct qd_blob *remaining, const struct qd_ring *ring,
			struct qd_entry *entry);

#endif
