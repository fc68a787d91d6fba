// SPDX-License-Identifier: GPL-2.0
/* The QP state that siw exposes. */
#include "drivers/capabilities.h"

/* iWARP has neither RNR NAKs nor PSNs. */
const struct qd_capabilities qd_siw_capabilities = {
	.rnr_wait = QD_SUPPORT_NONE,
	.current_rq_psn = QD_SUPPORT_NONE,
};
