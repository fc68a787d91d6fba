/* SPDX-License-Identifier: GPL-2.0 */
/* Where one loaded module keeps the fields of a field table. */
#ifndef QD_LIVE_LAYOUT_H
#define QD_LIVE_LAYOUT_H

#include <linux/module.h>
#include <rdma/ib_verbs.h>

#include "btf_file.h"
#include "shared/btf/field_spec.h"
#include "shared/snapshot/driver_struct.h"

struct qd_module_layout {
	char module[MODULE_NAME_LEN];
	const struct qd_field_table *table; /* may be NULL */
	struct qd_field_location *fields;
	int err; /* of reading its BTF */
	const char *mismatched_field; /* from qd_locate_fields() */
	struct qd_driver_structs structs;
	bool resolved; /* the members above are valid for as long as the module is loaded */

	/* Only of a driver's layout, which its devices share. */
	struct qd_struct_sizes sizes;
	struct list_head link;
	unsigned int user_count;
};

/* Defines a layout of the kernel or of a core module, for qd_layouts_init(). */
/* clang-format off */
#define QD_DEFINE_LAYOUT(name, module_name, spec_array, constant_array) \
	static struct qd_field_location name##_fields[ARRAY_SIZE(spec_array)]; \
	static const struct qd_field_table name##_table = { \
		.specs = (spec_array), \
		.count = ARRAY_SIZE(spec_array), \
		.constants = (constant_array), \
	}; \
	struct qd_module_layout name = { \
		.module = module_name, \
		.table = &name##_table, \
		.fields = name##_fields, \
	}
/* clang-format on */

/* @layouts ends with NULL. */
void qd_layouts_init(struct qd_module_layout *const *layouts);
void qd_layouts_exit(void);

/* Returns the layouts given to qd_layouts_init() by @index, and then NULL. */
const struct qd_module_layout *qd_get_core_layout(unsigned int index);

/* Returns the layout of @ib's driver, which a work item then resolves, or NULL without memory. */
struct qd_module_layout *qd_layout_get(const struct ib_device *ib,
				       const struct qd_field_table *table);
void qd_layout_put(struct qd_module_layout *layout);

/* Resolves every layout whose BTF has not been read yet. It sleeps, so hold no device or object. */
void qd_resolve_layouts(void);

static inline bool qd_layout_is_resolved(const struct qd_module_layout *layout)
{
	/* Pairs with the release in resolve_layout(), which publishes the fields. */
	return smp_load_acquire(&layout->resolved);
}

static inline bool qd_layout_is_usable(const struct qd_module_layout *layout)
{
	return qd_layout_is_resolved(layout) && !layout->err && !layout->mismatched_field;
}

#endif
