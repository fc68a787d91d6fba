// SPDX-License-Identifier: GPL-2.0
#include "wire.h"

#define MAX_VARINT_SIZE 10
#define MAX_KEY_SIZE 2
#define KEY_IS_BYTES 1
#define RECORD_HEADER_SIZE 3
#define MAX_RECORD_SIZE 0xffff

static inline u8 *put_varint(u8 *out, u64 value)
{
	for (; value >= 0x80; value >>= 7)
		*out++ = value | 0x80;
	*out++ = value;
	return out;
}

static inline bool parse_varint(struct qd_blob *remaining, u64 *value)
{
	*value = 0;
	for (unsigned int shift = 0; remaining->len && shift < 64; shift += 7) {
		u8 byte = *remaining->data++;

		remaining->len--;
		*value |= (u64)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return true;
	}
	return false;
}

static inline bool parse_bytes(struct qd_blob *remaining, u64 len, struct qd_blob *bytes)
{
	if (len > remaining->len)
		return false;
	*bytes = (struct qd_blob){ remaining->data, len };
	remaining->data += len;
	remaining->len -= len;
	return true;
}

/* A string includes its NUL, so that a reader can use it without a copy. */
static struct qd_blob get_field_bytes(const struct qd_field *field, const void *record)
{
	const void *value = qd_get_field_pointer(field, record);
	const qd_str *string = value;

	if (field->value_type->kind == QD_VALUE_STRING)
		return (struct qd_blob){ (const u8 *)*string, strlen(*string) + 1 };
	if (field->value_type->kind == QD_VALUE_BLOB)
		return *(const struct qd_blob *)value;
	return (struct qd_blob){ value, field->size };
}

static inline void put_field(struct qd_buf *buf, const struct qd_field *field, const void *record)
{
	u8 *out = qd_buf_reserve(buf, MAX_KEY_SIZE + MAX_VARINT_SIZE);
	struct qd_blob bytes;

	if (!out)
		return;
	if (qd_is_integer_type(field->value_type)) {
		out = put_varint(out, field->tag << 1);
		qd_buf_commit(buf, put_varint(out, qd_field_get(field, record)));
		return;
	}
	bytes = get_field_bytes(field, record);
	out = put_varint(out, field->tag << 1 | KEY_IS_BYTES);
	qd_buf_commit(buf, put_varint(out, bytes.len));
	qd_put_bytes(buf, bytes.data, bytes.len);
}

void qd_put_record(struct qd_buf *buf, const struct qd_schema *schema, const void *record)
{
	u8 *header = qd_buf_reserve(buf, RECORD_HEADER_SIZE);
	const u64 *present = record;
	size_t len;

	if (!header)
		return;
	qd_buf_commit(buf, header + RECORD_HEADER_SIZE);
	for (size_t word = 0; word < QD_MAX_FIELDS / 64; word++)
		for (u64 bits = present[word]; bits; bits &= bits - 1)
			put_field(buf, &schema->fields[word * 64 + __ffs64(bits)], record);
	len = buf->data + buf->len - header - RECORD_HEADER_SIZE;
	buf->overflowed |= len > MAX_RECORD_SIZE;
	header[0] = schema->type;
	header[1] = len;
	header[2] = len >> 8;
}

int qd_parse_next_record(struct qd_blob *remaining, struct qd_blob *fields)
{
	struct qd_blob header;

	if (!remaining->len)
		return 0;
	if (!parse_bytes(remaining, RECORD_HEADER_SIZE, &header) || !header.data[0] ||
	    !parse_bytes(remaining, header.data[1] | header.data[2] << 8, fields))
		return -EBADMSG;
	return header.data[0];
}

static bool set_bytes(const struct qd_field *field, void *record, struct qd_blob bytes)
{
	void *out = (u8 *)record + field->offset;

	if (field->value_type->kind == QD_VALUE_STRING && bytes.len && !bytes.data[bytes.len - 1])
		*(qd_str *)out = (const char *)bytes.data;
	else if (field->value_type->kind == QD_VALUE_BLOB)
		*(struct qd_blob *)out = bytes;
	else if (field->value_type->kind > QD_VALUE_STRING && bytes.len == field->size)
		memcpy(out, bytes.data, bytes.len);
	else
		return false;
	qd_mark_field_present(record, field->index);
	return true;
}

static inline const struct qd_field *find_field(const struct qd_schema *schema, u64 tag)
{
	if (tag >= QD_MAX_FIELDS || !schema->index_by_tag[tag])
		return NULL;
	return &schema->fields[schema->index_by_tag[tag] - 1];
}

int qd_parse_fields(struct qd_blob fields, const struct qd_schema *schema, void *record)
{
	while (fields.len) {
		const struct qd_field *field;
		struct qd_blob bytes;
		u64 key, value;

		if (!parse_varint(&fields, &key) || !parse_varint(&fields, &value))
			return -EBADMSG;
		field = find_field(schema, key >> 1);
		if (key & KEY_IS_BYTES) {
			if (!parse_bytes(&fields, value, &bytes) ||
			    (field && !set_bytes(field, record, bytes)))
				return -EBADMSG;
		} else if (field && qd_is_integer_type(field->value_type)) {
			/* A later release may widen a field. A value too large stays absent. */
			qd_field_set(field, record, value);
		}
	}
	return 0;
}

unsigned int qd_count_unknown_fields(struct qd_blob fields, const struct qd_schema *schema)
{
	unsigned int count = 0;
	struct qd_blob bytes;
	u64 key, value;

	while (parse_varint(&fields, &key) && parse_varint(&fields, &value) &&
	       (!(key & KEY_IS_BYTES) || parse_bytes(&fields, value, &bytes)))
		count += !find_field(schema, key >> 1);
	return count;
}

/* Writes the word count. Then, for each eight words, a bitmap byte and the non-zero words. */
void qd_pack_words(struct qd_buf *buf, const u32 *words, size_t len)
{
	u8 *out = qd_buf_reserve(buf, QD_PACKED_MAX(len));
	size_t count = len / sizeof(*words);

	if (!out)
		return;
	out = put_varint(out, count);
	for (size_t first = 0; first < count; first += 8) {
		size_t group_size = min_t(size_t, count - first, 8);
		u8 *bitmap = out++;
		u8 present = 0;

		for (size_t i = 0; i < group_size; i++) {
			u32 word = words[first + i];

			__builtin_memcpy(out, &word, sizeof(word));
			out += word ? sizeof(word) : 0;
			present |= !!word << i;
		}
		*bitmap = present;
	}
	qd_buf_commit(buf, out);
}

int qd_unpack_words(struct qd_blob packed, u32 *words, size_t size)
{
	struct qd_blob bitmap = { 0 }, word;
	u64 count;

	if (!parse_varint(&packed, &count) || count > size / sizeof(*words))
		return -EBADMSG;
	for (size_t i = 0; i < count; i++) {
		if (i % 8 == 0 && !parse_bytes(&packed, 1, &bitmap))
			return -EBADMSG;
		words[i] = 0;
		if (!(*bitmap.data >> i % 8 & 1))
			continue;
		if (!parse_bytes(&packed, sizeof(*words), &word))
			return -EBADMSG;
		memcpy(&words[i], word.data, sizeof(*words));
	}
	return (int)(count * sizeof(*words));
}
