// SPDX-License-Identifier: GPL-2.0
/* Soft RoCE's objects. Their whole protocol state is in kernel memory. */
#include <rdma/ib_user_ioctl_verbs.h>

#include "fields.h"
#include "rings.h"
#include "shared/drivers/readers.h"
#include "shared/snapshot/memory_usage.h"

#define KEY_INDEX_SHIFT 8

static const struct qd_field_spec field_specs[] = { RXE_FIELDS(QD_FIELD_SPEC) };

static const struct qd_constant constants[] = {
	{ "wqe_state_pending", QD_WQE_PENDING },
	{ "wqe_state_error", QD_WQE_ERROR },
	{ "RXE_MR_STATE_VALID", QD_MR_VALID },
	{},
};

/* clang-format off */
static const struct {
	u8 field;
	u8 flag;
} wait_flags[] = {
	{ REQ_WAIT_RNR,		QD_WAIT_RNR },
	{ REQ_WAIT_FENCE,	QD_WAIT_FENCE },
	{ REQ_WAIT_RD_ATOMIC,	QD_WAIT_RD_ATOMIC },
	{ REQ_WAIT_PSN,		QD_WAIT_WINDOW },
	{ REQ_WAIT_RETRY,	QD_WAIT_RETRY },
	{ QP_NEEDS_LINK,	QD_WAIT_LINK },
};
/* clang-format on */

/* Loads a member of the QP's struct ib_qp_attr. */
static __always_inline u64 load_attr(const struct qd_snapshot *snapshot, unsigned int index)
{
	return qd_load_core(qd_get_member_address(snapshot, QP_ATTR), index);
}

/* The driver keeps the address in pri_av, not in attr.ah_attr. */
static void describe_address(const struct qd_snapshot *snapshot, struct qd_qp *qp)
{
	const struct rxe_av *av =
		qd_target_map(qd_get_member_address(snapshot, QP_AV), sizeof(*av));
	u64 dmac = 0;

	for (size_t i = 0; i < sizeof(av->dmac); i++)
		dmac = dmac << 8 | av->dmac[i];
	qd_set(qp, dmac, dmac);
	qd_set(qp, dgid, *(const struct qd_gid *)&av->grh.dgid);
	qd_set(qp, flow_label, av->grh.flow_label);
	qd_set(qp, sgid_index, av->grh.sgid_index);
	qd_set(qp, hop_limit, av->grh.hop_limit);
	qd_set(qp, traffic_class, av->grh.traffic_class);
}

static void describe_attributes(const struct qd_snapshot *snapshot, struct qd_qp *qp)
{
	qd_set(qp, pkey_index, load_attr(snapshot, CORE_ATTR_PKEY_INDEX));
	qd_set(qp, initial_sq_psn, load_attr(snapshot, CORE_ATTR_SQ_PSN));
	qd_set(qp, sq_draining, load_attr(snapshot, CORE_ATTR_SQ_DRAINING));
	qd_set(qp, sq_sig_all, qd_load_object(snapshot, QP_SIG_TYPE) == QD_IB_SIGNAL_ALL_WR);
	qd_set(qp, max_send_sge, qd_load_object(snapshot, QP_SEND_SGES));
	qd_set(qp, max_inline_data, qd_load_object(snapshot, QP_INLINE));
	if (!qd_qp_has_srq(snapshot))
		qd_set(qp, max_recv_sge, qd_load_object(snapshot, QP_RECV_SGES));
}

static void describe_connection(const struct qd_snapshot *snapshot, struct qd_qp *qp)
{
	u32 dest_qpn = load_attr(snapshot, CORE_ATTR_DEST_QPN);
	u32 mtu = load_attr(snapshot, CORE_ATTR_PATH_MTU);

	qd_set(qp, access, load_attr(snapshot, CORE_ATTR_ACCESS));
	/* Before RTR a QP has no peer, though after a reset attr still names the old one. */
	if (qp->state < QD_QPS_RTR || (qp->state == QD_QPS_ERR && !dest_qpn))
		return;
	qd_set(qp, rqpn, dest_qpn);
	if (mtu >= QD_IB_MTU_256 && mtu <= QD_IB_MTU_4096)
		qd_set(qp, path_mtu, 256 << (mtu - QD_IB_MTU_256));
	qd_set(qp, path_mig_state, load_attr(snapshot, CORE_ATTR_PATH_MIG_STATE));
	describe_address(snapshot, qp);
	qd_set(qp, initial_rq_psn, load_attr(snapshot, CORE_ATTR_RQ_PSN));
	qd_set(qp, rq_psn, qd_load_object(snapshot, RESP_PSN));
}

