// SPDX-License-Identifier: GPL-2.0
/* Avoids printf(), which would dominate the cost of listing 100,000 QPs. */
#include "print.h"

static const char digits[] = "0123456789abcdef";

static inline void put_number(struct qd_buf *buf, u64 value, unsigned int base, int width)
{
	char reversed[20];
	int len = 0;
	u8 *out;

	do {
		reversed[len++] = digits[qd_divide(&value, base)];
	} while (value || len < width);
	out = qd_buf_reserve(buf, len);
	if (!out)
		return;
	while (len)
		*out++ = reversed[--len];
	qd_buf_commit(buf, out);
}

void qd_put_dec(struct qd_buf *buf, u64 value)
{
	put_number(buf, value, 10, 1);
}

static void put_hex_digits(struct qd_buf *buf, u64 value, int width)
{
	put_number(buf, value, 16, width);
}

void qd_put_hex(struct qd_buf *buf, u64 value)
{
	qd_puts(buf, "0x");
	put_hex_digits(buf, value, 1);
}

static void put_groups(struct qd_buf *buf, u64 value, int group_count, int bits)
{
	while (group_count--) {
		put_hex_digits(buf, value >> (group_count * bits) & (BIT_ULL(bits) - 1), bits / 4);
		if (group_count)
			qd_putc(buf, ':');
	}
}

void qd_put_escaped(struct qd_buf *buf, const char *string)
{
	for (const u8 *c = (const u8 *)string; *c; c++) {
		if (*c > ' ' && *c < 0x7f && *c != '\\') {
			qd_putc(buf, (char)*c);
			continue;
		}
		qd_puts(buf, "\\x");
		put_hex_digits(buf, *c, 2);
	}
}

void qd_put_ipv4(struct qd_buf *buf, const struct qd_gid *gid)
{
	for (int i = 12; i < 16; i++) {
		qd_put_dec(buf, gid->raw[i]);
		if (i < 15)
			qd_putc(buf, '.');
	}
}

static u16 get_gid_group(const struct qd_gid *gid, size_t i)
{
	return gid->raw[2 * i] << 8 | gid->raw[2 * i + 1];
}

/*
 * Finds the longest run of two or more zero groups, which is written as "::". Returns its first
 * index, or 8 if there is none.
 */
static int find_zero_run(const struct qd_gid *gid, int *len)
{
	int start = 8;

	*len = 1;
	for (int i = 0, run = 0; i < 8; i++) {
		run = get_gid_group(gid, i) ? 0 : run + 1;
		if (run > *len) {
			*len = run;
			start = i + 1 - run;
		}
	}
	return start;
}

void qd_put_gid(struct qd_buf *buf, const struct qd_gid *gid)
{
	int len, run_start = find_zero_run(gid, &len);

	if (qd_gid_is_ipv4(gid)) {
		qd_puts(buf, "::ffff:");
		qd_put_ipv4(buf, gid);
		return;
	}
	for (int i = 0; i < 8; i++) {
		if (i == run_start) {
			qd_puts(buf, "::");
			i += len - 1;
			continue;
		}
		if (i && i != run_start + len)
			qd_putc(buf, ':');
		put_hex_digits(buf, get_gid_group(gid, i), 1);
	}
}

static void put_endpoint(struct qd_buf *buf, const struct qd_endpoint *endpoint)
{
	if (qd_gid_is_ipv4(&endpoint->ip)) {
		qd_put_ipv4(buf, &endpoint->ip);
	} else {
		qd_putc(buf, '[');
		qd_put_gid(buf, &endpoint->ip);
		qd_putc(buf, ']');
	}
	qd_putc(buf, ':');
	qd_put_dec(buf, endpoint->port[0] << 8 | endpoint->port[1]);
}

static void put_flags(struct qd_buf *buf, const struct qd_value_type *value_type, u64 value)
{
	if (!value)
		qd_puts(buf, "none");
	while (value) {
		unsigned int bit = __ffs64(value);
		const char *name = qd_get_value_name(
			value_type, value_type->kind == QD_VALUE_BITSET ? bit : BIT_ULL(bit));

		if (name)
			qd_puts(buf, name);
		else
			qd_put_hex(buf, BIT_ULL(bit));
		value &= value - 1;
		if (value)
			qd_putc(buf, '|');
	}
}

static void put_enum(struct qd_buf *buf, const struct qd_value_type *value_type, u64 value)
{
	const char *name = qd_get_value_name(value_type, value);

	if (name)
		qd_puts(buf, name);
	else
		qd_put_dec(buf, value);
}

void qd_put_integer(struct qd_buf *buf, const struct qd_value_type *value_type, u64 value)
{
	switch (value_type->kind) {
	case QD_VALUE_HEX:
		qd_put_hex(buf, value);
		break;
	case QD_VALUE_BOOL:
		qd_puts(buf, value ? "yes" : "no");
		break;
	case QD_VALUE_ENUM:
		put_enum(buf, value_type, value);
		break;
	case QD_VALUE_FLAGS:
	case QD_VALUE_BITSET:
		put_flags(buf, value_type, value);
		break;
	case QD_VALUE_GUID:
		put_groups(buf, value, 4, 16);
		break;
	case QD_VALUE_MAC:
		put_groups(buf, value, 6, 8);
		break;
	default:
		if (value_type->kind == QD_VALUE_SIGNED && (s64)value < 0) {
			qd_putc(buf, '-');
			value = -value;
		}
		qd_put_dec(buf, value);
	}
}

void qd_put_value(struct qd_buf *buf, const struct qd_field *field, const void *record)
{
	const void *value = qd_get_field_pointer(field, record);

	if (qd_is_integer_type(field->value_type))
		qd_put_integer(buf, field->value_type, qd_field_get(field, record));
	else if (field->value_type->kind == QD_VALUE_STRING)
		qd_put_escaped(buf, *(const qd_str *)value);
	else if (field->value_type->kind == QD_VALUE_GID)
		qd_put_gid(buf, value);
	else if (field->value_type->kind == QD_VALUE_ENDPOINT)
		put_endpoint(buf, value);
}

void qd_put_fields(struct qd_buf *buf, const struct qd_schema *schema, const void *record,
		   unsigned int required_flags, char separator)
{
	const struct qd_field *field;

	qd_for_each_field(field, schema) {
		if (!qd_is_field_shown(field, record, required_flags))
			continue;
		qd_put_field_name(buf, field);
		qd_putc(buf, '=');
		qd_put_value(buf, field, record);
		qd_putc(buf, separator);
	}
}
