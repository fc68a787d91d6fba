// SPDX-License-Identifier: GPL-2.0
/* The dump format: records, packed words, frames, and values as text. */
#include <arpa/inet.h>
#include <kselftest_harness.h>

#include "lib/random.h"
#include "shared/format/frame.h"
#include "shared/format/print.h"

#define BYTES(text) ((struct qd_blob){ (const u8 *)(text), sizeof(text) - 1 })

static u8 bytes[8192], corrupted[8192];

static struct qd_blob to_blob(const struct qd_buf *buf)
{
	return (struct qd_blob){ buf->data, buf->len };
}

static void set_random_field(const struct qd_field *field, void *record)
{
	static const char *const strings[] = { "", "app", "\xff\n with spaces" };
	void *value = (u8 *)record + field->offset;

	if (qd_is_integer_type(field->value_type)) {
		qd_field_set(field, record, get_random_u64());
		return;
	}
	if (field->value_type->kind == QD_VALUE_STRING)
		*(qd_str *)value = strings[get_random_below(ARRAY_SIZE(strings))];
	else if (field->value_type->kind == QD_VALUE_BLOB)
		*(struct qd_blob *)value =
			(struct qd_blob){ (const u8 *)"\0\1\2\3", get_random_below(5) };
	else
		fill_random_bytes(value, field->size);
	qd_mark_field_present(record, field->index);
}

static const struct qd_schema *fill_random_record(union qd_record *record)
{
	const struct qd_schema *schema = nullptr;
	const struct qd_field *field;

	while (!schema)
		schema = qd_find_schema(get_random_below(256));
	memset(record, 0, sizeof(*record));
	qd_for_each_field(field, schema)
		if (get_random_below(4))
			set_random_field(field, record);
	return schema;
}

static bool are_fields_equal(const struct qd_field *field, const void *a, const void *b)
{
	const void *left = qd_get_field_pointer(field, a), *right = qd_get_field_pointer(field, b);
	const struct qd_blob *x = left, *y = right;

	if (qd_is_field_present(a, field->index) != qd_is_field_present(b, field->index))
		return false;
	if (qd_is_field_present(a, field->index) && field->value_type->kind == QD_VALUE_STRING)
		return !strcmp(*(const qd_str *)left, *(const qd_str *)right);
	if (qd_is_field_present(a, field->index) && field->value_type->kind == QD_VALUE_BLOB)
		return x->len == y->len && !memcmp(x->data, y->data, x->len);
	return !memcmp(left, right, field->size);
}

TEST(records_round_trip)
{
	srand48(1);
	for (int iteration = 0; iteration < 3000; iteration++) {
		struct qd_buf buf = qd_buf_wrap(bytes, sizeof(bytes));
		union qd_record record, parsed;
		const struct qd_schema *schema = fill_random_record(&record);
		const struct qd_field *field;
		struct qd_blob remaining, fields;

		qd_put_record(&buf, schema, &record);
		remaining = to_blob(&buf);
		memset(&parsed, 0, sizeof(parsed));
		ASSERT_EQ(schema->type, qd_parse_next_record(&remaining, &fields));
		ASSERT_EQ(0, remaining.len);
		ASSERT_EQ(0, qd_parse_fields(fields, schema, &parsed));
		qd_for_each_field(field, schema)
			ASSERT_TRUE(are_fields_equal(field, &record, &parsed));
	}
}

TEST(oversized_record_sets_overflow_within_bounds)
{
	srand48(2);
	for (int iteration = 0; iteration < 1000; iteration++) {
		struct qd_buf large = qd_buf_wrap(bytes, sizeof(bytes)), small;
		union qd_record record;
		const struct qd_schema *schema = fill_random_record(&record);
		size_t size;

		qd_put_record(&large, schema, &record);
		size = get_random_below(large.len);
		small = qd_buf_wrap(malloc(size), size);
		qd_put_record(&small, schema, &record);
		ASSERT_TRUE(small.overflowed);
		free(small.data);
	}
}

/* These bytes define the format. If they change, saved dumps can no longer be read. */
TEST(frame_matches_reference_bytes)
{
	struct qd_blob expected =
		BYTES("\x89QDF\6\0\2\0\x0c\0\0\0\7\0\0\0\6\x09\0\2\x9c\3\5\4app\0");
	struct qd_buf buf = qd_buf_wrap(bytes, sizeof(bytes));
	struct qd_owner owner = { 0 };

	qd_set(&owner, pid, 412);
	qd_set(&owner, comm, "app");
	qd_frame_begin(&buf);
	qd_put_record(&buf, &qd_owner_schema, &owner);
	qd_frame_end(&buf, 0, 2, 7);
	ASSERT_EQ(expected.len + 4, buf.len);
	EXPECT_EQ(0, memcmp(expected.data, bytes, expected.len));
	/* The CRC32 of any data followed by its own CRC32 is this constant. */
	EXPECT_EQ(0x2144df1c, crc32(0, bytes, buf.len));
}

TEST(unknown_tags_and_oversized_values_are_skipped)
{
	struct qd_owner owner = { 0 };

	/* Tags 100 and 1000, then a pid that is too wide, then threads. */
	ASSERT_EQ(0, qd_parse_fields(
			     BYTES("\xc8\x01\x05\xd1\x0f\x02xy\x02\x80\x80\x80\x80\x10\x0a\x03"),
			     &qd_owner_schema, &owner));
	EXPECT_FALSE(qd_has(&owner, pid));
	EXPECT_TRUE(qd_is(&owner, threads, 3));
}

