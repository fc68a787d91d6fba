/* SPDX-License-Identifier: GPL-2.0 */
/* The records of the objects that the RDMA core tracks. */
#ifndef QD_SHARED_FORMAT_RECORDS_OBJECT_H
#define QD_SHARED_FORMAT_RECORDS_OBJECT_H

/* clang-format off */

/* The common fields of all objects, with tags below 16. For a kernel user, comm is its module. */
#define QD_OBJECT_HEAD(X, T, id) \
	X(T, 1, id,			u32,	dec,		QD_FIELD_BRIEF) \
	X(T, 2, pid,			u32,	dec,		QD_FIELD_BRIEF) \
	X(T, 3, comm,			qd_str,	name,		QD_FIELD_BRIEF) \
	X(T, 4, tid,			u32,	dec,		0) /* of the creator */ \
	X(T, 5, kernel,			bool,	flag,	QD_FIELD_BRIEF | QD_FIELD_OMIT_ZERO) \
	X(T, 6, in_destroy,		bool,	flag,	QD_FIELD_BRIEF | QD_FIELD_OMIT_ZERO) \
	X(T, 7, unavailable,		u8,	reason,	QD_FIELD_BRIEF | QD_FIELD_OMIT_ZERO) \
	X(T, 10, extra_bytes,		u64,	dec,	QD_FIELD_DUMP_ONLY) /* beyond footprint */ \
	X(T, 11, pinned_rings,		u64,	dec,		QD_FIELD_DUMP_ONLY) /* in bytes */ \
	X(T, 14, driver_repeats,	struct qd_blob, bytes,	QD_FIELD_DUMP_ONLY) \
	X(T, 15, driver_words,	struct qd_blob, bytes, QD_FIELD_DUMP_ONLY) /* see members.h */

#define QD_OBJECT_FIELDS(X, T) QD_OBJECT_HEAD(X, T, id)

/* Events that are queued for ibv_get_async_event(). */
#define QD_ASYNC_FIELDS(X, T) \
	X(T, 8, async_unread,		u32,	dec,		0) \
	X(T, 9, async_events,		u32,	async_events,	QD_FIELD_BRIEF | QD_FIELD_OMIT_ZERO)