/* Returns whether the timer is pending, and if so sets the time until it expires. */
static bool read_timer(const struct qd_snapshot *snapshot, unsigned int field, u32 *remaining_ms)
{
	qd_addr_t timer = qd_get_member_address(snapshot, field);

	if (!qd_load_core(timer, CORE_TIMER_PPREV))
		return false;
	*remaining_ms = qd_target_get_ms_until(qd_load_core(timer, CORE_TIMER_EXPIRES));
	return true;
}

static void describe_timers(const struct qd_snapshot *snapshot, struct qd_qp *qp)
{
	u32 remaining_ms = 0;

	qd_set(qp, retry_timer_running, read_timer(snapshot, QP_RETRY_TIMER, &remaining_ms));
	if (qp->retry_timer_running)
		qd_set(qp, retry_timer_ms, remaining_ms);
	qd_set(qp, rnr_timer_running, read_timer(snapshot, QP_RNR_TIMER, &remaining_ms));
	if (qp->rnr_timer_running)
		qd_set(qp, rnr_timer_ms, remaining_ms);
}

static void describe_reliability(const struct qd_snapshot *snapshot, struct qd_qp *qp)
{
	s32 rd_atomic_left = qd_load_object(snapshot, REQ_RD_ATOMIC);

	qd_set(qp, max_rd_atomic, load_attr(snapshot, CORE_ATTR_MAX_RD_ATOMIC));
	qd_set(qp, max_dest_rd_atomic, load_attr(snapshot, CORE_ATTR_MAX_DEST_RD_ATOMIC));
	qd_set(qp, min_rnr_timer, load_attr(snapshot, CORE_ATTR_MIN_RNR_TIMER));
	qd_set(qp, timeout, load_attr(snapshot, CORE_ATTR_TIMEOUT));
	qd_set(qp, retry_cnt, load_attr(snapshot, CORE_ATTR_RETRY_CNT));
	qd_set(qp, rnr_retry, load_attr(snapshot, CORE_ATTR_RNR_RETRY));
	qd_set(qp, retries_left, qd_load_object(snapshot, COMP_RETRIES));
	qd_set(qp, rnr_retries_left, qd_load_object(snapshot, COMP_RNR_RETRIES));
	qd_set(qp, rd_atomic_left, max_t(s32, rd_atomic_left, 0));
	qd_set(qp, unacked_psn, qd_load_object(snapshot, COMP_PSN));
	qd_set(qp, msn, qd_load_object(snapshot, RESP_MSN));
	qd_set(qp, sent_nak, qd_load_object(snapshot, RESP_SENT_NAK));
	describe_timers(snapshot, qp);
}

static void describe_qp_state(struct qd_snapshot *snapshot)
{
	qd_set(&snapshot->record.qp, state, load_attr(snapshot, CORE_ATTR_STATE));
	qd_set(&snapshot->record.qp, state_source, QD_SOURCE_READ);
}

static void describe_qp(struct qd_snapshot *snapshot)
{
	struct qd_qp *qp = &snapshot->record.qp;

	qd_set(qp, waits_for, 0);
	for (size_t i = 0; i < ARRAY_SIZE(wait_flags); i++)
		if (qd_load_object(snapshot, wait_flags[i].field))
			qp->waits_for |= wait_flags[i].flag;
	qd_set(qp, sq_psn, qd_load_object(snapshot, REQ_PSN));
	qd_set(qp, recv_status, qd_load_object(snapshot, RESP_STATUS));
	describe_attributes(snapshot, qp);
	if (is_datagram_qp(snapshot))
		qd_set(qp, qkey, load_attr(snapshot, CORE_ATTR_QKEY));
	else
		describe_connection(snapshot, qp);
	if (qp->type == QD_QPT_RC)
		describe_reliability(snapshot, qp);
	qd_add_allocation(snapshot, load_attr(snapshot, CORE_ATTR_MAX_DEST_RD_ATOMIC) *
					    snapshot->device.fields[RESP_RESOURCE].size);
}

