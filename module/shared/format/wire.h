/* SPDX-License-Identifier: GPL-2.0 */
/* Encodes a record as a type, a length and tagged fields. See Documentation/dump-format.md. */
#ifndef QD_SHARED_FORMAT_WIRE_H
#define QD_SHARED_FORMAT_WIRE_H

#include "buffer.h"
#include "record.h"

void qd_put_record(struct qd_buf *buf, const struct qd_schema *schema, const void *record);

/*
 * Sets @fields to the body of the next record, and advances @remaining. Returns the record's type,
 * 0 at the end, or -EBADMSG.
 */
int qd_parse_next_record(struct qd_blob *remaining, struct qd_blob *fields);

/*
 * Sets the fields of @record that occur in @fields, and does not change the others. Strings and
 * blobs point into @fields. Unknown tags are skipped. Returns 0 or -EBADMSG.
 */
int qd_parse_fields(struct qd_blob fields, const struct qd_schema *schema, void *record);
unsigned int qd_count_unknown_fields(struct qd_blob fields, const struct qd_schema *schema);

/*
 * Scrubbed entries are mostly zero, so a dump omits their zero words. @len must be a multiple of 4.
 * qd_unpack_words() returns the unpacked length, or -EBADMSG if @packed is malformed or the length
 * exceeds @size.
 */
#define QD_PACKED_MAX(len) (10 + (len) + DIV_ROUND_UP(len, 32))
void qd_pack_words(struct qd_buf *buf, const u32 *words, size_t len);
int qd_unpack_words(struct qd_blob packed, u32 *words, size_t size);

#endif
