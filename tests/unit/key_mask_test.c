// SPDX-License-Identifier: GPL-2.0
/* Tests the masking of memory keys in ring entries, driver structs and the log, and its verdicts. */
#include <kselftest_harness.h>

#include "analysis/diagnose.h"
#include "lib/dump_writer.h"
#include "lib/random.h"
#include "model/memory_key.h"
#include "read/dump/read.h"
#include "redact/key_log.h"
#include "redact/key_mask.h"
#include "rules/rules.h"
#include "shared/drivers/codecs.h"
#include "shared/format/members.h"
#include "shared/format/print.h"
#include "util/memstream.h"

constexpr u32 KEY = 0x5ec2e7a1;
constexpr u64 MR_ADDRESS = 0x7f0000001000;

/* Reads the dump in @stream into @model. */
static void read_dump(struct qd_model *model, struct qd_memstream *stream, bool masked)
{
	struct qd_blob dump = { (u8 *)stream->text, stream->len };
	struct qd_memstream copy = {};
	struct qd_key_mask mask;

	if (masked) {
		qd_key_mask_init(&mask);
		qd_mask_dump_keys(&mask, dump, qd_memstream_open(&copy));
		dump = qd_memstream_close(&copy);
		qd_key_mask_free(&mask);
	}
	qd_read_dump_bytes(model, dump, "dump");
	free(copy.text);
}

static struct test_dump *begin_dump(struct qd_memstream *stream, const char *host,
				    struct qd_device device)
{
	struct qd_header header = test_make_header(host, 1);
	struct test_dump *dump = test_dump_begin(qd_memstream_open(stream), &header);

	qd_set(&device, name, "dev0");
	test_dump_begin_frame(dump, &qd_device_schema, &device);
	return dump;
}

static void end_dump(struct test_dump *dump, struct qd_memstream *stream)
{
	test_dump_end(dump);
	qd_memstream_close(stream);
}

static const void *get_first_object(const struct qd_model *model, enum qd_record_type type)
{
	return model->hosts.items[0]->newest->devs.items[0]->tables[type].items[0];
}

/* Small numbers and zeros make valid opcodes and counts likely. */
static void fill_entry(u8 *bytes, size_t len)
{
	u32 zero_percent = get_random_below(90);

	for (size_t i = 0; i < len; i++)
		bytes[i] = get_random_below(100) < zero_percent ? 0 :
			   get_random_below(2)			? get_random_below(12) :
								  get_random_below(256);
}

static void write_random_ring(struct qd_memstream *stream, struct qd_ring *ring)
{
	struct test_dump *dump = begin_dump(stream, "a", (struct qd_device){});
	struct qd_qp qp = {};
	u8 bytes[256];

	qd_set(&qp, lqpn, 17);
	test_dump_begin_frame(dump, &qd_qp_schema, &qp);
	test_dump_add_record(dump, &qd_ring_schema, ring);
	for (u32 slot = 0; slot < 200; slot++) {
		fill_entry(bytes, sizeof(bytes));
		test_dump_add_entry(dump, ring, slot, true,
				    (struct qd_blob){ bytes, ring->stride });
	}
	end_dump(dump, stream);
}

/* Prints @record with each key cut to its fingerprint. Returns the number of unmasked keys. */
static u32 print_comparable(struct qd_buf *text, const struct qd_schema *schema, void *record)
{
	const struct qd_field *field;
	u32 unmasked_count = 0;

	qd_for_each_field(field, schema) {
		if (field->value_type->privacy != QD_PRIVATE_KEY || !qd_field_get(field, record))
			continue;
		unmasked_count += qd_field_get(field, record) >> 24 != 0x80;
		qd_field_set(field, record, qd_field_get(field, record) & QD_KEY_FINGERPRINT_MASK);
	}
	qd_put_fields(text, schema, record, 0, ' ');
	return unmasked_count;
}

/* Prints the next entry of @entries to @text. Returns the number of its unmasked keys. */
static u32 print_next_entry(char text[static 8192], struct qd_blob *entries,
			    const struct qd_ring *ring)
{
	struct qd_buf buf = qd_buf_wrap(text, 8192);
	struct qd_entry entry;
	u32 unmasked_count;

	qd_parse_next_entry(entries, ring, &entry);
	unmasked_count = print_comparable(&buf, entry.schema, &entry.head);
	for (u32 i = 0; i < entry.sge_count; i++)
		unmasked_count += print_comparable(&buf, &qd_sge_schema, &entry.sge[i]);
	qd_putc(&buf, 0);
	return unmasked_count;
}

