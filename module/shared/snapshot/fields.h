/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads of the fields of a field table. @fields is the table's locations, @index a row of it, and
 * @base the address of the row's struct. A missing optional field reads as 0.
 *
 *   qd_load_*     from pinned memory; see target.h
 *   qd_read_*     from any other memory; can fail
 *   qd_extract_*  from a local copy of the struct
 */
#ifndef QD_SHARED_SNAPSHOT_FIELDS_H
#define QD_SHARED_SNAPSHOT_FIELDS_H

#include "shared/btf/field_spec.h"
#include "shared/format/field.h"
#include "shared/target.h"

static __always_inline bool qd_has_field(const struct qd_field_location *fields, unsigned int index)
{
	return !fields[index].err;
}

static __always_inline qd_addr_t qd_get_field_address(const struct qd_field_location *fields,
						      qd_addr_t base, unsigned int index)
{
	return base + fields[index].offset;
}

/* The inverse, as container_of(). */
static __always_inline qd_addr_t qd_get_container(const struct qd_field_location *fields,
						  qd_addr_t member, unsigned int index)
{
	return member - fields[index].offset;
}

static __always_inline u64 qd_mask_bit_field(const struct qd_field_location *field, u64 value)
{
	return field->bits ? value >> field->shift & GENMASK_ULL(field->bits - 1, 0) : value;
}

static __always_inline u64 qd_load_field(const struct qd_field_location *fields, qd_addr_t base,
					 unsigned int index)
{
	const struct qd_field_location *field = &fields[index];

	if (field->err)
		return 0;
	return qd_mask_bit_field(field, qd_target_load(base + field->offset, field->size));
}

/* Sets *@value to 0 on failure. */
static __always_inline bool qd_read_field(const struct qd_field_location *fields, qd_addr_t base,
					  unsigned int index, u64 *value)
{
	const struct qd_field_location *field = &fields[index];
	u64 bytes;

	*value = 0;
	if (!base || field->err || field->size > sizeof(bytes) ||
	    !qd_target_read(&bytes, base + field->offset, field->size))
		return false;
	*value = qd_mask_bit_field(field, qd_load_integer(&bytes, field->size));
	return true;
}

/* Returns 0 on failure. */
static __always_inline qd_addr_t qd_read_pointer(const struct qd_field_location *fields,
						 qd_addr_t base, unsigned int index)
{
	u64 value;

	qd_read_field(fields, base, index, &value);
	return value;
}

/* One read of a small struct, so that its fields are consistent and cost one call. */
struct qd_struct_copy {
	u64 words[20];
};

/* @index is a row whose size is that of the whole struct. */
static __always_inline bool qd_read_struct(const struct qd_field_location *fields,
					   qd_addr_t address, unsigned int index,
					   struct qd_struct_copy *copy)
{
	return fields[index].size <= sizeof(*copy) &&
	       qd_target_read(copy, address, fields[index].size);
}

static __always_inline u64 qd_extract_field(const struct qd_field_location *fields,
					    const void *copy, unsigned int index)
{
	const struct qd_field_location *field = &fields[index];

	if (field->err)
		return 0;
	return qd_mask_bit_field(field,
				 qd_load_integer((const u8 *)copy + field->offset, field->size));
}

#endif
