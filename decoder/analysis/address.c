// SPDX-License-Identifier: GPL-2.0
#include "address.h"

struct qd_address qd_make_address(enum qd_address_kind kind, const struct qd_gid *gid)
{
	if (!memcmp(gid, &(struct qd_gid){ 0 }, sizeof(*gid)))
		return (struct qd_address){ 0 };
	return (struct qd_address){ .kind = kind, .gid = *gid };
}

struct qd_address qd_make_gid_address(const struct qd_gid *gid)
{
	return qd_make_address(QD_ADDRESS_GID, gid);
}

struct qd_address qd_make_lid_address(u32 lid)
{
	struct qd_address address = { .kind = lid ? QD_ADDRESS_LID : QD_ADDRESS_NONE };

	address.lid = lid;
	return address;
}

int qd_compare_addresses(const struct qd_address *a, const struct qd_address *b)
{
	return qd_compare_numbers(a->kind, b->kind) ?: memcmp(&a->gid, &b->gid, sizeof(a->gid));
}
