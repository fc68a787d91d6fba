// SPDX-License-Identifier: GPL-2.0
#include "key_mask.h"

#include "key_members.h"
#include "model/memory_key.h"
#include "rewrite.h"
#include "shared/drivers/codecs.h"

/* Aliases start at 0x80000000, far from the small keys that most drivers assign. */
static constexpr u32 FIRST_SERIAL = 0x800000;
static constexpr u32 SERIAL_MASK = 0xffffff;

struct alias {
	struct qd_map_node node;
	u32 value;
};

/* The state for one dump. */
struct masker {
	struct qd_key_mask *mask;
	struct qd_key_members members; /* of the current device */
	struct qd_drop_stats dropped;
};

/* 0 means an unset key. */
static u32 get_alias(struct qd_key_mapper *mapper, u32 key)
{
	struct qd_key_mask *mask = (struct qd_key_mask *)mapper;
	struct alias *alias;

	if (!key)
		return 0;
	alias = (struct alias *)qd_map_find(&mask->aliases, key);
	if (!alias) {
		u32 serial = (FIRST_SERIAL + mask->alias_count++) & SERIAL_MASK;

		alias = qd_arena_alloc(&mask->arena, sizeof(*alias));
		alias->value = qd_restore_fingerprint(serial) | (key & QD_KEY_FINGERPRINT_MASK);
		qd_map_insert(&mask->aliases, key, &alias->node);
	}
	return alias->value;
}

void qd_key_mask_init(struct qd_key_mask *mask)
{
	*mask = (struct qd_key_mask){ .mapper = { get_alias }, .id = arc4random() };
}

void qd_key_mask_free(struct qd_key_mask *mask)
{
	qd_arena_free(&mask->arena);
}

/* Removes every blob. The caller restores those in which it has masked the keys. */
static void mask_fields(struct qd_key_mask *mask, const struct qd_schema *schema, void *record)
{
	const struct qd_field *field;

	qd_for_each_field(field, schema) {
		if (!qd_is_field_present(record, field->index))
			continue;
		if (field->value_type->privacy == QD_PRIVATE_KEY)
			qd_field_set(field, record,
				     get_alias(&mask->mapper, qd_field_get(field, record)));
		else if (field->value_type->privacy == QD_PRIVATE_BYTES)
			qd_mark_field_absent(record, field->index);
	}
}

static void put_record(void *context, struct qd_buf *out, const struct qd_schema *schema,
		       void *fields)
{
	struct masker *masker = context;
	union qd_record *record = fields;
	struct qd_mr original_mr = {};

	if (schema->type == QD_REC_MR)
		original_mr = record->mr;
	mask_fields(masker->mask, schema, record);
	if (schema->type == QD_REC_HEADER) {
		qd_set(&record->header, keys_masked, true);
		qd_set(&record->header, key_mask_id, masker->mask->id);
	} else if (schema->type == QD_REC_DEVICE) {
		qd_withhold_key_members(&masker->members, &record->device);
	} else if (qd_is_object_type(schema->type)) {
		qd_clear_key_members(&masker->members, schema->type, &record->object, &original_mr);
	}
	qd_put_record(out, schema, record);
}

/* The module has already hashed a kernel user's wr_id. */
static u64 keep_wr_id(u64 wr_id)
{
	return wr_id;
}

/* Scrubs the raw bytes of @entry again, into @packed: only their codec knows where the keys are. */
static bool mask_raw_bytes(struct qd_key_mask *mask, const struct qd_ring *ring,
			   struct qd_entry_head *entry, struct qd_buf *packed)
{
	u32 original[QD_ENTRY_MAX / sizeof(u32)] __aligned(8), masked[ARRAY_SIZE(original)];
	const struct qd_codec *codec = qd_find_codec(ring->codec);
	int len = qd_unpack_words(entry->raw, original, sizeof(original));

	if (len < 0 || !codec)
		return len >= 0;
	codec->scrub(&(struct qd_scrub){ .in = { ring, (const u8 *)original, len },
					 .out = memset(masked, 0, len),
					 .hash = keep_wr_id,
					 .key_mapper = &mask->mapper });
	qd_pack_words(packed, masked, len);
	qd_set(entry, raw, ((struct qd_blob){ packed->data, packed->len }));
	return true;
}

static bool put_entry(void *context, struct qd_buf *out, const struct qd_ring *ring,
		      struct qd_blob encoded)
{
	const struct qd_schema *schema = qd_get_entry_schema(ring);
	u8 bytes[QD_PACKED_MAX(QD_ENTRY_MAX)];
	struct qd_buf packed = qd_buf_wrap(bytes, sizeof(bytes));
	struct masker *masker = context;
	struct qd_entry entry;
	struct qd_blob fields;

	qd_entry_clear(&entry, ring);
	if (qd_parse_next_record(&encoded, &fields) != schema->type ||
	    qd_parse_fields(fields, schema, &entry.head))
		return false;
	mask_fields(masker->mask, schema, &entry.head);
	if (entry.head.raw.len && !mask_raw_bytes(masker->mask, ring, &entry.head, &packed))
		return false;
	qd_put_record(out, schema, &entry.head);
	return true;
}

void qd_mask_dump_keys(struct qd_key_mask *mask, struct qd_blob dump, FILE *out)
{
	static const struct qd_rewrite_ops ops = { put_record, put_entry };
	struct masker *masker = qd_zalloc(sizeof(*masker));

	masker->mask = mask;
	qd_rewrite_dump(&ops, masker, dump, out, &masker->dropped);
	free(masker);
}
