/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The only way for snapshot/ and drivers/ to reach the memory of the kernel that they inspect. It
 * is bound at link time: in the module to the running kernel, elsewhere to a memory image.
 *
 * No call sleeps. The target has the byte order and the pointer size of the program that reads it.
 */
#ifndef QD_SHARED_TARGET_H
#define QD_SHARED_TARGET_H

#include "base.h"

/* An address in the target. It is not a pointer, so that it cannot be dereferenced. */
typedef u64 qd_addr_t;

#define QD_NO_NODE (-1)
#define QD_SYMBOL_MAX 64

/* The module inlines the calls that have this prefix, because every modify of a QP makes some. */
#ifdef __KERNEL__
#define QD_TARGET_INLINE static __always_inline
#else
#define QD_TARGET_INLINE
#endif

/*
 * Reads of pinned memory: the acquired object, its device, and nothing behind their pointers.
 * qd_target_load() loads an aligned integer of 1, 2, 4 or 8 bytes. The result of qd_target_map()
 * is valid until its next call.
 */
QD_TARGET_INLINE u64 qd_target_load(qd_addr_t address, size_t size);
QD_TARGET_INLINE const void *qd_target_map(qd_addr_t address, size_t size);

/*
 * Reads of any other memory. They return false and zero @buffer unless all @size bytes are RAM.
 * The memory may have been freed, so check afterwards that the pointer to it is unchanged.
 * qd_target_read_static() also accepts a module's static data.
 */
bool qd_target_read(void *buffer, qd_addr_t address, size_t size);
bool qd_target_read_static(void *buffer, qd_addr_t address, size_t size);
bool qd_target_read_page(void *buffer, u64 pfn, size_t offset, size_t size);

/* Orders the reads before it against the reads after it. qd_target_read() ends with one. */
QD_TARGET_INLINE void qd_target_read_barrier(void);

/* Returns the entry at @index of a struct xarray in pinned memory, or 0. */
qd_addr_t qd_target_load_xarray(qd_addr_t xarray, u32 index);

QD_TARGET_INLINE unsigned int qd_target_get_page_shift(void);
QD_TARGET_INLINE u64 qd_target_page_to_pfn(qd_addr_t page);
QD_TARGET_INLINE qd_addr_t qd_target_pfn_to_address(u64 pfn);

/* Both return QD_NO_NODE for anything but RAM. */
int qd_target_get_pfn_node(u64 pfn);
int qd_target_get_address_node(qd_addr_t address);

/* Returns the milliseconds until the jiffies value @expires, or 0 if it has passed. */
u32 qd_target_get_ms_until(u64 expires);

/* Returns how many bytes the target's allocator uses for a request of @size. */
u64 qd_target_round_allocation(u64 size);

/* Sets @name to the symbol that starts at @function, or to "". */
void qd_target_get_symbol(qd_addr_t function, char name[QD_SYMBOL_MAX]);

/* A keyed hash that stands for a kernel pointer in all output. 0 stays 0; none is an address. */
u64 qd_target_hash_pointer(u64 pointer);

/* Zeroed working memory for a reader. Returns NULL rather than wait for memory. */
void *qd_target_alloc(size_t size);
void qd_target_free(void *memory);

#ifdef __KERNEL__
#include "live/target_inline.h"
#endif

static inline size_t qd_get_page_size(void)
{
	return (size_t)1 << qd_target_get_page_shift();
}

static inline size_t qd_get_page_offset(qd_addr_t address)
{
	return address & (qd_get_page_size() - 1);
}

/* Reads one member of a struct whose layout is ABI, and so the same in every kernel. */
#define qd_read_abi_member(value, address, type, member) \
	qd_target_read(value, (address) + offsetof(type, member), sizeof_field(type, member))

#endif
