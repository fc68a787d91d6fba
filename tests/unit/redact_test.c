// SPDX-License-Identifier: GPL-2.0
/* Checks which properties each replacement preserves, and that every private field is replaced. */
#include <arpa/inet.h>

#include <kselftest_harness.h>

#include "lib/dump_writer.h"
#include "read/dump/read.h"
#include "redact/dump.h"

#define SECRET "SeCrEt"
static constexpr u64 SECRET_NUMBER = 0x00007f5ec2e75ec2;

FIXTURE(redact)
{
	struct qd_redactor redactor;
	struct qd_drop_stats dropped;
};

FIXTURE_SETUP(redact)
{
	ASSERT_EQ(qd_redactor_init(&self->redactor), 0);
}

FIXTURE_TEARDOWN(redact)
{
	qd_redactor_free(&self->redactor);
}

static void set_secret_value(const struct qd_field *field, void *record)
{
	void *value = (u8 *)record + field->offset;

	if (field->value_type->kind == QD_VALUE_STRING)
		*(qd_str *)value = SECRET;
	else if (field->value_type->kind == QD_VALUE_BLOB)
		*(struct qd_blob *)value = (struct qd_blob){ (const u8 *)SECRET, sizeof(SECRET) };
	else if (qd_is_integer_type(field->value_type))
		qd_field_set(field, record, SECRET_NUMBER & (UINT64_MAX >> (64 - 8 * field->size)));
	else
		memcpy(value, SECRET "--" SECRET "--", sizeof(struct qd_gid));
	qd_mark_field_present(record, field->index);
}

static bool has_leaked(const struct qd_field *field, const void *before, const void *after)
{
	if (!qd_is_field_present(after, field->index))
		return false;
	if (field->value_type->kind == QD_VALUE_STRING)
		return strstr(*(const qd_str *)qd_get_field_pointer(field, after), SECRET);
	return !memcmp(qd_get_field_pointer(field, before), qd_get_field_pointer(field, after),
		       min_t(size_t, field->size, 8));
}

TEST_F(redact, replaces_every_private_field)
{
	const struct qd_field *field;
	unsigned int checked_count = 0;

	for (unsigned int type = 0; type < 2 * QD_RECORD_TYPES; type++) {
		const struct qd_schema *schema = qd_find_schema(type % QD_RECORD_TYPES);
		union qd_record before, after;

		if (type == QD_RECORD_TYPES)
			qd_redactor_finalize(&self->redactor);
		if (!schema)
			continue;
		memset(&before, 0, sizeof(before));
		qd_for_each_field(field, schema)
			if (field->value_type->privacy != QD_PUBLIC)
				set_secret_value(field, &before);
		after = before;
		qd_redact_record(&self->redactor, schema, &after, &self->dropped);
		qd_for_each_field(field, schema) {
			if (!self->redactor.finalized || field->value_type->privacy == QD_PUBLIC)
				continue;
			EXPECT_FALSE(has_leaked(field, &before, &after))
			TH_LOG("%s.%s", schema->name, field->name);
			checked_count++;
		}
	}
	EXPECT_GT(checked_count, 50);
}

TEST_F(redact, preserves_public_names)
{
	struct qd_thread thread = {};
	struct qd_qp qp = {};

	qd_set(&qp, kernel, true);
	qd_set(&qp, comm, "nvme_rdma");
	qd_set(&thread, user_stack, "read;rdma_acme_wait;?;main");
	qd_redact_record(&self->redactor, &qd_qp_schema, &qp, &self->dropped);
	qd_redact_record(&self->redactor, &qd_thread_schema, &thread, &self->dropped);
	EXPECT_STREQ(qp.comm, "nvme_rdma");
	EXPECT_STREQ(thread.user_stack, "read;function;?;main");
	EXPECT_STREQ(qd_redact_device(&self->redactor, "mlx5_10"), "mlx5_10");
	EXPECT_STREQ(qd_redact_device(&self->redactor, "rocep59s0f1"), "rocep59s0f1");
	EXPECT_STREQ(qd_redact_device(&self->redactor, "ibx0c42a10300112233"), "device");
	EXPECT_STREQ(qd_redact_device(&self->redactor, "rxe_acme"), "device");
}

