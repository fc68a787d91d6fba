/* SPDX-License-Identifier: GPL-2.0 */
/* Decides from a member's type and name how much of it may leave the kernel. */
#ifndef QD_SHARED_BTF_MEMBER_FILTER_H
#define QD_SHARED_BTF_MEMBER_FILTER_H

#include "btf_type.h"

enum qd_member_visibility {
	QD_VISIBILITY_NONE, /* kernel infrastructure, such as a lock or list: omitted */
	QD_VISIBILITY_NAME_ONLY,
	QD_VISIBILITY_SET_OR_NULL,
	QD_VISIBILITY_VALUE, /* for a struct or union, each member is filtered in turn */
};

enum qd_member_visibility qd_get_member_visibility(const struct qd_btf *btf,
						   const struct qd_btf_member *member);

/* Returns the QD_MEMBER_* flags for the sign, byte order and base of a number. */
unsigned int qd_get_number_flags(const struct qd_btf *btf, const struct qd_btf_member *member);

/* Returns true if @type only wraps a number, as atomic_t and struct kref do. */
bool qd_is_counter_type(const struct qd_btf *btf, const struct btf_type *type);

#endif
