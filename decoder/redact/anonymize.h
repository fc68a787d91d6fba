/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Prefix-preserving anonymization under random AES keys that are never saved. Two values that
 * share exactly their first N bits still do afterwards, which preserves subnets and the memory
 * keys of one MR.
 */
#ifndef QD_REDACT_ANONYMIZE_H
#define QD_REDACT_ANONYMIZE_H

#include <nettle/aes.h>

#include "shared/format/value_type.h"

struct qd_anonymizer {
	struct aes128_ctx ipv4, ipv6, mac, guid, key, qkey, id;
};

/* Returns 0 or a negative errno. */
[[nodiscard]] int qd_anonymizer_init(struct qd_anonymizer *anonymizer);

void qd_anonymize_gid(const struct qd_anonymizer *anonymizer, struct qd_gid *gid);
u64 qd_anonymize_mac(const struct qd_anonymizer *anonymizer, u64 mac);
u64 qd_anonymize_guid(const struct qd_anonymizer *anonymizer, u64 guid);
u32 qd_anonymize_key(const struct qd_anonymizer *anonymizer, u32 key);
u32 qd_anonymize_qkey(const struct qd_anonymizer *anonymizer, u32 qkey);

/* Preserves only equality, not prefixes. */
u64 qd_anonymize_id(const struct qd_anonymizer *anonymizer, u64 id);

#endif
