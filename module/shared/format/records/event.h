/* SPDX-License-Identifier: GPL-2.0 */
/* The records of the event history. */
#ifndef QD_SHARED_FORMAT_RECORDS_EVENT_H
#define QD_SHARED_FORMAT_RECORDS_EVENT_H

/* clang-format off */

/* pid and comm are those of the object's owner, not of the caller. Ids may have been reused. */
#define QD_EVENT_FIELDS(X, T) \
	X(T, 1, seq,		u64,	dec,		0) \
	X(T, 2, uptime_ns,	u64,	dec,		0) \
	X(T, 3, kind,		u8,	event_kind,	0) \
	X(T, 4, async_event,	u8,	async_event,	0) \
	X(T, 5, cm_event,	u8,	cm_event,	0) \
	X(T, 6, notable,	bool,	flag,	QD_FIELD_OMIT_ZERO) /* selects the event ring */ \
	X(T, 7, device,		qd_str,	device,		0) \
	X(T, 70, ifindex,	u32,	dec,	QD_FIELD_DUMP_ONLY) /* a name can be reused */ \
	X(T, 8, comm,		qd_str,	name,		0) \
	X(T, 9, pid,		u32,	dec,		0) \
	X(T, 10, kernel,	bool,	flag,		QD_FIELD_OMIT_ZERO) \
	X(T, 11, exiting,	bool,	flag,		QD_FIELD_OMIT_ZERO) \
	X(T, 12, port,		u8,	dec,		0) \
	X(T, 13, lqpn,		u32,	dec,		0) \
	X(T, 14, cqn,		u32,	dec,		0) \
	X(T, 15, srqn,		u32,	dec,		0) \
	X(T, 16, cm_idn,	u32,	dec,		0) \
	X(T, 17, repeats,	u32,	dec,	QD_FIELD_OMIT_ZERO) /* merged duplicates */ \
	/* A modify or a destroy. */ \
	X(T, 18, from,		u8,	qp_state,	0) \
	X(T, 34, from_source,	u8,	source,		QD_FIELD_OMIT_ZERO) \
	X(T, 19, to,		u8,	qp_state,	0) \
	X(T, 20, error,		u16,	dec,		QD_FIELD_OMIT_ZERO) /* an errno */ \
	X(T, 21, rqpn,		u32,	dec,		0) \
	/* The work that a reset or a destroy discarded. */ \
	X(T, 22, send_cqn,	u32,	dec,		0) \
	X(T, 23, discarded_sends, u32,	dec,		0) \
	X(T, 24, discarded_recvs, u32,	dec,		0) \
	X(T, 25, window,	u8,	window,	QD_FIELD_OMIT_ZERO) /* of the two counts */ \
	X(T, 26, unavailable,	u8,	reason,		QD_FIELD_OMIT_ZERO) \
	X(T, 27, signaled,	bool,	flag,		0) /* any discarded send was signaled */ \
	X(T, 28, opcode,	u32,	wr_opcode,	0) /* of the oldest signaled send */ \
	X(T, 29, wr_id,		u64,	wr_id,		0) \
	X(T, 30, status,	u8,	wc_status,	0) /* that moved the QP to ERR */ \
	/* A CM event. */ \
	X(T, 31, src_addr,	struct qd_endpoint, endpoint, 0) \
	X(T, 32, dst_addr,	struct qd_endpoint, endpoint, 0) \
	X(T, 33, cm_status,	s64,	delta,	QD_FIELD_OMIT_ZERO) /* -errno or reject reason */

/* Follows the events, and counts those that are missing. The counts cover the whole host. */
#define QD_HISTORY_FIELDS(X, T) \
	X(T, 1, recorded,	u64,	dec,		0) \
	X(T, 2, lost,		u64,	dec,		0) /* overwritten */ \
	X(T, 3, lost_notable,	u64,	dec,		0) /* included in lost */ \
	X(T, 4, missed,		u64,	dec,		0) /* calls that a probe missed */ \
	X(T, 5, since_ns,	u64,	dec,		0) /* the uptime when recording began */ \
	X(T, 6, lost_until_ns,	u64,	dec,		0) \
	X(T, 7, unrecorded,	u8,	event_sources,	0) \
	X(T, 8, because,	u8,	unrecorded_reason,	0)
/* clang-format on */

#endif
