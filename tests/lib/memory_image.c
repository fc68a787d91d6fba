// SPDX-License-Identifier: GPL-2.0
#include "memory_image.h"

#include <limits.h>
#include <stdlib.h>

#include "check.h"

constexpr unsigned int IMAGE_PAGE_SHIFT = 12;
constexpr qd_addr_t DIRECT_MAP = 0xffff888000000000;
constexpr qd_addr_t PAGE_ARRAY = 0xffffea0000000000;
constexpr size_t PAGE_STRUCT_SIZE = 64;

alignas(IMAGE_PAGE_SIZE) static u8 image[256 * IMAGE_PAGE_SIZE];
static size_t used_size;

static struct {
	enum qd_record_type type;
	u32 id;
	qd_addr_t address;
} objects[8];
static size_t object_count;
static unsigned int valid_count = UINT_MAX;

static bool is_in_image(qd_addr_t address, size_t size)
{
	return address - DIRECT_MAP <= used_size && size <= used_size - (address - DIRECT_MAP);
}

qd_addr_t image_alloc(size_t size)
{
	qd_addr_t address = DIRECT_MAP + used_size;

	used_size += round_up(size, IMAGE_PAGE_SIZE);
	CHECK_TRUE(used_size <= sizeof(image));
	return address;
}

void *image_get_bytes(qd_addr_t address, size_t size)
{
	CHECK_TRUE(is_in_image(address, size));
	return image + (address - DIRECT_MAP);
}

qd_addr_t image_get_page(qd_addr_t address)
{
	return PAGE_ARRAY + (address - DIRECT_MAP) / IMAGE_PAGE_SIZE * PAGE_STRUCT_SIZE;
}

u64 qd_target_load(qd_addr_t address, size_t size)
{
	return qd_load_integer(image_get_bytes(address, size), size);
}

const void *qd_target_map(qd_addr_t address, size_t size)
{
	return image_get_bytes(address, size);
}

bool qd_target_read(void *buffer, qd_addr_t address, size_t size)
{
	memset(buffer, 0, size);
	if (!is_in_image(address, size))
		return false;
	memcpy(buffer, image_get_bytes(address, size), size);
	return true;
}

bool qd_target_read_static(void *buffer, qd_addr_t address, size_t size)
{
	return qd_target_read(buffer, address, size);
}

bool qd_target_read_page(void *buffer, u64 pfn, size_t offset, size_t size)
{
	CHECK_TRUE(offset + size <= IMAGE_PAGE_SIZE);
	return qd_target_read(buffer, qd_target_pfn_to_address(pfn) + offset, size);
}

/* The image does not change during a snapshot. */
void qd_target_read_barrier(void)
{
}

/* The image has no xarray, NUMA node, clock, slab or symbol. */
qd_addr_t qd_target_load_xarray(qd_addr_t, u32)
{
	return 0;
}

int qd_target_get_pfn_node(u64)
{
	return QD_NO_NODE;
}

int qd_target_get_address_node(qd_addr_t)
{
	return QD_NO_NODE;
}

u32 qd_target_get_ms_until(u64)
{
	return 0;
}

u64 qd_target_round_allocation(u64 size)
{
	return size;
}

void qd_target_get_symbol(qd_addr_t, char name[QD_SYMBOL_MAX])
{
	name[0] = '\0';
}

unsigned int qd_target_get_page_shift(void)
{
	return IMAGE_PAGE_SHIFT;
}

u64 qd_target_page_to_pfn(qd_addr_t page)
{
	return (page - PAGE_ARRAY) / PAGE_STRUCT_SIZE;
}

qd_addr_t qd_target_pfn_to_address(u64 pfn)
{
	return DIRECT_MAP + pfn * IMAGE_PAGE_SIZE;
}

u64 qd_target_hash_pointer(u64 pointer)
{
	return pointer * 0x9e3779b97f4a7c15 >> 16;
}

void *qd_target_alloc(size_t size)
{
	return calloc(1, size);
}

void qd_target_free(void *memory)
{
	free(memory);
}

void image_add_object(enum qd_record_type type, u32 id, qd_addr_t address)
{
	CHECK_TRUE(object_count < ARRAY_SIZE(objects));
	objects[object_count++] = (typeof(objects[0])){ type, id, address };
}

void image_begin_destroy_after(unsigned int validate_count)
{
	valid_count = validate_count;
}

static bool acquire_object(struct qd_snapshot *snapshot, u32 last_id, struct qd_object_ref *object)
{
	for (size_t i = 0; i < object_count; i++) {
		if (objects[i].type != snapshot->type || objects[i].id < snapshot->id ||
		    objects[i].id > last_id)
			continue;
		snapshot->id = objects[i].id;
		*object = (struct qd_object_ref){ .address = objects[i].address };
		return true;
	}
	return false;
}

static void release_object(const struct qd_object_ref *)
{
}

static enum qd_unavailable_reason validate_object(const struct qd_snapshot *)
{
	if (!valid_count)
		return QD_IN_DESTROY;
	valid_count--;
	return QD_AVAILABLE;
}

static bool contains_object(const struct qd_snapshot *, enum qd_record_type type, u32 id,
			    qd_addr_t address)
{
	for (size_t i = 0; i < object_count; i++)
		if (objects[i].type == type && objects[i].id == id)
			return objects[i].address == address;
	return false;
}

const struct qd_object_source image_source = {
	.acquire = acquire_object,
	.release = release_object,
	.validate = validate_object,
	.contains = contains_object,
};
