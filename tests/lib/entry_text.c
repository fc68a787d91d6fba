// SPDX-License-Identifier: GPL-2.0
#include "entry_text.h"

#include "random.h"
#include "shared/drivers/codecs.h"
#include "shared/format/print.h"
#include "verbs.h"

static u64 hash_pointer(u64)
{
	return 0x4a54;
}

static bool contains_private_data(const u8 *bytes, size_t len)
{
	const u64 pointers[] = { KERNEL_POINTER, __builtin_bswap64(KERNEL_POINTER) };

	for (size_t i = 0; i < 2; i++)
		if (memmem(bytes, len, &PAYLOAD[4 * i], 4) || memmem(bytes, len, &pointers[i], 8))
			return true;
	return false;
}

const char *format_scrubbed_entry(const struct qd_ring *ring, const void *bytes, size_t len)
{
	const struct qd_codec *codec = qd_find_codec(ring->codec);
	u8 scrubbed[QD_ENTRY_MAX] = { 0 };
	static char text[4096];
	struct qd_buf buf = qd_buf_wrap(text, sizeof(text));
	struct qd_entry entry;

	codec->scrub(&(struct qd_scrub){ { ring, bytes, len }, scrubbed, hash_pointer });
	if (contains_private_data(scrubbed, len))
		return "leak";
	qd_entry_clear(&entry, ring);
	codec->decode(&(struct qd_raw_entry){ ring, scrubbed, len }, &entry);
	qd_put_fields(&buf, entry.schema, &entry.head, 0, ' ');
	for (u32 i = 0; i < entry.sge_count; i++)
		qd_put_fields(&buf, &qd_sge_schema, &entry.sge[i], 0, ' ');
	text[buf.len ? buf.len - 1 : 0] = 0;
	return text;
}

struct allow_list fill_random_entry(void *entry, size_t len)
{
	fill_random_bytes(entry, len);
	return (struct allow_list){ entry, len };
}

int find_first_leak(const struct qd_ring *ring, const struct allow_list *list)
{
	u8 scrubbed[QD_ENTRY_MAX] = { 0 };

	qd_find_codec(ring->codec)
		->scrub(&(struct qd_scrub){
			{ ring, list->entry, list->len }, scrubbed, hash_pointer });
	for (int i = 0; i < QD_ENTRY_MAX; i++)
		if (scrubbed[i] && !list->allowed[i])
			return i;
	return -1;
}
