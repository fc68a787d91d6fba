/* SPDX-License-Identifier: GPL-2.0 */
/* A value type defines how a field is stored, printed and redacted. */
#ifndef QD_SHARED_FORMAT_VALUE_TYPE_H
#define QD_SHARED_FORMAT_VALUE_TYPE_H

#include "shared/base.h"
#include "names.h"

enum qd_value_kind {
	/* Integers of any width. */
	QD_VALUE_DEC,
	QD_VALUE_SIGNED, /* s64 only */
	QD_VALUE_HEX,
	QD_VALUE_BOOL,
	QD_VALUE_ENUM,
	QD_VALUE_FLAGS, /* the names' values are masks */
	QD_VALUE_BITSET, /* the names' values are bit numbers */
	QD_VALUE_GUID,
	QD_VALUE_MAC,
	/* Non-integers. */
	QD_VALUE_STRING, /* qd_str */
	QD_VALUE_GID, /* struct qd_gid */
	QD_VALUE_ENDPOINT, /* struct qd_endpoint */
	QD_VALUE_BLOB, /* struct qd_blob */
};

/* Equal values of one class are redacted to the same replacement, in any field. */
enum qd_privacy_class {
	QD_PUBLIC,
	QD_PRIVATE_HOST,
	QD_PRIVATE_NAME,
	QD_PRIVATE_DEVICE,
	QD_PRIVATE_STACK,
	QD_PRIVATE_NETWORK,
	QD_PRIVATE_GUID,
	QD_PRIVATE_ADDRESS,
	QD_PRIVATE_KEY,
	QD_PRIVATE_QKEY,
	QD_PRIVATE_ID,
	QD_PRIVATE_BYTES,
};

typedef const char *qd_str;

struct qd_gid {
	u8 raw[16];
};

static inline bool qd_gid_is_ipv4(const struct qd_gid *gid)
{
	return memcmp(gid->raw, "\0\0\0\0\0\0\0\0\0\0\xff\xff", 12) == 0;
}

struct qd_endpoint {
	struct qd_gid ip; /* IPv4 is mapped, as in a GID */
	u8 port[2]; /* big-endian */
};

/* Packed, because each object has two and a model may hold millions of objects. */
struct qd_blob {
	const u8 *data;
	u32 len;
} __packed __aligned(4);

struct qd_value_name {
	u32 value;
	const char *text;
};

struct qd_value_type {
	enum qd_value_kind kind;
	enum qd_privacy_class privacy;
	const struct qd_value_name *names; /* ends with a NULL text */
};

/* clang-format off */
#define QD_BASIC_VALUE_TYPES(F) \
	F(dec,		QD_VALUE_DEC,		QD_PUBLIC) \
	F(delta,	QD_VALUE_SIGNED,	QD_PUBLIC) \
	F(hex,		QD_VALUE_HEX,		QD_PUBLIC) \
	F(flag,		QD_VALUE_BOOL,	QD_PUBLIC) \
	F(text,		QD_VALUE_STRING,	QD_PUBLIC) \
	F(hostname,	QD_VALUE_STRING,	QD_PRIVATE_HOST) \
	F(name,		QD_VALUE_STRING,	QD_PRIVATE_NAME) \
	F(device,	QD_VALUE_STRING,	QD_PRIVATE_DEVICE) \
	F(stack,	QD_VALUE_STRING,	QD_PRIVATE_STACK) \
	F(gid,		QD_VALUE_GID,		QD_PRIVATE_NETWORK) \
	F(endpoint,	QD_VALUE_ENDPOINT,	QD_PRIVATE_NETWORK) \
	F(mac,		QD_VALUE_MAC,		QD_PRIVATE_GUID) \
	F(guid,		QD_VALUE_GUID,	QD_PRIVATE_GUID) \
	F(address,	QD_VALUE_HEX,		QD_PRIVATE_ADDRESS) \
	F(key,		QD_VALUE_HEX,		QD_PRIVATE_KEY) \
	F(qkey,		QD_VALUE_HEX,		QD_PRIVATE_QKEY) \
	F(wr_id,	QD_VALUE_HEX,		QD_PRIVATE_ID) \
	F(bytes,	QD_VALUE_BLOB,	QD_PRIVATE_BYTES)

