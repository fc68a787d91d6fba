// SPDX-License-Identifier: GPL-2.0
#include "compat/compat.h"
#include "restrack.h"

/* clang-format off */
static const struct {
	enum rdma_restrack_type type;
	u32 entry_offset;
} restrack_types[] = {
	[QD_REC_QP] =		{ RDMA_RESTRACK_QP,	offsetof(struct ib_qp, res) },
	[QD_REC_CQ] =		{ RDMA_RESTRACK_CQ,	offsetof(struct ib_cq, res) },
	[QD_REC_SRQ] =		{ RDMA_RESTRACK_SRQ,	offsetof(struct ib_srq, res) },
	[QD_REC_MR] =		{ RDMA_RESTRACK_MR,	offsetof(struct ib_mr, res) },
	[QD_REC_PD] =		{ RDMA_RESTRACK_PD,	offsetof(struct ib_pd, res) },
	[QD_REC_CM_ID] =	{ RDMA_RESTRACK_CM_ID,	0 },
	[QD_REC_CTX] =		{ RDMA_RESTRACK_CTX,	offsetof(struct ib_ucontext, res) },
};
/* clang-format on */

enum {
	ROOT,
	ROOT_XA
};

static const struct qd_field_spec field_specs[] = {
	[ROOT] = { "rdma_restrack_root", "", sizeof(struct rdma_restrack_root) },
	[ROOT_XA] = { "rdma_restrack_root", "xa", sizeof(struct xarray) },
};

QD_DEFINE_LAYOUT(qd_restrack_layout, "ib_core", field_specs, NULL);

static struct xarray *get_xarray(const struct ib_device *ib, enum qd_record_type type)
{
	return &ib->res[restrack_types[type].type].xa;
}

/* Without BTF, compat.h's struct has the right size if the last xarray is where it says. */
bool qd_restrack_is_supported(const struct ib_device *ib)
{
	const struct qd_module_layout *layout = &qd_restrack_layout;
	const struct xarray *last = &ib->res[RDMA_RESTRACK_MAX - 1].xa;

	if (qd_layout_is_usable(layout))
		return layout->fields[ROOT_XA].offset == offsetof(struct rdma_restrack_root, xa);
	if (qd_layout_is_resolved(layout) && layout->fields[ROOT].err == -ERANGE)
		return false;
	return READ_ONCE(last->xa_flags) & XA_FLAGS_TRACK_FREE;
}

bool qd_restrack_find(const struct ib_device *ib, enum qd_record_type type, u32 *id, u32 last_id,
		      struct rdma_restrack_entry **res)
{
	XA_STATE(xas, get_xarray(ib, type), *id);
	struct rdma_restrack_entry *entry;

	if (!qd_restrack_is_supported(ib))
		return false;
	/* Unlike xa_find(), this returns the zero entry that replaces an object in destroy. */
	xas_lock(&xas);
	entry = xas_find(&xas, last_id);
	if (res)
		*res = entry && !xa_is_zero(entry) && rdma_restrack_get(entry) ? entry : NULL;
	xas_unlock(&xas);
	if (entry)
		*id = xas.xa_index;
	return entry;
}

bool qd_restrack_contains(const struct ib_device *ib, enum qd_record_type type, u32 id,
			  const void *object)
{
	return xa_load(get_xarray(ib, type), id) == object + restrack_types[type].entry_offset;
}

const void *qd_restrack_to_object(const struct rdma_restrack_entry *res, enum qd_record_type type)
{
	return (const void *)res - restrack_types[type].entry_offset;
}
