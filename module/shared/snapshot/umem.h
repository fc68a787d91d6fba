/* SPDX-License-Identifier: GPL-2.0 */
/* Reads of an application's pinned memory, through the page list of its struct ib_umem. */
#ifndef QD_SHARED_SNAPSHOT_UMEM_H
#define QD_SHARED_SNAPSHOT_UMEM_H

#include "shared/format/value_type.h"
#include "shared/target.h"

/* A copy of a struct ib_umem, and a position in it, so that sequential reads take constant time. */
struct qd_umem {
	qd_addr_t sg_list;
	u64 length;
	u32 first_page_offset;
	u32 sg_entry_count;

	/* The current scatterlist entry: contiguous pages that hold the bytes from @start to @end. */
	qd_addr_t next_sg_entry;
	u64 pfn;
	u64 start, end;
	u32 sg_entries_read;
};

/* What a struct ib_umem costs. */
struct qd_umem_usage {
	u64 user_address;
	u64 pinned_bytes;
	u64 struct_bytes;
	u64 sg_list_bytes;
};

/* Both fail unless @address holds a struct ib_umem of @device. It may have been freed. */
enum qd_unavailable_reason qd_umem_open(struct qd_umem *umem, qd_addr_t address, qd_addr_t device);
bool qd_umem_get_usage(struct qd_umem_usage *usage, qd_addr_t address, qd_addr_t device);

bool qd_umem_read(struct qd_umem *umem, u64 offset, void *buffer, size_t size);

/* Returns the NUMA node of the byte at @offset, or QD_NO_NODE. */
int qd_umem_get_node(struct qd_umem *umem, u64 offset);

#endif
