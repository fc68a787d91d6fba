/* SPDX-License-Identifier: GPL-2.0 */
/* Formats values for debugfs and the decoder. No output contains a space or a control byte. */
#ifndef QD_SHARED_FORMAT_PRINT_H
#define QD_SHARED_FORMAT_PRINT_H

#include "buffer.h"
#include "field.h"

void qd_put_dec(struct qd_buf *buf, u64 value);
void qd_put_hex(struct qd_buf *buf, u64 value); /* with 0x */
void qd_put_gid(struct qd_buf *buf, const struct qd_gid *gid);
void qd_put_ipv4(struct qd_buf *buf, const struct qd_gid *gid); /* the last four bytes of @gid */

/* Writes a space, a backslash and any byte that is not printable ASCII as \xNN. */
void qd_put_escaped(struct qd_buf *buf, const char *string);

/* Writes a value that has no name as a number. Joins flags with '|', or writes "none". */
void qd_put_integer(struct qd_buf *buf, const struct qd_value_type *value_type, u64 value);
void qd_put_value(struct qd_buf *buf, const struct qd_field *field, const void *record);

/*
 * Returns true if @field is present, has all of @required_flags, and is not suppressed by
 * QD_FIELD_DUMP_ONLY or QD_FIELD_OMIT_ZERO.
 */
static inline bool qd_is_field_shown(const struct qd_field *field, const void *record,
				     unsigned int required_flags)
{
	if ((field->flags & (required_flags | QD_FIELD_DUMP_ONLY)) != required_flags ||
	    !qd_is_field_present(record, field->index))
		return false;
	return !(field->flags & QD_FIELD_OMIT_ZERO) || qd_field_get(field, record);
}

static inline void qd_put_field_name(struct qd_buf *buf, const struct qd_field *field)
{
	u8 *out = qd_buf_reserve(buf, sizeof(field->name));

	if (out) {
		memcpy(out, field->name, sizeof(field->name));
		buf->len += field->name_len;
	}
}

/* Writes "name=value" and @separator for each field that qd_is_field_shown() accepts. */
void qd_put_fields(struct qd_buf *buf, const struct qd_schema *schema, const void *record,
		   unsigned int required_flags, char separator);

#endif
