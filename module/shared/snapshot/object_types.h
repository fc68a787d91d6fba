/* SPDX-License-Identifier: GPL-2.0 */
/* What each type of object consists of. */
#ifndef QD_SHARED_SNAPSHOT_OBJECT_TYPES_H
#define QD_SHARED_SNAPSHOT_OBJECT_TYPES_H

#include "shared/btf/field_spec.h"
#include "shared/format/record.h"

#define QD_MAX_RINGS 2

struct qd_object_type {
	bool has_driver_struct; /* which embeds @core_struct; the driver's reader describes it */
	enum qd_core_struct core_struct;
	unsigned int ring_count;
	enum qd_ring_kind rings[QD_MAX_RINGS];
};

/* By enum qd_record_type. */
extern const struct qd_object_type qd_object_types[QD_LAST_OBJECT + 1];

/* A QP's id is its number. SMI and GSI have one number on every port, so theirs add the port. */
#define QD_QPN_BITS 24
#define QD_QPN_MASK GENMASK(QD_QPN_BITS - 1, 0)

#endif
