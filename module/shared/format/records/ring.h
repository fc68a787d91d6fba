/* SPDX-License-Identifier: GPL-2.0 */
/* The driver-independent records of a ring and its entries. */
#ifndef QD_SHARED_FORMAT_RECORDS_RING_H
#define QD_SHARED_FORMAT_RECORDS_RING_H

/* clang-format off */

/* Indices count slots, as in the driver. An entry may occupy several slots. */
#define QD_RING_FIELDS(X, T) \
	X(T, 1, kind,		u8,	ring_kind,	QD_FIELD_DUMP_ONLY) \
	X(T, 2, unavailable,	u8,	reason,		QD_FIELD_OMIT_ZERO) \
	X(T, 3, window,		u8,	window,		QD_FIELD_OMIT_ZERO) \
	X(T, 4, changing,	bool,	flag,		QD_FIELD_OMIT_ZERO) /* during the read */ \
	X(T, 5, size,		u32,	dec,		0) /* capacity in entries */ \
	X(T, 6, outstanding,	u32,	dec,		0) /* count of live entries */ \
	X(T, 7, producer,	u32,	dec,		0) \
	X(T, 8, consumer,	u32,	dec,		0) \
	X(T, 9, next,		u32,	dec,		0) /* the next slot to transmit */ \
	X(T, 10, slots,		u32,	dec,		0) \
	X(T, 11, stride,	u16,	dec,		0) /* bytes per slot */ \
	X(T, 40, numa_node,	u16,	dec,		0) /* of its first page */ \
	X(T, 12, codec,		u8,	dec,		QD_FIELD_DUMP_ONLY) \
	X(T, 13, kernel,	bool,	flag,		QD_FIELD_DUMP_ONLY) \
	X(T, 14, big_endian,	bool,	flag,		QD_FIELD_DUMP_ONLY) \
	/* A long ring continues in later frames. piece numbers them from 1. */ \
	X(T, 15, more,		bool,	flag,		QD_FIELD_DUMP_ONLY) \
	X(T, 16, object,	u32,	dec,		QD_FIELD_DUMP_ONLY) \
	X(T, 17, piece,		u32,	dec,		QD_FIELD_DUMP_ONLY)

/* A dump stores an entry's raw bytes, and only the fields that cannot be decoded from them. */
#define QD_ENTRY_FIELDS(X, T) \
	X(T, 1, slot,		u32,	dec,		0) \
	X(T, 2, live,		bool,	flag,		QD_FIELD_DUMP_ONLY) /* not consumed */ \
	X(T, 3, raw,	struct qd_blob, bytes, QD_FIELD_DUMP_ONLY) /* scrubbed and packed */ \
	X(T, 4, wr_id,		u64,	wr_id,		0) /* a kernel user's is hashed */ \
	X(T, 5, handler,	qd_str,	text,		0) /* completion handler of a kernel user */

#define QD_WQE_FIELDS(X, T) \
	QD_ENTRY_FIELDS(X, T) \
	X(T, 8, opcode,		u32,	wr_opcode,	0) \
	X(T, 9, driver_opcode,	u32,	hex,		0) /* if verbs has no such opcode */ \
	X(T, 10, flags,		u32,	send_flags,	0) \
	X(T, 11, length,	u32,	dec,		0) \
	X(T, 12, remote_addr,	u64,	address,	0) \
	X(T, 13, rkey,		u32,	key,		0) \
	X(T, 14, rqpn,		u32,	dec,		0) \
	X(T, 32, remote_srqn,	u32,	dec,		0) \
	X(T, 15, qkey,		u32,	qkey,		0) \
	X(T, 16, dgid,		struct qd_gid, gid,	0) \
	X(T, 17, state,		u32,	wqe_state,	0) \
	X(T, 18, status,	u32,	wc_status,	QD_FIELD_OMIT_ZERO) \
	X(T, 19, bytes_left,	u32,	dec,		0) \
	X(T, 20, first_psn,	u32,	dec,		0) \
	X(T, 21, last_psn,	u32,	dec,		0) \
	X(T, 22, wqe_counter,	u32,	dec,		0) \
	X(T, 23, num_sge,	u32,	dec,		0) \
	X(T, 24, sge_records,	struct qd_blob, bytes,	QD_FIELD_DUMP_ONLY) /* if raw is absent */

#define QD_SGE_FIELDS(X, T) \
	X(T, 1, addr,		u64,	address,	0) \
	X(T, 2, length,		u32,	dec,		0) \
	X(T, 3, lkey,		u32,	key,		0)

#define QD_CQE_FIELDS(X, T) \
	QD_ENTRY_FIELDS(X, T) \
	X(T, 8, lqpn,		u32,	dec,		0) \
	X(T, 9, status,		u32,	wc_status,	0) \
	X(T, 10, opcode,	u32,	wc_opcode,	0) \
	X(T, 32, wr_opcode,	u32,	wr_opcode,	0) /* if opcode is absent */ \
	X(T, 33, driver_opcode,	u32,	hex,		0) /* if verbs has neither opcode */ \
	X(T, 11, flags,		u32,	wc_flags,	QD_FIELD_OMIT_ZERO) \
	X(T, 12, length,	u32,	dec,		0) \
	X(T, 13, src_qp,	u32,	dec,		QD_FIELD_OMIT_ZERO) \
	X(T, 14, rkey,		u32,	key,		0) /* that was invalidated */ \
	X(T, 15, queue,		u8,	ring_kind,	0) /* of the completed request */ \
	X(T, 16, wqe_counter,	u32,	dec,		0) \
	X(T, 34, compressed,	bool,	flag,		QD_FIELD_OMIT_ZERO) \
	X(T, 70, page_fault,	bool,	flag,	QD_FIELD_OMIT_ZERO) /* no completion, so no status */ \
	X(T, 17, syndrome,	u32,	hex,		0) \
	X(T, 18, vendor_syndrome, u32,	hex,		QD_FIELD_OMIT_ZERO) \
	X(T, 35, hw_syndrome,	u32,	hex,		QD_FIELD_OMIT_ZERO)
/* clang-format on */

#endif
