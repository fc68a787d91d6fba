/* SPDX-License-Identifier: GPL-2.0 */
/* A streaming JSON writer. Its output is ASCII, and safe inside an HTML script element. */
#ifndef QD_RENDER_JSON_WRITER_H
#define QD_RENDER_JSON_WRITER_H

#include <stdio.h>

#include "shared/format/buffer.h"
#include "shared/format/field.h"

struct qd_json_writer {
	FILE *out;
	struct qd_buf buf;
	bool needs_comma; /* before the next value */
	u8 bytes[64 << 10];
};

void qd_json_begin_document(struct qd_json_writer *json, FILE *out);
void qd_json_end_document(struct qd_json_writer *json);

/* In all functions, @key must need no escaping; it is nullptr for an array element. */
void qd_json_begin_object(struct qd_json_writer *json, const char *key);
void qd_json_end_object(struct qd_json_writer *json);
void qd_json_begin_array(struct qd_json_writer *json, const char *key);
void qd_json_end_array(struct qd_json_writer *json);

void qd_json_write_null(struct qd_json_writer *json, const char *key);
void qd_json_write_bool(struct qd_json_writer *json, const char *key, bool value);
void qd_json_write_number(struct qd_json_writer *json, const char *key, u64 value);

/* Writes @value if @has_value is set, and null otherwise. */
void qd_json_write_optional(struct qd_json_writer *json, const char *key, bool has_value,
			    u64 value);

/* Writes null if @value is nullptr. Replaces each invalid UTF-8 byte with U+FFFD. */
void qd_json_write_string(struct qd_json_writer *json, const char *key, const char *value);

/* Writes the contents of @line as a string, then clears @line. */
void qd_json_write_line(struct qd_json_writer *json, const char *key, struct qd_buf *line);

/* Writes a string with two hex digits for each byte. */
void qd_json_write_hex(struct qd_json_writer *json, const char *key, struct qd_blob bytes);

/* Writes named and hex values as strings, and flags as an array of strings. */
void qd_json_write_integer(struct qd_json_writer *json, const char *key,
			   const struct qd_value_type *type, u64 value);

/*
 * Write one field under @key, one field under its name, or all fields of @schema that are not
 * dump-only. An absent field is null.
 */
void qd_json_write_field_as(struct qd_json_writer *json, const char *key,
			    const struct qd_field *field, const void *record);
void qd_json_write_field(struct qd_json_writer *json, const struct qd_field *field,
			 const void *record);
void qd_json_write_fields(struct qd_json_writer *json, const struct qd_schema *schema,
			  const void *record);

/* Writes a JSON object that contains the fields of @record. */
void qd_json_write_record(struct qd_json_writer *json, const char *key,
			  const struct qd_schema *schema, const void *record);

#endif
