// SPDX-License-Identifier: GPL-2.0
#include "entry.h"
#include "shared/drivers/codecs.h"

static int parse_sge_records(struct qd_entry *entry)
{
	struct qd_blob fields, remaining = entry->wqe.sge_records;
	int type;

	while ((type = qd_parse_next_record(&remaining, &fields)) == QD_REC_SGE) {
		struct qd_sge *sge = qd_entry_alloc_sge(entry);

		if (!sge || qd_parse_fields(fields, &qd_sge_schema, sge))
			return -EBADMSG;
	}
	return type ? -EBADMSG : 0;
}

static int decode_raw(const struct qd_ring *ring, struct qd_entry *entry)
{
	const struct qd_codec *codec = qd_find_codec(ring->codec);
	int len = qd_unpack_words(entry->head.raw, entry->raw, sizeof(entry->raw));

	if (len < 0)
		return len;
	entry->raw_len = len;
	if (codec && (codec->is_completion == (ring->kind == QD_RING_CQ)))
		codec->decode(&(struct qd_raw_entry){ ring, (const u8 *)entry->raw, len }, entry);
	return 0;
}

static int parse_entry(struct qd_blob fields, const struct qd_ring *ring, struct qd_entry *entry)
{
	int err = qd_parse_fields(fields, entry->schema, &entry->head);

	if (err)
		return err;
	if (!qd_has(&entry->head, raw))
		return ring->kind == QD_RING_CQ ? 0 : parse_sge_records(entry);
	/* Parse the fields again, so that values from the reader override the decoded ones. */
	return decode_raw(ring, entry) ?: qd_parse_fields(fields, entry->schema, &entry->head);
}

int qd_parse_next_entry(struct qd_blob *remaining, const struct qd_ring *ring,
			struct qd_entry *entry)
{
	struct qd_blob fields;
	int type;

	qd_entry_clear(entry, ring);
	do {
		type = qd_parse_next_record(remaining, &fields);
		if (type <= 0)
			return type;
	} while (type != entry->schema->type);
	return parse_entry(fields, ring, entry) ?: 1;
}
