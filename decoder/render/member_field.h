/* SPDX-License-Identifier: GPL-2.0 */
/* Compile-time lookup of the field descriptor for a record member. */
#ifndef QD_RENDER_MEMBER_FIELD_H
#define QD_RENDER_MEMBER_FIELD_H

#include "shared/format/field.h"

/* Example: qd_get_member_field(qp, record, state), where record is a struct qd_qp *. */
#define qd_get_member_field(name, record, field) \
	(&qd_##name##_schema.fields[qd_field_index(record, field)])

#endif
