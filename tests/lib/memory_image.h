/* SPDX-License-Identifier: GPL-2.0 */
/* shared/target.h and an object source over a memory image that a test constructs. */
#ifndef TESTS_LIB_MEMORY_IMAGE_H
#define TESTS_LIB_MEMORY_IMAGE_H

#include "shared/snapshot/source.h"

constexpr size_t IMAGE_PAGE_SIZE = 4096;

/* Returns zeroed pages, at an address that the test program itself cannot dereference. */
qd_addr_t image_alloc(size_t size);

/* Aborts if the range is outside the image. */
void *image_get_bytes(qd_addr_t address, size_t size);

/* Returns the address of the struct page of @address. */
qd_addr_t image_get_page(qd_addr_t address);

/* Adds a user's object to image_source. Ids of one type must ascend. */
void image_add_object(enum qd_record_type type, u32 id, qd_addr_t address);

/* After this many more calls, validate() reports every object as in destroy. */
void image_begin_destroy_after(unsigned int validate_count);

extern const struct qd_object_source image_source;

#endif