/* cq->notify is a bit mask on newer kernels, and one of the same two values on older ones. */
static void describe_cq(struct qd_snapshot *snapshot)
{
	u64 notify = qd_load_object(snapshot, CQ_NOTIFY);

	if (notify & QD_IB_CQ_NEXT_COMP)
		qd_set(&snapshot->record.cq, armed, QD_ARMED_NEXT);
	else
		qd_set(&snapshot->record.cq, armed, notify ? QD_ARMED_SOLICITED : QD_ARMED_NO);
}

static void describe_srq(struct qd_snapshot *snapshot)
{
	struct qd_srq *srq = &snapshot->record.srq;

	qd_set(srq, limit, qd_load_object(snapshot, SRQ_LIMIT));
	qd_set(srq, max_sge, qd_load_object(snapshot, SRQ_SGES));
	qd_set(srq, failed, qd_load_object(snapshot, SRQ_ERROR));
}

/* Depending on the kernel, an MR's page list is an array, a two-level map, or an xarray. */
static void add_page_list(struct qd_snapshot *snapshot)
{
	const struct qd_field_location *fields = snapshot->device.fields;
	u32 node_slot_count = qd_core_fields[CORE_XA_NODE_SLOTS].size / sizeof(void *);
	qd_addr_t address = snapshot->object.address;
	struct qd_mr *mr = &snapshot->record.mr;
	u64 count;

	if (qd_has_field(fields, MR_PAGE) && qd_read_field(fields, address, MR_PAGES, &count)) {
		qd_add_allocation(snapshot, count * fields[MR_PAGE].size);
	} else if (qd_read_field(fields, address, MR_MAPS, &count)) {
		qd_set(mr, extra_bytes, mr->extra_bytes + count * qd_get_page_size());
		qd_add_allocation(snapshot, count * sizeof(void *));
	} else if (mr->pinned_bytes > qd_get_page_size()) {
		count = DIV_ROUND_UP(mr->pinned_bytes >> qd_target_get_page_shift(),
				     node_slot_count);
		qd_set(mr, extra_bytes,
		       mr->extra_bytes + count * qd_core_fields[CORE_XA_NODE_STRUCT].size);
	}
}

static void describe_mr(struct qd_snapshot *snapshot)
{
	struct qd_mr *mr = &snapshot->record.mr;
	u64 value;

	if (qd_read_object(snapshot, MR_STATE, &value))
		qd_set(mr, state, value);
	if (qd_read_object(snapshot, MR_ACCESS, &value))
		qd_set(mr, access, value);
	qd_describe_mr_memory(snapshot, MR_UMEM);
	add_page_list(snapshot);
}

/* A QP's refcount cannot serve: the driver times out waiting for it, and frees the rings anyway. */
static bool is_being_freed(const struct qd_snapshot *snapshot)
{
	if (snapshot->type == QD_REC_QP)
		return qd_object_field_is_zero(snapshot, QP_VALID);
	return qd_object_field_is_zero(snapshot,
				       snapshot->type == QD_REC_CQ ? CQ_REFCOUNT : SRQ_REFCOUNT);
}

static struct qd_queue_overhead get_queue_overhead(const struct qd_rdma_device *device)
{
	return (struct qd_queue_overhead){
		.ring_struct_size = device->fields[QUEUE].size,
		.ring_header_size = sizeof(struct rxe_queue_buf),
		.mapping_struct_size = device->fields[QUEUE_MAPPING].size,
		.has_udp_socket = true,
	};
}

static qd_addr_t find_mr(const struct qd_rdma_device *device, u32 lkey)
{
	return find_in_pool(device, DEV_MRS, MR_ELEM, lkey >> KEY_INDEX_SHIFT);
}

const struct qd_driver qd_rxe_driver = {
	.name = "rxe",
	.id = RDMA_DRIVER_RXE,
	.fields = { field_specs, constants, ARRAY_SIZE(field_specs) },
	.describe_qp_state = describe_qp_state,
	.describe = {
		[QD_REC_QP] = describe_qp,
		[QD_REC_CQ] = describe_cq,
		[QD_REC_SRQ] = describe_srq,
		[QD_REC_MR] = describe_mr,
	},
	.locate_ring = qd_rxe_locate_ring,
	.read_entry = qd_rxe_read_entry,
	.revalidate_ring = qd_rxe_revalidate_ring,
	.is_being_freed = is_being_freed,
	.get_queue_overhead = get_queue_overhead,
	.find_mr = find_mr,
};
