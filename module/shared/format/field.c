// SPDX-License-Identifier: GPL-2.0
#include "field.h"

void qd_record_merge(const struct qd_schema *schema, void *to, const void *from)
{
	const struct qd_field *field;

	qd_for_each_field(field, schema) {
		if (!qd_is_field_present(from, field->index))
			continue;
		memcpy((u8 *)to + field->offset, qd_get_field_pointer(field, from), field->size);
		qd_mark_field_present(to, field->index);
	}
}
