// SPDX-License-Identifier: GPL-2.0
/* The objects of ConnectX adapters. */
#include <rdma/ib_user_ioctl_verbs.h>
#include <rdma/mlx5_user_ioctl_cmds.h>

#include "cq.h"
#include "fields.h"
#include "qp_state.h"
#include "reset_mark.h"
#include "rq.h"
#include "shared/drivers/readers.h"
#include "shared/snapshot/memory_usage.h"
#include "sq.h"

static const struct qd_field_spec field_specs[] = { MLX5_FIELDS(QD_FIELD_SPEC) };

/* The firmware commands that create a queue. */
static const u16 create_queue_opcodes[] = {
	0x400, /* CREATE_CQ */
	0x500, /* CREATE_QP */
	0x700, /* CREATE_SRQ */
	0x705, /* CREATE_XRC_SRQ */
	0x710, /* CREATE_DCT */
	0x717, /* CREATE_XRQ */
	0x904, /* CREATE_SQ */
	0x908, /* CREATE_RQ */
	0x90c, /* CREATE_RMP */
};

static const struct {
	enum qd_unavailable_reason (*locate)(struct qd_snapshot *snapshot,
					     struct qd_ring_cursor *cursor);
	enum qd_read_result (*read)(struct qd_snapshot *snapshot, struct qd_ring_cursor *cursor,
				    struct qd_slot_range *range, struct qd_slot *slot);
} ring_readers[] = {
	[QD_RING_SQ] = { qd_mlx5_locate_sq, qd_mlx5_read_send },
	[QD_RING_RQ] = { qd_mlx5_locate_rq, qd_mlx5_read_receive },
	[QD_RING_CQ] = { qd_mlx5_locate_cq, qd_mlx5_read_cqe },
	[QD_RING_SRQ] = { qd_mlx5_locate_srq, qd_mlx5_read_srq_receive },
};

static void describe_qp(struct qd_snapshot *snapshot)
{
	struct qd_qp *qp = &snapshot->record.qp;

	if (is_raw_qp(snapshot)) {
		qd_add_pinned_ring(snapshot, RAW_SQ_UMEM);
		qd_add_pinned_ring(snapshot, RAW_RQ_UMEM);
	} else {
		qd_add_pinned_ring(snapshot, QP_UMEM);
	}
	if (qd_load_object(snapshot, QP_TYPE) == MLX5_QPT_UMR)
		qd_set(qp, type, QD_QPT_UMR);
	if (qd_load_object(snapshot, RQ_SLOTS))
		qd_set(qp, max_recv_sge, qd_load_object(snapshot, RQ_SGES));
	if (!qd_load_object(snapshot, SQ_SLOTS))
		return;
	qd_set(qp, sq_sig_all, qd_load_object(snapshot, QP_SIGNAL_BITS));
	if (snapshot->object.kernel) {
		qd_set(qp, max_send_sge, qd_load_object(snapshot, SQ_SGES));
		qd_set(qp, max_inline_data, qd_load_object(snapshot, QP_INLINE));
	}
}

static void describe_srq(struct qd_snapshot *snapshot)
{
	qd_set(&snapshot->record.srq, max_sge, qd_load_object(snapshot, SRQ_SGES));
	qd_add_pinned_ring(snapshot, SRQ_UMEM);
}

/* access_flags is in a union, and is valid only for a user MR that has a umem. */
static void describe_mr(struct qd_snapshot *snapshot)
{
	struct qd_mr *mr = &snapshot->record.mr;
	u64 umem, access;

	if (mr->type == QD_MRT_USER && qd_read_object(snapshot, MR_UMEM, &umem) && umem &&
	    qd_read_object(snapshot, MR_ACCESS, &access))
		qd_set(mr, access, access);
	qd_describe_mr_memory(snapshot, MR_UMEM);
}

/* libmlx5 requests DEVX for every context, so only DEVX objects show that it is in use. */
static bool is_unlisted_queue(const struct qd_rdma_device *device, u32 uobject_type,
			      qd_addr_t object)
{
	u64 id;

	if (uobject_type != MLX5_IB_OBJECT_DEVX_OBJ ||
	    !qd_read_field(device->fields, object, DEVX_ID, &id))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(create_queue_opcodes); i++)
		if ((u16)(id >> 32) == create_queue_opcodes[i])
			return true;
	return false;
}

static enum qd_unavailable_reason locate_ring(struct qd_snapshot *snapshot,
					      struct qd_ring_cursor *cursor)
{
	return ring_readers[cursor->ring.kind].locate(snapshot, cursor);
}

static enum qd_read_result read_entry(struct qd_snapshot *snapshot, struct qd_ring_cursor *cursor,
				      struct qd_slot_range *range, struct qd_slot *slot)
{
	return ring_readers[cursor->ring.kind].read(snapshot, cursor, range, slot);
}

/* Only a CQ can be resized. */
static bool revalidate_ring(struct qd_snapshot *snapshot, struct qd_ring_cursor *cursor)
{
	const struct qd_mlx5_cursor *state = qd_mlx5_get_cursor(cursor);
	struct qd_ring *ring = &cursor->ring;

	if (ring->kind == QD_RING_CQ &&
	    !qd_mlx5_revalidate_cq(&snapshot->device, snapshot->object.address, &state->ring))
		return false;
	if (qd_mlx5_read_doorbell(&state->ring) != state->doorbell)
		qd_set(ring, changing, true);
	return true;
}

/* The GSI wrapper has neither rings nor a reference count. */
static bool is_being_freed(const struct qd_snapshot *snapshot)
{
	if (snapshot->type != QD_REC_QP)
		return qd_object_field_is_zero(
			snapshot, snapshot->type == QD_REC_CQ ? CQ_REFCOUNT : SRQ_REFCOUNT);
	return qd_load_object(snapshot, QP_TYPE) != QD_QPT_GSI &&
	       qd_object_field_is_zero(snapshot, QP_REFCOUNT);
}

const struct qd_driver qd_mlx5_driver = {
	.name = "mlx5",
	.id = RDMA_DRIVER_MLX5,
	.fields = { field_specs, NULL, ARRAY_SIZE(field_specs) },
	.describe_qp_state = qd_mlx5_describe_qp_state,
	.derive_qp_state = qd_mlx5_derive_qp_state,
	.make_reset_mark = qd_mlx5_make_reset_mark,
	.describe = {
		[QD_REC_QP] = describe_qp,
		[QD_REC_CQ] = qd_mlx5_describe_cq,
		[QD_REC_SRQ] = describe_srq,
		[QD_REC_MR] = describe_mr,
	},
	.locate_ring = locate_ring,
	.get_ring_node = qd_mlx5_get_ring_node,
	.read_entry = read_entry,
	.revalidate_ring = revalidate_ring,
	.is_being_freed = is_being_freed,
	.is_unlisted_queue = is_unlisted_queue,
};
