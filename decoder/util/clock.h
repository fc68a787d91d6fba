/* SPDX-License-Identifier: GPL-2.0 */
/* Clocks. Times are in nanoseconds unless a name gives another unit. */
#ifndef QD_UTIL_CLOCK_H
#define QD_UTIL_CLOCK_H

#include <time.h>

#include "shared/base.h"

constexpr u64 QD_NSEC_PER_MSEC = 1'000'000;
constexpr u64 QD_NSEC_PER_SEC = 1000 * QD_NSEC_PER_MSEC;

static inline u64 qd_get_clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * QD_NSEC_PER_SEC + now.tv_nsec;
}

#endif
