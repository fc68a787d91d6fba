/* SPDX-License-Identifier: GPL-2.0 */
/* The error records found in a log, in driver-independent form. */
#ifndef QD_MODEL_LOG_H
#define QD_MODEL_LOG_H

#include "util/alloc.h"

/* Enum suffix, output key, and whether text output uses hex. */
/* clang-format off */
#define QD_LOG_FIELDS(N) \
	N(LQPN,			lqpn,			false) \
	N(CQN,			cqn,			true) \
	N(WQE_COUNTER,		wqe_counter,		false) \
	N(LENGTH,		length,			false) \
	N(DRIVER_OPCODE,	driver_opcode,		true) \
	N(SYNDROME,		syndrome,		true) \
	N(VENDOR_SYNDROME,	vendor_syndrome,	true) \
	N(HW_SYNDROME,		hw_syndrome,		true) \
	N(HW_SYNDROME_TYPE,	hw_syndrome_type,	true) \
	N(RKEY,			rkey,			true) \
	N(MSN,			msn,			false)

#define QD_LOG_FIELD_ENUMERATOR(NAME, key, is_hex) QD_LOG_##NAME,
enum qd_log_field { QD_LOG_FIELDS(QD_LOG_FIELD_ENUMERATOR) QD_LOG_FIELD_COUNT };
/* clang-format on */

/* An unknown string is nullptr. */
struct qd_log_record {
	const char *file;
	u32 line;
	const char *driver;
	const char *kind;
	const char *status; /* the verbs name */
	const char *error; /* the driver's name, if it is more specific */
	const char *opcode;
	const char *queue;
	const char *meaning;
	const char *vendor_meaning;
	const char *advice;
	const struct qd_entry *wqe; /* if the log dumps one with the error */
	u32 present_fields;
	u32 fields[QD_LOG_FIELD_COUNT];
};

/* Initialize to zero. */
struct qd_log {
	QD_VECTOR(struct qd_log_record) records;
	struct qd_arena arena;
};

static inline bool qd_log_has_field(const struct qd_log_record *record, enum qd_log_field field)
{
	return record->present_fields & BIT(field);
}

static inline bool qd_log_field_equals(const struct qd_log_record *record, enum qd_log_field field,
				       u32 value)
{
	return qd_log_has_field(record, field) && record->fields[field] == value;
}

static inline void qd_log_set_field(struct qd_log_record *record, enum qd_log_field field,
				    u32 value)
{
	record->fields[field] = value;
	record->present_fields |= BIT(field);
}

static inline void qd_log_free(struct qd_log *log)
{
	free(log->records.items);
	qd_arena_free(&log->arena);
}

#endif
