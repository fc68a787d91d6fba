// SPDX-License-Identifier: GPL-2.0
#include "dump_writer.h"

#include <assert.h>

#include "shared/drivers/codecs.h"
#include "util/alloc.h"

static constexpr u64 BOOT_TIME_NS = 1'700'000'000'000'000'000;

struct qd_header test_make_header(const char *hostname, u64 uptime_ns)
{
	struct qd_header header = {};

	qd_set(&header, format, QD_FORMAT_VERSION);
	qd_set(&header, hostname, hostname);
	qd_set(&header, boot_id, hostname);
	qd_set(&header, kernel, "6.12.0-generated");
	qd_set(&header, machine, "x86_64");
	qd_set(&header, version, QD_VERSION);
	qd_set(&header, time_ns, BOOT_TIME_NS + uptime_ns);
	qd_set(&header, uptime_ns, uptime_ns);
	qd_set(&header, page_size, 4096);
	return header;
}

struct test_dump *test_dump_begin(FILE *out, const struct qd_header *header)
{
	struct test_dump *dump = qd_zalloc(sizeof(*dump));

	dump->out = out;
	dump->buf = qd_buf_wrap(dump->bytes, sizeof(dump->bytes));
	qd_set(&dump->counts, frames, 0);
	qd_set(&dump->counts, devices, 0);
	qd_set(&dump->counts, objects, 0);
	qd_set(&dump->counts, uptime_ns, header->uptime_ns);
	test_dump_begin_frame(dump, &qd_header_schema, header);
	return dump;
}

static void close_frame(struct test_dump *dump)
{
	if (!dump->buf.len)
		return;
	qd_frame_end(&dump->buf, 0, dump->device, dump->counts.frames++);
	assert(!dump->buf.overflowed);
	fwrite(dump->bytes, 1, dump->buf.len, dump->out);
	dump->buf.len = 0;
}

void test_dump_begin_frame(struct test_dump *dump, const struct qd_schema *schema,
			   const void *record)
{
	close_frame(dump);
	dump->counts.devices += schema->type == QD_REC_DEVICE;
	dump->counts.objects += qd_is_object_type(schema->type);
	dump->device = schema->type == QD_REC_END ? 0 : dump->counts.devices;
	qd_frame_begin(&dump->buf);
	test_dump_add_record(dump, schema, record);
}

void test_dump_add_record(struct test_dump *dump, const struct qd_schema *schema,
			  const void *record)
{
	qd_put_record(&dump->buf, schema, record);
}

static u64 hash_pointer(u64 pointer)
{
	return qd_crc32(&pointer, sizeof(pointer));
}

void test_dump_add_entry(struct test_dump *dump, const struct qd_ring *ring, u32 slot, bool live,
			 struct qd_blob bytes)
{
	u8 packed_bytes[QD_PACKED_MAX(QD_ENTRY_MAX)];
	struct qd_buf packed = qd_buf_wrap(packed_bytes, sizeof(packed_bytes));
	struct qd_entry entry;
	struct qd_scrub scrub = { { ring, bytes.data, bytes.len }, (u8 *)entry.raw, hash_pointer };

	qd_entry_clear(&entry, ring);
	memset(entry.raw, 0, bytes.len);
	qd_find_codec(ring->codec)->scrub(&scrub);
	qd_pack_words(&packed, entry.raw, bytes.len);
	qd_set(&entry.head, slot, slot);
	qd_set(&entry.head, live, live);
	qd_set(&entry.head, raw, ((struct qd_blob){ packed.data, packed.len }));
	test_dump_add_record(dump, entry.schema, &entry.head);
}

void test_dump_end(struct test_dump *dump)
{
	close_frame(dump);
	test_dump_begin_frame(dump, &qd_end_schema, &dump->counts);
	close_frame(dump);
	free(dump);
}

void test_recompute_crcs(u8 *data, size_t size)
{
	for (size_t offset = 0; offset + sizeof(struct qd_frame_header) <= size; offset++) {
		const struct qd_frame_header *header = (const void *)(data + offset);
		size_t len = sizeof(*header) + le32_to_cpu(header->length);
		__le32 crc;

		if (memcmp(header->sync, QD_FRAME_SYNC, 4) || offset + len + sizeof(crc) > size)
			continue;
		crc = cpu_to_le32(qd_crc32(header, len));
		memcpy(data + offset + len, &crc, sizeof(crc));
		offset += len;
	}
}
