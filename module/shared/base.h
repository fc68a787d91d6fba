/* SPDX-License-Identifier: GPL-2.0 */
/* The types and helpers that shared code uses, under the kernel's names in user space too. */
#ifndef QD_SHARED_BASE_H
#define QD_SHARED_BASE_H

#ifdef __KERNEL__

#include <linux/bitops.h>
#include <linux/crc32.h>
#include <linux/errno.h>
#include <linux/kernel.h>
#include <linux/log2.h>
#include <linux/math64.h>
#include <linux/string.h>
#include <linux/types.h>

static inline u32 qd_crc32(const void *data, size_t len)
{
	return ~crc32_le(~0U, data, len);
}

static inline bool qd_is_zeroed(const void *data, size_t size)
{
	return !memchr_inv(data, 0, size);
}

/* Divides *@value in place, and returns the remainder. */
static inline u32 qd_divide(u64 *value, u32 divisor)
{
	u32 remainder;

	*value = div_u64_rem(*value, divisor, &remainder);
	return remainder;
}

#else

#include <asm/byteorder.h>
#include <assert.h>
#include <errno.h>
#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <zlib.h>

typedef __u8 u8;
typedef __u16 u16;
typedef __u32 u32;
typedef __u64 u64;
typedef __s16 s16;
typedef __s32 s32;
typedef __s64 s64;

#ifndef ARRAY_SIZE
#define ARRAY_SIZE(a) (sizeof(a) / sizeof((a)[0]))
#endif
#define BIT(n) (1UL << (n))
#define BIT_ULL(n) (1ULL << (n))
#define GENMASK(high, low) (~0UL << (low) & ~0UL >> (8 * sizeof(long) - 1 - (high)))
#define GENMASK_ULL(high, low) (~0ULL << (low) & ~0ULL >> (63 - (high)))
#define U8_MAX UINT8_MAX
#define U32_MAX UINT32_MAX
#define round_down(n, power_of_2) ((n) & ~((__typeof__(n))(power_of_2) - 1))
#define round_up(n, power_of_2) round_down((n) + (power_of_2) - 1, power_of_2)
#define container_of(pointer, type, member) ((type *)((char *)(pointer) - offsetof(type, member)))
#define DIV_ROUND_UP(n, d) (((n) + (d) - 1) / (d))
#define sizeof_field(type, member) sizeof(((type *)0)->member)
#define min_t(type, a, b) ((type)(a) < (type)(b) ? (type)(a) : (type)(b))
#define max_t(type, a, b) ((type)(a) > (type)(b) ? (type)(a) : (type)(b))
#define __ffs64(word) ((unsigned int)__builtin_ctzll(word))
#define __always_unused __attribute__((unused))
#define __flatten __attribute__((flatten))
#define __packed __attribute__((packed))
#define __aligned(n) __attribute__((aligned(n)))
#ifndef __printf
#define __printf(fmt, args) __attribute__((format(printf, fmt, args)))
#endif

#define cpu_to_le16 __cpu_to_le16
#define cpu_to_le32 __cpu_to_le32
#define cpu_to_le64 __cpu_to_le64
#define cpu_to_be32 __cpu_to_be32
#define le16_to_cpu __le16_to_cpu
#define le32_to_cpu __le32_to_cpu
#define le64_to_cpu __le64_to_cpu
#define be16_to_cpu __be16_to_cpu
#define be32_to_cpu __be32_to_cpu
#define be64_to_cpu __be64_to_cpu

static inline u32 qd_crc32(const void *data, size_t len)
{
	return crc32_z(0, data, len);
}

static inline bool qd_is_zeroed(const void *data, size_t size)
{
	const u8 *bytes = data;

	return !size || (!bytes[0] && !memcmp(bytes, bytes + 1, size - 1));
}

static inline bool is_power_of_2(unsigned long n)
{
	return n && !(n & (n - 1));
}

static inline s32 sign_extend32(u32 value, int sign_bit)
{
	return (s32)(value << (31 - sign_bit)) >> (31 - sign_bit);
}

static inline u32 qd_divide(u64 *value, u32 divisor)
{
	u32 remainder = *value % divisor;

	*value /= divisor;
	return remainder;
}

#endif
#endif
