/* SPDX-License-Identifier: GPL-2.0 */
/* Limits that protect against decompression bombs, and the size of one read. */
#ifndef QD_READ_ARCHIVE_SIZE_LIMITS_H
#define QD_READ_ARCHIVE_SIZE_LIMITS_H

#include "shared/base.h"

/* Limits for each file on disk. */
constexpr unsigned int QD_NESTING_MAX = 8;
constexpr u64 QD_UNPACKED_MAX = 16ULL << 30;

/* A file's decoded size and memory use are limited to the base plus the ratio times its size. */
constexpr u64 QD_EXPANSION_BASE_BYTES = 256 << 20;
constexpr int QD_EXPANSION_RATIO_MAX = 200;

constexpr int QD_READ_SIZE = 16 << 10;

#endif
