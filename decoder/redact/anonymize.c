// SPDX-License-Identifier: GPL-2.0
#include "anonymize.h"

#include <endian.h>
#include <unistd.h>

#include "model/memory_key.h"

/* A wr_id below the usual vm.mmap_min_addr is a counter or an index, not a pointer. */
static constexpr u64 MIN_POINTER_ID = 0x10000;

static constexpr unsigned int MAC_BITS = 48;
static constexpr u16 EUI64_FILLER = 0xfffe;
static constexpr u64 EUI64_LOCAL_BIT = BIT_ULL(41); /* the MAC's U/L bit, which EUI-64 inverts */
static constexpr u64 MAC_NIC_MASK = 0xffffff;

/* A special-purpose address range, whose first @preserved_bits bits are not anonymized. */
struct special_range {
	u64 prefix;
	u8 prefix_bits, preserved_bits;
};

/* clang-format off */
static const struct special_range ipv4_ranges[] = {
	{ 0x00000000, 32, 32 },	/* any */
	{ 0xffffffff, 32, 32 },	/* broadcast */
	{ 0x7f000000, 8, 32 },	/* loopback */
	{ 0xa9fe0000, 16, 16 },	/* link-local */
	{ 0xe0000000, 4, 4 },	/* multicast */
	{ 0xf0000000, 4, 4 },	/* reserved */
	{},
};

/* Prefixes of the upper 64 bits. */
static const struct special_range ipv6_ranges[] = {
	{ 0x0000000000000000, 64, 64 },
	{ 0xfe80000000000000, 64, 64 },	/* link-local, and InfiniBand's default subnet */
	{ 0xfc00000000000000, 7, 8 },	/* unique local */
	{ 0xff00000000000000, 8, 16 },	/* multicast */
	{ 0x2000000000000000, 3, 3 },	/* global */
	{},
};

static const u32 well_known_qkeys[] = {
	0x00000000,
	0x80000000,	/* use the sending QP's Q_Key */
	0x80010000,	/* management datagrams */
	0x00000b1b,	/* IPoIB */
	0x01234567,	/* librdmacm */
	0x11111111,	/* ibv_ud_pingpong and perftest */
	0x1ee7a330,	/* UCX */
};

/* clang-format on */

int qd_anonymizer_init(struct qd_anonymizer *anonymizer)
{
	struct aes128_ctx *ciphers = (struct aes128_ctx *)anonymizer;
	u8 key[AES128_KEY_SIZE];

	for (size_t i = 0; i < sizeof(*anonymizer) / sizeof(ciphers[0]); i++) {
		if (getentropy(key, sizeof(key)))
			return -errno;
		aes128_set_encrypt_key(&ciphers[i], key);
	}
	return 0;
}

/*
 * XORs each bit of the @width-bit @value, except the first @preserved_bits, with a keyed
 * pseudorandom function of the bits above it.
 */
static u64 permute_bits(const struct aes128_ctx *cipher, u64 value, unsigned int width,
			unsigned int preserved_bits)
{
	unsigned int bit_count = width - preserved_bits;
	u64 blocks[64][2];

	for (unsigned int bit = 0; bit < bit_count; bit++) {
		blocks[bit][0] = value >> bit >> 1;
		blocks[bit][1] = bit;
	}
	aes128_encrypt(cipher, bit_count * sizeof(blocks[0]), (u8 *)blocks, (u8 *)blocks);
	for (unsigned int bit = 0; bit < bit_count; bit++)
		value ^= (blocks[bit][0] & 1) << bit;
	return value;
}

static const struct special_range *find_special_range(const struct special_range *range, u64 value,
						      unsigned int width)
{
	while (range->prefix_bits && (value ^ range->prefix) >> (width - range->prefix_bits))
		range++;
	return range->prefix_bits ? range : nullptr;
}

static bool is_special_first_byte(const struct special_range *range, u8 first_byte,
				  unsigned int width)
{
	for (; range->prefix_bits; range++)
		if (!((first_byte ^ range->prefix >> (width - 8)) >>
		      (8 - min_t(u8, range->prefix_bits, 8))))
			return true;
	return false;
}

/*
 * An ordinary address must not map into @ranges, so its first byte is permuted again until it is
 * outside them (cycle walking).
 */
