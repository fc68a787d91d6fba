/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Unwinds an arm64 thread without its link register, which /proc does not report. This code builds
 * on every architecture, so that it can be tested there.
 */
#ifndef QD_COLLECT_ARM64_H
#define QD_COLLECT_ARM64_H

#include <sys/types.h>

#include "shared/base.h"

/* Clears the pointer authentication code of a return address. */
constexpr u64 QD_ARM64_ADDRESS_MASK = (1ULL << 48) - 1;

/* Returns the function that the BL before @return_address calls, even through a PLT, or 0. */
u64 qd_arm64_find_call_target(pid_t tid, u64 return_address);

/*
 * Finds the first chain of frame records above @sp, and stores up to @capacity of its return
 * addresses, innermost first. Returns their count.
 */
size_t qd_arm64_walk_frame_records(pid_t tid, u64 sp, u64 *return_addresses, size_t capacity);

#endif
