/* SPDX-License-Identifier: GPL-2.0 */
/* shared/target.h for the running kernel, and its checked reads in terms of kernel pointers. */
#ifndef QD_LIVE_TARGET_H
#define QD_LIVE_TARGET_H

#include "shared/target.h"

void qd_target_init(void);

/* As qd_target_read(). */
static inline bool qd_read_memory(void *buffer, const void *pointer, size_t size)
{
	return qd_target_read(buffer, qd_to_address(pointer), size);
}

/* Reads one member of a struct whose header the module includes. */
#define qd_read_member(value, pointer, member) \
	((pointer) && qd_read_memory(value, &(pointer)->member, sizeof((pointer)->member)))

#endif
