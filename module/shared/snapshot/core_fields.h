/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The field table of the RDMA core's and the kernel's own structs. The module takes the locations
 * from its headers at compile time, so it lists objects without BTF. User space locates them in
 * the target's type information.
 */
#ifndef QD_SHARED_SNAPSHOT_CORE_FIELDS_H
#define QD_SHARED_SNAPSHOT_CORE_FIELDS_H

#include "fields.h"

/* clang-format off */
#define QD_CORE_FIELDS(MEMBER, SIZE) \
	MEMBER(CORE_QP_TYPE,			ib_qp,		qp_type) \
	MEMBER(CORE_QP_PORT,			ib_qp,		port) \
	MEMBER(CORE_QP_PD,			ib_qp,		pd) \
	MEMBER(CORE_QP_SEND_CQ,			ib_qp,		send_cq) \
	MEMBER(CORE_QP_RECV_CQ,			ib_qp,		recv_cq) \
	MEMBER(CORE_QP_SRQ,			ib_qp,		srq) \
	MEMBER(CORE_QP_UOBJECT,			ib_qp,		uobject) \
	MEMBER(CORE_QP_SGID_ATTR,		ib_qp,		av_sgid_attr) \
	MEMBER(CORE_QP_ID,			ib_qp,		res.id) \
	MEMBER(CORE_GID_ATTR_GID,		ib_gid_attr,	gid) \
	MEMBER(CORE_ATTR_STATE,			ib_qp_attr,	qp_state) \
	MEMBER(CORE_ATTR_PATH_MTU,		ib_qp_attr,	path_mtu) \
	MEMBER(CORE_ATTR_PATH_MIG_STATE,	ib_qp_attr,	path_mig_state) \
	MEMBER(CORE_ATTR_QKEY,			ib_qp_attr,	qkey) \
	MEMBER(CORE_ATTR_RQ_PSN,		ib_qp_attr,	rq_psn) \
	MEMBER(CORE_ATTR_SQ_PSN,		ib_qp_attr,	sq_psn) \
	MEMBER(CORE_ATTR_DEST_QPN,		ib_qp_attr,	dest_qp_num) \
	MEMBER(CORE_ATTR_ACCESS,		ib_qp_attr,	qp_access_flags) \
	MEMBER(CORE_ATTR_PKEY_INDEX,		ib_qp_attr,	pkey_index) \
	MEMBER(CORE_ATTR_SQ_DRAINING,		ib_qp_attr,	sq_draining) \
	MEMBER(CORE_ATTR_MAX_RD_ATOMIC,		ib_qp_attr,	max_rd_atomic) \
	MEMBER(CORE_ATTR_MAX_DEST_RD_ATOMIC,	ib_qp_attr,	max_dest_rd_atomic) \
	MEMBER(CORE_ATTR_MIN_RNR_TIMER,		ib_qp_attr,	min_rnr_timer) \
	MEMBER(CORE_ATTR_TIMEOUT,		ib_qp_attr,	timeout) \
	MEMBER(CORE_ATTR_RETRY_CNT,		ib_qp_attr,	retry_cnt) \
	MEMBER(CORE_ATTR_RNR_RETRY,		ib_qp_attr,	rnr_retry) \
	MEMBER(CORE_CQ_CQE,			ib_cq,		cqe) \
	MEMBER(CORE_CQ_USERS,			ib_cq,		usecnt) \
	MEMBER(CORE_CQ_WC,			ib_cq,		wc) \
	MEMBER(CORE_CQ_POLL_CTX,		ib_cq,		poll_ctx) \
	MEMBER(CORE_CQ_COMP_VECTOR,		ib_cq,		comp_vector) \
	MEMBER(CORE_CQ_UOBJECT,			ib_cq,		uobject) \
	MEMBER(CORE_CQ_ID,			ib_cq,		res.id) \
	MEMBER(CORE_CQE_DONE,			ib_cqe,		done) \
	SIZE(CORE_WC_STRUCT,			ib_wc) \
	MEMBER(CORE_WC_WR_ID,			ib_wc,		wr_id) \
	MEMBER(CORE_WC_STATUS,			ib_wc,		status) \
	MEMBER(CORE_WC_OPCODE,			ib_wc,		opcode) \
	MEMBER(CORE_WC_VENDOR_ERR,		ib_wc,		vendor_err) \
	MEMBER(CORE_WC_BYTE_LEN,		ib_wc,		byte_len) \
	MEMBER(CORE_WC_QP,			ib_wc,		qp) \
	MEMBER(CORE_WC_INVALIDATE_RKEY,		ib_wc,		ex.invalidate_rkey) \
	MEMBER(CORE_WC_SRC_QP,			ib_wc,		src_qp) \
	MEMBER(CORE_WC_FLAGS,			ib_wc,		wc_flags) \
	MEMBER(CORE_WC_PORT,			ib_wc,		port_num) \
	MEMBER(CORE_SRQ_TYPE,			ib_srq,		srq_type) \
	MEMBER(CORE_SRQ_USERS,			ib_srq,		usecnt) \
	MEMBER(CORE_SRQ_PD,			ib_srq,		pd) \
	MEMBER(CORE_SRQ_CQ,			ib_srq,		ext.cq) \
	MEMBER(CORE_SRQ_ID,			ib_srq,		res.id) \
	MEMBER(CORE_MR_TYPE,			ib_mr,		type) \
	MEMBER(CORE_MR_LKEY,			ib_mr,		lkey) \
	MEMBER(CORE_MR_RKEY,			ib_mr,		rkey) \
	MEMBER(CORE_MR_IOVA,			ib_mr,		iova) \
	MEMBER(CORE_MR_LENGTH,			ib_mr,		length) \
	MEMBER(CORE_MR_PD,			ib_mr,		pd) \
	MEMBER(CORE_MR_ID,			ib_mr,		res.id) \
	MEMBER(CORE_PD_USERS,			ib_pd,		usecnt) \
	MEMBER(CORE_PD_FLAGS,			ib_pd,		flags) \
	MEMBER(CORE_PD_LOCAL_DMA_LKEY,		ib_pd,		local_dma_lkey) \
	MEMBER(CORE_PD_UNSAFE_GLOBAL_RKEY,	ib_pd,		unsafe_global_rkey) \
	MEMBER(CORE_PD_UOBJECT,			ib_pd,		uobject) \
	MEMBER(CORE_PD_ID,			ib_pd,		res.id) \
	MEMBER(CORE_CONTEXT_ID,			ib_ucontext,	res.id) \
	MEMBER(CORE_UOBJECT_CONTEXT,		ib_uobject,	context) \
	SIZE(CORE_UMEM_STRUCT,			ib_umem) \
	MEMBER(CORE_UMEM_DEVICE,		ib_umem,	ibdev) \
	MEMBER(CORE_UMEM_ADDRESS,		ib_umem,	address) \
	MEMBER(CORE_UMEM_LENGTH,		ib_umem,	length) \
	MEMBER(CORE_UMEM_SGL,			ib_umem,	sgt_append.sgt.sgl) \
	MEMBER(CORE_UMEM_SG_COUNT,		ib_umem,	sgt_append.sgt.orig_nents) \
	MEMBER(CORE_UMEM_SG_CAPACITY,		ib_umem,	sgt_append.total_nents) \
	SIZE(CORE_SG_STRUCT,			scatterlist) \
	MEMBER(CORE_SG_PAGE_LINK,		scatterlist,	page_link) \
	MEMBER(CORE_SG_OFFSET,			scatterlist,	offset) \
	MEMBER(CORE_SG_LENGTH,			scatterlist,	length) \
	MEMBER(CORE_TIMER_EXPIRES,		timer_list,	expires) \
	MEMBER(CORE_TIMER_PPREV,		timer_list,	entry.pprev) \
	SIZE(CORE_XA_NODE_STRUCT,		xa_node) \
	MEMBER(CORE_XA_NODE_SLOTS,		xa_node,	slots)

