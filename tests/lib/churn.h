/* SPDX-License-Identifier: GPL-2.0 */
/* The values that churn posts, by which race_reader detects an entry of another queue. */
#ifndef TESTS_LIB_CHURN_H
#define TESTS_LIB_CHURN_H

#include <stdint.h>

#define CHURN_COMM "churn"
constexpr uint32_t CHURN_BYTES = 48;

/* @qpn is 0 on an SRQ. */
static inline uint64_t make_churn_wr_id(uint32_t pid, uint32_t qpn)
{
	return 0x51ULL << 56 | (uint64_t)pid << 24 | qpn;
}

#endif
