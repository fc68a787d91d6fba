/* SPDX-License-Identifier: GPL-2.0 */
/* Seeded random numbers for property tests, identical on every run and machine. */
#ifndef QD_LIB_RANDOM_H
#define QD_LIB_RANDOM_H

#include <stdlib.h>

#include "shared/base.h"

static inline u32 get_random_below(u32 bound)
{
	return (u32)mrand48() % bound;
}

/* The bit length is uniform, so small values are as likely as large ones. */
static inline u64 get_random_u64(void)
{
	return ((u64)mrand48() << 32 | (u32)mrand48()) >> get_random_below(64);
}

static inline void fill_random_bytes(void *data, size_t len)
{
	for (size_t i = 0; i < len; i++)
		((u8 *)data)[i] = mrand48();
}

#endif
