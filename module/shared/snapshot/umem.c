// SPDX-License-Identifier: GPL-2.0
#include "umem.h"

#include "core_fields.h"

static bool read_umem_struct(struct qd_struct_copy *copy, qd_addr_t address, qd_addr_t device)
{
	return qd_read_struct(qd_core_fields, address, CORE_UMEM_STRUCT, copy) &&
	       qd_extract_core(copy, CORE_UMEM_DEVICE) == device;
}

static bool has_flag(const struct qd_struct_copy *copy, unsigned int flag)
{
	return qd_extract_field(qd_core_flags, copy, flag);
}

static void rewind_sg_list(struct qd_umem *umem)
{
	umem->next_sg_entry = umem->sg_list;
	umem->start = 0;
	umem->end = 0;
	umem->sg_entries_read = 0;
}

/* A dma-buf is another device's memory, and an on-demand umem has no page list. */
enum qd_unavailable_reason qd_umem_open(struct qd_umem *umem, qd_addr_t address, qd_addr_t device)
{
	struct qd_struct_copy copy;

	if (!read_umem_struct(&copy, address, device) || has_flag(&copy, CORE_UMEM_IS_ODP))
		return QD_UNREADABLE;
	if (has_flag(&copy, CORE_UMEM_IS_DMABUF))
		return QD_DEVICE_MEMORY;
	umem->sg_list = qd_extract_core(&copy, CORE_UMEM_SGL);
	umem->sg_entry_count = qd_extract_core(&copy, CORE_UMEM_SG_COUNT);
	umem->length = qd_extract_core(&copy, CORE_UMEM_LENGTH);
	umem->first_page_offset = qd_get_page_offset(qd_extract_core(&copy, CORE_UMEM_ADDRESS));
	rewind_sg_list(umem);
	return QD_AVAILABLE;
}

/* On-demand and dma-buf memory is not pinned. */
bool qd_umem_get_usage(struct qd_umem_usage *usage, qd_addr_t address, qd_addr_t device)
{
	struct qd_struct_copy copy;
	u64 span;

	if (!read_umem_struct(&copy, address, device))
		return false;
	usage->user_address = qd_extract_core(&copy, CORE_UMEM_ADDRESS);
	span = qd_get_page_offset(usage->user_address) + qd_extract_core(&copy, CORE_UMEM_LENGTH);
	if (has_flag(&copy, CORE_UMEM_IS_ODP) || has_flag(&copy, CORE_UMEM_IS_DMABUF))
		usage->pinned_bytes = 0;
	else
		usage->pinned_bytes = round_up(span, qd_get_page_size());
	usage->struct_bytes = qd_core_fields[CORE_UMEM_STRUCT].size;
	usage->sg_list_bytes =
		qd_extract_core(&copy, CORE_UMEM_SG_CAPACITY) * qd_core_fields[CORE_SG_STRUCT].size;
	return true;
}

static bool is_sg_chain(const struct qd_struct_copy *sg)
{
	return qd_extract_core(sg, CORE_SG_PAGE_LINK) & QD_SG_CHAIN;
}

/* Returns the struct page of an entry, or the next array of a chain entry. */
static qd_addr_t get_sg_link(const struct qd_struct_copy *sg)
{
	return qd_extract_core(sg, CORE_SG_PAGE_LINK) & ~(u64)(QD_SG_CHAIN | QD_SG_END);
}

static bool read_sg_entry(struct qd_umem *umem, struct qd_struct_copy *sg)
{
	if (!qd_read_struct(qd_core_fields, umem->next_sg_entry, CORE_SG_STRUCT, sg))
		return false;
	if (!is_sg_chain(sg))
		return true;
	umem->next_sg_entry = get_sg_link(sg);
	return qd_read_struct(qd_core_fields, umem->next_sg_entry, CORE_SG_STRUCT, sg) &&
	       !is_sg_chain(sg);
}

static bool advance_sg_entry(struct qd_umem *umem)
{
	struct qd_struct_copy sg;
	u32 length;

	if (umem->sg_entries_read == umem->sg_entry_count || !read_sg_entry(umem, &sg))
		return false;
	length = qd_extract_core(&sg, CORE_SG_LENGTH);
	if (!get_sg_link(&sg) || qd_extract_core(&sg, CORE_SG_OFFSET) || !length ||
	    qd_get_page_offset(length))
		return false;
	umem->pfn = qd_target_page_to_pfn(get_sg_link(&sg));
	umem->start = umem->end;
	umem->end += length;
	umem->next_sg_entry += qd_core_fields[CORE_SG_STRUCT].size;
	umem->sg_entries_read++;
	return true;
}

/* @position counts bytes from the start of the first page. */
static bool find_pfn(struct qd_umem *umem, u64 position, u64 *pfn)
{
	if (position < umem->start)
		rewind_sg_list(umem);
	while (position >= umem->end)
		if (!advance_sg_entry(umem))
			return false;
	*pfn = umem->pfn + ((position - umem->start) >> qd_target_get_page_shift());
	return true;
}

int qd_umem_get_node(struct qd_umem *umem, u64 offset)
{
	u64 pfn;

	if (!find_pfn(umem, umem->first_page_offset + offset, &pfn))
		return QD_NO_NODE;
	return qd_target_get_pfn_node(pfn);
}

bool qd_umem_read(struct qd_umem *umem, u64 offset, void *buffer, size_t size)
{
	if (offset > umem->length || size > umem->length - offset)
		return false;
	for (size_t done = 0, part; done < size; done += part) {
		u64 position = umem->first_page_offset + offset + done, pfn;
		size_t page_offset = qd_get_page_offset(position);

		part = min_t(size_t, size - done, qd_get_page_size() - page_offset);
		if (!find_pfn(umem, position, &pfn) ||
		    !qd_target_read_page((u8 *)buffer + done, pfn, page_offset, part))
			return false;
	}
	qd_target_read_barrier();
	return true;
}