static u64 anonymize_network_address(const struct aes128_ctx *cipher,
				     const struct special_range *ranges, u64 value,
				     unsigned int width)
{
	const struct special_range *range = find_special_range(ranges, value, width);
	u64 first_byte = value >> (width - 8), low_mask = BIT_ULL(width - 8) - 1;

	if (range)
		return permute_bits(cipher, value, width, range->preserved_bits);
	if (!is_special_first_byte(ranges, first_byte, width)) {
		do {
			first_byte = permute_bits(cipher, first_byte, 8, 0);
		} while (is_special_first_byte(ranges, first_byte, width));
	}
	return first_byte << (width - 8) | (permute_bits(cipher, value, width, 8) & low_mask);
}

u64 qd_anonymize_mac(const struct qd_anonymizer *anonymizer, u64 mac)
{
	mac &= BIT_ULL(MAC_BITS) - 1;
	if (!mac || mac == BIT_ULL(MAC_BITS) - 1)
		return mac;
	return permute_bits(&anonymizer->mac, mac, MAC_BITS, 0);
}

/* A GUID that is the EUI-64 of a MAC becomes the EUI-64 of the anonymized MAC. */
u64 qd_anonymize_guid(const struct qd_anonymizer *anonymizer, u64 guid)
{
	u64 mac = (guid >> 40 << 24 | (guid & MAC_NIC_MASK)) ^ EUI64_LOCAL_BIT;

	if ((u16)(guid >> 24) != EUI64_FILLER)
		return guid ? permute_bits(&anonymizer->guid, guid, 64, 0) : 0;
	mac = qd_anonymize_mac(anonymizer, mac) ^ EUI64_LOCAL_BIT;
	return mac >> 24 << 40 | (u64)EUI64_FILLER << 24 | (mac & MAC_NIC_MASK);
}

/* The lower 64 bits of a GID are anonymized as a GUID, independently of the subnet prefix. */
void qd_anonymize_gid(const struct qd_anonymizer *anonymizer, struct qd_gid *gid)
{
	u64 halves[2], upper, lower;

	memcpy(halves, gid->raw, sizeof(halves));
	upper = be64toh(halves[0]);
	lower = be64toh(halves[1]);
	if (qd_gid_is_ipv4(gid))
		lower = lower >> 32 << 32 |
			anonymize_network_address(&anonymizer->ipv4, ipv4_ranges, (u32)lower, 32);
	else if (upper || lower != 1)
		lower = qd_anonymize_guid(anonymizer, lower);
	halves[0] = htobe64(anonymize_network_address(&anonymizer->ipv6, ipv6_ranges, upper, 64));
	halves[1] = htobe64(lower);
	memcpy(gid->raw, halves, sizeof(halves));
}

/*
 * 0 means an unset key, so it maps to itself and no other key maps to it. Keys with equal
 * fingerprints still have them afterwards, which masked dumps rely on.
 */
u32 qd_anonymize_key(const struct qd_anonymizer *anonymizer, u32 key)
{
	if (!key)
		return 0;
	key = permute_bits(&anonymizer->key, qd_hoist_fingerprint(key), 32, 0);
	return qd_restore_fingerprint(key ?: permute_bits(&anonymizer->key, 0, 32, 0));
}

static bool is_well_known_qkey(u32 qkey)
{
	for (size_t i = 0; i < ARRAY_SIZE(well_known_qkeys); i++)
		if (qkey == well_known_qkeys[i])
			return true;
	return false;
}

/* Preserves the top bit, which marks a controlled Q_Key. */
u32 qd_anonymize_qkey(const struct qd_anonymizer *anonymizer, u32 qkey)
{
	if (is_well_known_qkey(qkey))
		return qkey;
	do {
		qkey = permute_bits(&anonymizer->qkey, qkey, 32, 1);
	} while (is_well_known_qkey(qkey));
	return qkey;
}

/* Truncated to 48 bits so that it cannot look like a kernel address. Collisions are negligible. */
u64 qd_anonymize_id(const struct qd_anonymizer *anonymizer, u64 id)
{
	u64 block[2] = { id };

	if (id < MIN_POINTER_ID)
		return id;
	aes128_encrypt(&anonymizer->id, sizeof(block), (u8 *)block, (u8 *)block);
	return block[0] >> 16 | BIT_ULL(48);
}
