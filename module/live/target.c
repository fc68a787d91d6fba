// SPDX-License-Identifier: GPL-2.0
#include <linux/kallsyms.h>
#include <linux/kasan.h>
#include <linux/random.h>
#include <linux/siphash.h>
#include <linux/slab.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>

#include "compat/compat.h"
#include "shared/snapshot/core_fields.h"
#include "target.h"

static_assert(QD_NO_NODE == NUMA_NO_NODE);

/* Not that of %p, whose hashing some debug options turn off. */
static siphash_key_t hash_key __ro_after_init;

void __init qd_target_init(void)
{
	get_random_bytes(&hash_key, sizeof(hash_key));
	qd_locate_core_flags();
}

/* Freed memory is expected here. The caller's next check discards what was read from it. */
static bool copy_without_kasan(void *buffer, const void *pointer, size_t size)
{
	long err;

	kasan_disable_current();
	err = copy_from_kernel_nofault(buffer, pointer, size);
	kasan_enable_current();
	return !err;
}

static __always_inline bool is_ram(struct page *page)
{
	return page && pfn_valid(page_to_pfn(page)) && !PageReserved(page) &&
	       !is_zone_device_page(page);
}

static __always_inline struct page *find_page(u64 pfn)
{
	return pfn_valid(pfn) ? pfn_to_page(pfn) : NULL;
}

static __always_inline bool copy_from_page(void *buffer, struct page *page, size_t offset,
					   size_t size)
{
	return is_ram(page) && copy_without_kasan(buffer, page_address(page) + offset, size);
}

static bool copy_page_or_zero(void *buffer, struct page *page, size_t offset, size_t size)
{
	if (offset + size <= PAGE_SIZE && copy_from_page(buffer, page, offset, size))
		return true;
	memset(buffer, 0, size);
	return false;
}

bool qd_target_read_page(void *buffer, u64 pfn, size_t offset, size_t size)
{
	return copy_page_or_zero(buffer, find_page(pfn), offset, size);
}

/* A freed vmalloc address may now map an adapter's registers, so read through its page. */
static bool copy_within_page(void *buffer, const void *pointer, size_t size)
{
	if (virt_addr_valid(pointer))
		return copy_without_kasan(buffer, pointer, size);
	return is_vmalloc_addr(pointer) &&
	       copy_from_page(buffer, vmalloc_to_page(pointer), offset_in_page(pointer), size);
}

bool qd_target_read(void *buffer, qd_addr_t address, size_t size)
{
	const void *pointer = qd_to_pointer(address);

	for (size_t done = 0, part; done < size; done += part) {
		part = min_t(size_t, size - done, PAGE_SIZE - offset_in_page(pointer + done));
		if (!copy_within_page(buffer + done, pointer + done, part)) {
			memset(buffer, 0, size);
			return false;
		}
	}
	qd_target_read_barrier();
	return true;
}

bool qd_target_read_static(void *buffer, qd_addr_t address, size_t size)
{
	const void *pointer = qd_to_pointer(address);

	if (qd_is_module_addr(pointer))
		return copy_page_or_zero(buffer, vmalloc_to_page(pointer), offset_in_page(pointer),
					 size);
	return qd_target_read(buffer, address, size);
}

qd_addr_t qd_target_load_xarray(qd_addr_t xarray, u32 index)
{
	return qd_to_address(xa_load(qd_to_pointer(xarray), index));
}

static int get_page_node(struct page *page)
{
	return is_ram(page) ? page_to_nid(page) : NUMA_NO_NODE;
}

int qd_target_get_pfn_node(u64 pfn)
{
	return get_page_node(find_page(pfn));
}

int qd_target_get_address_node(qd_addr_t address)
{
	const void *pointer = qd_to_pointer(address);

	if (is_vmalloc_addr(pointer))
		return get_page_node(vmalloc_to_page(pointer));
	return virt_addr_valid(pointer) ? get_page_node(virt_to_page(pointer)) : NUMA_NO_NODE;
}

u32 qd_target_get_ms_until(u64 expires)
{
	long remaining = (unsigned long)expires - jiffies;

	return jiffies_to_msecs(max(remaining, 0L));
}

u64 qd_target_round_allocation(u64 size)
{
	return size > KMALLOC_MAX_SIZE ? PAGE_ALIGN(size) : kmalloc_size_roundup(size);
}

/* sprint_symbol() gives "name+0x0/0x40 [module]", or a bare address if it has no name. */
void qd_target_get_symbol(qd_addr_t function, char name[QD_SYMBOL_MAX])
{
	char text[KSYM_SYMBOL_LEN], *end;

	sprint_symbol(text, function);
	end = strstr(text, "+0x0/");
	*(end ?: text) = '\0';
	strscpy(name, text, QD_SYMBOL_MAX);
}

u64 qd_target_hash_pointer(u64 pointer)
{
	return pointer ? siphash_1u64(pointer, &hash_key) >> 16 : 0;
}

void *qd_target_alloc(size_t size)
{
	return kzalloc(size, GFP_NOWAIT | __GFP_NOWARN | __GFP_ACCOUNT);
}

void qd_target_free(void *memory)
{
	kfree(memory);
}