static struct qd_gid parse_gid(const char *text)
{
	struct qd_gid gid;

	inet_pton(AF_INET6, text, gid.raw);
	return gid;
}

static struct qd_gid anonymize_address(const struct qd_anonymizer *anonymizer, const char *text)
{
	struct qd_gid gid = parse_gid(text);

	qd_anonymize_gid(anonymizer, &gid);
	return gid;
}

static int get_common_prefix_length(struct qd_gid a, struct qd_gid b)
{
	int bit = 0;

	while (bit < 128 && !((a.raw[bit / 8] ^ b.raw[bit / 8]) & 0x80 >> bit % 8))
		bit++;
	return bit;
}

/* Repeated with many keys, because the cycle walk around special ranges depends on the key. */
TEST(preserves_address_type_and_subnet)
{
	static const struct {
		const char *a, *b;
		int preserved_bits;
	} cases[] = {
		{ "::ffff:10.1.2.3", "::ffff:10.1.2.200", 96 },
		{ "::ffff:192.168.7.1", "::ffff:192.169.7.1", 96 },
		{ "::ffff:169.254.1.1", "::ffff:169.254.1.2", 112 },
		{ "::ffff:127.0.0.1", "::ffff:127.0.0.2", 128 },
		{ "::", "::1", 128 },
		{ "fe80::e42:a1ff:fe11:2233", "fe80::e42:a1ff:fe11:2234", 64 },
		{ "2001:db8:1:2::5", "2001:db8:1:3::5", 3 },
		{ "fd00:1::1:5", "fd00:1::2:5", 8 },
	};
	struct qd_anonymizer anonymizer;

	for (int round = 0; round < 500; round++) {
		ASSERT_EQ(qd_anonymizer_init(&anonymizer), 0);
		for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
			struct qd_gid a = anonymize_address(&anonymizer, cases[i].a);
			struct qd_gid b = anonymize_address(&anonymizer, cases[i].b);

			ASSERT_GE(get_common_prefix_length(a, parse_gid(cases[i].a)),
				  cases[i].preserved_bits);
			ASSERT_EQ(get_common_prefix_length(a, b),
				  get_common_prefix_length(parse_gid(cases[i].a),
							   parse_gid(cases[i].b)));
			if (cases[i].preserved_bits == 96)
				ASSERT_TRUE(a.raw[12] && a.raw[12] != 127 && a.raw[12] < 224);
		}
	}
}

TEST_F(redact, anonymizes_keys_and_ids)
{
	const struct qd_anonymizer *anonymizer = &self->redactor.anonymizer;
	u32 key = qd_anonymize_key(anonymizer, 0x1a2b00);
	u64 mac = qd_anonymize_mac(anonymizer, 0x0c42a1112233);

	EXPECT_NE(key, qd_anonymize_key(anonymizer, 0x1a2b01));
	EXPECT_EQ(key >> 8, qd_anonymize_key(anonymizer, 0x1a2bff) >> 8);
	EXPECT_NE(key >> 8, qd_anonymize_key(anonymizer, 0x1a2a00) >> 8);
	EXPECT_EQ(qd_anonymize_key(anonymizer, 0), 0);
	EXPECT_EQ(qd_anonymize_qkey(anonymizer, 0x80010000), 0x80010000);
	EXPECT_EQ(qd_anonymize_qkey(anonymizer, 0x8badf00d) >> 31, 1);
	EXPECT_EQ(qd_anonymize_qkey(anonymizer, 0x1badf00d) >> 31, 0);
	EXPECT_EQ(qd_anonymize_id(anonymizer, 42), 42);
	EXPECT_EQ(qd_anonymize_guid(anonymizer, 0x0e42a1fffe112233) & 0xffffff, mac & 0xffffff);
}

