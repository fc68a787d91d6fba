/* SPDX-License-Identifier: GPL-2.0 */
/* Defines struct qd_qp, QD_REC_QP and qd_qp_schema, and the same for every other record type. */
#ifndef QD_SHARED_FORMAT_RECORD_H
#define QD_SHARED_FORMAT_RECORD_H

#include "field.h"
#include "shared/format/records/cpu.h"
#include "shared/format/records/event.h"
#include "shared/format/records/footprint.h"
#include "shared/format/records/host.h"
#include "shared/format/records/object.h"
#include "shared/format/records/ring.h"
#include "shared/format/records/thread.h"

/* The numbers are part of the dump format. */
/* clang-format off */
#define QD_RECORDS(R) \
	R(1,	HEADER,		header) \
	R(2,	END,		end) \
	R(3,	DEVICE,		device) \
	R(4,	PORT,		port) \
	R(5,	PORT_GID,	port_gid) \
	R(6,	OWNER,		owner) \
	R(8,	QP,		qp) \
	R(9,	CQ,		cq) \
	R(10,	SRQ,		srq) \
	R(11,	MR,		mr) \
	R(12,	PD,		pd) \
	R(13,	CM_ID,		cm_id) \
	R(14,	CTX,		ctx) \
	R(16,	RING,		ring) \
	R(17,	WQE,		wqe) \
	R(18,	CQE,		cqe) \
	R(19,	SGE,		sge) \
	R(20,	THREAD,		thread) \
	R(32,	EVENT,		event) \
	R(33,	HISTORY,	history) \
	R(34,	FOOTPRINT,	footprint) \
	R(40,	THREAD_USAGE,	thread_usage) \
	R(41,	PERF_COUNT,	perf_count) \
	R(42,	NUMA_NODE,	numa_node) \
	R(43,	L3_CACHE,	l3_cache) \
	R(44,	IRQ,		irq)

#define QD_RECORD_NUMBER(number, NAME, name) QD_REC_##NAME = (number),
enum qd_record_type { QD_RECORDS(QD_RECORD_NUMBER) };

#define QD_RECORD_STRUCT(number, NAME, name) \
	QD_DEFINE_RECORD(name, QD_##NAME##_FIELDS); \
	extern const struct qd_schema qd_##name##_schema;
QD_RECORDS(QD_RECORD_STRUCT)

QD_DEFINE_RECORD(object, QD_OBJECT_FIELDS);
QD_DEFINE_RECORD(entry_head, QD_ENTRY_FIELDS);

#define QD_RECORD_MEMBER(number, NAME, name) struct qd_##name name;
union qd_record {
	struct qd_object object;

	QD_RECORDS(QD_RECORD_MEMBER)
};
/* clang-format on */

#define QD_FIRST_OBJECT QD_REC_QP
#define QD_LAST_OBJECT QD_REC_CTX
#define QD_OBJECT_TYPE_COUNT (QD_LAST_OBJECT - QD_FIRST_OBJECT + 1)

static inline bool qd_is_object_type(unsigned int type)
{
	return type >= QD_FIRST_OBJECT && type <= QD_LAST_OBJECT;
}

/* Returns NULL for an unknown @type, such as one that a later release added. */
const struct qd_schema *qd_find_schema(unsigned int type);

#endif