TEST(malformed_fields_are_rejected)
{
	const struct qd_blob malformed[] = {
		BYTES("\x02"),	    BYTES("\x02\x80"),	 BYTES("\x05\x09x\0"),
		BYTES("\x05\x01x"), BYTES("\x03\x01\0"), BYTES("\x05\0"),
	};
	struct qd_owner owner = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(malformed); i++)
		EXPECT_EQ(-EBADMSG, qd_parse_fields(malformed[i], &qd_owner_schema, &owner));
}

TEST(packed_words_round_trip_and_truncation_is_rejected)
{
	srand48(3);
	for (int iteration = 0; iteration < 2000; iteration++) {
		u32 words[256], parsed[256];
		size_t len = 4 * get_random_below(257);
		struct qd_buf buf = qd_buf_wrap(bytes, QD_PACKED_MAX(len));

		for (size_t i = 0; i < ARRAY_SIZE(words); i++)
			words[i] = get_random_below(4) < iteration % 5 ? get_random_u64() : 0;
		qd_pack_words(&buf, words, len);
		ASSERT_FALSE(buf.overflowed);
		ASSERT_EQ(len, qd_unpack_words(to_blob(&buf), parsed, len));
		ASSERT_EQ(0, memcmp(words, parsed, len));
		ASSERT_TRUE(!len || qd_unpack_words(to_blob(&buf), parsed, len - 4) == -EBADMSG);
		buf.len = get_random_below(buf.len);
		ASSERT_EQ(-EBADMSG, qd_unpack_words(to_blob(&buf), parsed, sizeof(parsed)));
	}
}

TEST(truncated_or_corrupted_frame_is_rejected)
{
	struct qd_buf buf = qd_buf_wrap(bytes, sizeof(bytes));
	union qd_record record;
	struct qd_frame frame;

	srand48(4);
	qd_frame_begin(&buf);
	for (int i = 0; i < 3; i++)
		qd_put_record(&buf, fill_random_record(&record), &record);
	qd_frame_end(&buf, 0, 1, 5);
	ASSERT_EQ(buf.len, qd_frame_parse(bytes, buf.len, &frame));
	for (size_t len = 0; len < buf.len; len++)
		ASSERT_EQ(-EAGAIN, qd_frame_parse(bytes, len, &frame));
	for (size_t bit = 0; bit < 8 * buf.len; bit++) {
		memcpy(corrupted, bytes, buf.len);
		corrupted[bit / 8] ^= 1 << bit % 8;
		ASSERT_GT(0, qd_frame_parse(corrupted, buf.len, &frame));
	}
}

static const char *format_integer(const struct qd_value_type *value_type, u64 value)
{
	struct qd_buf buf = qd_buf_wrap(bytes, sizeof(bytes));

	qd_put_integer(&buf, value_type, value);
	qd_putc(&buf, 0);
	return (const char *)bytes;
}

TEST(integers_as_text)
{
	EXPECT_STREQ("18446744073709551615", format_integer(&qd_value_type_dec, -1));
	EXPECT_STREQ("-9223372036854775808", format_integer(&qd_value_type_delta, BIT_ULL(63)));
	EXPECT_STREQ("0x0", format_integer(&qd_value_type_hex, 0));
	EXPECT_STREQ("RTS", format_integer(&qd_value_type_qp_state, QD_QPS_RTS));
	EXPECT_STREQ("99", format_integer(&qd_value_type_qp_state, 99));
	EXPECT_STREQ("none", format_integer(&qd_value_type_send_flags, 0));
	EXPECT_STREQ("FENCE|SIGNALED|0x4000", format_integer(&qd_value_type_send_flags, 0x4003));
	EXPECT_STREQ("CQ_ERR|QP_REQ_ERR", format_integer(&qd_value_type_async_events, 5));
	EXPECT_STREQ("0002:c903:000a:0b0c",
		     format_integer(&qd_value_type_guid, 0x0002c903000a0b0c));
	EXPECT_STREQ("02:00:00:00:0a:ff", format_integer(&qd_value_type_mac, 0x020000000aff));
}

TEST(gids_match_inet_ntop)
{
	srand48(5);
	for (int iteration = 0; iteration < 5000; iteration++) {
		struct qd_buf buf = qd_buf_wrap(bytes, sizeof(bytes));
		char expected[INET6_ADDRSTRLEN];
		u16 groups[8];

		for (size_t i = 0; i < ARRAY_SIZE(groups); i++)
			groups[i] = get_random_below(2) ? 0 :
				    get_random_below(4) ? get_random_u64() :
							  0xffff;
		inet_ntop(AF_INET6, groups, expected, sizeof(expected));
		/* Only inet_ntop() uses the obsolete "::1.2.3.4" notation. */
		if (strchr(expected, '.') && groups[5] != 0xffff)
			continue;
		qd_put_gid(&buf, (const struct qd_gid *)groups);
		qd_putc(&buf, 0);
		ASSERT_STREQ(expected, (const char *)bytes);
	}
}

TEST(values_contain_no_space_or_control_byte)
{
	srand48(6);
	for (int iteration = 0; iteration < 1000; iteration++) {
		struct qd_buf buf = qd_buf_wrap(bytes, sizeof(bytes));
		union qd_record record;

		qd_put_fields(&buf, fill_random_record(&record), &record, 0, ',');
		for (size_t i = 0; i < buf.len; i++)
			ASSERT_TRUE(bytes[i] > ' ' && bytes[i] < 0x7f);
	}
}

TEST_HARNESS_MAIN
