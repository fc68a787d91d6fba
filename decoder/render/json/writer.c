// SPDX-License-Identifier: GPL-2.0
#include "writer.h"

#include <wchar.h>

#include "shared/format/print.h"

/* Exceeds the length of a key plus any value other than a string or a hex dump. */
static constexpr size_t MAX_TOKEN_BYTES = 2048;

static constexpr wchar_t REPLACEMENT_CHARACTER = 0xfffd;
static constexpr wchar_t MAX_CODE_POINT = 0x10ffff;

static void flush_buffer(struct qd_json_writer *json)
{
	fwrite(json->bytes, 1, json->buf.len, json->out);
	json->buf.len = 0;
}

static inline void reserve_token(struct qd_json_writer *json)
{
	if (json->buf.size - json->buf.len < MAX_TOKEN_BYTES)
		flush_buffer(json);
}

static inline void put_key(struct qd_json_writer *json, const char *key)
{
	char *cursor;

	reserve_token(json);
	cursor = (char *)json->bytes + json->buf.len;
	if (json->needs_comma)
		*cursor++ = ',';
	if (key) {
		*cursor++ = '"';
		cursor = stpcpy(cursor, key);
		*cursor++ = '"';
		*cursor++ = ':';
	}
	qd_buf_commit(&json->buf, (u8 *)cursor);
	json->needs_comma = true;
}

void qd_json_begin_document(struct qd_json_writer *json, FILE *out)
{
	json->out = out;
	json->buf = qd_buf_wrap(json->bytes, sizeof(json->bytes));
	json->needs_comma = false;
}

void qd_json_end_document(struct qd_json_writer *json)
{
	qd_putc(&json->buf, '\n');
	flush_buffer(json);
}

static void put_opening(struct qd_json_writer *json, const char *key, char delimiter)
{
	put_key(json, key);
	qd_putc(&json->buf, delimiter);
	json->needs_comma = false;
}

static void put_closing(struct qd_json_writer *json, char delimiter)
{
	reserve_token(json);
	qd_putc(&json->buf, delimiter);
	json->needs_comma = true;
}

void qd_json_begin_object(struct qd_json_writer *json, const char *key)
{
	put_opening(json, key, '{');
}

void qd_json_end_object(struct qd_json_writer *json)
{
	put_closing(json, '}');
}

void qd_json_begin_array(struct qd_json_writer *json, const char *key)
{
	put_opening(json, key, '[');
}

void qd_json_end_array(struct qd_json_writer *json)
{
	put_closing(json, ']');
}

void qd_json_write_null(struct qd_json_writer *json, const char *key)
{
	put_key(json, key);
	qd_put_bytes(&json->buf, "null", 4);
}

void qd_json_write_bool(struct qd_json_writer *json, const char *key, bool value)
{
	put_key(json, key);
	qd_puts(&json->buf, value ? "true" : "false");
}

void qd_json_write_number(struct qd_json_writer *json, const char *key, u64 value)
{
	put_key(json, key);
	qd_put_dec(&json->buf, value);
}

static void put_hex_byte(struct qd_buf *buf, u8 byte)
{
	static const char digits[] = "0123456789abcdef";

	qd_putc(buf, digits[byte >> 4]);
	qd_putc(buf, digits[byte & 0xf]);
}

static void put_utf16_escape(struct qd_buf *buf, u16 code_unit)
{
	qd_puts(buf, "\\u");
	put_hex_byte(buf, code_unit >> 8);
	put_hex_byte(buf, code_unit);
}

/* Puts the first character of @text as \uXXXX. Returns its length in bytes. */
static size_t put_escaped_character(struct qd_buf *buf, const char *text)
{
	mbstate_t state = {};
	wchar_t code_point;
	size_t len = mbrtowc(&code_point, text, strnlen(text, 4), &state);

	if (len > 4 || code_point > MAX_CODE_POINT) {
		code_point = REPLACEMENT_CHARACTER;
		len = 1;
	}
	if (code_point > 0xffff) {
		put_utf16_escape(buf, 0xd800 | (code_point - 0x10000) >> 10);
		code_point = 0xdc00 | (code_point & 0x3ff);
	}
	put_utf16_escape(buf, code_point);
	return len;
}

void qd_json_write_optional(struct qd_json_writer *json, const char *key, bool has_value, u64 value)
{
	if (has_value)
		qd_json_write_number(json, key, value);
	else
		qd_json_write_null(json, key);
}

