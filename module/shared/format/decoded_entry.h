/* SPDX-License-Identifier: GPL-2.0 */
/* One decoded work request or completion. */
#ifndef QD_SHARED_FORMAT_DECODED_ENTRY_H
#define QD_SHARED_FORMAT_DECODED_ENTRY_H

#include "record.h"

#define QD_ENTRY_MAX 1024 /* raw bytes */
#define QD_SGE_MAX (QD_ENTRY_MAX / 16)

struct qd_entry {
	const struct qd_schema *schema; /* of a WQE or of a CQE */
	union {
		struct qd_entry_head head;
		struct qd_wqe wqe;
		struct qd_cqe cqe;
	};
	u32 sge_count; /* decoded SGEs; 0 for an inline send */
	u32 raw_len;
	struct qd_sge sge[QD_SGE_MAX];
	u32 raw[QD_ENTRY_MAX / sizeof(u32)] __aligned(8);
};

static inline const struct qd_schema *qd_get_entry_schema(const struct qd_ring *ring)
{
	return ring->kind == QD_RING_CQ ? &qd_cqe_schema : &qd_wqe_schema;
}

/* Marks every field absent. */
static inline void qd_entry_clear(struct qd_entry *entry, const struct qd_ring *ring)
{
	memset(entry, 0, offsetof(struct qd_entry, sge));
	entry->schema = qd_get_entry_schema(ring);
}

/* Appends a zeroed SGE and returns it, or returns NULL if entry->sge is full. */
static inline struct qd_sge *qd_entry_alloc_sge(struct qd_entry *entry)
{
	if (entry->sge_count == QD_SGE_MAX)
		return NULL;
	return memset(&entry->sge[entry->sge_count++], 0, sizeof(struct qd_sge));
}

#endif