/* Returns the number of keys in the original. */
static u32 check_random_ring(struct __test_metadata *_metadata, struct qd_ring *ring)
{
	struct qd_model models[2] = {};
	struct qd_memstream stream;
	struct qd_blob entries[2];
	char original[8192], masked[8192];
	u32 key_count = 0;

	write_random_ring(&stream, ring);
	for (size_t i = 0; i < 2; i++) {
		read_dump(&models[i], &stream, i);
		qd_model_finish(&models[i]);
		entries[i] = qd_get_live_entries(
			qd_find_queue(get_first_object(&models[i], QD_REC_QP), ring->kind));
	}
	while (entries[0].len) {
		key_count += print_next_entry(original, &entries[0], ring);
		ASSERT_EQ(print_next_entry(masked, &entries[1], ring), 0)
		TH_LOG("codec %u: %s", ring->codec, original);
		ASSERT_STREQ(original, masked) TH_LOG("codec %u", ring->codec);
	}
	qd_model_free(&models[0]);
	qd_model_free(&models[1]);
	free(stream.text);
	return key_count;
}

TEST(every_codec_masks_its_keys_and_nothing_else)
{
	u32 key_count = 0;

	for (u32 id = 0; id < QD_MAX_CODECS; id++) {
		for (u32 variant = 0; qd_find_codec(id) && variant < 24; variant++) {
			struct qd_ring ring = {};

			qd_set(&ring, codec, id);
			qd_set(&ring, kind, variant & 1 ? QD_RING_SQ : QD_RING_RQ);
			if (qd_find_codec(id)->is_completion)
				qd_set(&ring, kind, QD_RING_CQ);
			qd_set(&ring, kernel, variant & 2);
			qd_set(&ring, big_endian, variant & 4);
			qd_set(&ring, stride, 64 << variant / 8);
			key_count += check_random_ring(_metadata, &ring);
		}
	}
	EXPECT_GT(key_count, 1000);
}

static void add_member(struct qd_buf *list, const char *name, u8 kind, u32 word, u8 shift, u8 bits)
{
	struct qd_member_entry entry = { kind,	0,    kind != QD_MEMBER_STRUCT,
					 shift, bits, cpu_to_le32(word) };

	qd_put_bytes(list, &entry, sizeof(entry));
	qd_put_bytes(list, name, strlen(name) + 1);
}

TEST(driver_struct_loses_only_its_keys)
{
	const u64 words[] = { 7ULL << 32 | KEY, (u64)KEY << 32 | KEY >> 8, 9ULL << 32 | 0xffff };
	char list_bytes[256], text[256];
	struct qd_buf list = qd_buf_wrap(list_bytes, sizeof(list_bytes));
	struct qd_buf buf = qd_buf_wrap(text, sizeof(text));
	struct qd_members members = { .word_count = ARRAY_SIZE(words) };
	struct qd_packed_members packed;
	struct qd_device device = {};
	struct qd_memstream stream;
	struct qd_model model = {};
	union qd_record mr;
	struct test_dump *dump;

	add_member(&list, "toy_mr", QD_MEMBER_STRUCT, 0, 0, 0);
	add_member(&list, "rkey", QD_MEMBER_NUMBER, 0, 0, 32);
	add_member(&list, "overlay", QD_MEMBER_NUMBER, 0, 16, 16);
	add_member(&list, "stage", QD_MEMBER_NUMBER, 0, 32, 32);
	add_member(&list, "index", QD_MEMBER_NUMBER, 1, 0, 32);
	add_member(&list, "inval_stag", QD_MEMBER_NUMBER, 1, 32, 32);
	add_member(&list, "pkey", QD_MEMBER_NUMBER, 2, 0, 16);
	add_member(&list, "qkey", QD_MEMBER_NUMBER, 2, 32, 32);
	qd_set(&device, mr_members, ((struct qd_blob){ list.data, list.len }));
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		members.words.full[i] = cpu_to_le64(words[i]);
	memset(&mr, 0, sizeof(mr));
	qd_set(&mr.mr, mrn, 1);
	qd_members_pack(&members, &packed, &mr.object);
	dump = begin_dump(&stream, "a", device);
	test_dump_begin_frame(dump, &qd_mr_schema, &mr);
	/* In MR 2, the member "stage" has the key. */
	qd_set(&mr.mr, mrn, 2);
	qd_set(&mr.mr, rkey, KEY);
	members.words.full[0] = cpu_to_le64((u64)KEY << 32);
	qd_unset(&mr.object, driver_repeats);
	qd_members_pack(&members, &packed, &mr.object);
	test_dump_begin_frame(dump, &qd_mr_schema, &mr);
	end_dump(dump, &stream);
	read_dump(&model, &stream, true);
	qd_model_finish(&model);

	ASSERT_TRUE(qd_members_unpack(&members, &model.dumps.items[0]->devs.items[0]->info,
				      QD_REC_MR, get_first_object(&model, QD_REC_MR)));
	qd_put_members(&buf, &members);
	qd_putc(&buf, 0);
	EXPECT_STREQ(text, "struct=toy_mr\nrkey=withheld\noverlay=withheld\nstage=7\n"
			   "index=withheld\ninval_stag=withheld\npkey=65535\nqkey=9\n");
	EXPECT_EQ(le64_to_cpu(members.words.full[0]), 7ULL << 32);
	EXPECT_EQ(members.words.full[1], 0);
	EXPECT_FALSE(qd_has((const struct qd_mr *)qd_find_object(
				    model.dumps.items[0]->devs.items[0], QD_REC_MR, 2),
			    driver_words));
	qd_model_free(&model);
	free(stream.text);
}

