// SPDX-License-Identifier: GPL-2.0
#include "field_spec.h"

static const char *const core_struct_names[QD_CORE_STRUCT_COUNT] = {
	[QD_CORE_DEVICE] = "ib_device", [QD_CORE_QP] = "ib_qp", [QD_CORE_CQ] = "ib_cq",
	[QD_CORE_SRQ] = "ib_srq",	[QD_CORE_AH] = "ib_ah", [QD_CORE_MR] = "ib_mr",
};

const char *qd_get_core_struct_name(enum qd_core_struct core)
{
	return core_struct_names[core];
}

int qd_find_driver_struct(const struct qd_btf *btf, const struct qd_struct_sizes *sizes,
			  enum qd_core_struct core, u32 *offset)
{
	int id = qd_btf_find_struct(btf, core_struct_names[core]);
	u32 driver_size = sizes->of[core].driver;
	struct qd_btf_field core_type;

	*offset = 0;
	if (id < 0)
		return id;
	if (qd_btf_find_field(btf, id, "", &core_type) || core_type.size != sizes->of[core].core)
		return -ERANGE;
	if (!driver_size)
		return -ENOENT;
	return qd_btf_find_container(btf, core_struct_names[core],
				     driver_size == QD_SIZE_NOT_REGISTERED ? 0 : driver_size,
				     offset);
}

static int find_root(const struct qd_btf *btf, const struct qd_struct_sizes *sizes,
		     const char *root, u32 *offset)
{
	*offset = 0;
	for (enum qd_core_struct core = 0; sizes && core < QD_CORE_STRUCT_COUNT; core++)
		if (!strcmp(root, core_struct_names[core]))
			return qd_find_driver_struct(btf, sizes, core, offset);
	return qd_btf_find_struct(btf, root);
}

static bool size_matches(const struct qd_field_spec *spec, const struct qd_btf_field *field)
{
	if (spec->size == QD_POINTER)
		return field->pointer && field->size == sizeof(void *);
	if (spec->size == QD_INTEGER)
		return !field->pointer && field->size <= sizeof(u64) && is_power_of_2(field->size);
	return spec->size == QD_ANY_SIZE || (field->size == spec->size && !field->bits);
}

static struct qd_field_location locate_field(const struct qd_field_spec *spec,
					     const struct qd_btf *btf, int root, u32 core_offset)
{
	struct qd_btf_field field;
	int err = root < 0 ? root : qd_btf_find_field(btf, root, spec->path, &field);

	if (err || !size_matches(spec, &field))
		return (struct qd_field_location){ .err = err ?: -ERANGE };
	return (struct qd_field_location){
		.offset = field.offset - (strstr(spec->path, "->") ? 0 : core_offset),
		.size = field.size,
		.shift = field.shift,
		.bits = field.bits,
	};
}

/* A missing enumerator passes: the compiler omits an enum from BTF if no variable has its type. */
static const char *find_changed_constant(const struct qd_constant *constant,
					 const struct qd_btf *btf)
{
	s64 value;

	for (; constant && constant->name; constant++)
		if (!qd_btf_find_enumerator(btf, constant->name, &value) &&
		    value != constant->value)
			return constant->name;
	return NULL;
}

const char *qd_locate_fields(const struct qd_field_table *table, const struct qd_btf *btf,
			     const struct qd_struct_sizes *sizes, struct qd_field_location *fields)
{
	const char *root_name = "", *mismatch = NULL;
	int root = -ENOENT;
	u32 offset = 0;

	for (unsigned int i = 0; i < table->count; i++) {
		const struct qd_field_spec *spec = &table->specs[i];

		if (strcmp(spec->root, root_name)) {
			root_name = spec->root;
			root = find_root(btf, sizes, root_name, &offset);
		}
		fields[i] = locate_field(spec, btf, root, offset);
		if (fields[i].err && !spec->optional && !mismatch)
			mismatch = root < 0 ? spec->root : spec->path;
	}
	return mismatch ?: find_changed_constant(table->constants, btf);
}
