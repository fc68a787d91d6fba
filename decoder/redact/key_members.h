/* SPDX-License-Identifier: GPL-2.0 */
/* Removes memory keys from the drivers' private structs in a dump. */
#ifndef QD_REDACT_KEY_MEMBERS_H
#define QD_REDACT_KEY_MEMBERS_H

#include "shared/format/members.h"

/* The state for one device. Initialize it to zero. */
struct qd_key_members {
	struct qd_device device; /* only its member lists are set, and point into @structs */
	struct qd_struct_filter {
		u8 list[QD_MEMBER_MAX_LIST];
		u64 kept_bits[QD_MEMBER_MAX_WORDS];
	} structs[QD_REC_MR - QD_REC_QP + 1];
	struct qd_packed_members packed;
};

/* Replaces the member lists of @device with copies in which every key is withheld. */
void qd_withhold_key_members(struct qd_key_members *state, struct qd_device *device);

/*
 * Sets the driver_* fields of @object to a copy without the withheld bits, which is valid until the
 * next call. @object belongs to the device of the last qd_withhold_key_members(). They stay
 * absent if the lkey or rkey of @keys remains, in a member whose name does not suggest a key.
 */
void qd_clear_key_members(struct qd_key_members *state, enum qd_record_type type,
			  struct qd_object *object, const struct qd_mr *keys);

#endif