TEST(log_loses_only_its_keys)
{
	static const char *const lines[][2] = {
		{ "rxe0: check_rkey: no MR matching rkey 0x2a1",
		  "rxe0: check_rkey: no MR matching rkey 0x***" },
		{ "lkey=0x1f00, STag 00ab12cd, mkey(77)", "lkey=0x****, STag ********, mkey(**)" },
		{ "siw0: MEM[0x5ec2e700] pkey 0xffff qkey 0xb1b P_Key 0x8001",
		  "siw0: MEM[0x********] pkey 0xffff qkey 0xb1b P_Key 0x8001" },
		{ "AE qpid 9 wrid.hi 0x5ec2e7a1 wrid.lo 0x3",
		  "AE qpid 9 wrid.hi 0x******** wrid.lo 0x3" },
		{ "] cqe_dump: 00000020: 00 00 00 11 5e c2 e7 a1 00\n] cqe_dump: 00000030: 00 00 00 00 03",
		  "] cqe_dump: 00000020: 00 00 00 11 00 00 00 00 00\n] cqe_dump: 00000030: 00 00 00 00 03" },
		{ "] dump error cqe\n] 00000000 00000000 00000000 00000000\n] 00000000 00000000 00000000 00000000\n"
		  "] 00000011 5ec2e7a1 00000000 00000000\n] 00000000 01008115 08000abc 0102f0d3\n",
		  "] dump error cqe\n] 00000000 00000000 00000000 00000000\n] 00000000 00000000 00000000 00000000\n"
		  "] 00000011 00000000 00000000 00000000\n] 00000000 01008115 08000abc 0102f0d3\n" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(lines); i++) {
		char *text = qd_asprintf("%s", lines[i][0]);

		qd_mask_log_keys(text);
		EXPECT_STREQ(lines[i][1], text);
		free(text);
	}
}

/* QP 17 of host a has failed on a WRITE to QP 17 of host b. MR 2 of each host has KEY. */
struct failed_write {
	u32 rkey;
	u64 remote_offset;
};

static void add_failed_write(struct test_dump *dump, const struct failed_write *write)
{
	struct qd_ring ring = {};
	struct qd_wqe wqe = {};

	qd_set(&ring, kind, QD_RING_SQ);
	qd_set(&ring, outstanding, 0);
	test_dump_add_record(dump, &qd_ring_schema, &ring);
	qd_set(&wqe, opcode, QD_WR_RDMA_WRITE);
	qd_set(&wqe, status, QD_WC_REM_ACCESS_ERR);
	qd_set(&wqe, length, 64);
	qd_set(&wqe, rkey, write->rkey);
	qd_set(&wqe, remote_addr, MR_ADDRESS + write->remote_offset);
	test_dump_add_record(dump, &qd_wqe_schema, &wqe);
}

static void add_mr(struct test_dump *dump, u32 mrn, u32 key, u64 address)
{
	struct qd_mr mr = {};

	qd_set(&mr, mrn, mrn);
	qd_set(&mr, pdn, 1);
	qd_set(&mr, lkey, key);
	qd_set(&mr, rkey, key);
	qd_set(&mr, iova, address);
	qd_set(&mr, mrlen, 4096);
	test_dump_begin_frame(dump, &qd_mr_schema, &mr);
}

static void read_host(struct qd_model *model, bool is_requester, const struct failed_write *write,
		      bool masked)
{
	struct qd_memstream stream;
	struct test_dump *dump =
		begin_dump(&stream, is_requester ? "a" : "b", (struct qd_device){});
	struct qd_port_gid gid = {};
	struct qd_port port = {};
	struct qd_qp qp = {};

	qd_set(&port, port, 1);
	qd_set(&port, protocol, QD_PROTOCOL_ROCE);
	qd_set(&port, state, QD_PORT_ACTIVE);
	test_dump_add_record(dump, &qd_port_schema, &port);
	qd_set(&gid, port, 1);
	qd_set(&gid, gid, ((struct qd_gid){ { 0x20, [15] = 1 + is_requester } }));
	test_dump_add_record(dump, &qd_port_gid_schema, &gid);
	qd_set(&qp, lqpn, 17);
	qd_set(&qp, rqpn, 17);
	qd_set(&qp, pid, 100);
	qd_set(&qp, pdn, 1);
	qd_set(&qp, port, 1);
	qd_set(&qp, type, QD_QPT_RC);
	qd_set(&qp, state, QD_QPS_ERR);
	qd_set(&qp, sgid, gid.gid);
	qd_set(&qp, dgid, ((struct qd_gid){ { 0x20, [15] = 2 - is_requester } }));
	test_dump_begin_frame(dump, &qd_qp_schema, &qp);
	if (is_requester)
		add_failed_write(dump, write);
	/* MR 1 shares the fingerprint of MR 2, and is at another address. */
	add_mr(dump, 1, KEY - 0x10000, MR_ADDRESS / 2);
	add_mr(dump, 2, KEY, MR_ADDRESS);
	end_dump(dump, &stream);
	read_dump(model, &stream, masked);
	free(stream.text);
}

/* Bit 0 of @masked_hosts is the requester, and bit 1 the responder. */
static void expect_evidence(struct __test_metadata *_metadata, struct failed_write write,
			    u32 masked_hosts, const char *expected)
{
	const struct qd_finding *finding;
	struct qd_model model = {};
	struct qd_report report;
	bool mentions_masking = false;
	const char *evidence;

	read_host(&model, true, &write, masked_hosts & 1);
	read_host(&model, false, &write, masked_hosts & 2);
	qd_model_finish(&model);
	qd_diagnose_model(&report, &model, &(struct qd_filter){}, &qd_rules);
	ASSERT_EQ(report.findings.count, 1);
	finding = report.findings.items[0];
	EXPECT_STREQ(finding->edge->cause, "bad-key");
	EXPECT_STREQ(finding->edge->at_fault.host->name, "a");
	EXPECT_TRUE(finding->proven);
	EXPECT_TRUE(!!strstr(finding->evidence.items[0], expected))
	TH_LOG("masked_hosts %u: %s", masked_hosts, finding->evidence.items[0]);
	qd_for_each(evidence, &finding->evidence)
		mentions_masking |= !!strstr(evidence, "keys are masked");
	EXPECT_EQ(mentions_masking, !!masked_hosts);
	qd_report_free(&report);
	qd_model_free(&model);
}

TEST(bad_rkey_is_explained_across_masked_and_unmasked_hosts)
{
	for (u32 masked_hosts = 0; masked_hosts < 4; masked_hosts++) {
		expect_evidence(_metadata, (struct failed_write){ KEY + 0x100, 0 }, masked_hosts,
				"it is wrong, or was deregistered");
		expect_evidence(_metadata, (struct failed_write){ KEY, 4090 }, masked_hosts,
				"not within MR 2 on b");
		expect_evidence(_metadata, (struct failed_write){ KEY + 1, 0 }, masked_hosts,
				masked_hosts ?
					"MR 2 on b would allow this access with its current" :
					"No MR on b has rkey 0x5ec2e7a2");
	}
}

TEST(aliases_of_one_capture_are_exact_and_independent_of_hidden_bits)
{
	struct qd_key_mask masks[2];
	u32 alias;

	qd_key_mask_init(&masks[0]);
	qd_key_mask_init(&masks[1]);
	alias = masks[0].mapper.map_key(&masks[0].mapper, KEY);
	EXPECT_EQ(masks[1].mapper.map_key(&masks[1].mapper, KEY ^ ~QD_KEY_FINGERPRINT_MASK), alias);
	EXPECT_NE(masks[0].mapper.map_key(&masks[0].mapper, KEY + 1), alias);
	EXPECT_EQ(masks[0].mapper.map_key(&masks[0].mapper, KEY), alias);
	EXPECT_EQ(masks[0].mapper.map_key(&masks[0].mapper, 0), 0);
	qd_key_mask_free(&masks[0]);
	qd_key_mask_free(&masks[1]);
}

TEST_HARNESS_MAIN