/* Apart from the others, because offsetof() cannot locate a bit field. */
#define QD_CORE_FLAGS(FLAG) \
	FLAG(CORE_UMEM_IS_ODP,			ib_umem,	is_odp) \
	FLAG(CORE_UMEM_IS_DMABUF,		ib_umem,	is_dmabuf)

enum { QD_CORE_FIELDS(QD_FIELD_INDEX, QD_FIELD_INDEX) QD_CORE_FIELD_COUNT };
enum { QD_CORE_FLAGS(QD_FIELD_INDEX) QD_CORE_FLAG_COUNT };

/* The values of the core's constants that have no name in the dump format. */
#define QD_CORE_CONSTANTS(C) \
	C(IB_QPT_RESERVED1,		0x1000) \
	C(IB_QPT_RESERVED3,		0x1002) \
	C(IB_QP_CREATE_IPOIB_UD_LSO,	1 << 0) \
	C(IB_QP_CREATE_SOURCE_QPN,	1 << 10) \
	C(IB_SIGNAL_ALL_WR,		0) \
	C(IB_CQ_NEXT_COMP,		1 << 1) \
	C(IB_PD_UNSAFE_GLOBAL_RKEY,	1 << 0) \
	C(IB_MTU_256,			1) \
	C(IB_MTU_4096,			5) \
	C(SG_CHAIN,			1 << 0) \
	C(SG_END,			1 << 1)

#define QD_CORE_CONSTANT(name, value) QD_##name = (value),
enum { QD_CORE_CONSTANTS(QD_CORE_CONSTANT) };
/* clang-format on */

extern struct qd_field_location qd_core_flags[QD_CORE_FLAG_COUNT];

#ifdef __KERNEL__

#include <rdma/ib_umem.h>
#include <rdma/ib_verbs.h>

/* clang-format off */
#define QD_MEMBER_LOCATION(index, type, member) \
	[index] = { offsetof(struct type, member), sizeof_field(struct type, member) },
#define QD_STRUCT_LOCATION(index, type) [index] = { 0, sizeof(struct type) },

/* Constant and visible to the compiler, so that qd_load_core() becomes one load. */
static const struct qd_field_location qd_core_fields[] = {
	QD_CORE_FIELDS(QD_MEMBER_LOCATION, QD_STRUCT_LOCATION)
};
/* clang-format on */

#define QD_IB_WC_REG_MR IB_WC_REG_MR

void qd_locate_core_flags(void);

#else

extern struct qd_field_location qd_core_fields[QD_CORE_FIELD_COUNT];

/* Its value differs between kernels. */
extern s64 qd_ib_wc_reg_mr;
#define QD_IB_WC_REG_MR qd_ib_wc_reg_mr

/*
 * @btf is that of an RDMA driver, because ib_core's lacks struct ib_umem. Returns NULL, or the name
 * of the first field that is missing.
 */
const char *qd_locate_core_fields(const struct qd_btf *btf);

#endif

static __always_inline u64 qd_load_core(qd_addr_t base, unsigned int index)
{
	return qd_load_field(qd_core_fields, base, index);
}

static __always_inline bool qd_read_core(qd_addr_t base, unsigned int index, u64 *value)
{
	return qd_read_field(qd_core_fields, base, index, value);
}

static __always_inline u64 qd_extract_core(const void *copy, unsigned int index)
{
	return qd_extract_field(qd_core_fields, copy, index);
}

#endif
