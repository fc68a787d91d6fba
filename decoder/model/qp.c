// SPDX-License-Identifier: GPL-2.0
#include "qp.h"

struct qd_qp_refs qd_get_qp_refs(const struct qd_qp *qp)
{
	struct qd_qp_refs refs = {};

	if (qd_has(qp, send_cqn))
		refs.items[refs.count++] = (struct qd_object_ref){ QD_REC_CQ, qp->send_cqn };
	if (qd_has(qp, recv_cqn) && !qd_is(qp, send_cqn, qp->recv_cqn))
		refs.items[refs.count++] = (struct qd_object_ref){ QD_REC_CQ, qp->recv_cqn };
	if (qd_has(qp, srqn))
		refs.items[refs.count++] = (struct qd_object_ref){ QD_REC_SRQ, qp->srqn };
	if (qd_has(qp, pdn))
		refs.items[refs.count++] = (struct qd_object_ref){ QD_REC_PD, qp->pdn };
	return refs;
}

bool qd_qp_uses_object(const struct qd_qp *qp, enum qd_record_type type, u32 id)
{
	struct qd_qp_refs refs = qd_get_qp_refs(qp);

	for (size_t i = 0; i < refs.count; i++)
		if (refs.items[i].type == type && refs.items[i].id == id)
			return true;
	return false;
}