#define QD_QP_FIELDS(X, T) \
	QD_OBJECT_HEAD(X, T, lqpn) \
	X(T, 16, type,			u16,	qp_type,	QD_FIELD_BRIEF) \
	X(T, 17, state,			u8,	qp_state,	QD_FIELD_BRIEF) \
	X(T, 18, state_source,		u8,	source,	QD_FIELD_BRIEF | QD_FIELD_OMIT_ZERO) \
	X(T, 70, stale_error_cqe,	bool,	flag,	QD_FIELD_DUMP_ONLY) /* may predate a reset */ \
	X(T, 19, port,			u8,	dec,		QD_FIELD_BRIEF) \
	X(T, 20, rqpn,			u32,	dec,		QD_FIELD_BRIEF) \
	X(T, 21, pdn,			u32,	dec,		QD_FIELD_BRIEF) \
	X(T, 22, send_cqn,		u32,	dec,		QD_FIELD_BRIEF) \
	X(T, 23, recv_cqn,		u32,	dec,		QD_FIELD_BRIEF) \
	X(T, 24, srqn,			u32,	dec,		QD_FIELD_BRIEF) \
	/* The path. */ \
	X(T, 25, sgid,			struct qd_gid, gid,	0) \
	X(T, 26, dgid,			struct qd_gid, gid,	0) \
	X(T, 27, dmac,			u64,	mac,		0) \
	X(T, 28, dlid,			u32,	dec,		0) \
	X(T, 29, flow_label,		u32,	dec,		0) \
	X(T, 30, sgid_index,		u8,	dec,		0) \
	X(T, 31, sl,			u8,	dec,		0) \
	X(T, 32, hop_limit,		u8,	dec,		0) \
	X(T, 33, traffic_class,		u8,	dec,		0) \
	X(T, 34, path_mtu,		u16,	dec,		0) /* bytes */ \
	X(T, 35, pkey_index,		u16,	dec,		0) \
	/* The attributes of ibv_query_qp(). */ \
	X(T, 36, qkey,			u32,	qkey,		0) \
	X(T, 37, access,		u32,	access,		0) \
	X(T, 38, initial_sq_psn,	u32,	dec,		0) /* set by modify */ \
	X(T, 39, initial_rq_psn,	u32,	dec,		0) \
	X(T, 40, max_inline_data,	u16,	dec,		0) \
	X(T, 41, max_send_sge,		u8,	dec,		0) \
	X(T, 42, max_recv_sge,		u8,	dec,		0) \
	X(T, 43, sq_sig_all,		bool,	flag,		0) \
	X(T, 44, sq_draining,		bool,	flag,		0) \
	X(T, 45, path_mig_state,	u8,	mig_state,	0) \
	X(T, 46, max_rd_atomic,		u8,	dec,		0) \
	X(T, 47, max_dest_rd_atomic,	u8,	dec,		0) \
	X(T, 48, min_rnr_timer,		u8,	dec,		0) \
	X(T, 49, timeout,		u8,	dec,		0) \
	X(T, 50, retry_cnt,		u8,	dec,		0) \
	X(T, 51, rnr_retry,		u8,	dec,		0) \
	/* The current state of the send side. */ \
	X(T, 52, waits_for,		u8,	waits,	QD_FIELD_BRIEF | QD_FIELD_OMIT_ZERO) \
	X(T, 53, retries_left,		u8,	dec,		0) \
	X(T, 54, rnr_retries_left,	u8,	dec,		0) \
	X(T, 55, sq_psn,		u32,	dec,		0) /* the next */ \
	X(T, 56, unacked_psn,		u32,	dec,		0) /* the oldest */ \
	X(T, 57, retry_timer_ms,	u32,	dec,		0) /* remaining, if armed */ \
	X(T, 58, rnr_timer_ms,		u32,	dec,		0) \
	X(T, 59, retry_timer_running,	bool,	flag,		0) \
	X(T, 60, rnr_timer_running,	bool,	flag,		0) \
	X(T, 61, rd_atomic_left,	u8,	dec,		0) \
	/* The current state of the receive side. */ \
	X(T, 62, sent_nak,		bool,	flag,		0) /* for sequence or RNR */ \
	X(T, 63, recv_status,		u8,	wc_status,	0) \
	X(T, 64, rq_psn,		u32,	dec,		0) /* the next expected */ \
	X(T, 65, msn,			u32,	dec,		0) \
	X(T, 80, terminate,		u16,	terminate, QD_FIELD_BRIEF) /* sent by this QP */ \
	/* The adapter's progress, in slots since the QP was reset. */ \
	X(T, 96, hw_sq_counter,		u32,	dec,		0) \
	X(T, 97, hw_rq_counter,		u32,	dec,		0) \
	QD_ASYNC_FIELDS(X, T)

#define QD_CQ_FIELDS(X, T) \
	QD_OBJECT_HEAD(X, T, cqn) \
	X(T, 16, armed,			u8,	arming,		QD_FIELD_BRIEF) \
	X(T, 17, cqe,			u32,	dec,		0) \
	X(T, 18, users,			u32,	dec,		QD_FIELD_BRIEF) \
	X(T, 19, ctxn,			u32,	dec,		0) \
	X(T, 20, comp_vector,		u16,	dec,		0) \
	X(T, 21, poll_ctx,		u8,	poll_ctx,	QD_FIELD_BRIEF) \
	/* The completion channel, identified by the hash of its file pointer. */ \
	X(T, 22, has_channel,		bool,	flag,		0) \
	X(T, 23, channel,		u32,	hex,		0) \
	X(T, 24, sleepers,		u32,	dec, QD_FIELD_BRIEF) /* in read, poll or epoll */ \
	X(T, 25, sleeper_tid,		u32,	dec,		0) \
	X(T, 26, channel_events,	u32,	dec,		0) /* unread, of any CQ */ \
	X(T, 27, events_pending,	u32,	dec,	QD_FIELD_BRIEF) /* unread, of this CQ */ \
	X(T, 28, events_read,		u32,	dec,		0) \
	QD_ASYNC_FIELDS(X, T)

