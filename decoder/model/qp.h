/* SPDX-License-Identifier: GPL-2.0 */
/* QP types, and the objects that a QP uses. */
#ifndef QD_MODEL_QP_H
#define QD_MODEL_QP_H

#include "shared/format/record.h"

static inline bool qd_is_xrc_qp(const struct qd_qp *qp)
{
	return qp->type == QD_QPT_XRC_INI || qp->type == QD_QPT_XRC_TGT;
}

/* The same types as in the kernel's is_qp_type_connected(). */
static inline bool qd_is_connected_qp(const struct qd_qp *qp)
{
	return qp->type == QD_QPT_RC || qp->type == QD_QPT_UC || qd_is_xrc_qp(qp);
}

struct qd_object_ref {
	enum qd_record_type type;
	u32 id;
};

constexpr size_t QD_MAX_QP_REFS = 4;

struct qd_qp_refs {
	struct qd_object_ref items[QD_MAX_QP_REFS];
	size_t count;
};

/* Returns those that @qp has of its send CQ, receive CQ, SRQ and PD, in that order, each once. */
struct qd_qp_refs qd_get_qp_refs(const struct qd_qp *qp);

bool qd_qp_uses_object(const struct qd_qp *qp, enum qd_record_type type, u32 id);

#endif
