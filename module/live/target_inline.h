/* SPDX-License-Identifier: GPL-2.0 */
/* The inline part of shared/target.h for the running kernel. Only that header includes this one. */
#ifndef QD_LIVE_TARGET_INLINE_H
#define QD_LIVE_TARGET_INLINE_H

#include <linux/mm.h>

static __always_inline qd_addr_t qd_to_address(const void *pointer)
{
	return (uintptr_t)pointer;
}

static __always_inline void *qd_to_pointer(qd_addr_t address)
{
	return (void *)(uintptr_t)address;
}

static __always_inline u64 qd_target_load(qd_addr_t address, size_t size)
{
	const void *pointer = qd_to_pointer(address);

	if (size == sizeof(u32))
		return READ_ONCE(*(const u32 *)pointer);
	if (size == sizeof(u8))
		return READ_ONCE(*(const u8 *)pointer);
	if (size == sizeof(u64))
		return READ_ONCE(*(const u64 *)pointer);
	return READ_ONCE(*(const u16 *)pointer);
}

static __always_inline const void *qd_target_map(qd_addr_t address, size_t size)
{
	return qd_to_pointer(address);
}

static __always_inline void qd_target_read_barrier(void)
{
	/* The caller next checks that what it read was not freed. */
	smp_rmb();
}

static __always_inline unsigned int qd_target_get_page_shift(void)
{
	return PAGE_SHIFT;
}

static __always_inline u64 qd_target_page_to_pfn(qd_addr_t page)
{
	return page_to_pfn((struct page *)qd_to_pointer(page));
}

static __always_inline qd_addr_t qd_target_pfn_to_address(u64 pfn)
{
	return qd_to_address(page_address(pfn_to_page(pfn)));
}

#endif
