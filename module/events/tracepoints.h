/* SPDX-License-Identifier: GPL-2.0 */
/* The events as tracepoints. An unknown number is -1, and an unknown enum QD_TRACE_UNKNOWN. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM rdma_qdump

#if !defined(QD_EVENTS_TRACEPOINTS_H) || defined(TRACE_HEADER_MULTI_READ)
#define QD_EVENTS_TRACEPOINTS_H

#include <linux/tracepoint.h>

#include "event_entry.h"

/* clang-format off */
#define QD_TRACE_UNKNOWN 255
#define QD_ENDPOINT_TEXT_MAX 48

/* The tables hold plain numbers, so tools that parse the format need no TRACE_DEFINE_ENUM. */
#define QD_SYMBOL(constant, value, text) , { value, text }
#define qd_print_symbol(TABLE, field) \
	__print_symbolic(__entry->field, { QD_TRACE_UNKNOWN, "unknown" } TABLE(QD_SYMBOL))

#define qd_assign(field, fallback) \
	(__entry->field = qd_has(&record->event, field) ? record->event.field : (fallback))

#define qd_assign_endpoint(field) \
	format_field(__entry->field, sizeof(__entry->field), &record->event, \
		     qd_field_index(&record->event, field))

/* Tracing tools use "pid" and "comm" for the current task, which need not be the owner. */
#define QD_COMMON_FIELDS \
	__array(char, device, IB_DEVICE_NAME_MAX) \
	__array(char, owner, TASK_COMM_LEN) \
	__field(s32, owner_pid) \
	__field(s32, lqpn)

#define qd_assign_common() \
	do { \
		memcpy(__entry->device, record->device, sizeof(__entry->device)); \
		memcpy(__entry->owner, record->comm, sizeof(__entry->owner)); \
		__entry->owner_pid = qd_has(&record->event, pid) ? record->event.pid : -1; \
		qd_assign(lqpn, -1); \
	} while (0)

#define QD_COMMON_FORMAT "device=%s owner=%s owner_pid=%d lqpn=%d"
#define QD_COMMON_ARGS __entry->device, __entry->owner, __entry->owner_pid, __entry->lqpn

DECLARE_EVENT_CLASS(qp_event,
	TP_PROTO(const struct qd_event_entry *record),
	TP_ARGS(record),
	TP_STRUCT__entry(
		QD_COMMON_FIELDS
		__field(s32, rqpn)
		__field(s32, discarded_sends)
		__field(s32, discarded_recvs)
		__field(u16, error)
		__field(u8, from)
		__field(u8, to)
		__field(u8, window)
		__field(u8, status)
	),
	TP_fast_assign(
		qd_assign_common();
		qd_assign(rqpn, -1);
		qd_assign(discarded_sends, -1);
		qd_assign(discarded_recvs, -1);
		qd_assign(error, 0);
		qd_assign(from, QD_TRACE_UNKNOWN);
		qd_assign(to, QD_TRACE_UNKNOWN);
		qd_assign(window, QD_TRACE_UNKNOWN);
		qd_assign(status, QD_TRACE_UNKNOWN);
	),
	TP_printk(QD_COMMON_FORMAT " rqpn=%d from=%s to=%s error=%u discarded_sends=%d discarded_recvs=%d window=%s status=%s",
		  QD_COMMON_ARGS, __entry->rqpn, qd_print_symbol(QD_QP_STATES, from),
		  qd_print_symbol(QD_QP_STATES, to), __entry->error, __entry->discarded_sends,
		  __entry->discarded_recvs, qd_print_symbol(QD_COUNT_ACCURACIES, window),
		  qd_print_symbol(QD_WC_STATUSES, status))
);

DEFINE_EVENT(qp_event, qp_modify,
	TP_PROTO(const struct qd_event_entry *record),
	TP_ARGS(record)
);

DEFINE_EVENT_PRINT(qp_event, qp_destroy,
	TP_PROTO(const struct qd_event_entry *record),
	TP_ARGS(record),
	TP_printk(QD_COMMON_FORMAT " rqpn=%d from=%s error=%u discarded_sends=%d discarded_recvs=%d window=%s status=%s",
		  QD_COMMON_ARGS, __entry->rqpn, qd_print_symbol(QD_QP_STATES, from), __entry->error,
		  __entry->discarded_sends, __entry->discarded_recvs,
		  qd_print_symbol(QD_COUNT_ACCURACIES, window),
		  qd_print_symbol(QD_WC_STATUSES, status))
);

TRACE_EVENT(async_event,
	TP_PROTO(const struct qd_event_entry *record),
	TP_ARGS(record),
	TP_STRUCT__entry(
		QD_COMMON_FIELDS
		__field(s32, cqn)
		__field(s32, srqn)
		__field(s32, port)
		__field(u8, async_event)
	),
	TP_fast_assign(
		qd_assign_common();
		qd_assign(cqn, -1);
		qd_assign(srqn, -1);
		qd_assign(port, -1);
		qd_assign(async_event, QD_TRACE_UNKNOWN);
	),
	TP_printk(QD_COMMON_FORMAT " cqn=%d srqn=%d port=%d async_event=%s", QD_COMMON_ARGS,
		  __entry->cqn, __entry->srqn, __entry->port,
		  qd_print_symbol(QD_ASYNC_EVENTS, async_event))
);

TRACE_EVENT(cm_event,
	TP_PROTO(const struct qd_event_entry *record),
	TP_ARGS(record),
	TP_STRUCT__entry(
		QD_COMMON_FIELDS
		__field(s32, cm_idn)
		__field(s32, cm_status)
		__field(u8, cm_event)
		__array(char, src_addr, QD_ENDPOINT_TEXT_MAX)
		__array(char, dst_addr, QD_ENDPOINT_TEXT_MAX)
	),
	TP_fast_assign(
		qd_assign_common();
		qd_assign(cm_idn, -1);
		qd_assign(cm_status, 0);
		qd_assign(cm_event, QD_TRACE_UNKNOWN);
		qd_assign_endpoint(src_addr);
		qd_assign_endpoint(dst_addr);
	),
	TP_printk(QD_COMMON_FORMAT " cm_idn=%d cm_event=%s cm_status=%d src_addr=%s dst_addr=%s",
		  QD_COMMON_ARGS, __entry->cm_idn, qd_print_symbol(QD_CM_EVENTS, cm_event),
		  __entry->cm_status, __entry->src_addr, __entry->dst_addr)
);

TRACE_EVENT(device_removal,
	TP_PROTO(const struct qd_event_entry *record),
	TP_ARGS(record),
	TP_STRUCT__entry(
		__array(char, device, IB_DEVICE_NAME_MAX)
	),
	TP_fast_assign(
		memcpy(__entry->device, record->device, sizeof(__entry->device));
	),
	TP_printk("device=%s", __entry->device)
);
/* clang-format on */

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH events
#define TRACE_INCLUDE_FILE tracepoints
#include <trace/define_trace.h>
