/* SPDX-License-Identifier: GPL-2.0 */
/* Iterates over the encoded records of a frame, or of a dump in memory. */
#ifndef QD_UTIL_RECORD_ITERATOR_H
#define QD_UTIL_RECORD_ITERATOR_H

#include "shared/format/frame.h"

struct qd_encoded_record {
	int type; /* -EBADMSG for a malformed record header */
	const struct qd_schema *schema; /* nullptr for an unknown @type */
	struct qd_blob fields;
	struct qd_blob bytes; /* the record header and @fields */
};

/* Removes the first record from @rest. A malformed record header consumes all of @rest. */
[[nodiscard]] static inline bool qd_get_next_encoded_record(struct qd_blob *rest,
							    struct qd_encoded_record *record)
{
	const u8 *start = rest->data;

	if (!rest->len)
		return false;
	record->type = qd_parse_next_record(rest, &record->fields);
	record->schema = qd_find_schema(record->type);
	record->bytes = (struct qd_blob){ start, rest->data - start };
	if (record->type < 0)
		rest->len = 0;
	return true;
}

/* Sets *@record to each record in @records, such as those of a frame. */
#define qd_for_each_encoded_record(record, records) \
	for (struct qd_blob rest_ = (records); qd_get_next_encoded_record(&rest_, record);)

/* Zeroes @decoded and fills it from @record. Returns 0 or -EBADMSG. */
[[nodiscard]] static inline int qd_decode_record(const struct qd_encoded_record *record,
						 void *decoded)
{
	memset(decoded, 0, record->schema->size);
	return qd_parse_fields(record->fields, record->schema, decoded);
}

/* Removes the first frame from @rest. Returns false at the end, or at an invalid frame. */
[[nodiscard]] bool qd_get_next_frame(struct qd_blob *rest, struct qd_frame *frame);

/* Initialize @rest to a dump, and the other members to zero. */
struct qd_dump_iterator {
	struct qd_blob rest;
	struct qd_frame frame; /* of the last record returned */
};

/* Skips records of unknown type, and stops at the first invalid frame. */
[[nodiscard]] bool qd_get_next_dump_record(struct qd_dump_iterator *iterator,
					   struct qd_encoded_record *record);

/* Decodes the next valid record of @schema. The strings in @decoded point into the dump. */
bool qd_find_next_dump_record(struct qd_dump_iterator *iterator, const struct qd_schema *schema,
			      void *decoded);

#endif