#define QD_NAMED_VALUE_TYPES(F) \
	F(qp_type,	QD_VALUE_ENUM,	QD_QP_TYPES) \
	F(qp_state,	QD_VALUE_ENUM,	QD_QP_STATES) \
	F(mig_state,	QD_VALUE_ENUM,	QD_MIG_STATES) \
	F(waits,	QD_VALUE_FLAGS,	QD_WAIT_REASONS) \
	F(terminate,	QD_VALUE_ENUM,	QD_TERMINATE_CODES) \
	F(wr_opcode,	QD_VALUE_ENUM,	QD_WR_OPCODES) \
	F(send_flags,	QD_VALUE_FLAGS,	QD_SEND_FLAGS) \
	F(wqe_state,	QD_VALUE_ENUM,	QD_WQE_STATES) \
	F(wc_status,	QD_VALUE_ENUM,	QD_WC_STATUSES) \
	F(wc_opcode,	QD_VALUE_ENUM,	QD_WC_OPCODES) \
	F(wc_flags,	QD_VALUE_FLAGS,	QD_WC_FLAGS) \
	F(access,	QD_VALUE_FLAGS,	QD_ACCESS_FLAGS) \
	F(async_events,	QD_VALUE_BITSET,		QD_ASYNC_EVENTS) \
	F(async_event,	QD_VALUE_ENUM,	QD_ASYNC_EVENTS) \
	F(cm_event,	QD_VALUE_ENUM,	QD_CM_EVENTS) \
	F(event_kind,	QD_VALUE_ENUM,	QD_EVENT_KINDS) \
	F(event_sources, QD_VALUE_FLAGS,	QD_EVENT_SOURCES) \
	F(unrecorded_reason,	QD_VALUE_ENUM,	QD_UNRECORDED_REASONS) \
	F(arming,	QD_VALUE_ENUM,	QD_ARM_STATES) \
	F(poll_ctx,	QD_VALUE_ENUM,	QD_POLL_CONTEXTS) \
	F(srq_type,	QD_VALUE_ENUM,	QD_SRQ_TYPES) \
	F(mr_type,	QD_VALUE_ENUM,	QD_MR_TYPES) \
	F(mr_state,	QD_VALUE_ENUM,	QD_MR_STATES) \
	F(cm_state,	QD_VALUE_ENUM,	QD_CM_STATES) \
	F(handshake,	QD_VALUE_ENUM,	QD_HANDSHAKE_STATES) \
	F(port_space,	QD_VALUE_ENUM,	QD_PORT_SPACES) \
	F(port_state,	QD_VALUE_ENUM,	QD_PORT_STATES) \
	F(protocol,	QD_VALUE_ENUM,	QD_PROTOCOLS) \
	F(gid_type,	QD_VALUE_ENUM,	QD_GID_TYPES) \
	F(task_state,	QD_VALUE_ENUM,	QD_TASK_STATES) \
	F(counter,	QD_VALUE_ENUM,	QD_PERF_COUNTERS) \
	F(count_status,	QD_VALUE_ENUM,	QD_COUNT_STATUSES) \
	F(ring_kind,	QD_VALUE_ENUM,	QD_RING_KINDS) \
	F(source,	QD_VALUE_ENUM,	QD_VALUE_SOURCES) \
	F(window,	QD_VALUE_ENUM,	QD_COUNT_ACCURACIES) \
	F(query,	QD_VALUE_ENUM,	QD_QUERY_STATUSES) \
	F(reason,	QD_VALUE_ENUM,	QD_UNAVAILABLE_REASONS)

#define QD_DECLARE_VALUE_TYPE(name, kind, detail) \
	extern const struct qd_value_type qd_value_type_##name;
QD_BASIC_VALUE_TYPES(QD_DECLARE_VALUE_TYPE)
QD_NAMED_VALUE_TYPES(QD_DECLARE_VALUE_TYPE)
/* clang-format on */

/* Returns NULL if @value has no name. */
const char *qd_get_value_name(const struct qd_value_type *value_type, u64 value);

static inline bool qd_is_integer_type(const struct qd_value_type *value_type)
{
	return value_type->kind < QD_VALUE_STRING;
}

#endif
