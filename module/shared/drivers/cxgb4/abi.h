/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The constants in Chelsio's rings and "AE" log lines. The kernel exports no header for them, so
 * the unit tests compare these with the driver's private headers.
 */
#ifndef QD_SHARED_DRIVERS_CXGB4_ABI_H
#define QD_SHARED_DRIVERS_CXGB4_ABI_H

#include "codec.h"

/* clang-format off */

/* S(value, name after T4_ERR_, verbs status after QD_WC_, description) */
#define QD_CXGB4_STATUSES(S) \
	S(0x00, SUCCESS,	SUCCESS,	"no error") \
	S(0x01, STAG,		LOC_ACCESS_ERR,	"the memory key is zero, out of range or stale") \
	S(0x02, PDID,		LOC_PROT_ERR,	"the memory is in another protection domain") \
	S(0x03, QPID,		LOC_ACCESS_ERR,	"the memory key belongs to another QP") \
	S(0x04, ACCESS,		LOC_ACCESS_ERR,	"the memory region does not allow this access") \
	S(0x05, WRAP,		GENERAL_ERR,	"address plus length wraps around") \
	S(0x06, BOUND,		LOC_LEN_ERR,	"the access lies outside the buffer or region") \
	S(0x07, INVALIDATE_SHARED_MR, MW_BIND_ERR, "a shared region cannot be invalidated") \
	S(0x08, INVALIDATE_MR_WITH_MW_BOUND, MW_BIND_ERR, \
	  "a region with a window bound to it cannot be invalidated") \
	S(0x09, ECC,		FATAL_ERR,	"the adapter found an ECC error") \
	S(0x0a, ECC_PSTAG,	FATAL_ERR,	"an ECC error while invalidating a window") \
	S(0x0b, PBL_ADDR_BOUND,	FATAL_ERR,	"the driver gave a page list out of bounds") \
	S(0x0c, SWFLUSH,	WR_FLUSH_ERR,	"flushed by the driver after an earlier error") \
	S(0x10, CRC,		FATAL_ERR,	"a frame had a bad CRC") \
	S(0x11, MARKER,		FATAL_ERR,	"a frame had a bad MPA marker") \
	S(0x12, PDU_LEN_ERR,	FATAL_ERR,	"a frame had a bad length") \
	S(0x13, OUT_OF_RQE,	FATAL_ERR,	"a message arrived with no receive posted") \
	S(0x14, DDP_VERSION,	FATAL_ERR,	"the peer uses another DDP version") \
	S(0x15, RDMA_VERSION,	FATAL_ERR,	"the peer uses another RDMAP version") \
	S(0x16, OPCODE,		FATAL_ERR,	"a frame had an unknown opcode") \
	S(0x17, DDP_QUEUE_NUM,	FATAL_ERR,	"a frame named an unknown DDP queue") \
	S(0x18, MSN,		FATAL_ERR,	"a message had the wrong sequence number") \
	S(0x19, TBIT,		FATAL_ERR,	"a frame's tagged bit does not match its opcode") \
	S(0x1a, MO,		FATAL_ERR,	"a TERMINATE or READ request had an offset") \
	S(0x1b, MSN_GAP,	FATAL_ERR,	"message sequence numbers have a gap") \
	S(0x1c, MSN_RANGE,	FATAL_ERR,	"a message sequence number is out of range") \
	S(0x1d, IRD_OVERFLOW,	FATAL_ERR,	"the peer sent more READs than were agreed") \
	S(0x1e, RQE_ADDR_BOUND,	FATAL_ERR,	"the driver gave a receive entry out of bounds") \
	S(0x1f, INTERNAL_ERR,	FATAL_ERR,	"an error inside the adapter")

/* The opcodes of CQEs and async events: O(value, name after FW_RI_). */
#define QD_CXGB4_OPCODES(O) \
	O(0x0, RDMA_WRITE) \
	O(0x1, READ_REQ) \
	O(0x2, READ_RESP) \
	O(0x3, SEND) \
	O(0x4, SEND_WITH_INV) \
	O(0x5, SEND_WITH_SE) \
	O(0x6, SEND_WITH_SE_INV) \
	O(0x7, TERMINATE) \
	O(0x8, WRITE_IMMEDIATE) \
	O(0x9, BIND_MW) \
	O(0xa, FAST_REGISTER) \
	O(0xb, LOCAL_INV) \
	O(0xc, QP_MODIFY) \
	O(0xd, BYPASS) \
	O(0xe, RECEIVE) \
	O(0xf, SGE_EC_CR_RETURN)

#define QD_CXGB4_OPCODE(number, NAME) QD_CXGB4_##NAME = (number),
enum qd_cxgb4_opcode { QD_CXGB4_OPCODES(QD_CXGB4_OPCODE) };
/* clang-format on */

static inline bool qd_cxgb4_is_send_with_inv(u32 opcode)
{
	return opcode == QD_CXGB4_SEND_WITH_INV || opcode == QD_CXGB4_SEND_WITH_SE_INV;
}

/* Converts an adapter's @status to the QD_WC_* value that verbs reports. */
u32 qd_cxgb4_to_wc_status(u32 status);

enum qd_cxgb4_wr_opcode {
	QD_CXGB4_WR_WRITE = 0x14,
	QD_CXGB4_WR_SEND = 0x15,
	QD_CXGB4_WR_READ = 0x16,
	QD_CXGB4_WR_RECV = 0x17,
	QD_CXGB4_WR_BIND_MW = 0x18,
	QD_CXGB4_WR_REG_MR = 0x19,
	QD_CXGB4_WR_LOCAL_INV = 0x1a,
	QD_CXGB4_WR_REG_MR_TPTE = 0x20,
	/* Two work requests in one: a WRITE, and a SEND of 16 bytes. */
	QD_CXGB4_WR_WRITE_SEND = 0x21,
	/* Not a hardware opcode: the reader emits a WRITE_SEND twice, the second time with this. */
	QD_CXGB4_WR_SEND_OF_PAIR = 0xa1,
};

#define QD_CXGB4_SLOT_SIZE 64 /* bytes; a work request occupies a whole number of slots */
#define QD_CXGB4_MAX_SEND_SLOTS 5 /* per work request */
#define QD_CXGB4_MAX_RECV_SLOTS 2

/* The header of every work request. */
struct qd_cxgb4_wr {
	u8 opcode;
	u8 flags;
	u16 index; /* of the work request in its queue, in the host's byte order */
	u8 zero[3];
	u8 len16; /* in units of 16 bytes */
};

/* In the first of a CQE's last 8 bytes. It toggles each time the ring wraps. */
#define QD_CXGB4_GENERATION_BIT 0x80

#endif
