// SPDX-License-Identifier: GPL-2.0
#include "record.h"

/* clang-format off */
#define INDEX(T, name) offsetof(struct qd_##T##_index, name)

/* The explicit NUL makes a name that is too long a compile error. */
#define FIELD(T, tag_, name_, type, value_type_, flags_) { \
	.name = #name_ "\0", \
	.name_len = sizeof(#name_) - 1, \
	.value_type = &qd_value_type_##value_type_, \
	.offset = offsetof(struct qd_##T, name_), \
	.size = sizeof(type), \
	.tag = (tag_), \
	.flags = (flags_), \
	.index = INDEX(T, name_), \
},

/* A duplicate or out-of-range tag is a compile error here. */
#define TAG(T, tag, name, type, value_type, flags) [tag] = INDEX(T, name) + 1,

#define SCHEMA(number, NAME, T) \
	static const struct qd_field T##_fields[] = { QD_##NAME##_FIELDS(FIELD, T) }; \
	static const u8 T##_tags[QD_MAX_FIELDS] = { QD_##NAME##_FIELDS(TAG, T) }; \
	const struct qd_schema qd_##T##_schema = { \
		.name = #T, \
		.fields = T##_fields, \
		.index_by_tag = T##_tags, \
		.size = sizeof(struct qd_##T), \
		.field_count = ARRAY_SIZE(T##_fields), \
		.type = (number), \
	};
QD_RECORDS(SCHEMA)

#define BY_TYPE(number, NAME, T) [number] = &qd_##T##_schema,
static const struct qd_schema *const schemas[] = { QD_RECORDS(BY_TYPE) };
/* clang-format on */

const struct qd_schema *qd_find_schema(unsigned int type)
{
	return type < ARRAY_SIZE(schemas) ? schemas[type] : NULL;
}
