/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A codec handles one type of ring entry of one driver. It scrubs an entry, by copying only the
 * bytes that may leave the kernel, and decodes it. The module decodes only scrubbed bytes, so its
 * text files contain nothing that a dump lacks.
 */
#ifndef QD_SHARED_FORMAT_CODEC_H
#define QD_SHARED_FORMAT_CODEC_H

#include "decoded_entry.h"

/* The untrusted bytes of one entry. A load past @len returns 0. */
struct qd_raw_entry {
	const struct qd_ring *ring;
	const u8 *bytes;
	u32 len;
};

struct qd_key_mapper {
	u32 (*map_key)(struct qd_key_mapper *mapper, u32 key);
};

struct qd_scrub {
	struct qd_raw_entry in;
	u8 *out; /* in.len bytes, initially zero */
	u64 (*hash)(u64 pointer);
	struct qd_key_mapper *key_mapper; /* NULL to copy memory keys unchanged */
};

struct qd_codec {
	bool is_completion; /* false for work requests */
	/* Copies the allowed bytes to scrub->out, with the qd_allow_*() functions. */
	void (*scrub)(const struct qd_scrub *scrub);
	void (*decode)(const struct qd_raw_entry *raw, struct qd_entry *entry);
};

/* Expands to the @offset and @size arguments of the functions below. */
#define QD_MEMBER_RANGE(type, member) offsetof(type, member), sizeof_field(type, member)

static inline bool qd_raw_contains(const struct qd_raw_entry *raw, size_t offset, size_t size)
{
	return offset <= raw->len && size <= raw->len - offset;
}

static inline u64 qd_raw_load(const struct qd_raw_entry *raw, size_t offset, size_t size,
			      bool big_endian)
{
	__le64 bytes = 0;
	u64 value;

	if (!qd_raw_contains(raw, offset, size))
		return 0;
	__builtin_memcpy(&bytes, raw->bytes + offset, size);
	value = le64_to_cpu(bytes);
	return big_endian ? __builtin_bswap64(value) >> (64 - 8 * size) : value;
}

/* Loads an integer in the byte order of the host that owns the ring. */
static inline u64 qd_raw_get(const struct qd_raw_entry *raw, size_t offset, size_t size)
{
	return qd_raw_load(raw, offset, size, raw->ring->big_endian);
}

static inline u64 qd_raw_get_be(const struct qd_raw_entry *raw, size_t offset, size_t size)
{
	return qd_raw_load(raw, offset, size, true);
}

static inline void qd_allow_bytes(const struct qd_scrub *scrub, size_t offset, size_t size)
{
	if (qd_raw_contains(&scrub->in, offset, size))
		__builtin_memcpy(scrub->out + offset, scrub->in.bytes + offset, size);
}

/* Copies a 32-bit memory key. Every key needs this call, or it would be in a bundle unmasked. */
void qd_allow_key(const struct qd_scrub *scrub, size_t offset, size_t size, bool big_endian);

/* Copies a 64-bit wr_id. On a kernel user's ring it is a pointer, so its hash is stored. */
void qd_allow_wr_id(const struct qd_scrub *scrub, size_t offset);

/*
 * Copies a 64-bit address. Stores QD_ADDRESS_HIDDEN instead on a kernel user's ring, and for any
 * address in the kernel half, such as the buffer of a remote kernel user.
 */
#define QD_ADDRESS_HIDDEN BIT_ULL(63)
void qd_allow_address(const struct qd_scrub *scrub, size_t offset, bool big_endian);

static inline bool qd_is_address_visible(u64 address)
{
	return address < QD_ADDRESS_HIDDEN;
}

/* Appends an SGE to @entry. A hidden @address is left absent. */
void qd_entry_add_sge(struct qd_entry *entry, u64 address, u32 length, u32 lkey);

#endif
