/* SPDX-License-Identifier: GPL-2.0 */
/* Checks the memory keys of a QP's failed work request against the MRs in the dumps. */
#ifndef QD_ANALYSIS_KEYS_H
#define QD_ANALYSIS_KEYS_H

#include "report.h"
#include "topology.h"

/* Whether the first error of @endpoint is due to an lkey, unless the dump shows otherwise. */
bool qd_has_bad_lkey(const struct qd_qp_endpoint *endpoint);

/* Whether the MRs in the dump confirm that. */
bool qd_is_lkey_proven_bad(const struct qd_qp_endpoint *endpoint);

/* The MR of the first SGE of endpoint->work, if every SGE is known to be valid; else nullptr. */
const struct qd_mr *qd_find_verified_mr(const struct qd_qp_endpoint *endpoint);

/*
 * If a key of endpoint->work does not permit its access, each adds the reason to @finding and
 * returns true. The rkey is checked at the peer.
 */
bool qd_add_lkey_evidence(struct qd_finding *finding, const struct qd_qp_endpoint *endpoint);
bool qd_add_rkey_evidence(struct qd_finding *finding, const struct qd_qp_endpoint *endpoint);

#endif
