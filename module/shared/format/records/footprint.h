/* SPDX-License-Identifier: GPL-2.0 */
/* The record of the memory use of objects. */
#ifndef QD_SHARED_FORMAT_RECORDS_FOOTPRINT_H
#define QD_SHARED_FORMAT_RECORDS_FOOTPRINT_H

/* clang-format off */

/* The memory that one object of a type uses on a device, including allocator rounding. */
#define QD_FOOTPRINT_FIELDS(X, T) \
	X(T, 1, object,		qd_str,	text,		0) /* the name of the record type */ \
	X(T, 2, bytes,		u32,	dec,		0) /* absent if the struct is unknown */ \
	X(T, 3, user_bytes,	u32,	dec,		0) /* additional, for a user object */ \
	X(T, 4, ring_head_bytes, u32,	dec,		0) /* ring memory other than slots */
/* clang-format on */

#endif