#define QD_SRQ_FIELDS(X, T) \
	QD_OBJECT_HEAD(X, T, srqn) \
	X(T, 16, type,			u8,	srq_type,	QD_FIELD_BRIEF) \
	X(T, 17, pdn,			u32,	dec,		QD_FIELD_BRIEF) \
	X(T, 18, cqn,			u32,	dec,		QD_FIELD_BRIEF) \
	X(T, 19, users,			u32,	dec,		QD_FIELD_BRIEF) \
	X(T, 20, limit,			u32,	dec,		0) \
	X(T, 21, max_sge,		u8,	dec,		0) \
	X(T, 22, failed,		bool,	flag,	QD_FIELD_BRIEF | QD_FIELD_OMIT_ZERO) \
	QD_ASYNC_FIELDS(X, T)

#define QD_MR_FIELDS(X, T) \
	QD_OBJECT_HEAD(X, T, mrn) \
	X(T, 16, type,			u8,	mr_type,	QD_FIELD_BRIEF) \
	X(T, 17, pdn,			u32,	dec,		QD_FIELD_BRIEF) \
	X(T, 18, lkey,			u32,	key,		QD_FIELD_BRIEF) \
	X(T, 19, rkey,			u32,	key,		QD_FIELD_BRIEF) \
	X(T, 20, access,		u32,	access,		QD_FIELD_BRIEF) \
	X(T, 21, iova,			u64,	address,	QD_FIELD_BRIEF) \
	X(T, 22, mrlen,			u64,	dec,		QD_FIELD_BRIEF) \
	X(T, 23, pinned_bytes,		u64,	dec,		0) \
	X(T, 40, numa_node,		u16,	dec,		0) /* of its first page */ \
	X(T, 25, iova_chosen,		bool,	flag,	QD_FIELD_DUMP_ONLY) /* iova != address */ \
	X(T, 80, user_address,		u64,	address, QD_FIELD_DUMP_ONLY) /* if so */ \
	X(T, 24, state,			u8,	mr_state,	QD_FIELD_BRIEF)

#define QD_PD_FIELDS(X, T) \
	QD_OBJECT_HEAD(X, T, pdn) \
	X(T, 16, users,			u32,	dec,		QD_FIELD_BRIEF) \
	X(T, 17, ctxn,			u32,	dec,		QD_FIELD_BRIEF) \
	X(T, 18, local_dma_lkey,	u32,	key,		QD_FIELD_BRIEF) \
	X(T, 19, unsafe_global_rkey,	u32,	key,		QD_FIELD_BRIEF)

#define QD_CM_ID_FIELDS(X, T) \
	QD_OBJECT_HEAD(X, T, cm_idn) \
	X(T, 16, state,			u8,	cm_state,	QD_FIELD_BRIEF) \
	X(T, 17, handshake,		u8,	handshake,	QD_FIELD_BRIEF) \
	X(T, 18, ps,			u16,	port_space,	QD_FIELD_BRIEF) \
	X(T, 19, qp_type,		u16,	qp_type,	QD_FIELD_BRIEF) \
	X(T, 20, port,			u8,	dec,		QD_FIELD_BRIEF) \
	X(T, 21, lqpn,			u32,	dec,		QD_FIELD_BRIEF) \
	X(T, 22, src_addr,		struct qd_endpoint, endpoint, QD_FIELD_BRIEF) \
	X(T, 23, dst_addr,		struct qd_endpoint, endpoint, QD_FIELD_BRIEF)

/* A user context. Its events are those of the device and of all objects in the context. */
#define QD_CTX_FIELDS(X, T) \
	QD_OBJECT_HEAD(X, T, ctxn) \
	X(T, 16, unlisted_queues,	u32, dec, QD_FIELD_BRIEF | QD_FIELD_OMIT_ZERO) /* DEVX */ \
	QD_ASYNC_FIELDS(X, T)
/* clang-format on */

#endif
