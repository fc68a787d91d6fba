// SPDX-License-Identifier: GPL-2.0
/* The QP state that rxe exposes. */
#include "drivers/capabilities.h"

/* The requester and responder state is in struct rxe_qp, which the module reads. */
const struct qd_capabilities qd_rxe_capabilities = {
	.rnr_wait = QD_SUPPORT_RC,
	.current_rq_psn = QD_SUPPORT_RC,
};
