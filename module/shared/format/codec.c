// SPDX-License-Identifier: GPL-2.0
#include "codec.h"

static void store_u64(const struct qd_scrub *scrub, size_t offset, u64 value, bool big_endian)
{
	__le64 bytes = cpu_to_le64(big_endian ? __builtin_bswap64(value) : value);

	if (qd_raw_contains(&scrub->in, offset, sizeof(bytes)))
		memcpy(scrub->out + offset, &bytes, sizeof(bytes));
}

void qd_allow_key(const struct qd_scrub *scrub, size_t offset, size_t size, bool big_endian)
{
	u32 key = qd_raw_load(&scrub->in, offset, sizeof(key), big_endian);
	__le32 bytes;

	if (size != sizeof(key) || !qd_raw_contains(&scrub->in, offset, size))
		return;
	if (scrub->key_mapper)
		key = scrub->key_mapper->map_key(scrub->key_mapper, key);
	bytes = cpu_to_le32(big_endian ? __builtin_bswap32(key) : key);
	memcpy(scrub->out + offset, &bytes, sizeof(bytes));
}

void qd_allow_wr_id(const struct qd_scrub *scrub, size_t offset)
{
	const struct qd_ring *ring = scrub->in.ring;
	u64 wr_id = qd_raw_get(&scrub->in, offset, sizeof(wr_id));

	store_u64(scrub, offset, ring->kernel ? scrub->hash(wr_id) : wr_id, ring->big_endian);
}

void qd_allow_address(const struct qd_scrub *scrub, size_t offset, bool big_endian)
{
	u64 address = qd_raw_load(&scrub->in, offset, sizeof(address), big_endian);

	if (scrub->in.ring->kernel || !qd_is_address_visible(address))
		address = QD_ADDRESS_HIDDEN;
	store_u64(scrub, offset, address, big_endian);
}

void qd_entry_add_sge(struct qd_entry *entry, u64 address, u32 length, u32 lkey)
{
	struct qd_sge *sge = qd_entry_alloc_sge(entry);

	if (!sge)
		return;
	if (qd_is_address_visible(address))
		qd_set(sge, addr, address);
	qd_set(sge, length, length);
	qd_set(sge, lkey, lkey);
}
