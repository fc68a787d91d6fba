// SPDX-License-Identifier: GPL-2.0
#include "value_type.h"

/* clang-format off */
#define DEFINE_BASIC(name, kind_, privacy_) \
	const struct qd_value_type qd_value_type_##name = \
		{ .kind = (kind_), .privacy = (privacy_) };
QD_BASIC_VALUE_TYPES(DEFINE_BASIC)

#define NAME(constant, value, text) { (value), (text) },
#define DEFINE_NAMED(name, kind_, LIST) \
	static const struct qd_value_name name##_names[] = { LIST(NAME) { 0, NULL } }; \
	const struct qd_value_type qd_value_type_##name = \
		{ .kind = (kind_), .names = name##_names };
QD_NAMED_VALUE_TYPES(DEFINE_NAMED)
/* clang-format on */

const char *qd_get_value_name(const struct qd_value_type *value_type, u64 value)
{
	const struct qd_value_name *name = value_type->names;

	while (name->text && name->value != value)
		name++;
	return name->text;
}
