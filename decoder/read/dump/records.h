/* SPDX-License-Identifier: GPL-2.0 */
/* Parses the frames of one dump into the records of a model. */
#ifndef QD_READ_DUMP_RECORDS_H
#define QD_READ_DUMP_RECORDS_H

#include "model/model.h"
#include "shared/format/frame.h"

/* A ring whose entries are still being read. */
struct qd_pending_ring {
	struct qd_ring ring;
	bool is_open;
	u32 live_count, history_count;

	QD_VECTOR(u8) live_bytes, history_bytes;
};

/* Initialize to zero, except for @model. */
struct qd_dump_parser {
	struct qd_model *model;
	struct qd_sample *dump;
	bool has_header;
	const struct qd_sample *previous_dump; /* the dump that this one may share objects with */

	QD_VECTOR(struct qd_dev *) devs; /* indexed by device number - 1 */
	struct qd_dev *dev;
	const struct qd_dev *previous_dev;
	struct qd_object *object; /* the last object, to which further ring pieces belong */
	void **shared_slot; /* @object's table slot, while it is shared with @previous_dev */
	struct qd_record_node *tail; /* the last record attached to @object */
	struct qd_pending_ring rings[QD_RING_SRQ + 1];
	struct qd_pending_ring *ring; /* receives the next entries */
};

/* Compares 24 bits: the id of an SMI or GSI QP may have its port in the bits above the QPN. */
static inline bool qd_ring_belongs_to(const struct qd_ring *ring, u32 id)
{
	return !qd_has(ring, object) || !((ring->object ^ id) & 0xffffff);
}

void qd_dump_parser_begin(struct qd_dump_parser *parser, const char *source);
void qd_dump_parser_add_frame(struct qd_dump_parser *parser, const struct qd_frame *frame);
void qd_dump_parser_end(struct qd_dump_parser *parser);
void qd_dump_parser_free(struct qd_dump_parser *parser);

#endif