void qd_json_write_string(struct qd_json_writer *json, const char *key, const char *value)
{
	if (!value) {
		qd_json_write_null(json, key);
		return;
	}
	put_opening(json, key, '"');
	while (*value) {
		u8 c = *value;

		reserve_token(json);
		if (c == '"' || c == '\\')
			qd_putc(&json->buf, '\\');
		if (c >= ' ' && c < 0x7f && c != '<')
			qd_putc(&json->buf, *value++);
		else
			value += put_escaped_character(&json->buf, value);
	}
	put_closing(json, '"');
}

void qd_json_write_line(struct qd_json_writer *json, const char *key, struct qd_buf *line)
{
	line->data[min_t(size_t, line->len, line->size - 1)] = 0;
	qd_json_write_string(json, key, (const char *)line->data);
	line->len = 0;
}

void qd_json_write_hex(struct qd_json_writer *json, const char *key, struct qd_blob bytes)
{
	put_opening(json, key, '"');
	for (u32 i = 0; i < bytes.len; i++) {
		reserve_token(json);
		put_hex_byte(&json->buf, bytes.data[i]);
	}
	put_closing(json, '"');
}

static void put_quoted(struct qd_json_writer *json, const char *key,
		       const struct qd_value_type *type, u64 value)
{
	put_opening(json, key, '"');
	qd_put_integer(&json->buf, type, value);
	put_closing(json, '"');
}

void qd_json_write_integer(struct qd_json_writer *json, const char *key,
			   const struct qd_value_type *type, u64 value)
{
	switch (type->kind) {
	case QD_VALUE_DEC:
		qd_json_write_number(json, key, value);
		break;
	case QD_VALUE_SIGNED:
		put_key(json, key);
		qd_put_integer(&json->buf, type, value);
		break;
	case QD_VALUE_BOOL:
		qd_json_write_bool(json, key, value);
		break;
	case QD_VALUE_FLAGS:
	case QD_VALUE_BITSET:
		qd_json_begin_array(json, key);
		for (; value; value &= value - 1)
			put_quoted(json, nullptr, type, value & -value);
		qd_json_end_array(json);
		break;
	default:
		put_quoted(json, key, type, value);
	}
}

/* QD_AVAILABLE is written as null, so that jq can test "if .unavailable". */
static bool is_available_reason(const struct qd_field *field, const void *record)
{
	return field->value_type == &qd_value_type_reason &&
	       qd_field_get(field, record) == QD_AVAILABLE;
}

void qd_json_write_field_as(struct qd_json_writer *json, const char *key,
			    const struct qd_field *field, const void *record)
{
	const void *value = qd_get_field_pointer(field, record);

	if (!qd_is_field_present(record, field->index) || is_available_reason(field, record)) {
		qd_json_write_null(json, key);
	} else if (qd_is_integer_type(field->value_type)) {
		qd_json_write_integer(json, key, field->value_type, qd_field_get(field, record));
	} else if (field->value_type->kind == QD_VALUE_STRING) {
		qd_json_write_string(json, key, *(const qd_str *)value);
	} else if (field->value_type->kind == QD_VALUE_BLOB) {
		qd_json_write_hex(json, key, *(const struct qd_blob *)value);
	} else {
		put_opening(json, key, '"');
		qd_put_value(&json->buf, field, record);
		put_closing(json, '"');
	}
}

/* The hot path of large outputs, so its callees are inlined. */
[[gnu::flatten]] void qd_json_write_field(struct qd_json_writer *json, const struct qd_field *field,
					  const void *record)
{
	put_key(json, nullptr);
	qd_putc(&json->buf, '"');
	qd_put_field_name(&json->buf, field);
	qd_put_bytes(&json->buf, "\":", 2);
	json->needs_comma = false;
	qd_json_write_field_as(json, nullptr, field, record);
}

void qd_json_write_fields(struct qd_json_writer *json, const struct qd_schema *schema,
			  const void *record)
{
	const struct qd_field *field;

	qd_for_each_field(field, schema)
		if (!(field->flags & QD_FIELD_DUMP_ONLY))
			qd_json_write_field(json, field, record);
}

void qd_json_write_record(struct qd_json_writer *json, const char *key,
			  const struct qd_schema *schema, const void *record)
{
	qd_json_begin_object(json, key);
	qd_json_write_fields(json, schema, record);
	qd_json_end_object(json);
}
