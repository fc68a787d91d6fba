// SPDX-License-Identifier: GPL-2.0
// Fuzzes each ring codec: scrubs the input as an entry, and decodes it with and without scrubbing.
// QD_FUZZ_DRIVER=siw restricts it to one driver's codecs.
// fuzz: -max_len=1028 -len_control=0
#include <assert.h>

#include "shared/drivers/codecs.h"
#include "shared/format/print.h"
#include "util/alloc.h"

#define DRIVER(name, NAME) { #name, &qd_##name##_codecs },

/* The first bytes of the input, which select the kind of ring. */
struct input_header {
	u8 codec;
	u8 flags;
	u8 stride_shift;
	u8 unused;
};

static u8 codec_ids[256];
static size_t codec_count;

int LLVMFuzzerInitialize(int *, char ***)
{
	static const struct {
		const char *name;
		const struct qd_codec_table *codecs;
	} drivers[] = { QD_DRIVERS(DRIVER) };
	const char *driver = getenv("QD_FUZZ_DRIVER") ?: "";

	for (size_t i = 0; i < ARRAY_SIZE(drivers); i++)
		for (unsigned int id = 0; id < QD_MAX_CODECS; id++)
			if (drivers[i].codecs->by_id[id] &&
			    (!*driver || !strcmp(drivers[i].name, driver)))
				codec_ids[codec_count++] = id;
	assert(codec_count);
	return 0;
}

static u64 hash_pointer(u64 pointer)
{
	return (u32)(pointer * 0x9e3779b97f4a7c15ULL >> 32);
}

static struct qd_ring make_ring(const struct input_header *header)
{
	static const u8 work_kinds[] = { QD_RING_SQ, QD_RING_RQ, QD_RING_SRQ, QD_RING_SQ };
	struct qd_ring ring = {};

	qd_set(&ring, codec, codec_ids[header->codec % codec_count]);
	qd_set(&ring, kind,
	       qd_find_codec(ring.codec)->is_completion ? QD_RING_CQ :
							  work_kinds[header->flags & 3]);
	qd_set(&ring, kernel, header->flags & 4);
	qd_set(&ring, big_endian, header->flags & 8);
	qd_set(&ring, stride, 16 << header->stride_shift % 7);
	return ring;
}

static void check_decoded_entry(const struct qd_raw_entry *raw, bool live)
{
	static u8 text[16 << 10];
	struct qd_buf buf = qd_buf_wrap(text, sizeof(text));
	struct qd_entry entry;

	qd_entry_clear(&entry, raw->ring);
	qd_set(&entry.head, live, live);
	qd_find_codec(raw->ring->codec)->decode(raw, &entry);
	qd_put_fields(&buf, entry.schema, &entry.head, 0, ' ');
	assert(!buf.overflowed && entry.sge_count <= QD_SGE_MAX);
	for (u32 i = 0; i < entry.sge_count; i++)
		assert(qd_is_address_visible(entry.sge[i].addr));
	if (entry.schema == &qd_wqe_schema)
		assert(qd_is_address_visible(entry.wqe.remote_addr));
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	const struct input_header *header = (const void *)data;
	struct qd_scrub scrub = { .hash = hash_pointer };
	struct qd_ring ring;
	u32 len;

	if (size < sizeof(*header))
		return 0;
	len = min_t(size_t, size - sizeof(*header), QD_ENTRY_MAX) & ~3U;
	ring = make_ring(header);
	/* Both buffers have the exact size, so that ASan detects any overrun. */
	scrub.in = (struct qd_raw_entry){ &ring, memcpy(qd_zalloc(len), header + 1, len), len };
	scrub.out = qd_zalloc(len);
	qd_find_codec(ring.codec)->scrub(&scrub);
	check_decoded_entry(&(struct qd_raw_entry){ &ring, scrub.out, len }, header->flags & 16);
	/* An untrusted dump may contain unscrubbed entries. */
	check_decoded_entry(&scrub.in, header->flags & 16);
	free((void *)scrub.in.bytes);
	free(scrub.out);
	return 0;
}