TEST_F(redact, preserves_offsets_within_mr)
{
	const u64 mr = 0x7f1234567040, length = 40ULL << 30, heap = 0x1a2b010,
		  distant = 0x7ffe00001000;
	struct qd_address_map *map = &self->redactor.addresses;
	u64 translated;

	qd_address_map_add_mr(map, mr, length, 0x100, 0x100);
	qd_address_map_add_mr(map, 0, UINT64_MAX, 0x200, 0x200);
	qd_address_map_add_mr(map, 0, 1 << 30, 0x300, 0x301);
	qd_address_map_add(map, mr - 8);
	qd_address_map_add(map, mr + length + 8);
	qd_address_map_add(map, heap);
	qd_address_map_add(map, distant);
	qd_address_map_finalize(map);

	translated = qd_address_map_translate(map, mr, 0x100);
	EXPECT_NE(translated, mr);
	EXPECT_EQ(translated % 4096, mr % 4096);
	EXPECT_EQ(qd_address_map_translate(map, mr + length / 2, 0x100), translated + length / 2);
	EXPECT_EQ(qd_address_map_translate(map, mr - 8, 0x100), translated - 8);
	EXPECT_EQ(qd_address_map_translate(map, mr + length + 8, 0x100), translated + length + 8);
	EXPECT_GT(qd_address_map_translate(map, distant, 0x100), translated + length);
	EXPECT_LT(qd_address_map_translate(map, distant, 0x100), translated + length + (1 << 20));
	EXPECT_EQ(qd_address_map_translate(map, 0, 0x100), 0);

	/* An address is an offset only if it is used with the key of a zero-based MR. */
	EXPECT_EQ(qd_address_map_translate(map, heap, 0x301), heap);
	EXPECT_NE(qd_address_map_translate(map, heap, 0x200), heap);
}

static struct qd_blob make_dump_with_unknown_data(void)
{
	struct qd_header header = test_make_header("a", 1);
	char *bytes;
	size_t len;
	FILE *out = open_memstream(&bytes, &len);
	struct test_dump *dump = test_dump_begin(out, &header);

	test_dump_begin_frame(dump, &qd_device_schema, &(struct qd_device){});
	qd_put_bytes(&dump->buf, "\xc8\x06\x00" SECRET, 9);
	qd_put_bytes(&dump->buf, "\x04\x0b\x00\x02\x01\xf1\x01\x06" SECRET, 14);
	qd_put_bytes(&dump->buf, "\x04\x08\x00\x0f\x7f" SECRET, 11);
	test_dump_end(dump);
	fclose(out);
	return (struct qd_blob){ (u8 *)bytes, len };
}

TEST_F(redact, drops_unknown_and_malformed_data)
{
	struct qd_blob dump = make_dump_with_unknown_data();
	struct qd_model model = {};
	char *copy;
	size_t len;
	FILE *out = open_memstream(&copy, &len);

	qd_redact_dump(&self->redactor, dump, nullptr, &(struct qd_drop_stats){});
	qd_redactor_finalize(&self->redactor);
	qd_redact_dump(&self->redactor, dump, out, &self->dropped);
	fclose(out);
	EXPECT_EQ(memmem(copy, len, SECRET, strlen(SECRET)), NULL);
	EXPECT_EQ(self->dropped.unknown_records, 1);
	EXPECT_EQ(self->dropped.unknown_fields, 1);
	EXPECT_EQ(self->dropped.bad_records, 1);

	qd_read_dump_bytes(&model, (struct qd_blob){ (u8 *)copy, len }, "copy");
	EXPECT_EQ(model.dumps.items[0]->damage.records, 1);
	EXPECT_EQ(model.dumps.items[0]->devs.items[0]->tables[QD_REC_PORT].count, 1);
	qd_model_free(&model);
	free((void *)dump.data);
	free(copy);
}

TEST_HARNESS_MAIN
