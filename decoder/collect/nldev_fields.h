/* SPDX-License-Identifier: GPL-2.0 */
/* Converts RDMA netlink attributes to record fields. */
#ifndef QD_COLLECT_NLDEV_FIELDS_H
#define QD_COLLECT_NLDEV_FIELDS_H

#include "nldev.h"
#include "shared/format/record.h"

/* Sets each field of @record, a record of @type, that is in @attrs. Strings point into @attrs. */
void qd_nl_fill_record(const struct qd_nl_attrs *attrs, enum qd_record_type type,
		       union qd_record *record);

bool qd_is_iwarp(const char *device);

/* Unsets the fields that netlink reports although an iWARP driver never sets them. */
void qd_nl_clear_iwarp_fields(struct qd_qp *qp);

#endif
