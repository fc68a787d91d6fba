/* SPDX-License-Identifier: GPL-2.0 */
/* Evidence that the peer of a stalled or failed QP has no receive posted. */
#ifndef QD_ANALYSIS_RNR_H
#define QD_ANALYSIS_RNR_H

#include "rule.h"

/* Whether the QP of @diag waits after an RNR NAK, or has exhausted its RNR retries. */
bool qd_has_received_rnr(const struct qd_diagnosis *diag);

/* False only if the RQ or SRQ of @endpoint is known to be empty. */
bool qd_may_have_receives(const struct qd_qp_endpoint *endpoint);

/*
 * Whether the QP of @diag has received an RNR NAK, or its stalled send has not been delivered and
 * needs the peer's empty receive queue.
 */
bool qd_peer_lacks_receive(const struct qd_diagnosis *diag);

/* Whether its stalled send needs a receive, and neither end shows if one is posted. */
bool qd_peer_may_lack_receive(const struct qd_diagnosis *diag);

#endif
