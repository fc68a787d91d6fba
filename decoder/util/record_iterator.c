// SPDX-License-Identifier: GPL-2.0
#include "record_iterator.h"

bool qd_get_next_frame(struct qd_blob *rest, struct qd_frame *frame)
{
	int size = rest->len ? qd_frame_parse(rest->data, rest->len, frame) : 0;

	if (size <= 0)
		return false;
	rest->data += size;
	rest->len -= size;
	return true;
}

bool qd_get_next_dump_record(struct qd_dump_iterator *iterator, struct qd_encoded_record *record)
{
	do {
		while (qd_get_next_encoded_record(&iterator->frame.records, record))
			if (record->schema)
				return true;
	} while (qd_get_next_frame(&iterator->rest, &iterator->frame));
	return false;
}

bool qd_find_next_dump_record(struct qd_dump_iterator *iterator, const struct qd_schema *schema,
			      void *decoded)
{
	struct qd_encoded_record record;

	while (qd_get_next_dump_record(iterator, &record))
		if (record.schema == schema && !qd_decode_record(&record, decoded))
			return true;
	return false;
}
